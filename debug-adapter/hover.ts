/** Values for single tokens of the source. */
import { UserError } from '../analyzer/errors';
import { framesAt, type Frame } from '../analyzer/replay/frame';
import { readLines } from '../analyzer/source/files/python-file';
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
  return covered.join('\n').slice(column);
}

/** What each frame that has a token at this line and column saw there: the selected frame first, then the stack. */
export function* tokensAt(selected: Frame, line: number, column: number, file?: string): Generator<Token> {
  for (const { visit } of [selected, ...framesAt(selected.position)]) {
    if (!visit || (file !== undefined && visit.location.file !== file)) continue;
    const found = visit.valueAt(line, column);
    if (found) yield { ...found, text: textAt(found.location) };
  }
}

/** The value that an expression from `hoverExpression` asks for, or nothing if it carries no position. */
export function hoveredValue(frame: Frame, expression: string, file?: string): Value | undefined {
  const [, text, lineText, columnText] = /^(.+)@(\d+):(\d+)$/s.exec(expression) ?? [];
  if (text === undefined) return undefined;
  const [line, column] = [Number(lineText), Number(columnText)];
  const rows = text.split('\n');
  const lastColumn = (rows.length === 1 ? column : 0) + (rows.at(-1)?.length ?? 0) - 1;
  // The position may be the start of a chain such as `self.fc`, where only `self` stands, so its end is tried too.
  const tokens = [...tokensAt(frame, line, column, file), ...tokensAt(frame, line + rows.length - 1, lastColumn, file)];
  const token = tokens.find((candidate) => candidate.text === text);
  if (!token) throw new UserError(`No frame of the call stack has ${text} at line ${line}.`);
  return token.value;
}
