/** Reads the header of a `.safetensors` file: its length in eight bytes, and then JSON that says where each tensor lies. */
import type { RangeReader } from '../../common/read-file';
import { type Weight, type Weights, wholeWeight } from '../../run/weights';
import { BYTES_PER_ELEMENT, type DType, elementCount, missing } from '../../tensor/types';

/** The format's own limit. */
const LONGEST_HEADER = 100_000_000;

const DTYPES = new Map<unknown, DType>(
  Object.entries({
    BOOL: 'bool',
    I8: 'int8',
    I16: 'int16',
    I32: 'int32',
    I64: 'int64',
    U8: 'uint8',
    U16: 'uint16',
    U32: 'uint32',
    U64: 'uint64',
    F16: 'float16',
    BF16: 'bfloat16',
    F32: 'float32',
    F64: 'float64',
    C64: 'complex64',
  } as const),
);

const areSizes = (value: unknown): value is number[] =>
  Array.isArray(value) && value.every((size) => Number.isSafeInteger(size) && size >= 0);

function headerOf(bytes: Buffer): object {
  try {
    return JSON.parse(bytes.toString()) as object;
  } catch (cause) {
    throw new Error('its header is not JSON', { cause });
  }
}

export function readSafetensors(file: string, read: RangeReader, size: number): Weights {
  const length = size > 8 ? Number(read(0, 8).readBigUInt64LE()) : Infinity;
  if (length > LONGEST_HEADER || read(8, 1).toString() !== '{') throw new Error('it is not a safetensors file');
  if (8 + length > size) throw new Error('it is cut off');
  const weightOf = (entry: unknown): Weight => {
    const { dtype: type, shape, data_offsets: offsets } = (entry ?? {}) as Record<string, unknown>;
    if (!areSizes(shape) || !areSizes(offsets)) throw new Error('its header gives a tensor no shape or place');
    const [start = 0, end = 0] = offsets.map((offset) => 8 + length + offset);
    if (end > size) throw new Error('it is cut off');
    const dtype = DTYPES.get(type);
    if (!dtype) return { shape, pieces: [missing(`its type ${String(type)} cannot be read`)] };
    if (end - start !== elementCount(shape) * BYTES_PER_ELEMENT[dtype])
      throw new Error("a tensor's shape does not fit its bytes");
    return wholeWeight({ kind: 'stored', dtype, shape, file, offset: start });
  };
  const entries = Object.entries(headerOf(read(8, length))).filter(([name]) => name !== '__metadata__');
  return new Map(entries.map(([name, entry]) => [name, weightOf(entry)]));
}
