/** Passes over all elements of a region, a chunk at a time. */
import { toFigure } from '../../protocol/adapter/tensor';
import type { Extreme, ReaderRequests, Region, Summary } from '../../protocol/pages/tensor';
import { chunks, firstElement, type LazyArray } from '../tensor/arrays/array';
import { reshape, view } from '../tensor/arrays/views';
import type { Cells } from '../tensor/blocks';
import { isComplex, isWide, partType } from '../tensor/dtype';
import { formatNumber } from '../tensor/format';
import { elementCount } from '../tensor/types';
import { Box, reals } from './box';

type Arguments<Kind extends keyof ReaderRequests> = ReaderRequests[Kind]['arguments'];

/** The elements from `start` on, as a vector. */
const run = (array: LazyArray, start: number, size: number): LazyArray =>
  view(reshape(array, [elementCount(array.shape)]), start, [{ size, stride: 1 }]);

class Tally {
  nans = 0;
  zeros = 0;
  finite = 0;
  mean = 0;
  /** The sum of squared distances from the mean. */
  spread = 0;
  smallest = Infinity;
  minAt = -1;
  maxAt = -1;
  private min: number | bigint = Infinity;
  private max: number | bigint = -Infinity;

  /** 64-bit integers are compared as they are, since neighbours can round to the same double. */
  addExtremes(cells: Cells, start: number): void {
    let { min, max } = this;
    for (let i = 0; i < cells.length; i++) {
      const value = cells[i]!;
      if (value < min && value !== -Infinity) [min, this.minAt] = [value, start + i];
      if (value > max && value !== Infinity) [max, this.maxAt] = [value, start + i];
    }
    [this.min, this.max] = [min, max];
  }

  addMoments(values: Float64Array): void {
    let [count, sum, spread] = [0, 0, 0];
    for (let i = 0; i < values.length; i++) {
      const size = Math.abs(values[i]!);
      if (size === 0) this.zeros++;
      else if (size < this.smallest) this.smallest = size;
      else if (Number.isNaN(size)) this.nans++;
      if (!(size < Infinity)) continue;
      count++;
      sum += values[i]!;
    }
    if (count === 0) return;
    const mean = sum / count;
    for (let i = 0; i < values.length; i++) if (Number.isFinite(values[i])) spread += (values[i]! - mean) ** 2;
    const [shift, share] = [mean - this.mean, count / (this.finite + count)];
    this.spread += spread + shift * this.finite * shift * share;
    this.mean += shift * share;
    this.finite += count;
  }
}

async function countTrue(mask: LazyArray, signal: AbortSignal): Promise<number> {
  let count = 0;
  for await (const { block } of chunks(mask, signal)) for (const value of block) if (value) count++;
  return count;
}

export async function summarise(region: Region, signal: AbortSignal): Promise<Summary> {
  const box = new Box(region);
  const { dtype, shape } = box.values;
  const measured = isWide(dtype) ? box.values : reals(box.values);
  const tally = new Tally();
  for await (const { block, start } of chunks(measured, signal)) {
    tally.addExtremes(block, start);
    tally.addMoments(block instanceof Float64Array ? block : Float64Array.from(block, Number));
  }
  const extreme = (position: number): Extreme => {
    const value = firstElement(run(measured, position, 1));
    const text = formatNumber(dtype === 'complex64' ? Math.fround(Number(value)) : value, partType(dtype));
    return { value: Number(value), text: isComplex(dtype) ? `|${text}|` : text, at: box.indexAt(position) };
  };
  const { nans, zeros, finite, mean, spread, smallest } = tally;
  const count = elementCount(shape);
  const counts = { count, nans, infinities: count - finite - nans, zeros };
  const far = box.sides && (await countTrue(box.sides.far, signal));
  if (finite === 0) return { ...counts, far };
  const [min, max] = [extreme(tally.minAt), extreme(tally.maxAt)];
  const moments = { mean: toFigure(mean), std: toFigure(Math.sqrt(spread / finite)) };
  return { ...counts, far, finite: { min, max, ...moments, smallest: smallest < Infinity ? smallest : undefined } };
}

export async function histogram({ region, edges, absolute }: Arguments<'histogram'>, signal: AbortSignal) {
  const bounds = Float64Array.from(edges);
  const counts = new Array<number>(edges.length - 1).fill(0);
  for await (const { block } of chunks(reals(new Box(region).values), signal)) {
    for (const element of block as Float64Array) {
      const value = absolute ? Math.abs(element) : element;
      if (!(value >= bounds[0]! && value <= bounds[counts.length]!)) continue;
      let [low, high] = [0, counts.length];
      while (high - low > 1) {
        const middle = (low + high) >> 1;
        if (value < bounds[middle]!) high = middle;
        else low = middle;
      }
      counts[low]!++;
    }
  }
  return counts;
}

const TESTS = {
  nan: Number.isNaN,
  inf: (value: number) => Math.abs(value) === Infinity,
  far: (value: number) => value !== 0,
};

export async function find({ region, sought, from, skip }: Arguments<'find'>, signal: AbortSignal) {
  const box = new Box(region);
  const array = sought === 'far' ? box.sides?.far : reals(box.values);
  if (!array) return {};
  const origin = box.positionOf(from) + Number(skip);
  const stretches = [
    { first: origin, size: elementCount(array.shape) - origin },
    { first: 0, size: origin },
  ];
  for (const { first, size } of stretches) {
    for await (const { block, start } of chunks(run(array, first, size), signal)) {
      const found = (block as Float64Array).findIndex(TESTS[sought]);
      if (found >= 0) return { at: box.indexAt(first + start + found) };
    }
  }
  return {};
}
