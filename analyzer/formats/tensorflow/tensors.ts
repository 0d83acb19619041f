/** Turns TensorFlow's tensor messages into readings. */
import { BYTES_PER_ELEMENT, type DType, elementCount, missing, type Reading, type Shape } from '../../tensor/types';
import type { ShapeMessage, TensorMessage, Wide } from './messages';

const DTYPES = new Map<number, DType>([
  [1, 'float32'],
  [2, 'float64'],
  [3, 'int32'],
  [4, 'uint8'],
  [5, 'int16'],
  [6, 'int8'],
  [8, 'complex64'],
  [9, 'int64'],
  [10, 'bool'],
  [14, 'bfloat16'],
  [17, 'uint16'],
  [18, 'complex128'],
  [19, 'float16'],
  [22, 'uint32'],
  [23, 'uint64'],
]);
const STRING = 7;
/** A list of values may stand for a larger tensor, by repeating its last. */
const MOST_LISTED_ELEMENTS = 1 << 26;

/** The reference types of old graphs are 100 above their base. */
export const dtypeOf = (code: number): DType | undefined => DTYPES.get(code % 100);

export const shapeOf = (shape: ShapeMessage | null): Shape => shape?.dimensions.map(({ size }) => Number(size)) ?? [];

/** A tensor whose `length` bytes lie at `offset` in a file. */
export function storedTensor(code: number, shape: Shape, file: string, offset: number, length: number): Reading {
  const dtype = dtypeOf(code);
  if (!dtype)
    return missing(code === STRING ? 'it holds strings' : `Graphstep does not read TensorFlow's type ${code}`);
  const fits = shape.every((size) => size >= 0) && elementCount(shape) * BYTES_PER_ELEMENT[dtype] === length;
  if (fits) return { kind: 'stored', dtype, shape, file, offset };
  return { kind: 'missing', reason: `its record at byte ${offset} of ${file} does not fit its shape`, damaged: true };
}

function listed(tensor: TensorMessage, dtype: DType): ArrayBufferView {
  const wide = (values: readonly Wide[]): BigInt64Array => BigInt64Array.from(values, (one) => BigInt(one.toString()));
  const lists: Record<DType, () => ArrayBufferView> = {
    bool: () => Uint8Array.from(tensor.flags, Number),
    int8: () => Int8Array.from(tensor.ints),
    int16: () => Int16Array.from(tensor.ints),
    int32: () => Int32Array.from(tensor.ints),
    int64: () => wide(tensor.longs),
    uint8: () => Uint8Array.from(tensor.ints),
    uint16: () => Uint16Array.from(tensor.ints),
    uint32: () => Uint32Array.from(tensor.uints),
    uint64: () => wide(tensor.ulongs),
    float16: () => Uint16Array.from(tensor.halves),
    bfloat16: () => Uint16Array.from(tensor.halves),
    float32: () => Float32Array.from(tensor.singles),
    float64: () => Float64Array.from(tensor.doubles),
    complex64: () => Float32Array.from(tensor.complexSingles),
    complex128: () => Float64Array.from(tensor.complexDoubles),
  };
  return lists[dtype]();
}

/** Where some bytes lie on disk. */
export interface Source {
  readonly file: string;
  readonly offset: number;
  readonly bytes: Uint8Array;
}

/** A tensor that was decoded from `source`, whether it holds raw content or a list of values. */
export function decodedTensor(tensor: TensorMessage, { file, offset, bytes }: Source): Reading {
  const { code, content } = tensor;
  const [dtype, shape] = [dtypeOf(code), shapeOf(tensor.shape)];
  const count = elementCount(shape);
  if (!dtype || content.length > 0 || !(count > 0 && count <= MOST_LISTED_ELEMENTS)) {
    const start = content.length > 0 ? content.byteOffset - bytes.byteOffset : 0;
    return storedTensor(code, shape, file, offset + start, content.length);
  }
  const given = Buffer.from(listed(tensor, dtype).buffer);
  const width = BYTES_PER_ELEMENT[dtype];
  if (given.length === 0) return missing('it had not been initialised');
  const whole = Buffer.alloc(count * width, given.subarray(-width));
  given.copy(whole);
  return { kind: 'inline', dtype, shape, bytes: whole };
}
