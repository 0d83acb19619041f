/** Splits a report into its description and its framed sections, and finds the places that it names. */
import { FRAMEWORK_FILE } from '../../analyzer/formats/ir';
import type { RecordedFrame } from '../../analyzer/run/graph';

export interface Part {
  readonly title: string;
  readonly lines: readonly string[];
  /** Meant for the framework's developers, and so shown only on request. */
  readonly folded: boolean;
}

export const CONSTRUCT = 'The Traceback of Net Construct Code';
const RULE = /^-{20,}$/;
const FOR_DEVELOPERS = / ?\(For framework developers\)/;

/** The first part, which has no title, is the description. */
export function splitParts(body: readonly string[]): Part[] {
  const parts = [{ title: '', lines: [] as string[], folded: false }];
  for (let i = 0; i < body.length; i++) {
    const [text = '', heading = '', rule = ''] = body.slice(i, i + 3);
    if (RULE.test(text) && heading.startsWith('- ') && RULE.test(rule)) {
      const title = heading.slice(2).replace(FOR_DEVELOPERS, '').replace(/:$/, '');
      parts.push({ title, lines: [], folded: FOR_DEVELOPERS.test(heading) || title.startsWith('C++') });
      i += 2;
    } else if (/^The function call stack\b/.test(text) && parts.at(-1)?.title !== CONSTRUCT) {
      parts.push({ title: CONSTRUCT, lines: [text], folded: false });
    } else parts.at(-1)!.lines.push(text);
  }
  return parts;
}

const IN_FILE = /In file (.+?)(?:\((\d+)\)|:(\d+)(?:~(\d+))?(?:, (-?\d+)~(-?\d+))?)(?:\/(.*?)\/?$|$|(?=[/<,.] ?))/;
const PYTHON_FRAME = /^ *File "(.+)", line (\d+)|^ *File (\S.*):(\d+), in |^(\S+\.py):(\d+):(?: in |$)/;
const TENSORFLOW_FILE = /-packages[\\/](tensorflow|keras|tf_keras)[\\/]|__autograph_generated_file/;
const RECORDER_FILE = /[\\/]recorder[\\/](graphstep_recorder[\\/]|record\.py$)/;

const frameAt = (file: string, line: string | undefined, code: string | undefined): RecordedFrame => ({
  file,
  line: Number(line),
  code: code?.trim() ? code : undefined,
  library: [FRAMEWORK_FILE, TENSORFLOW_FILE, RECORDER_FILE].some((pattern) => pattern.test(file)),
});

/** The `In file` places among these lines, in their order. */
export function graphFrames(lines: readonly string[]): RecordedFrame[] {
  return lines.flatMap((text, i) => {
    const [, file, oldLine, line, endLine, column, endColumn, inline] = IN_FILE.exec(text) ?? [];
    if (!file || Number(line ?? oldLine) === 0) return [];
    const [next = '', marker = ''] = lines.slice(i + 1, i + 3);
    const frame = frameAt(file, line ?? oldLine, inline ?? (next.includes('In file ') ? undefined : next));
    // Before 2.3 only the caret tells the column.
    const start = column === undefined ? (/^\s*(?=\^~*$)/.exec(marker)?.[0].length ?? -1) : Number(column);
    const end = endColumn === undefined || endLine !== undefined ? undefined : Number(endColumn);
    return start < 0 ? frame : { ...frame, column: start, endColumn: end };
  });
}

/** The frames of a Python traceback, outermost first. */
export function pythonFrames(lines: readonly string[]): RecordedFrame[] {
  return lines.flatMap((text, i) => {
    const [file, line] =
      PYTHON_FRAME.exec(text)
        ?.slice(1)
        .filter((group) => group) ?? [];
    const next = lines[i + 1] ?? '';
    // A notebook quotes several numbered lines instead.
    if (!file || Number(line) === 0) return [];
    return frameAt(file, line, /^\s+[^\s\d]/.test(next) && !PYTHON_FRAME.test(next) ? next : undefined);
  });
}
