/** Whether a breakpoint on a line can stop. */
import { basename } from 'node:path';
import type { Alignment } from './align/alignment';
import { fileOf } from './align/alignment';
import type { PythonFile } from './files/python-file';
import type { LineStatus } from './program';
import { coversLine } from '../python/ast';

export function lineStatus(file: PythonFile | undefined, line: number, alignments: Iterable<Alignment>): LineStatus {
  if (!file) return { reason: 'This is not a Python file that Graphstep can read.' };
  const statement = file.statementAt(line);
  const doubt = file.doubt(statement?.span ?? file.lineSpan(line));
  if (doubt) return { reason: `${doubt.reason}.` };
  if (!statement) return { reason: 'There is no statement on this line.' };
  const around = file.functionAt(line);
  // A breakpoint on `def` stands for the function's first line.
  const start = statement.kind === 'function' ? (statement.definition.body[0]?.span.line ?? line) : statement.span.line;
  const isSetUp = !around || around.name === '__init__';
  const named: number[] = [];
  for (const alignment of alignments) {
    const inFile = alignment.lines.filter((ran) => fileOf(ran) === file);
    // With control flow, a line that these steps did not run can still run in another.
    const mayBranch = alignment.flow.runs.length > 1 && inFile.length > 0 && !isSetUp;
    if (mayBranch || inFile.some(({ span }) => span.line === start)) return { line: start };
    named.push(...alignment.stacks.linesNamed(alignment.flow, file));
  }
  if (named.some((one) => coversLine(statement.span, one)))
    return { reason: "Operators' stacks name this line, but Graphstep could not tell when it ran." };
  if (!around) return { reason: 'This line runs outside the compiled graph, so the dump does not have it.' };
  const subject = named.length > 0 ? 'this line' : basename(file.path);
  return { reason: `No operator's stack names ${subject}, and Graphstep did not see it run in compiled code.` };
}
