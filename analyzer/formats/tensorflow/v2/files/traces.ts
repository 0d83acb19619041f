/** An index of the tensors that were computed inside graphs. It holds where each lies, and none of its elements. */
import { withFile } from '../../../../common/read-file';
import { ensure } from '../../../../common/collections';
import type { TensorType } from '../../../../run/graph';
import type { ProblemLog } from '../../../common/problem-log';
import { isIntact, viewOf } from '../../../common/record-file';
import { countWhile } from '../../../../common/search';
import type { Reading } from '../../../../tensor/types';
import { dtypeOf, storedTensor } from '../../tensors';
import { EventFile, type FileSet } from './file-sets';
import { Mode, notTraced, showsFinite, statisticsIn, summaryOf } from './modes';
import { Layout, type TraceFields } from './trace-message';

/** A larger tensor's checksum is tested when it is first read, so that opening does not read the whole dump. */
const LONGEST_CHECKED = 1 << 16;
const LONGEST_SUMMARY = 128;
const COLUMNS = 3;
const KEEP_MORE = 'record with a higher keepSteps, or choose this step, to get values';

/** From `start` to just before `end`. */
export interface Range {
  readonly start: number;
  readonly end: number;
}

/** What the traces of one result have in common, for as long as its shape stays the same. */
export interface Series extends TraceFields {
  readonly id: number;
  /** The same for a result of the same type, whether its tensor or its statistics were kept. */
  readonly typeId: number;
  readonly type: TensorType;
  /** The bytes of what was written. */
  readonly length: number;
}

/** A trace opens with the tag of its time, and the eight bytes of that. */
const TIME_TAG = 9;
const AFTER_TIME = 9;

/** The bytes between the time and the content, which all the traces of a series have in common. */
interface Head {
  readonly view: DataView;
  readonly series: Series;
  /** The head that came after this one last time. Steps repeat their order, so it spares most traces being parsed. */
  next?: Head;
}

/** Whether the bytes from `start` on are those of `head`, which has at least four. */
function matches(view: DataView, start: number, head: DataView): boolean {
  const last = head.byteLength - 4;
  for (let at = 0; at < last; at += 4) if (view.getInt32(start + at, true) !== head.getInt32(at, true)) return false;
  return view.getInt32(start + last, true) === head.getInt32(last, true);
}

/** One file of traces, and the number of its first. */
interface Segment {
  file: EventFile;
  readonly first: number;
}

export class TraceIndex {
  private readonly segments: Segment[];
  count = 0;
  /** The numbers of the traces that follow a damaged record. */
  readonly afterDamage: number[] = [];
  /** For each trace: its time, the offset of its content, and twice its series, plus one if it is known to be finite. */
  private table = new Float64Array(1024 * COLUMNS);
  private readonly series: Series[] = [];
  /** The long records whose checksums are yet to be tested, with the offsets of their payloads. */
  private readonly unchecked = new Map<number, number>();
  private readonly heads = new Map<string, Head>();
  private readonly typeIds = new Map<string, number>();
  private last?: Head;

  constructor(
    set: FileSet,
    private readonly log: ProblemLog,
  ) {
    this.segments = [{ file: new EventFile(`${set.prefix}.graph_execution_traces`, log), first: 0 }];
  }

  /** The file that is written last. */
  get file(): EventFile {
    return this.segments.at(-1)!.file;
  }

  get files(): EventFile[] {
    return this.segments.map(({ file }) => file);
  }

  scan(file = this.file): void {
    file.scan(
      LONGEST_CHECKED,
      (bytes, offset, length) => this.add(bytes, offset, length),
      () => this.afterDamage.push(this.count),
      (view, start, offset, length) => this.addExpected(view, start, offset, length),
    );
  }

  /** Goes on in another file. */
  append(path: string): void {
    this.segments.push({ file: new EventFile(path, this.log), first: this.count });
    this.scan();
  }

  /** Reads a file's traces from another from now on, which must hold as many. */
  replace(path: string, other: string): void {
    const segment = this.segments.find(({ file }) => file.path === path)!;
    const { count } = this;
    for (const trace of this.numbersIn(path)) this.unchecked.delete(trace);
    [segment.file, this.count] = [new EventFile(other, this.log), segment.first];
    this.scan(segment.file);
    this.count = count;
  }

  numbersIn(path: string): number[] {
    const index = this.segments.findIndex(({ file }) => file.path === path);
    const [first = this.count, end = this.count] = [this.segments[index]?.first, this.segments[index + 1]?.first];
    return index < 0 ? [] : Array.from({ length: end - first }, (_, i) => first + i);
  }

  pathOf(trace: number): string {
    return this.segments[countWhile(this.segments, ({ first }) => first <= trace) - 1]!.file.path;
  }

  /** The mode of the dump, going by its first trace. */
  get mode(): number | undefined {
    return this.series[0]?.mode;
  }

  timeOf(trace: number): number {
    return this.table[trace * COLUMNS]!;
  }

  seriesOf(trace: number): Series {
    return this.series[this.table[trace * COLUMNS + 2]! >> 1]!;
  }

  showsFinite(trace: number): boolean {
    return (this.table[trace * COLUMNS + 2]! & 1) === 1;
  }

  /** Whether two ranges have the same series in the same order, with the same ones known to be finite. */
  areAlike(a: Range, b: Range): boolean {
    if (a.end - a.start !== b.end - b.start) return false;
    const { table } = this;
    const distance = (b.start - a.start) * COLUMNS;
    for (let at = a.start * COLUMNS + 2; at < a.end * COLUMNS; at += COLUMNS) {
      if (table[at] !== table[at + distance]) return false;
    }
    return true;
  }

  read(trace: number): Reading {
    const path = this.pathOf(trace);
    const { mode, code, shape, length, type } = this.seriesOf(trace);
    const offset = this.table[trace * COLUMNS + 1]!;
    if (!this.isSound(trace, path)) return this.log.report(path, `the tensor at byte ${offset} fails its checksum`);
    if (mode === Mode.tensor) return storedTensor(code, shape, path, offset, length);
    if (length === 0 || length > LONGEST_SUMMARY) return notTraced(mode);
    const bytes = this.log.attempt(path, () => withFile(path, (read) => read(offset, length)));
    if (bytes?.length !== length) return this.log.report(path, 'it has been cut off or removed');
    if (mode !== Mode.statistics || !type.dtype) return summaryOf(mode, bytes);
    return { kind: 'summary', dtype: type.dtype, shape, statistics: statisticsIn(bytes), remedy: KEEP_MORE };
  }

  /** A long record is checked when its tensor is first asked for, so that opening a dump reads little. */
  private isSound(trace: number, path: string): boolean {
    const payload = this.unchecked.get(trace);
    if (payload === undefined) return true;
    return this.log.attempt(path, () => isIntact(path, payload)) === true && this.unchecked.delete(trace);
  }

  /** Takes a trace without parsing it, if it has the head that is expected next. */
  private addExpected(view: DataView, start: number, offset: number, recordLength: number): boolean {
    const head = this.last?.next;
    if (!head) return false;
    const { series } = head;
    const content = AFTER_TIME + head.view.byteLength;
    if (content + series.length > recordLength || view.getUint8(start) !== TIME_TAG) return false;
    if (!matches(view, start + AFTER_TIME, head.view)) return false;
    this.last = head;
    const isFinite = showsFinite(series.mode, view, start + content, series.length);
    this.store(series, view.getFloat64(start + 1, true), offset + content, isFinite);
    return true;
  }

  private add(bytes: Buffer, offset: number, recordLength: number): void {
    const { time, start, content, length } = new Layout(bytes, false);
    if (content + length > recordLength) throw new Error('its tensor is longer than the record');
    const headTo = (end: number): Head =>
      ensure(this.heads, bytes.toString('latin1', start, end), () => ({
        view: viewOf(Buffer.from(bytes.subarray(AFTER_TIME, content))),
        series: this.define(bytes),
      }));
    let head = headTo(content);
    // In this mode the content is what gives the shape.
    const isOwnShape = head.series.mode === Mode.shape;
    if (isOwnShape) head = headTo(content + length);
    if (this.last && !isOwnShape && bytes[0] === TIME_TAG && head.view.byteLength >= 4) this.last.next = head;
    this.last = head;
    if (recordLength > LONGEST_CHECKED) this.unchecked.set(this.count, offset);
    this.store(head.series, time, offset + content, showsFinite(head.series.mode, viewOf(bytes), content, length));
  }

  private store(series: Series, time: number, offset: number, isFinite: boolean): void {
    if (this.table.length < (this.count + 1) * COLUMNS) {
      const larger = new Float64Array(2 * this.table.length);
      larger.set(this.table);
      this.table = larger;
    }
    const row = this.count * COLUMNS;
    this.table[row] = time;
    this.table[row + 1] = offset;
    this.table[row + 2] = 2 * series.id + Number(isFinite);
    this.count++;
  }

  private define(bytes: Buffer): Series {
    const { fields, content, length } = new Layout(bytes, true);
    let type: TensorType = { dtype: dtypeOf(fields.code), shape: fields.shape };
    if (fields.mode < Mode.tensor) {
      const summary = summaryOf(fields.mode, bytes.subarray(content, content + Math.min(length, LONGEST_SUMMARY)));
      const known = summary.kind === 'summary' && !summary.lacks?.includes('dtype') ? summary : undefined;
      const isFixed = known && !known.lacks && (fields.mode === Mode.shape || known.shape.length === 0);
      type = { dtype: known?.dtype, shape: isFixed ? known.shape : undefined };
      // The modes that give no type trace only floats.
      if (summary.kind === 'summary' && !known) type = { holdsFloats: true };
    }
    const id = this.series.length;
    const typeId = ensure(this.typeIds, JSON.stringify([fields.graphId, fields.opName, fields.slot, type]), () => id);
    const series = { ...fields, id, typeId, length, type };
    this.series.push(series);
    return series;
  }
}
