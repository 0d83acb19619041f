/** A region as lazy arrays. Their axes are in the file's order, so that a pass over them reads the file forwards. */
import type { Source } from '../../protocol/adapter/tensor';
import type { Index, Range, Region, Tolerance } from '../../protocol/pages/tensor';
import { UserError } from '../common/errors';
import { cast, lazy, type LazyArray } from '../tensor/arrays/array';
import { binary } from '../tensor/arrays/elementwise';
import { axesOf, transpose, view } from '../tensor/arrays/views';
import { mapComplex, toDoubles } from '../tensor/blocks';
import { isComplex, isInexact, promote } from '../tensor/dtype';
import { formatShape } from '../tensor/format';
import { sameShape } from '../tensor/types';
import { storedArray } from './source';

const magnitude = (re: number, im: number): number => (Number.isNaN(re) || Number.isNaN(im) ? NaN : Math.hypot(re, im));

/** The array in doubles, with magnitudes for complex elements. */
export function reals(array: LazyArray): LazyArray {
  return lazy('float64', array.shape, (selection) => {
    const block = array.take(selection);
    return isComplex(array.dtype) ? mapComplex(block, magnitude) : toDoubles(block);
  });
}

function cut(source: Source, ranges: readonly Range[]): LazyArray {
  const fits = ({ first, step, size }: Range, axis: number): boolean =>
    size === 0 || [first, first + step * (size - 1)].every((index) => index >= 0 && index < source.shape[axis]!);
  if (ranges.length !== source.shape.length || !ranges.every(fits)) {
    throw new UserError(`The elements asked for lie outside the shape ${formatShape(source.shape)}.`);
  }
  const stored = storedArray(source);
  const whole = axesOf(stored.shape);
  const ordered = source.fortranOrder ? ranges.toReversed() : ranges;
  const base = ordered.reduce((sum, { first }, axis) => sum + first * whole[axis]!.stride, 0);
  const axes = ordered.map(({ size, step }, axis) => ({ size, stride: step * whole[axis]!.stride }));
  return view(stored, base, axes);
}

/** Widened first, so that unsigned integers do not wrap around and float16 does not overflow. */
function subtract(own: LazyArray, other: LazyArray): LazyArray {
  const common = promote(own.dtype, other.dtype);
  const dtype = promote(common, isInexact(common) ? 'float32' : 'int64');
  return binary('subtract', cast(own, dtype), cast(other, dtype));
}

/** The opposite of NumPy's `isclose(own, other, rtol, atol, equal_nan=True)`. */
function beyond(own: LazyArray, other: LazyArray, difference: LazyArray, { rtol, atol }: Tolerance): LazyArray {
  const mayWrap = !isInexact(difference.dtype);
  return lazy('bool', own.shape, (selection) => {
    const take = (array: LazyArray) => reals(array).take(selection) as Float64Array;
    const [a, b] = [take(own), take(other)];
    return take(difference).map((gap, i) => {
      if (!Number.isFinite(a[i]) || !Number.isFinite(b[i])) return Number(!Object.is(a[i], b[i]));
      const distance = Math.max(Math.abs(gap), mayWrap ? Math.abs(a[i]! - b[i]!) : 0);
      return Number(distance > atol + rtol * Math.abs(b[i]!));
    });
  });
}

export class Box {
  /** The elements, or their difference. */
  readonly values: LazyArray;
  readonly sides?: { readonly own: LazyArray; readonly other: LazyArray; readonly far: LazyArray };
  private readonly reversed: boolean;

  constructor({ source, ranges, against }: Region) {
    this.reversed = source.fortranOrder ?? false;
    const own = (this.values = cut(source, ranges));
    if (!against) return;
    if (!sameShape(source.shape, against.source.shape)) {
      throw new UserError(`The shapes ${formatShape(source.shape)} and ${formatShape(against.source.shape)} differ.`);
    }
    const stored = cut(against.source, ranges);
    const other = (against.source.fortranOrder ?? false) === this.reversed ? stored : transpose(stored);
    this.values = subtract(own, other);
    this.sides = { own, other, far: beyond(own, other, this.values, against) };
  }

  /** Turns a list with an entry for each axis from the region's order to the file's, or back. */
  turn<T>(list: readonly T[]): readonly T[] {
    return this.reversed ? list.toReversed() : list;
  }

  /** One of the box's arrays, with its axes in the region's order. */
  upright(array: LazyArray): LazyArray {
    return this.reversed ? transpose(array) : array;
  }

  indexAt(position: number): Index {
    return this.turn(axesOf(this.values.shape).map(({ size, stride }) => Math.floor(position / stride) % size));
  }

  positionOf(index: Index): number {
    const axes = axesOf(this.values.shape);
    return this.turn(index).reduce((sum, at, axis) => sum + at * axes[axis]!.stride, 0);
  }
}
