/** Finds the message of an exception within what the framework wrote around it. */
import type { Part } from './parts';

const LONGEST_MESSAGE = 12;

/** What TensorFlow and Keras put before a message, to say where it came from. */
const PREAMBLE =
  /^\s*(\w+: )?(in user code:|Graph execution error:|Exception encountered when calling |Could not automatically infer the output shape|Detected at node |Node: '|<stack traces unavailable>)/;
const FRAME = /^\s*File ".*", line \d+/;

const indentOf = (text: string): number => text.search(/\S/);

export const hasPreamble = ([first = '']: readonly string[]): boolean => PREAMBLE.test(first);

/** Whether AutoGraph reports it, which it does while it traces a function. */
export const isFromTracing = ([first]: readonly string[]): boolean => first === 'in user code:';

/** The lines after the preambles and their frames. An exception that is quoted there loses its class and its indent. */
function afterPreamble(lines: readonly string[]): string[] {
  const isCode = (i: number): boolean =>
    FRAME.test(lines[i - 1] ?? '') && indentOf(lines[i]!) > indentOf(lines[i - 1]!);
  const start = lines.findIndex((text, i) => text !== '' && !PREAMBLE.test(text) && !FRAME.test(text) && !isCode(i));
  if (start < 0) return [...lines];
  const [first = '', ...rest] = lines.slice(start).map((text) => text.trimStart());
  return [first.replace(/^[\w.]+(Error|Exception): /, ''), ...rest];
}

const firstParagraph = (lines: readonly string[]): string =>
  lines.join('\n').trim().split('\n\n')[0]!.split('\n').slice(0, LONGEST_MESSAGE).join('\n');

/** MindSpore leaves the description empty when it finds no kernel, and says so in the first part. */
export function messageOf(description: readonly string[], [part]: readonly Part[]): string {
  const own = firstParagraph(hasPreamble(description) ? afterPreamble(description) : description);
  return own || (part?.title === 'Kernel select failed' ? (part.lines[0] ?? '') : '');
}
