/** Reads the values that the index only points to. Each function throws an error whose message is the cause. */
import { BYTES_PER_ELEMENT, type DType, elementCount, type InlineTensor } from '../../tensor/types';
import type { Item } from './log-index';
import { readRecord } from './log-file';
import { decoder, given, type Int64, toNumber } from './messages';

const MOST_PIXELS = 64_000_000;

const decodeEvent = decoder<{ summary: { values: ValueRecord[] } | null }>(
  `message Event { optional Summary summary = 5; }
  message Summary { repeated Value values = 1; }
  message Value { optional Image image = 4; optional Tensor tensor = 8; optional Histogram histogram = 9; optional Landscape landscape = 10; }
  message Image { optional bytes png = 4; }
  message Tensor { repeated int64 sizes = 1; optional int32 code = 2; repeated float floats = 3; optional bytes raw = 8; }
  message Bucket { optional double left = 1; optional double width = 2; optional int64 count = 3; }
  message Histogram {
    repeated Bucket buckets = 1; optional int64 nans = 2; optional int64 positives = 3; optional int64 negatives = 4;
    optional double max = 5; optional double min = 6; optional double sum = 7; optional int64 count = 8;
  }
  message Point { optional Tensor x = 1; optional Tensor y = 2; optional Tensor z = 3; }
  message Path { repeated int32 intervals = 1; optional Point points = 2; }
  message Metadata { optional string decomposition = 1; optional string unit = 2; }
  message Landscape { optional Point surface = 1; optional Path path = 2; optional Metadata metadata = 3; optional Point convergence = 4; }`,
  'Event',
);

interface TensorRecord {
  sizes: Int64[];
  code: number;
  floats: number[];
  raw: Uint8Array;
}

type PointRecord = Record<'x' | 'y' | 'z', TensorRecord | null> | null;

interface ValueRecord {
  image: { png: Buffer } | null;
  tensor: TensorRecord | null;
  histogram:
    | ({ buckets: { left: number; width: number; count: Int64 }[] } & Record<'max' | 'min' | 'sum', number> &
        Record<'nans' | 'positives' | 'negatives' | 'count', Int64>)
    | null;
  landscape: {
    surface: PointRecord;
    path: { intervals: number[]; points: PointRecord } | null;
    metadata: { decomposition: string; unit: string } | null;
    convergence: PointRecord;
  } | null;
}

function read<Kind extends keyof ValueRecord>({ record, position }: Item, kind: Kind): NonNullable<ValueRecord[Kind]> {
  const value = decodeEvent(readRecord(record)).summary?.values[position]?.[kind];
  if (!value) throw new Error(`it no longer holds that ${kind}`);
  return value;
}

/** `count` includes NaN and infinity, and the rest does not. Without a finite value there are no bounds. */
export interface Histogram {
  readonly step: number;
  readonly buckets: readonly { readonly left: number; readonly width: number; readonly count: number }[];
  readonly count: number;
  readonly nans: number;
  readonly infinities: number;
  readonly min?: number;
  readonly max?: number;
  readonly sum?: number;
  /** A NaN or Inf among the values left it without buckets, and without counts. */
  readonly isSpoiled?: boolean;
}

export function readHistogram(item: Item): Histogram {
  const histogram = read(item, 'histogram');
  const finite = (key: 'min' | 'max' | 'sum') => (Number.isFinite(given(histogram, key)) ? histogram[key] : undefined);
  return {
    step: item.step,
    buckets: histogram.buckets
      .filter(({ left, width }) => Number.isFinite(left + width))
      .map(({ left, width, count }) => ({ left, width, count: toNumber(count) })),
    count: toNumber(histogram.count),
    nans: toNumber(histogram.nans),
    infinities: toNumber(histogram.positives) + toNumber(histogram.negatives),
    min: finite('min'),
    max: finite('max'),
    sum: finite('sum'),
  };
}

export const readImage = (item: Item): Buffer => checkedPng(read(item, 'image').png);

export function checkedPng(bytes: Uint8Array): Buffer {
  const png = Buffer.from(bytes);
  if (png.length < 24 || png.toString('latin1', 1, 4) !== 'PNG') throw new Error('its image is not a PNG');
  if (png.readUInt32BE(16) * png.readUInt32BE(20) > MOST_PIXELS) {
    throw new Error(`its image has over ${MOST_PIXELS} pixels`);
  }
  return png;
}

/** By their codes, which count from 1. */
const DTYPES = 'bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64'.split(' ') as DType[];

/** The type that a tensor had when it was recorded. */
export const dtypeOf = (code: number): DType | undefined => DTYPES[code - 1];

/** MindSpore stores every type as float32, so that is what the tensor has. Wider types have lost digits. */
export function readTensor(item: Item): InlineTensor {
  const { sizes, code, floats, raw } = read(item, 'tensor');
  const shape = sizes.map(toNumber);
  const rawType = raw.length > 0 ? dtypeOf(code) : undefined;
  const [dtype, bytes] = rawType ? [rawType, new Uint8Array(raw)] : ['float32' as const, floatBytes(floats)];
  if (shape.some((size) => size < 0) || bytes.length !== elementCount(shape) * BYTES_PER_ELEMENT[dtype]) {
    throw new Error('the elements of its tensor do not fill the shape');
  }
  return { kind: 'inline', dtype, shape, bytes };
}

const floatBytes = (floats: readonly number[]): Uint8Array => new Uint8Array(Float32Array.from(floats).buffer);

export type Coordinates = Record<'x' | 'y' | 'z', number[]>;

export interface Landscape {
  readonly decomposition?: string;
  /** What the path's `intervals` count: `step` or `epoch`. */
  readonly unit?: string;
  /** `z` has a row for each `y`. */
  readonly surface: Coordinates;
  readonly path: Coordinates;
  readonly intervals: readonly number[];
  readonly convergence: Coordinates;
}

const coordinates = (point: PointRecord | undefined): Coordinates => ({
  x: point?.x?.floats ?? [],
  y: point?.y?.floats ?? [],
  z: point?.z?.floats ?? [],
});

export function readLandscape(item: Item): Landscape {
  const landscape = read(item, 'landscape');
  const surface = coordinates(landscape.surface);
  const { x, y, z } = surface;
  if (z.length === 0 || z.length !== x.length * y.length || ![...x, ...y].every(Number.isFinite)) {
    throw new Error('its landscape is not a grid');
  }
  return {
    decomposition: given(landscape.metadata, 'decomposition'),
    unit: given(landscape.metadata, 'unit'),
    surface,
    path: coordinates(landscape.path?.points),
    intervals: landscape.path?.intervals ?? [],
    convergence: coordinates(landscape.convergence),
  };
}
