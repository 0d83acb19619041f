/** Parses the text that a graph records as a node's source. */
import { ensure } from '../../../common/collections';
import type { RecordedFrame, RecordedStack } from '../../../run/graph';

export const FORWARD_HEADING = 'Corresponding forward node candidate';

// Both the path and the code can hold slashes, so the match is anchored on the line number.
const FRAME = /In file (.+?)(?::(\d+)(?:~(\d+))?(?:, (\d+)~(\d+))?|\((\d+)\))(?:\/(.*?)\/?)?\s*$/;
export const FRAMEWORK_FILE =
  /(?:-packages|python)[\\/]mindspore[\\/]|(?:^|[\\/])mindspore[\\/](?:nn|ops|common|_extends)[\\/]/;
const MAX_LINE_LENGTH = 20_000;

const optionalNumber = (digits: string | undefined) => (digits === undefined ? undefined : Number(digits));

function parseFrame(text: string): RecordedFrame | undefined {
  const [, file, line, endLine, column, endColumn, oldLine, code] = FRAME.exec(text.slice(0, MAX_LINE_LENGTH)) ?? [];
  if (file === undefined) return undefined;
  return {
    file,
    line: Number(line ?? oldLine),
    endLine: optionalNumber(endLine),
    column: optionalNumber(column),
    endColumn: optionalNumber(endColumn),
    code: code || undefined,
    library: FRAMEWORK_FILE.test(file),
  };
}

/** Whether the frame covers a whole function. Old versions record no ranges, and no such frames. */
function isDefinition({ code, column, endLine }: RecordedFrame): boolean {
  if (column === undefined && endLine === undefined) return false;
  if (code === undefined) return endLine !== undefined;
  return /^\s*(def\s|@)/.test(code) || /^lambda\b/.test([...code].slice(column).join(''));
}

const encloses = (outer: RecordedFrame, inner: RecordedFrame) =>
  outer.file === inner.file && outer.line <= inner.line && inner.line <= (outer.endLine ?? outer.line);

/** Equal frames are one object, so a large graph's stacks stay small and frames can be compared by identity. */
export class StackParser {
  private readonly frames = new Map<string, RecordedFrame | undefined>();
  private readonly pairs = new Map<RecordedFrame, Map<RecordedFrame, RecordedFrame>>();

  /** A node's own stack and those of the nodes fused into it, or else those of the forward nodes behind it. */
  parse(source: string, backward: boolean): RecordedStack[] {
    const split = source.indexOf(FORWARD_HEADING);
    if (split < 0) return this.parseSection(source);
    const [own, forward] = [this.parseSection(source.slice(0, split)), this.parseSection(source.slice(split))];
    return (backward && forward.length > 0) || own.length === 0 ? forward : own;
  }

  private parseSection(section: string): RecordedStack[] {
    const stacks: RecordedFrame[][] = [[]];
    for (const line of section.split('\n')) {
      const start = line.indexOf('In file ');
      if (start < 0) continue;
      if (line.startsWith('- ', start - 2)) stacks.push([]);
      const text = line.slice(start);
      const frame = ensure(this.frames, text, () => parseFrame(text));
      if (frame) stacks.at(-1)?.push(frame);
    }
    return stacks.map((stack) => this.foldDefinitions(stack)).filter((stack) => stack.length > 0);
  }

  private foldDefinitions(frames: readonly RecordedFrame[]): RecordedStack {
    const folded: RecordedFrame[] = [];
    for (const frame of frames) {
      const inner = folded.at(-1);
      if (inner && !inner.definition && isDefinition(frame) && encloses(frame, inner)) {
        folded[folded.length - 1] = this.pair(inner, frame);
      } else if (frame.endLine === undefined || frame.code === undefined || !isDefinition(frame)) {
        folded.push(frame);
      }
    }
    return folded;
  }

  private pair(frame: RecordedFrame, definition: RecordedFrame): RecordedFrame {
    const { line, endLine, code } = definition;
    return ensure(
      ensure(this.pairs, frame, () => new Map<RecordedFrame, RecordedFrame>()),
      definition,
      () => ({ ...frame, definition: { name: /^\s*def\s+([^\s(]+)/.exec(code ?? '')?.[1], line, endLine, code } }),
    );
  }
}
