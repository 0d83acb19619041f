/** An index of the tensors that were computed inside graphs. It holds where each lies, and none of its elements. */
import protobuf from 'protobufjs';
import { withFile } from '../../../run/array-file';
import { ensure } from '../../../run/cache';
import type { TensorType } from '../../../run/graph';
import type { ProblemLog } from '../../../run/problems';
import type { Reading, Shape } from '../../../tensor/types';
import { decodeShape } from '../messages';
import { dtypeOf, shapeOf, storedTensor } from '../tensors';
import { EventFile, type FileSet } from './file-sets';
import { Mode, notTraced, showsFinite, statisticsIn, summaryOf } from './modes';

/** The checksums of larger tensors are not read, since that would mean reading the whole dump to open it. */
const LONGEST_CHECKED = 1 << 16;
const LONGEST_SUMMARY = 128;
const COLUMNS = 3;
const KEEP_MORE = 'record with a higher keepSteps, or choose this step, to get values';

/** What the traces of one result have in common, for as long as its shape stays the same. */
export interface Series {
  readonly id: number;
  /** The same for a result of the same type, whether its tensor or its statistics were kept. */
  readonly typeId: number;
  readonly graphId: string;
  readonly opName: string;
  readonly slot: number;
  readonly mode: number;
  readonly type: TensorType;
  /** The type, shape and bytes of what was written, which in most modes is not the tensor. */
  readonly code: number;
  readonly shape: Shape;
  readonly length: number;
}

/** Where the parts of a trace lie. A message is walked by hand, because a large one is read only as far as its content. */
class Layout {
  time = 0;
  start = 0;
  content = 0;
  length = 0;
  readonly fields: Pick<Series, 'graphId' | 'opName' | 'slot' | 'mode' | 'code' | 'shape'> = {
    graphId: '',
    opName: '',
    slot: 0,
    mode: 0,
    code: 0,
    shape: [],
  };

  constructor(bytes: Buffer, withFields: boolean) {
    const reader = protobuf.Reader.create(bytes);
    const fields: Record<string, unknown> = withFields ? this.fields : {};
    const seek = (wanted: number, end: number, other: (tag: number) => boolean): number | undefined => {
      while (reader.pos < end) {
        const tag = reader.uint32();
        if (tag === wanted) return reader.uint32();
        if (!other(tag)) reader.skipType(tag & 7);
      }
      return undefined;
    };
    const size = seek(82, bytes.length, (tag) => tag === 9 && (this.time = reader.double()) !== undefined);
    if (size === undefined) throw new Error('it is not the trace of a tensor');
    this.start = reader.pos;
    const tensor = seek(42, reader.pos + size, (tag) => {
      if (withFields && (tag === 10 || tag === 18)) fields[tag === 10 ? 'graphId' : 'opName'] = reader.string();
      else if (withFields && (tag === 24 || tag === 32)) fields[tag === 24 ? 'slot' : 'mode'] = reader.int32();
      else return false;
      return true;
    });
    const length = seek(34, reader.pos + (tensor ?? 0), (tag) => {
      if (withFields && tag === 8) fields['code'] = reader.int32();
      else if (withFields && tag === 18) fields['shape'] = shapeOf(decodeShape(reader.bytes() as Buffer));
      else return false;
      return true;
    });
    [this.content, this.length] = [reader.pos, length ?? 0];
  }
}

/** A trace opens with the tag of its time, and the eight bytes of that. */
const TIME_TAG = 9;
const AFTER_TIME = 9;

/** The bytes between the time and the content, which all the traces of a series have in common. */
interface Head {
  readonly bytes: Buffer;
  readonly series: Series;
  /** The head that came after this one last time. Steps repeat their order, so it spares most traces being parsed. */
  next?: Head;
}

function startsWith(record: Buffer, { bytes }: Head): boolean {
  let same = 0;
  while (same < bytes.length && bytes[same] === record[AFTER_TIME + same]) same++;
  return same === bytes.length && record[0] === TIME_TAG;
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

  scan(file = this.file): void {
    file.scan(
      LONGEST_CHECKED,
      (bytes, offset, length) => this.add(bytes, offset, length),
      () => this.afterDamage.push(this.count),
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
    return this.segments.findLast(({ first }) => first <= trace)!.file.path;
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

  read(trace: number): Reading {
    const path = this.pathOf(trace);
    const { mode, code, shape, length, type } = this.seriesOf(trace);
    const offset = this.table[trace * COLUMNS + 1]!;
    if (mode === Mode.tensor) return storedTensor(code, shape, path, offset, length);
    if (length === 0 || length > LONGEST_SUMMARY) return notTraced(mode);
    const bytes = this.log.attempt(path, () => withFile(path, (read) => read(offset, length)));
    if (bytes?.length !== length) return this.log.report(path, 'it has been cut off or removed');
    if (mode !== Mode.statistics || !type.dtype) return summaryOf(mode, bytes);
    return { kind: 'summary', dtype: type.dtype, shape, statistics: statisticsIn(bytes), remedy: KEEP_MORE };
  }

  private add(bytes: Buffer, offset: number, recordLength: number): void {
    const expected = this.last?.next;
    if (expected && startsWith(bytes, expected) && expected.series.mode !== Mode.shape) {
      this.last = expected;
      return this.store(
        bytes,
        offset,
        recordLength,
        expected.series,
        bytes.readDoubleLE(1),
        AFTER_TIME + expected.bytes.length,
      );
    }
    const { time, start, content, length } = new Layout(bytes, false);
    const headTo = (end: number): Head =>
      ensure(this.heads, bytes.toString('latin1', start, end), () => ({
        bytes: Buffer.from(bytes.subarray(AFTER_TIME, content)),
        series: this.define(bytes),
      }));
    let head = headTo(content);
    // In this mode the content is what gives the shape.
    if (head.series.mode === Mode.shape) head = headTo(content + length);
    if (this.last && bytes[0] === TIME_TAG) this.last.next = head;
    this.last = head;
    this.store(bytes, offset, recordLength, head.series, time, content);
  }

  private store(
    bytes: Buffer,
    offset: number,
    recordLength: number,
    series: Series,
    time: number,
    content: number,
  ): void {
    const { length } = series;
    if (content + length > recordLength) throw new Error('its tensor is longer than the record');
    if (this.table.length < (this.count + 1) * COLUMNS) {
      const larger = new Float64Array(2 * this.table.length);
      larger.set(this.table);
      this.table = larger;
    }
    const row = this.count * COLUMNS;
    this.table[row] = time;
    this.table[row + 1] = offset + content;
    this.table[row + 2] = 2 * series.id + Number(showsFinite(series.mode, bytes, content, length));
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
    }
    const id = this.series.length;
    const typeId = ensure(this.typeIds, JSON.stringify([fields.graphId, fields.opName, fields.slot, type]), () => id);
    const series = { ...fields, id, typeId, length, type };
    this.series.push(series);
    return series;
  }
}
