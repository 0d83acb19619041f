/** Whether a breakpoint on a line can stop, by a recording's trace. */
import { basename } from 'node:path';
import type { TracedFunction } from '../../run/trace';
import type { PythonFile } from '../files/python-file';
import type { LineStatus } from '../program';
import { coversLine, type Span } from '../../python/ast';

/** A function that the framework compiled, with those of its statements that it reached. */
export interface Compiled {
  readonly function: TracedFunction;
  readonly reached: readonly Span[];
}

/** `compiled` holds the functions of this file. */
export function tracedLineStatus(file: PythonFile, line: number, compiled: readonly Compiled[]): LineStatus {
  const around = compiled.filter(({ function: { span } }) => coversLine(span, line));
  const reached = around.flatMap((one) => one.reached);
  const [innermost] = reached.filter((span) => coversLine(span, line)).sort((a, b) => b.line - a.line);
  if (innermost) return { line: innermost.line };
  const statement = file.statementAt(line);
  if (!statement) return { reason: 'There is no statement on this line.' };
  // A breakpoint on `def` stands for the function's first line.
  const first = statement.kind === 'function' ? statement.definition.body[0]?.span.line : undefined;
  if (first !== undefined && first !== line) return tracedLineStatus(file, first, compiled);
  const own = file.functionAt(line);
  if (around.some(({ function: { span }, reached }) => span.line === own?.span.line && reached.length > 0))
    return { reason: 'The compiled code never reaches this line: a Python condition or loop leaves it out.' };
  const subject = compiled.length === 0 ? `No line of ${basename(file.path)} is` : 'This line is not';
  return {
    reason: `${subject} among the lines of the recording. Lambdas, generators, gradient functions, code under vmap and Python that runs no operator have no stops.`,
  };
}
