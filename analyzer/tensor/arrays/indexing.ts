/** NumPy's indexing: integers, slices, `...`, `None`, integer arrays and boolean masks. */
import { UserError } from '../../common/errors';
import { toDoubles } from '../blocks';
import { isInexact } from '../dtype';
import { formatShape } from '../format';
import { elementCount, sameShape, type Shape } from '../types';
import { checkResultSize, chunks, firstElement, lazy, type LazyArray, MAX_HELD } from './array';
import { type Axis, axesOf, broadcastShape, broadcastTo, reshape, view } from './views';

export interface Slice {
  readonly kind: 'slice';
  readonly start?: number;
  readonly stop?: number;
  readonly step?: number;
}

export type Index = Slice | LazyArray | { readonly kind: 'ellipsis' } | { readonly kind: 'newaxis' };

export function resolveSlice(
  { start, stop, step = 1 }: Slice,
  length: number,
): { first: number; step: number; size: number } {
  if (step === 0) throw new UserError('The step of a slice cannot be zero.');
  const [low, high] = step > 0 ? [0, length] : [-1, length - 1];
  const clamp = (index: number) => Math.min(high, Math.max(low, index < 0 ? index + length : index));
  const first = start === undefined ? (step > 0 ? low : high) : clamp(start);
  const end = stop === undefined ? (step > 0 ? high : low) : clamp(stop);
  return { first, step, size: Math.max(0, Math.ceil((end - first) / step)) };
}

export function resolveIndex(index: number, length: number): number {
  if (index < -length || index >= length) throw new UserError(`Index ${index} is out of range for size ${length}.`);
  return index < 0 ? index + length : index;
}

/** The positions of a mask's true elements, in C order. */
export async function truePositions(mask: LazyArray, signal?: AbortSignal): Promise<Float64Array> {
  // Pages that are never written take no memory.
  const positions = new Float64Array(Math.min(elementCount(mask.shape), MAX_HELD));
  let count = 0;
  for await (const { block, start } of chunks(mask, signal)) {
    for (let i = 0; i < block.length; i++) if (block[i]) positions[count++] = start + i;
    if (count > MAX_HELD) {
      throw new UserError(`The mask selects more than the limit of ${MAX_HELD} elements. Use where() instead.`);
    }
  }
  return positions.subarray(0, count);
}

/** The offsets in the source that an array index picks along `axes`. */
async function offsetsOf(index: LazyArray, axes: readonly Axis[], signal?: AbortSignal): Promise<LazyArray> {
  const { size, stride } = axes.at(-1) ?? { size: 1, stride: 0 };
  if (index.dtype !== 'bool') {
    return lazy('float64', index.shape, (selection) =>
      toDoubles(index.take(selection)).map((value) => resolveIndex(value, size) * stride),
    );
  }
  const covered = axes.map((axis) => axis.size);
  if (!sameShape(index.shape, covered)) {
    throw new UserError(`A mask of shape ${formatShape(index.shape)} does not fit axes of ${formatShape(covered)}.`);
  }
  const positions = await truePositions(index, signal);
  return lazy('float64', [positions.length], (selection) =>
    selection instanceof Float64Array
      ? selection.map((i) => positions[i]! * stride)
      : positions.subarray(selection.start, selection.start + selection.length).map((position) => position * stride),
  );
}

async function sumOffsets(parts: readonly LazyArray[], shape: Shape, signal?: AbortSignal): Promise<Float64Array> {
  checkResultSize(shape, Float64Array.BYTES_PER_ELEMENT);
  const offsets = new Float64Array(elementCount(shape));
  for (const part of parts) {
    for await (const { block, start } of chunks(broadcastTo(part, shape), signal)) {
      toDoubles(block).forEach((offset, i) => (offsets[start + i]! += offset));
    }
  }
  return offsets;
}

const axesUsed = (index: Index): number =>
  index.kind === 'array' && index.dtype === 'bool'
    ? index.shape.length
    : Number(['array', 'slice'].includes(index.kind));

export async function indexArray(
  array: LazyArray,
  indices: readonly Index[],
  signal?: AbortSignal,
): Promise<LazyArray> {
  const remaining = axesOf(array.shape);
  const spare = remaining.length - indices.reduce((count, index) => count + axesUsed(index), 0);
  if (spare < 0) throw new UserError(`Too many indices for shape ${formatShape(array.shape)}.`);
  if (indices.filter((index) => index.kind === 'ellipsis').length > 1) throw new UserError('Only one ... is allowed.');

  const axes: Axis[] = [];
  const picks: LazyArray[] = [];
  let base = 0;
  let pickedAt: number | undefined;
  for (const [i, index] of indices.entries()) {
    const own = remaining.splice(0, index.kind === 'ellipsis' ? spare : axesUsed(index));
    if (index.kind === 'ellipsis') axes.push(...own);
    else if (index.kind === 'newaxis') axes.push({ size: 1, stride: 0 });
    else if (index.kind === 'slice') {
      const { first, step, size } = resolveSlice(index, own[0]!.size);
      if (size > 0) base += first * own[0]!.stride;
      axes.push({ size, stride: step * own[0]!.stride });
    } else {
      if (isInexact(index.dtype)) throw new UserError(`An index must be an integer or a mask, not ${index.dtype}.`);
      // Array indices that stand together put their axes in that place; those that stand apart put them first.
      pickedAt = pickedAt === undefined ? axes.length : indices[i - 1]?.kind === 'array' ? pickedAt : 0;
      const offsets = await offsetsOf(index, own, signal);
      if (offsets.shape.length === 0) base += Number(firstElement(offsets));
      else picks.push(offsets);
    }
  }
  axes.push(...remaining);
  if (pickedAt === undefined || picks.length === 0) return view(array, base, axes);

  const picked = broadcastShape(picks.map((pick) => pick.shape));
  const offsets = await sumOffsets(picks, picked, signal);
  const flat = view(array, base, axes.toSpliced(pickedAt, 0, { size: offsets.length, stride: 0, offsets }));
  return reshape(flat, flat.shape.toSpliced(pickedAt, 1, ...picked));
}
