/** Whether a breakpoint on a line can stop. */
import { basename } from 'node:path';
import type { Alignment } from './align/alignment';
import { fileOf } from './align/alignment';
import type { PythonFile } from './files/python-file';
import type { LineStatus } from './program';

export function lineStatus(file: PythonFile | undefined, line: number, alignments: Iterable<Alignment>): LineStatus {
  if (!file) return { reason: 'This is not a Python file that Graphstep can read.' };
  const statement = file.statementAt(line);
  const doubt = file.doubt(statement?.span ?? file.lineSpan(line));
  if (doubt) return { reason: `${doubt.reason}.` };
  if (!statement) return { reason: 'There is no statement on this line.' };
  const around = file.functionAt(line);
  // A breakpoint on `def` stands for the function's first line.
  const start = statement.kind === 'function' ? (statement.definition.body[0]?.span.line ?? line) : statement.span.line;
  const known = { file: false, function: false, branches: false };
  for (const { lines, flow } of alignments) {
    const inFile = lines.filter((ran) => fileOf(ran) === file);
    const inFunction = inFile.filter(({ activation }) => activation.frame.function?.definition === around);
    if (inFile.some(({ span }) => span.line === start)) return { line: start };
    known.file ||= inFile.length > 0;
    known.function ||= inFunction.length > 0;
    known.branches ||= flow.runs.length > 1 && inFile.length > 0;
  }
  // With control flow, a line that these steps did not run can still run in another.
  if (known.branches && around && around.name !== '__init__') return { line: start };
  if (known.function) return { reason: 'The compiler left this line out, or the dump does not show that it ran.' };
  if (!known.file) return { reason: `The dump has no compiled code from ${basename(file.path)}.` };
  return { reason: 'This line runs outside the compiled graph, so the dump does not have it.' };
}
