/** Tensors as plain data, so that a handle can cross to a worker thread. */

export type DType =
  | 'bool'
  | 'int8'
  | 'int16'
  | 'int32'
  | 'int64'
  | 'uint8'
  | 'uint16'
  | 'uint32'
  | 'uint64'
  | 'float16'
  | 'bfloat16'
  | 'float32'
  | 'float64'
  | 'complex64'
  | 'complex128';

export const BYTES_PER_ELEMENT: Readonly<Record<DType, number>> = {
  bool: 1,
  int8: 1,
  int16: 2,
  int32: 4,
  int64: 8,
  uint8: 1,
  uint16: 2,
  uint32: 4,
  uint64: 8,
  float16: 2,
  bfloat16: 2,
  float32: 4,
  float64: 8,
  complex64: 8,
  complex128: 16,
};

export type Shape = readonly number[];

export const elementCount = (shape: Shape): number => shape.reduce((count, size) => count * size, 1);

export const sameShape = (a: Shape, b: Shape): boolean => a.length === b.length && a.every((size, i) => size === b[i]);

/** Index `i` along an axis lies `floor(i / block) * blockStride + (i % block) * stride` elements from index 0. */
export interface TiledAxis {
  readonly size: number;
  readonly block: number;
  readonly blockStride: number;
  readonly stride: number;
}

/** How a device has rearranged an array in a file, perhaps in blocks with padding. */
export interface Tiling {
  /** The byte at which the array begins. */
  readonly start: number;
  readonly axes: readonly TiledAxis[];
}

/** What was measured of some bytes when they were packed. */
export interface Seal {
  readonly length: number;
  /** The SHA-1 of each block, in Base64, one after the other. */
  readonly digests: string;
  /** The statistics of the bytes as elements of `dtype`. Both are absent where they hold no numbers. */
  readonly totals?: string;
  readonly dtype?: DType;
}

/** A tensor's place in a recording's pack, which finds it again once its file is gone. */
export interface Membership {
  readonly pack: string;
  readonly key: string;
  /** The byte of the tensor's file at which the member begins. */
  readonly start: number;
  /** Absent while the tensor is yet to be packed. */
  readonly seal?: Seal;
}

/** Little-endian elements in C order, starting `offset` bytes into `file`. */
export interface StoredTensor {
  readonly kind: 'stored';
  readonly dtype: DType;
  readonly shape: Shape;
  readonly file: string;
  readonly offset: number;
  /** The type of the elements in the file, where the device kept them in another type than `dtype`. */
  readonly storedAs?: DType;
  /** Set where the file has another order. `offset` then counts as if the array lay at its start in C order. */
  readonly tiling?: Tiling;
  readonly member?: Membership;
  /** The device gives the type's largest value where a result overflows, and not an infinity. */
  readonly saturates?: boolean | 'perhaps';
  /** The device itself reported that the operator which made it overflowed. */
  readonly overflowed?: boolean;
  /** Set on a what-if value: what the run recorded in its place. */
  readonly recorded?: Reading;
}

/** Little-endian elements in C order, held in memory. */
export interface InlineTensor {
  readonly kind: 'inline';
  readonly dtype: DType;
  readonly shape: Shape;
  readonly bytes: Uint8Array;
}

/** What a statistics-only dump recorded. An absent field was not recorded, which is not the same as zero. */
export interface RecordedStatistics {
  readonly min?: number;
  readonly max?: number;
  readonly mean?: number;
  readonly absMean?: number;
  readonly l2Norm?: number;
  readonly nanCount?: number;
  readonly positiveInfCount?: number;
  readonly negativeInfCount?: number;
  readonly zeroCount?: number;
}

/** A tensor whose elements were not recorded. */
export interface SummaryTensor {
  readonly kind: 'summary';
  readonly dtype: DType;
  readonly shape: Shape;
  readonly statistics: RecordedStatistics;
  /** What was not recorded. `dtype` is then some float, and `shape` is flat, or anything at all without a size. */
  readonly lacks?: readonly ('dtype' | 'shape' | 'size')[];
  /** Set where the dump says that there is a NaN or an infinity, but not which or how many. */
  readonly hasNonFinite?: boolean;
  /** Both as for a stored tensor. */
  readonly saturates?: boolean | 'perhaps';
  readonly overflowed?: boolean;
  /** A clause that says how to get the elements. */
  readonly remedy?: string;
}

export type Tensor = StoredTensor | InlineTensor | SummaryTensor;

/** A value that cannot be shown. */
export interface Missing {
  readonly kind: 'missing';
  /** A clause that completes "h is not in the dump: ...". It names the file when one is at fault. */
  readonly reason: string;
  /** True when the dump should hold the value but its file is unreadable, or cannot be told from another's. */
  readonly damaged?: boolean;
  /** True when the framework writes no such value in any dump, so that a whole dump lacks it too. */
  readonly neverWritten?: boolean;
  /** Set on a what-if value: what the run recorded in its place. */
  readonly recorded?: Reading;
}

export type Reading = Tensor | Missing;

export const missing = (reason: string): Missing => ({ kind: 'missing', reason });
