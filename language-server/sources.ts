/** Finds, on this machine, the source lines that a report or an IR file names. */
import { plainSpaces } from '../analyzer/formats/ir';
import { ensure, groupBy } from '../analyzer/common/collections';
import type { RecordedFrame } from '../analyzer/run/graph';
import { asQuoted } from '../analyzer/python/encoding';
import { readLines } from '../analyzer/source/files/lines';
import { isSource, SourceLocator } from '../analyzer/source/files/locate';
import { normalPath } from './files';
import type { FileSpan } from '../analyzer/python/source-file';

export interface Located extends FileSpan {
  /** `absent` if the file cannot be read here, and `changed` if it no longer holds the quoted line. */
  readonly state: 'found' | 'changed' | 'absent';
  readonly code?: string;
}

export class SourceFinder {
  private readonly locators: SourceLocator[];
  private readonly framesByFile: Map<string, RecordedFrame[]>;
  private readonly paths = new Map<string, string | undefined>();
  private readonly lines = new Map<string, string[] | undefined>();

  /** The lines that `frames` quote tell files of the same name apart. `near` is the folder of the text that has them. */
  constructor(frames: readonly RecordedFrame[], near: string, roots: readonly string[]) {
    this.locators = (roots.length > 0 ? roots : [near]).map((sourceRoot) => new SourceLocator(near, { sourceRoot }));
    this.framesByFile = groupBy(frames, ({ file }) => file);
  }

  fileOf({ file, library }: RecordedFrame): string | undefined {
    return ensure(this.paths, file, () => {
      const quotes = new Map(this.framesByFile.get(file)?.flatMap(({ line, code }) => (code ? [[line, code]] : [])));
      const found = library ? [] : this.locators.flatMap((locator) => locator.locate(file, quotes) ?? []);
      const local = found[0] ?? (isSource(file) ? file : undefined);
      return local !== undefined && this.linesOf(normalPath(local)) ? normalPath(local) : undefined;
    });
  }

  locate(frame: RecordedFrame): Located {
    const file = this.fileOf(frame);
    const code = frame.code?.trim();
    const lines = (file && this.linesOf(file)) || [];
    const quoted = code ? asQuoted(lines, [code]) : lines;
    const holds = (text: string | undefined) =>
      text !== undefined && (code === undefined || plainSpaces(text.trim()) === code);
    // Lines may have been added above it since.
    const moved = holds(quoted[frame.line - 1]) || !code ? [] : quoted.flatMap((text, i) => (holds(text) ? i + 1 : []));
    const line = moved.length === 1 ? moved[0]! : frame.line;
    const state = !file ? 'absent' : holds(quoted[line - 1]) ? 'found' : 'changed';
    const text = (file ? lines[line - 1] : frame.code) ?? '';
    // The framework counts code points.
    const offset = (column: number | undefined) =>
      column === undefined || state === 'changed' ? undefined : [...text].slice(0, column).join('').length;
    const start = offset(frame.column) ?? Math.max(0, text.search(/\S/));
    const end = offset(frame.endLine === undefined ? frame.endColumn : undefined) ?? text.trimEnd().length;
    return {
      file: file ?? frame.file,
      line,
      column: start + 1,
      endLine: line,
      endColumn: Math.max(start, end) + 1,
      state,
      code: code && state === 'found' ? plainSpaces(text.trim()) : code,
    };
  }

  /** Undefined for a file that cannot be read, such as another user's. */
  private linesOf(file: string): string[] | undefined {
    return ensure(this.lines, file, () => {
      try {
        return readLines(file);
      } catch {
        return undefined;
      }
    });
  }
}
