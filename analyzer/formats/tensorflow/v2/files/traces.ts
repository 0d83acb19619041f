/** An index of the tensors that were computed inside graphs. It holds where each lies, and none of its elements. */
import fs from 'node:fs';
import { LRUCache } from 'lru-cache';
import { withFile } from '../../../../common/read-file';
import { doubled, ensure } from '../../../../common/collections';
import type { TensorType } from '../../../../run/graph';
import { Pack } from '../../../common/packs';
import type { ProblemLog } from '../../../common/problem-log';
import { isIntact, viewOf } from '../../../common/record-file';
import { countWhile } from '../../../../common/search';
import type { Reading } from '../../../../tensor/types';
import { dtypeOf, storedTensor } from '../../tensors';
import { EventFile, type FileSet } from './file-sets';
import { Mode, notTraced, showsFinite, statisticsIn, summaryOf } from './modes';
import { memberKey, noteOf, parseSeries } from './pack-note';
import { Layout, type TraceFields } from './trace-message';

/** A larger tensor's checksum is tested when it is first read, so that opening does not read the whole dump. */
const LONGEST_CHECKED = 1 << 16;
const LONGEST_SUMMARY = 128;
const COLUMNS = 3;
const GONE = 'it has been cut off or removed';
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
  /** Set once the traces have been taken from a pack. */
  pack?: { readonly likeness?: string };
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
  private readonly packedSeries = new Map<string, Series>();
  private readonly packs = new LRUCache<string, { pack?: Pack }>({ max: 4 });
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

  scan(): void {
    const segment = this.segments.at(-1)!;
    if (!segment.file.isPacked) this.scanFile(segment.file);
    if (segment.file.isPacked && !segment.pack) this.takePack(segment, segment.file.pack!);
  }

  /** Goes on in another file, or in the pack that takes its place. */
  append(path: string, pack?: string): void {
    this.segments.push({ file: new EventFile(path, this.log, pack), first: this.count });
    this.scan();
  }

  /** Reads a file's traces from another from now on, which must hold as many. */
  replace(path: string, other: string): void {
    const segment = this.segments.find(({ file }) => file.path === path)!;
    const { count } = this;
    for (const trace of this.numbersIn(path)) this.unchecked.delete(trace);
    [segment.file, this.count] = [new EventFile(other, this.log), segment.first];
    segment.pack = undefined;
    this.scanFile(segment.file);
    this.count = count;
  }

  /** Reads a file's traces from its pack from now on. */
  notePacked(path: string): void {
    for (const trace of this.numbersIn(path)) this.unchecked.delete(trace);
    this.segments.findLast(({ file }) => file.path === path)!.pack = {};
  }

  /** Whether all of a file has been read, and nothing was wrong with it. */
  isWhole(path: string): boolean {
    const { file } = this.segments.findLast((segment) => segment.file.path === path)!;
    const isDamaged = this.log.problems.some((problem) => problem.file === path);
    return !isDamaged && !file.isPacked && file.scanned === fs.statSync(path).size;
  }

  numbersIn(path: string): number[] {
    const index = this.segments.findLastIndex(({ file }) => file.path === path);
    const [first = this.count, end = this.count] = [this.segments[index]?.first, this.segments[index + 1]?.first];
    return index < 0 ? [] : Array.from({ length: end - first }, (_, i) => first + i);
  }

  pathOf(trace: number): string {
    return this.segmentOf(trace).file.path;
  }

  /** Where a trace's content lies in the file that TensorFlow wrote. */
  offsetOf(trace: number): number {
    return this.table[trace * COLUMNS + 1]!;
  }

  /** Absent unless the range is all that a whole pack holds. */
  likenessOf({ start, end }: Range): string | undefined {
    const segment = this.segmentOf(start);
    const next = this.segments[countWhile(this.segments, ({ first }) => first <= start)];
    return segment.first === start && end === (next?.first ?? this.count) ? segment.pack?.likeness : undefined;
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
    const { file, first, pack } = this.segmentOf(trace);
    const [{ path }, offset] = [file, this.offsetOf(trace)];
    const { mode, code, shape, length, type } = this.seriesOf(trace);
    const member = file.pack && { pack: file.pack, key: memberKey(trace - first, this.timeOf(trace)), start: offset };
    if (pack || !this.isSound(trace, path)) {
      if (member && file.isPacked) return this.readPacked(member.pack, member.key, this.seriesOf(trace));
      return this.log.report(path, fs.existsSync(path) ? `the tensor at byte ${offset} fails its checksum` : GONE);
    }
    if (mode === Mode.tensor) {
      const reading = storedTensor(code, shape, path, offset, length);
      return member && reading.kind === 'stored' ? { ...reading, member } : reading;
    }
    if (length === 0 || length > LONGEST_SUMMARY) return notTraced(mode);
    const bytes = this.log.attempt(path, () => withFile(path, (read) => read(offset, length)));
    if (bytes?.length !== length) return this.log.report(path, GONE);
    if (mode !== Mode.statistics || !type.dtype) return summaryOf(mode, bytes);
    return { kind: 'summary', dtype: type.dtype, shape, statistics: statisticsIn(bytes), remedy: KEEP_MORE };
  }

  private segmentOf(trace: number): Segment {
    return this.segments[countWhile(this.segments, ({ first }) => first <= trace) - 1]!;
  }

  private scanFile(file: EventFile): void {
    file.scan(
      LONGEST_CHECKED,
      (bytes, offset, length) => this.add(bytes, offset, length),
      () => this.afterDamage.push(this.count),
      (view, start, offset, length) => this.addExpected(view, start, offset, length),
    );
  }

  /** The pack of the last segment has the traces that were scanned already, and those that were still to come. */
  private takePack(segment: Segment, file: string): void {
    segment.pack = {};
    const pack = Pack.open(file, this.log);
    if (!pack) return;
    this.log.attempt(file, () => {
      const { series, order, times, likeness } = noteOf(pack);
      const defined = series.map((text) =>
        ensure(this.packedSeries, text, () => {
          const { fields, length } = parseSeries(text);
          return this.register(fields, length, { dtype: dtypeOf(fields.code), shape: fields.shape });
        }),
      );
      for (let i = this.count - segment.first; i < order.length; i++)
        this.store(defined[order[i]!]!, times[i]!, 0, false);
      if (pack.isWhole) segment.pack = { likeness };
    });
  }

  private readPacked(file: string, key: string, { code, shape }: Series): Reading {
    const { pack } = ensure(this.packs, file, () => ({ pack: Pack.open(file, this.log) }));
    const member = pack?.members.get(key);
    if (!pack || !member) return this.log.report(file, 'it has lost traces, or been removed');
    const place = pack.placeOf(member);
    if ('kind' in place) return place;
    const reading = storedTensor(code, shape, place.file, place.offset, member.content.length);
    return reading.kind === 'stored' ? { ...reading, ...place } : reading;
  }

  /** A long record is checked when its tensor is first asked for, so that opening a dump reads little. */
  private isSound(trace: number, path: string): boolean {
    const payload = this.unchecked.get(trace);
    if (payload === undefined) return true;
    return this.log.optional(path, () => isIntact(path, payload)) === true && this.unchecked.delete(trace);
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
    if (this.table.length < (this.count + 1) * COLUMNS) this.table = doubled(this.table);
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
    return this.register(fields, length, type);
  }

  private register(fields: TraceFields, length: number, type: TensorType): Series {
    const id = this.series.length;
    const typeId = ensure(this.typeIds, JSON.stringify([fields.graphId, fields.opName, fields.slot, type]), () => id);
    const series = { ...fields, id, typeId, length, type };
    this.series.push(series);
    return series;
  }
}
