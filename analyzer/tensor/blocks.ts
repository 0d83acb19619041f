/** Runs of elements in the form that arithmetic works on, and their conversion from and to bytes. */
import { isComplex, isFloat, isInexact, isWide, partType, roundingTo } from './dtype';
import { BYTES_PER_ELEMENT, type DType } from './types';

/** Bigints for the 64-bit integer types and doubles for the rest. A complex element takes two places. */
export type Block = Float64Array | BigInt64Array | BigUint64Array;

/** Any block, for code that moves or compares elements without caring which kind they are. */
export type Cells = Record<number, number | bigint> & { readonly length: number };

export const placesPerElement = (dtype: DType): number => (isComplex(dtype) ? 2 : 1);

export function allocate(dtype: DType, count: number): Block {
  if (isWide(dtype)) return dtype === 'int64' ? new BigInt64Array(count) : new BigUint64Array(count);
  return new Float64Array(count * placesPerElement(dtype));
}

const NATIVE = {
  bool: Uint8Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
  complex64: Float32Array,
  complex128: Float64Array,
};

const single = new Float32Array(1);
const singleBits = new Uint32Array(single.buffer);

function float16Value(bits: number): number {
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  const sign = bits >> 15 ? -1 : 1;
  if (exponent === 31) return fraction ? NaN : sign * Infinity;
  return sign * (exponent ? (1024 + fraction) * 2 ** (exponent - 25) : fraction * 2 ** -24);
}

function bfloat16Value(bits: number): number {
  singleBits[0] = bits << 16;
  return single[0]!;
}

function float16Bits(value: number): number {
  if (Number.isNaN(value)) return 0x7e00;
  single[0] = value;
  const sign = (singleBits[0]! >>> 16) & 0x8000;
  const size = Math.abs(value);
  if (size === Infinity) return sign | 0x7c00;
  return sign | (size < 2 ** -14 ? size * 2 ** 24 : ((singleBits[0]! & 0x7fffffff) >>> 13) - (112 << 10));
}

function bfloat16Bits(value: number): number {
  single[0] = value;
  return singleBits[0]! >>> 16;
}

const halfTables: Partial<Record<DType, Float32Array>> = {};

const halfTable = (dtype: 'float16' | 'bfloat16'): Float32Array =>
  (halfTables[dtype] ??= new Float32Array(65536).map((_, bits) =>
    dtype === 'float16' ? float16Value(bits) : bfloat16Value(bits),
  ));

/** The elements in little-endian `bytes`. The block may share their memory. */
export function decode(bytes: Uint8Array, dtype: DType): Block {
  const width = BYTES_PER_ELEMENT[partType(dtype)];
  const aligned = bytes.byteOffset % width === 0 ? bytes : new Uint8Array(bytes);
  const place = [aligned.buffer as ArrayBuffer, aligned.byteOffset, bytes.length / width] as const;
  if (dtype === 'int64') return new BigInt64Array(...place);
  if (dtype === 'uint64') return new BigUint64Array(...place);
  const raw = new NATIVE[dtype](...place);
  if (raw instanceof Float64Array) return raw;
  const values = new Float64Array(raw);
  if (dtype === 'float16' || dtype === 'bfloat16') {
    const table = halfTable(dtype);
    for (let i = 0; i < values.length; i++) values[i] = table[raw[i]!]!;
  }
  return dtype === 'bool' ? narrow(values, dtype) : values;
}

export function encode(block: Block, dtype: DType): Uint8Array {
  let raw: ArrayBufferView = block;
  if (dtype === 'float16' || dtype === 'bfloat16') {
    const [round, toBits] = [roundingTo(dtype), dtype === 'float16' ? float16Bits : bfloat16Bits];
    raw = new Uint16Array((block as Float64Array).map((value) => toBits(round(value))));
  } else if (dtype !== 'int64' && dtype !== 'uint64') raw = new NATIVE[dtype](block as Float64Array);
  return new Uint8Array(raw.buffer, raw.byteOffset, raw.byteLength);
}

/** Rounds or wraps `values`, in place, to what `dtype` can hold. */
export function narrow(values: Float64Array, dtype: DType): Float64Array {
  if (dtype === 'bool') {
    for (let i = 0; i < values.length; i++) values[i] = values[i] === 0 ? 0 : 1;
  } else if (dtype === 'float16' || dtype === 'bfloat16') {
    const round = roundingTo(dtype);
    for (let i = 0; i < values.length; i++) values[i] = round(values[i]!);
  } else if (dtype !== 'int64' && dtype !== 'uint64' && partType(dtype) !== 'float64') {
    values.set(new NATIVE[dtype](values));
  }
  return values;
}

/** The nearest doubles. A block of doubles is returned as it is. */
export function toDoubles(block: Block): Float64Array {
  if (block instanceof Float64Array) return block;
  const values = new Float64Array(block.length);
  for (let i = 0; i < values.length; i++) values[i] = Number(block[i]);
  return values;
}

/** Combines the two parts of each complex element into one number. */
export function mapComplex(block: Block, combine: (real: number, imaginary: number) => number): Float64Array {
  const parts = block as Float64Array;
  return new Float64Array(parts.length / 2).map((_, i) => combine(parts[2 * i]!, parts[2 * i + 1]!));
}

/** Converts as `astype` does. NaN and infinity become integer zero. `block` is left unchanged. */
export function convert(block: Block, from: DType, to: DType): Block {
  if (from === to) return block;
  if (isComplex(from) && !isComplex(to)) {
    const reals = mapComplex(block, to === 'bool' ? (re, im) => Number(re !== 0 || im !== 0) : (re) => re);
    return convert(reals, 'float64', to);
  }
  if (isComplex(to) && !isComplex(from)) {
    const parts = new Float64Array(2 * block.length);
    toDoubles(block).forEach((value, i) => (parts[2 * i] = value));
    return narrow(parts, to);
  }
  if (isWide(to)) {
    const result: Cells = allocate(to, block.length);
    for (let i = 0; i < block.length; i++) {
      const value = block[i]!;
      result[i] = typeof value === 'bigint' ? value : Number.isFinite(value) ? BigInt(Math.trunc(value)) : 0n;
    }
    return result as Block;
  }
  if (block instanceof Float64Array) return to === 'float64' ? block : narrow(block.slice(), to);
  // Only the low 32 bits survive, and a double would lose them first.
  const wraps = !isInexact(to) && to !== 'bool';
  return narrow(toDoubles(wraps ? block.map((value) => BigInt.asUintN(32, value)) : block), to);
}

/** Decodes elements of type `storedAs` as `dtype`. Floats keep the value that the device held, unrounded. */
export function decodeAs(bytes: Uint8Array, storedAs: DType, dtype: DType): Block {
  const block = decode(bytes, storedAs);
  return isFloat(storedAs) && isFloat(dtype) ? block : convert(block, storedAs, dtype);
}
