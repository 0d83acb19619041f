/** Values for single tokens of the source. */
import { UserError } from '../analyzer/common/errors';
import { framesAt, type Frame } from '../analyzer/replay/frame';
import { scopeOf } from '../analyzer/replay/values';
import { fileBehind } from '../analyzer/source/edits/as-it-ran';
import type { Location } from '../analyzer/source/program';
import { evaluate, NotInDump, parseExpression, type Value } from '../analyzer/tensor';

export interface Token {
  readonly location: Location;
  readonly text: string;
  readonly value: Value;
}

/** What each frame that has a token at this line and column saw there: the selected frame first, then the stack. */
export function* tokensAt(selected: Frame, line: number, column: number, file?: string): Generator<Token> {
  for (const { visit } of [selected, ...framesAt(selected.position)]) {
    if (!visit || (file !== undefined && fileBehind(visit.location.file) !== fileBehind(file))) continue;
    const found = visit.valueAt(line, column, file ?? selected.visit?.location.file);
    if (found) yield { text: '', ...found };
  }
}

/** The value of the token that starts at this line and column, if it has this text. */
export function tokenValue(frame: Frame, text: string, line: number, column: number, file?: string): Value | undefined {
  const rows = text.split('\n');
  const lastColumn = (rows.length === 1 ? column : 0) + (rows.at(-1)?.length ?? 0) - 1;
  // The position may be the start of a chain such as `self.fc`, where only `self` stands, so its end is tried too.
  const tokens = [...tokensAt(frame, line, column, file), ...tokensAt(frame, line + rows.length - 1, lastColumn, file)];
  return tokens.find((candidate) => candidate.text === text)?.value;
}

/** The value that an expression from `hoverExpression` asks for, or nothing if it carries no position. */
export function hoveredValue(frame: Frame, expression: string, file?: string): Value | undefined {
  const [, text, line, column] = /^(.+)@(\d+):(\d+)$/s.exec(expression) ?? [];
  if (text === undefined) return undefined;
  const value = tokenValue(frame, text, Number(line), Number(column), file);
  if (!value) throw new UserError(`No frame of the call stack has ${text} at line ${line}.`);
  return value;
}

/** The value of a token or of any expression. One that the dump lacks is given as missing, with its reason. */
export async function valueOf(frame: Frame, expression: string, file?: string, signal?: AbortSignal): Promise<Value> {
  try {
    const token = hoveredValue(frame, expression, file);
    return token ?? (await evaluate(parseExpression(expression), scopeOf(frame, 'before'), signal));
  } catch (error) {
    if (error instanceof NotInDump) return error.missing;
    throw error;
  }
}
