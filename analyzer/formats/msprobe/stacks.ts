/** The stacks of `stack.json`: a list of frames for each name or, in later versions, for each group of names. */
import { ensure } from '../../common/collections';
import type { RecordedFrame, RecordedStack } from '../../run/graph';
import { FRAMEWORK_FILE } from '../mindspore/graph/stacks';
import type { Fields } from './json';

const FRAME = /^File (.{1,4096}?), line (\d+), in (\S+), \n ?(.*)$/;
const LIBRARY_FILE = /[\\/](site|dist)-packages[\\/]|[\\/]msprobe[\\/]|^<|[\\/]lib[\\/]python[\d.]+[\\/]/;

function parseFrame(text: string): RecordedFrame | undefined {
  const [, file, line, name, code] = FRAME.exec(text) ?? [];
  if (file === undefined) return undefined;
  const library = FRAMEWORK_FILE.test(file) || LIBRARY_FILE.test(file);
  return { file, line: Number(line), code: code || undefined, definition: { name, line: Number(line) }, library };
}

/** Without the training loop: as far as the outermost function that the framework called, such as a `construct`. */
function withinStep(stack: RecordedStack): RecordedStack {
  const isCalled = ({ library }: RecordedFrame, i: number): boolean =>
    !library && FRAMEWORK_FILE.test(stack[i + 1]?.file ?? '');
  const end = stack.findLastIndex(isCalled);
  return stack.slice(0, 1 + (end < 0 ? stack.findIndex(({ library }) => !library) : end));
}

export function readStacks(entries: Fields): Map<string, RecordedStack> {
  const frames = new Map<string, RecordedFrame | undefined>();
  const stackOf = (texts: unknown): RecordedStack =>
    [texts].flat().flatMap((text) => (typeof text === 'string' && ensure(frames, text, () => parseFrame(text))) || []);
  const stacks = new Map<string, RecordedStack>();
  for (const [key, value] of Object.entries(entries)) {
    const [names, texts] = Array.isArray(value) && Array.isArray(value[0]) ? (value as unknown[][]) : [[key], value];
    const stack = withinStep(stackOf(texts));
    if (stack.length > 0) for (const name of names as unknown[]) stacks.set(String(name), stack);
  }
  return stacks;
}
