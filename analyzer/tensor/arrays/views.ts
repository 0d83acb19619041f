/** Arrays that show another's elements in a different arrangement. */
import { UserError } from '../../common/errors';
import { isComplex, isWide } from '../dtype';
import { formatShape } from '../format';
import { subTensor } from '../storage';
import { elementCount, sameShape, type Shape } from '../types';
import { firstElement, fromBlock, fromTensor, lazy, type LazyArray, type Selection } from './array';

/** How far each index along an axis moves in the source: evenly, or by a table. */
export interface Axis {
  readonly size: number;
  readonly stride: number;
  readonly offsets?: Float64Array;
}

export function axesOf(shape: Shape): Axis[] {
  return shape.map((size, i) => ({ size, stride: elementCount(shape.slice(i + 1)) }));
}

/** Where the selected elements of a view lie in its source. */
export function sourcePositions(axes: readonly Axis[], base: number, selection: Selection): Float64Array {
  const locate = (position: number): number => {
    let result = base;
    for (let i = axes.length - 1; i >= 0; i--) {
      const { size, stride, offsets } = axes[i]!;
      const rest = Math.floor(position / size);
      result += offsets ? offsets[position - rest * size]! : (position - rest * size) * stride;
      position = rest;
    }
    return result;
  };
  if (selection instanceof Float64Array) return selection.map(locate);
  const positions = new Float64Array(selection.length);
  const last = axes.at(-1);
  const { size, stride } = last && !last.offsets ? last : { size: 1, stride: 0 };
  for (let i = 0; i < positions.length;) {
    const rowEnd = Math.min(positions.length, i + size - ((selection.start + i) % size));
    for (let position = locate(selection.start + i); i < rowEnd; i++, position += stride) positions[i] = position;
  }
  return positions;
}

/** A view of `source`. One that is a single run of a tensor is again a tensor, of any size. */
export function view(source: LazyArray, base: number, axes: readonly Axis[]): LazyArray {
  const shape = axes.map((axis) => axis.size);
  const dense = axesOf(shape);
  const isRun = axes.every((axis, i) => !axis.offsets && (axis.size === 1 || axis.stride === dense[i]!.stride));
  if (isRun && source.tensor && source.tensor.kind !== 'summary') {
    return fromTensor(subTensor(source.tensor, base, shape));
  }
  return lazy(source.dtype, shape, (selection) =>
    isRun && !(selection instanceof Float64Array)
      ? source.take({ start: base + selection.start, length: selection.length })
      : source.take(sourcePositions(axes, base, selection)),
  );
}

export function broadcastShape(shapes: readonly Shape[]): Shape {
  const rank = Math.max(0, ...shapes.map((shape) => shape.length));
  return Array.from({ length: rank }, (_, i) => {
    const sizes = new Set(shapes.map((shape) => shape.at(i - rank) ?? 1).filter((size) => size !== 1));
    if (sizes.size > 1) throw new UserError(`The shapes ${shapes.map(formatShape).join(' and ')} do not broadcast.`);
    return [...sizes][0] ?? 1;
  });
}

/** `shape` must come from `broadcastShape`. */
export function broadcastTo(array: LazyArray, shape: Shape): LazyArray {
  if (sameShape(array.shape, shape)) return array;
  const own = axesOf(array.shape);
  const axes = shape.map((size, i) => {
    const axis = own.at(i - shape.length);
    return { size, stride: axis?.size === size ? axis.stride : 0 };
  });
  // A small operand is computed once per chunk, and not once for each place that it is repeated in.
  const count = elementCount(array.shape);
  return lazy(array.dtype, shape, (selection) => {
    if (count === 1 && !isComplex(array.dtype) && !isWide(array.dtype)) {
      return new Float64Array(selection.length).fill(Number(firstElement(array)));
    }
    const small = count <= selection.length;
    const source = small ? fromBlock(array.take({ start: 0, length: count }), array.dtype, array.shape) : array;
    return source.take(sourcePositions(axes, 0, selection));
  });
}

export function normalizeAxis(axis: number, rank: number): number {
  if (axis < -rank || axis >= rank) throw new UserError(`Axis ${axis} is out of range for ${rank} dimensions.`);
  return axis < 0 ? axis + rank : axis;
}

export function normalizeAxes(axes: readonly number[], rank: number): number[] {
  const result = axes.map((axis) => normalizeAxis(axis, rank));
  if (new Set(result).size < result.length) throw new UserError('An axis is given twice.');
  return result;
}

/** One size may be -1, which stands for what is left. */
export function reshape(array: LazyArray, sizes: Shape): LazyArray {
  const count = elementCount(array.shape);
  const shape = sizes.map((size, i) => (i === sizes.indexOf(-1) ? count / elementCount(sizes.toSpliced(i, 1)) : size));
  if (elementCount(shape) !== count || shape.some((size) => !Number.isInteger(size) || size < 0)) {
    throw new UserError(`Cannot reshape ${formatShape(array.shape)} to ${formatShape(sizes)}.`);
  }
  return { ...array, shape, weak: false, tensor: array.tensor && { ...array.tensor, shape } };
}

export const flatten = (array: LazyArray): LazyArray => reshape(array, [elementCount(array.shape)]);

export function transpose(array: LazyArray, order?: readonly number[]): LazyArray {
  const axes = axesOf(array.shape);
  if (order && order.length !== axes.length) throw new UserError(`transpose needs all ${axes.length} axes.`);
  const permuted = order ? normalizeAxes(order, axes.length).map((i) => axes[i]!) : axes.reverse();
  return { ...view(array, 0, permuted), origin: array.origin };
}
