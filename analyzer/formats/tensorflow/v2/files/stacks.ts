/** The Python stacks of a Debugger V2 dump. */
import type { RecordedFrame, RecordedStack } from '../../../../run/graph';
import type { ProblemLog } from '../../../common/problem-log';
import { decodeEvent, decodeSourcePath } from '../../messages';
import { EventFile, type FileSet, LONGEST_RECORD } from './file-sets';

const LIBRARY_PATH = /[\\/](site-packages|dist-packages|[Ll]ib[\\/]python3[.\d]*|Python3\d*[\\/]Lib)[\\/]|<frozen /;
const AUTOGRAPH_OPERATORS = /[\\/]autograph[\\/]operators[\\/]/;
/** The frames from this one outwards are those of whichever call first caused the function to be traced. */
const TRACING_ENTRY = '_create_concrete_function';

export interface NamedFrame extends RecordedFrame {
  readonly name: string;
}

export class StackFrames {
  readonly files: readonly [sources: EventFile, frames: EventFile];
  /** The text of the framework's own files is most of a small dump, and is not kept. */
  private readonly sources: ({ path: string; lines?: string[] } | undefined)[] = [];
  private readonly places = new Map<string, { file: number; line: number; name: string }>();
  private readonly frames = new Map<string, NamedFrame>();

  constructor(
    set: FileSet,
    private readonly log: ProblemLog,
    private readonly unknownId: (what: string) => void,
  ) {
    this.files = [
      new EventFile(`${set.prefix}.source_files`, this.log),
      new EventFile(`${set.prefix}.stack_frames`, this.log),
    ];
  }

  scan(): void {
    this.files[1].events(({ frame }) => frame?.place && this.places.set(frame.id, frame.place));
    this.files[0].scan(
      LONGEST_RECORD,
      (bytes) => {
        const path = decodeSourcePath(bytes);
        const lines = path && !LIBRARY_PATH.test(path) ? decodeEvent(bytes).source?.lines.map(String) : undefined;
        this.sources.push(path === undefined ? undefined : { path, lines });
      },
      // Frames name files by position, which a lost record shifts.
      () => (this.sources.length = Math.max(this.sources.length, 1 << 20)),
    );
  }

  /** Outermost first, without the frames that the dump does not define. */
  resolve(ids: readonly string[]): NamedFrame[] {
    return ids.flatMap((id) => this.frames.get(id) ?? this.define(id) ?? []);
  }

  /** The parameter list of each of the user's functions that has this name, and what follows it in the header. */
  signatures(name: string): string[] {
    const texts = this.sources.map((source) => source?.lines?.join('\n').replace(/#.*/g, '') ?? '');
    const headers = texts.flatMap((text) => [...text.matchAll(/\bdef (\w+)\(([^]{0,4000}?):[ \t]*$/gm)]);
    return headers.flatMap(([, found, parameters = '']) => (found === name ? [parameters] : []));
  }

  private define(id: string): NamedFrame | undefined {
    const place = this.places.get(id);
    const source = place && this.sources[place.file];
    if (!source) return void this.unknownId('a stack frame');
    const { line, name } = place;
    const frame = source.lines
      ? { file: source.path, line, name, library: false, code: source.lines[line - 1]?.replace(/^\ufeff/, '') }
      : { file: source.path, line, name, library: true, definition: { name, line: 0 } };
    this.frames.set(id, frame);
    return frame;
  }
}

/** AutoGraph turns the body of an `if` or a loop into a function, whose frame bears the name of the one around it. */
function isSameCall(outer: NamedFrame, between: readonly NamedFrame[], inner: NamedFrame): boolean {
  if (outer.file !== inner.file || outer.name !== inner.name) return false;
  if (between.some(({ name }) => name === 'converted_call')) return false;
  return between.length === 0 || between.some(({ file }) => AUTOGRAPH_OPERATORS.test(file));
}

/** The stack within the compiled function, as Python would have had it. */
export function stackOf(frames: readonly NamedFrame[]): RecordedStack {
  const kept: NamedFrame[] = [];
  for (const frame of frames.slice(frames.findLastIndex(({ name }) => name === TRACING_ENTRY) + 1)) {
    const last = frame.library ? -1 : kept.findLastIndex(({ library }) => !library);
    const outer = kept[last];
    if (outer && isSameCall(outer, kept.slice(last + 1), frame)) kept.length = last;
    kept.push(frame);
  }
  return kept.reverse();
}
