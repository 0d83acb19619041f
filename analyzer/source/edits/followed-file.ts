/** One source file: where the lines that ran stand in its text as it is now. */
import { basename } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { memoised, once } from '../../common/collections';
import { codeOf } from '../files/lines';
import type { PythonFile } from '../files/python-file';
import type { SourceTexts } from '../files/texts';
import type { LineStatus, Location, SourceFile } from '../program';
import type { ParsePython } from '../../python/parse';
import { asItRan } from './as-it-ran';
import { LineMap, logicalLines } from './line-map';

const GONE: readonly string[] = [];
/** A dump can quote a line of any number. */
const MOST_LINES = 200_000;

export class FollowedFile {
  private readonly original = once(() => logicalLines(this.file.rows, this.parse));

  /** From the rows that were read. Absent while the text is the same. */
  private readonly mapTo = memoised((lines: readonly string[]) =>
    isDeepStrictEqual(lines, this.file.rows)
      ? undefined
      : new LineMap(this.original(), logicalLines(lines, this.parse)),
  );

  constructor(
    private readonly file: PythonFile,
    private readonly texts: SourceTexts,
    private readonly parse: ParsePython,
  ) {}

  get lines(): readonly string[] {
    return this.texts.linesOf(this.file.path) ?? GONE;
  }

  get isGone(): boolean {
    return this.lines === GONE;
  }

  /** With the numbers that they had. Lines that are not known are blank. */
  linesAsRun(): string[] {
    const { file } = this;
    const last = Math.min(Math.max(file.lineOf(file.rows.length), ...file.changedLines.keys()), MOST_LINES);
    return Array.from({ length: Math.ceil(last) }, (_, i) => file.textOf(i + 1));
  }

  /** Where a line that ran stands now, if it is unchanged. */
  now(line: number): number | undefined {
    return this.file.changedLines.has(line) ? undefined : this.rowNow(this.file.rowOf(line));
  }

  /** The number that a line had in the run. */
  inRun(line: number): number | undefined {
    const row = this.map ? this.map.before(line) : line;
    return row === undefined ? undefined : this.file.lineOf(row);
  }

  isDoubted(line: number): boolean {
    return this.file.isDoubted(line);
  }

  /** A range of the text that ran: in the file if it is unchanged, and else still in that text. */
  follow(location: Location): Location {
    const line = this.now(location.line);
    if (line === undefined) return this.inTextThatRan(location);
    const endLine = this.now(location.endLine) ?? line + Math.ceil(location.endLine - location.line);
    return line === location.line && endLine === location.endLine ? location : { ...location, line, endLine };
  }

  inTextThatRan(location: Location): Location {
    const [line, endLine] = [Math.ceil(location.line), Math.ceil(location.endLine)];
    return { ...location, file: asItRan(this.file.path), line, endLine };
  }

  /** `statusOf` answers for a line of the run. */
  lineStatus(line: number, statusOf: (line: number) => LineStatus): LineStatus {
    const place = `${basename(this.file.path)}:${line}`;
    const changed = { reason: `${place} has changed since the run. Record again to replay it.` };
    if (this.isGone) return { reason: `${basename(this.file.path)} can no longer be read.` };
    const ran = this.inRun(line);
    if (ran !== undefined) {
      const status = statusOf(ran);
      if (status.reason !== undefined) return status;
      const start = this.now(status.line);
      return start === undefined ? changed : { line: start };
    }
    if (!codeOf(this.lines[line - 1] ?? '')) return { reason: 'There is no statement on this line.' };
    if (!this.map?.ambiguous.has(line)) return changed;
    return {
      reason: `${place} has changed places since the run, or cannot be told from an equal line. Record again to replay it.`,
    };
  }

  /** A line that did not run keeps its distance from the nearest one above that did. */
  bookmark(line: number): () => number | undefined {
    const { map } = this;
    const rowAt = (at: number) => (map ? map.before(at) : codeOf(this.lines[at - 1] ?? '') ? at : undefined);
    let anchor = Math.min(line, this.lines.length);
    while (anchor > 0 && rowAt(anchor) === undefined) anchor--;
    const row = rowAt(anchor);
    return () => {
      const now = row === undefined ? anchor : this.rowNow(row);
      return now === undefined ? undefined : now + line - anchor;
    };
  }

  changes(): Pick<SourceFile, 'changedLines' | 'editedLines'> {
    const { file, map } = this;
    const ascending = (lines: number[]): number[] => [...new Set(lines)].sort((a, b) => a - b);
    const removed = map?.removed.map((row) => file.lineOf(row)).filter(Number.isInteger) ?? [];
    const doubted = file.doubtedLines.flatMap((line) => this.rowNow(file.rowOf(line)) ?? []);
    return {
      changedLines: ascending([...file.changedLines.keys(), ...removed]),
      editedLines: ascending([...doubted, ...(map?.added ?? [])]).filter((line) => codeOf(this.lines[line - 1] ?? '')),
    };
  }

  private get map(): LineMap | undefined {
    return this.mapTo(this.lines);
  }

  private rowNow(row: number | undefined): number | undefined {
    return row !== undefined && this.map ? this.map.after(row) : row;
  }
}
