/** A tensor's elements and statistics, as the library hands them out. */
import { UserError } from '../analyzer/common/errors';
import { chunksSync, fromTensor } from '../analyzer/tensor/arrays/array';
import { encode } from '../analyzer/tensor/blocks';
import { BYTES_PER_ELEMENT, type DType, elementCount } from '../analyzer/tensor/types';
import type { Shape, Tensor } from '../analyzer/tensor/types';

const ARRAYS = {
  bool: Uint8Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float32: Float32Array,
  float64: Float64Array,
  complex64: Float32Array,
  complex128: Float64Array,
};

export interface TensorData {
  readonly dtype: DType;
  readonly shape: Shape;
  /** In C order. float16 and bfloat16 are widened to float32, and a complex element takes two places. */
  readonly data:
    | Uint8Array
    | Int8Array
    | Int16Array
    | Int32Array
    | BigInt64Array
    | Uint16Array
    | Uint32Array
    | BigUint64Array
    | Float32Array
    | Float64Array;
}

/** Bounds, means and the norm cover the finite elements. A dump of statistics leaves out what it did not record. */
export interface TensorStatistics {
  readonly count?: number;
  /** Set where the dump says that some element is NaN or infinite, but not which or how many. */
  readonly hasNonFinite?: boolean;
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

/** A flag, a number or a list of them, which the graph holds in place of a file. */
export function literalTensor(literal: unknown): Tensor | undefined {
  const items: unknown[] = [literal].flat();
  if (items.length === 0 || !items.every((item) => typeof item === 'number' || typeof item === 'boolean'))
    return undefined;
  const dtype = typeof items[0] === 'boolean' ? 'bool' : items.every(Number.isSafeInteger) ? 'int64' : 'float64';
  const block = dtype === 'int64' ? BigInt64Array.from(items, BigInt) : Float64Array.from(items, Number);
  return { kind: 'inline', dtype, shape: Array.isArray(literal) ? [items.length] : [], bytes: encode(block, dtype) };
}

export function dataOf(tensor: Tensor, memoryLimit: number, name: string): TensorData {
  const { dtype, shape } = tensor;
  const held = dtype === 'float16' || dtype === 'bfloat16' ? 'float32' : dtype;
  const width = BYTES_PER_ELEMENT[held];
  if (elementCount(shape) * width > memoryLimit) {
    throw new UserError(`The tensor size exceeds the memory limit. Use statistics() or save() for ${name}.`);
  }
  const bytes = new Uint8Array(elementCount(shape) * width);
  for (const { block, start } of chunksSync(fromTensor(tensor))) bytes.set(encode(block, held), start * width);
  return { dtype, shape, data: new ARRAYS[held](bytes.buffer) };
}
