/** Shrinks a region to the pixels that show it. */
import { toFigure } from '../../protocol/adapter/tensor';
import type { Picture, ReaderRequests } from '../../protocol/pages/tensor';
import { UserError } from '../common/errors';
import { chunks, scalar } from '../tensor/arrays/array';
import { where } from '../tensor/arrays/elementwise';
import { axesOf } from '../tensor/arrays/views';
import { elementCount } from '../tensor/types';
import { Box, reals } from './box';

/** A larger region is sampled, so that a picture never needs all of a huge file. */
const MOST_ELEMENTS_READ = 2 ** 24;
const MOST_VALUES = 2 ** 20;

/** Keeps the worst element of each block of `factors`, so that a lone NaN or outlier survives the shrinking. */
async function pool(box: Box, shape: readonly number[], factors: readonly number[], signal: AbortSignal) {
  const plain = reals(box.values);
  const array = box.sides ? where(box.sides.far, plain, scalar(0)) : plain;
  const strides = box.turn(axesOf(shape).map(({ stride }) => stride));
  const blocks = box.turn(factors);
  const index = array.shape.map(() => 0);
  const pooled = new Float64Array(elementCount(shape));
  let target = 0;
  for await (const { block } of chunks(array, signal)) {
    for (const value of block as Float64Array) {
      if (!(Math.abs(value) <= Math.abs(pooled[target]!)) && !Number.isNaN(pooled[target])) pooled[target] = value;
      for (let axis = index.length - 1; axis >= 0; axis--) {
        if (++index[axis]! < array.shape[axis]!) {
          if (index[axis]! % blocks[axis]! === 0) target += strides[axis]!;
          break;
        }
        target -= Math.floor((index[axis]! - 1) / blocks[axis]!) * strides[axis]!;
        index[axis] = 0;
      }
    }
  }
  return Array.from(pooled, toFigure);
}

export async function picture(
  { region, limits, sample }: ReaderRequests['picture']['arguments'],
  signal: AbortSignal,
): Promise<Picture> {
  const sizes = region.ranges.map(({ size }) => size);
  const factors = sizes.map((size, axis) => Math.max(1, Math.ceil(size / Math.max(1, limits[axis] ?? 1))));
  const shape = sizes.map((size, axis) => Math.ceil(size / factors[axis]!));
  if (elementCount(shape) > MOST_VALUES) throw new UserError(`A picture is limited to ${MOST_VALUES} values.`);
  const sampled = elementCount(factors) > 1 && (sample || elementCount(sizes) > MOST_ELEMENTS_READ);
  const ranges = region.ranges.map((range, axis) =>
    sampled ? { first: range.first, step: range.step * factors[axis]!, size: shape[axis]! } : range,
  );
  const values = await pool(new Box({ ...region, ranges }), shape, sampled ? shape.map(() => 1) : factors, signal);
  return { shape, factors, values, sampled };
}
