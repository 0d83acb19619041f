/** Values for single tokens of the source. */
import { framesAt, type Frame } from '../analyzer/replay/frame';
import { readLines } from '../analyzer/replay/source-text';
import type { Location } from '../analyzer/source/program';
import type { Value } from '../analyzer/tensor';

export interface Token {
  readonly location: Location;
  readonly text: string;
  readonly value: Value;
}

function textAt({ file, line, column, endLine, endColumn }: Location): string {
  const covered = readLines(file)
    .slice(line - 1, endLine)
    .map((text, i) => (line + i === endLine ? text.slice(0, endColumn) : text));
  return covered
    .join('')
    .slice(column)
    .replace(/[\s\\]+/g, '');
}

/** What each frame that has a token at this line and column saw there: the selected frame first, then the stack. */
export function* tokensAt(selected: Frame, line: number, column: number, file?: string): Generator<Token> {
  for (const { visit } of [selected, ...framesAt(selected.position)]) {
    if (!visit || (file !== undefined && visit.location.file !== file)) continue;
    const found = visit.valueAt(line, column);
    if (found) yield { ...found, text: textAt(found.location) };
  }
}

/** Takes apart what `hoverExpression` made. */
export function parseHover(expression: string): { text: string; line: number; column: number } | undefined {
  const [, text, line, column] = /^(.+)@(\d+):(\d+)$/s.exec(expression) ?? [];
  return text === undefined ? undefined : { text, line: Number(line), column: Number(column) };
}
