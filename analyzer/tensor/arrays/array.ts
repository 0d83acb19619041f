/** Lazy arrays: a shape, a type and a way to compute any few elements on demand. */
import { UserError } from '../../common/errors';
import { allocate, type Block, type Cells, convert, decodeAs, encode, placesPerElement } from '../blocks';
import { isComplex } from '../dtype';
import { formatShape } from '../format';
import { pace } from '../pacing';
import { type DenseTensor, readBlock, requireElements, storageType, withReader } from '../storage';
import { BYTES_PER_ELEMENT, type DType, elementCount, type Shape, type Tensor } from '../types';

/** Which elements to compute, by their positions in C order: a run of them, or any list. */
export type Selection = { readonly start: number; readonly length: number } | Float64Array;

export interface LazyArray {
  readonly kind: 'array';
  readonly dtype: DType;
  readonly shape: Shape;
  /** The caller must not change the block. */
  take(selection: Selection): Block;
  /** A Python number, which takes on the type of the array that it meets. */
  readonly weak?: boolean;
  /** The tensor that this array equals, element for element. */
  readonly tensor?: Tensor;
  /** Set when the elements are those of a tensor in some order, or the result of one function on them. */
  readonly origin?: { readonly tensor: Tensor; readonly through?: string };
}

/** Elements that are computed at a time. */
const CHUNK = 2 ** 14;

/** The largest result that is held in memory. */
export const MAX_RESULT_BYTES = 64 * 2 ** 20;

/** The most elements that are held as doubles. */
export const MAX_HELD = MAX_RESULT_BYTES / Float64Array.BYTES_PER_ELEMENT;

export function checkResultSize(shape: Shape, bytesPerElement: number): void {
  if (elementCount(shape) * bytesPerElement <= MAX_RESULT_BYTES) return;
  throw new UserError(
    `A result of shape ${formatShape(shape)} is over the limit of ${MAX_RESULT_BYTES / 2 ** 20} MiB. ` +
      'Slice it or reduce it further, as with .max().',
  );
}

export function lazy(dtype: DType, shape: Shape, take: LazyArray['take']): LazyArray {
  if (!Number.isSafeInteger(elementCount(shape))) throw new UserError(`The shape ${formatShape(shape)} is too large.`);
  return { kind: 'array', dtype, shape, take };
}

export function fromBlock(block: Block, dtype: DType, shape: Shape): LazyArray {
  const places = placesPerElement(dtype);
  return lazy(dtype, shape, (selection) => {
    if (!(selection instanceof Float64Array)) {
      return block.subarray(selection.start * places, (selection.start + selection.length) * places);
    }
    const result: Cells = allocate(dtype, selection.length);
    for (let part = 0; part < places; part++) {
      for (let i = 0; i < selection.length; i++) result[i * places + part] = block[selection[i]! * places + part]!;
    }
    return result as Block;
  });
}

export const scalar = (value: number, dtype: DType = 'float64'): LazyArray =>
  fromBlock(convert(Float64Array.of(value), 'float64', dtype), dtype, []);

/** Each element is its own position. */
export const counting = (shape: Shape): LazyArray =>
  lazy('float64', shape, (selection) =>
    selection instanceof Float64Array
      ? selection
      : new Float64Array(selection.length).map((_, i) => selection.start + i),
  );

// Reading across a gap of this many bytes costs about as much as one more call to the system.
const GAP_BYTES = 4096;
const RUN_BYTES = 2 ** 18;

/** Reads scattered elements, in runs that cover those lying close together. */
function gather(tensor: DenseTensor, positions: Float64Array): Block {
  const width = BYTES_PER_ELEMENT[storageType(tensor)];
  const order = new Uint32Array(positions.length).map((_, i) => i);
  if (positions.some((position, i) => position < (positions[i - 1] ?? 0))) {
    order.sort((a, b) => positions[a]! - positions[b]!);
  }
  const at = (i: number): number => positions[order[i]!]! * width;
  const bytes = new Uint8Array(positions.length * width);
  const run = Buffer.allocUnsafe(RUN_BYTES + width);
  withReader(tensor, (read) => {
    for (let first = 0, end = 1; first < order.length; first = end++) {
      const base = at(first);
      while (end < order.length && at(end) - at(end - 1) <= GAP_BYTES && at(end) - base <= RUN_BYTES) end++;
      read(run.subarray(0, at(end - 1) - base + width), base / width);
      for (let i = first; i < end; i++) {
        const [to, from] = [order[i]! * width, at(i) - base];
        for (let byte = 0; byte < width; byte++) bytes[to + byte] = run[from + byte]!;
      }
    }
  });
  return decodeAs(bytes, storageType(tensor), tensor.dtype);
}

/** The value of a one-element summary, such as a loss, where its statistics give it. */
export function soleElement(tensor: Tensor): number | undefined {
  if (tensor.kind !== 'summary' || tensor.lacks?.length) return undefined;
  if (elementCount(tensor.shape) !== 1 || isComplex(tensor.dtype)) return undefined;
  const { nanCount, positiveInfCount, negativeInfCount, max, min } = tensor.statistics;
  return nanCount ? NaN : positiveInfCount ? Infinity : negativeInfCount ? -Infinity : (max ?? min);
}

export function fromTensor(tensor: Tensor): LazyArray {
  const array = lazy(tensor.dtype, tensor.shape, (selection) => {
    const sole = soleElement(tensor);
    if (sole !== undefined) return convert(new Float64Array(selection.length).fill(sole), 'float64', tensor.dtype);
    const dense = requireElements(tensor);
    if (selection instanceof Float64Array) return gather(dense, selection);
    return withReader(dense, (read) => readBlock(dense, read, selection.start, selection.length));
  });
  return { ...array, tensor, origin: { tensor } };
}

interface Chunk {
  readonly block: Block;
  readonly start: number;
}

/** All elements in C order, a chunk at a time. */
export function* chunksSync(array: LazyArray): Generator<Chunk> {
  const count = elementCount(array.shape);
  for (let start = 0; start < count; start += CHUNK) {
    yield { block: array.take({ start, length: Math.min(CHUNK, count - start) }), start };
  }
}

/** The same, leaving the event loop free in between. */
export async function* chunks(array: LazyArray, signal?: AbortSignal): AsyncGenerator<Chunk> {
  signal?.throwIfAborted();
  for (const chunk of chunksSync(array)) {
    await pace(signal);
    yield chunk;
  }
}

/** The array as a tensor. Unless it is one already, it is computed into memory, within the limit. */
export async function toTensor(array: LazyArray, signal?: AbortSignal): Promise<Tensor> {
  if (array.tensor) return array.tensor;
  const { dtype, shape } = array;
  const width = BYTES_PER_ELEMENT[dtype];
  checkResultSize(shape, width);
  const bytes = new Uint8Array(elementCount(shape) * width);
  for await (const { block, start } of chunks(array, signal)) bytes.set(encode(block, dtype), start * width);
  return { kind: 'inline', dtype, shape, bytes };
}

/** A copy of all elements, within the limit. */
export async function toBlock(array: LazyArray, signal?: AbortSignal): Promise<Block> {
  const [count, places] = [elementCount(array.shape), placesPerElement(array.dtype)];
  if (count * places > MAX_HELD) {
    throw new UserError(
      `This needs all of ${formatShape(array.shape)} in memory, and the limit is ${MAX_HELD / places} elements. ` +
        'Take a slice, as with .flatten()[::10].',
    );
  }
  const all = allocate(array.dtype, count) as Float64Array;
  for await (const { block, start } of chunks(array, signal)) all.set(block as Float64Array, start * places);
  return all;
}

export const inMemory = async (array: LazyArray, signal?: AbortSignal): Promise<LazyArray> =>
  fromBlock(await toBlock(array, signal), array.dtype, array.shape);

export function cast(array: LazyArray, dtype: DType): LazyArray {
  if (array.dtype === dtype) return array;
  return lazy(dtype, array.shape, (selection) => convert(array.take(selection), array.dtype, dtype));
}

export const firstElement = (array: LazyArray): number | bigint => array.take({ start: 0, length: 1 })[0]!;
