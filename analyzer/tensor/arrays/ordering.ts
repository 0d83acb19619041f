/** Sorting, and what follows from it. NaN comes last, and equal elements keep their order. */
import { UserError } from '../../common/errors';
import { type Block, type Cells, toDoubles } from '../blocks';
import { isComplex, isFloat, promote } from '../dtype';
import { elementCount } from '../types';
import { cast, fromBlock, type LazyArray, toBlock } from './array';
import { mapLanes, replaceLanes } from './lanes';
import { normalizeAxes, reshape, transpose } from './views';

function checkOrdered({ dtype }: LazyArray): void {
  if (isComplex(dtype)) throw new UserError('Complex numbers have no order. Take abs() first.');
}

function orderOf(lane: Block): Uint32Array {
  const isNaN = (i: number) => Number(Number.isNaN(lane[i]));
  const compare = (a: number, b: number) => (lane[a]! < lane[b]! ? -1 : lane[a]! > lane[b]! ? 1 : isNaN(a) - isNaN(b));
  return new Uint32Array(lane.length).map((_, i) => i).sort((a, b) => compare(a, b) || a - b);
}

export function sort(array: LazyArray, axis: number | undefined, signal?: AbortSignal): Promise<LazyArray> {
  checkOrdered(array);
  const fill = (lane: Block, results: Block) => (results as Float64Array).set(lane.sort() as Float64Array);
  return replaceLanes(array, axis, { dtype: array.dtype, fill }, signal);
}

export async function argsort(array: LazyArray, axis: number | undefined, signal?: AbortSignal): Promise<LazyArray> {
  checkOrdered(array);
  const fill = (lane: Block, results: Block) => (results as Float64Array).set(orderOf(lane));
  return cast(await replaceLanes(array, axis, { dtype: 'float64', fill }, signal), 'int64');
}

/** Each gives a quantile from the two elements around it, and from how far it lies past the first, whose rank is given. */
export const QUANTILE_METHODS = {
  linear: (a, b, past) => (past < 0.5 ? a + (b - a) * past : b - (b - a) * (1 - past)),
  lower: (a) => a,
  higher: (a, b, past) => (past > 0 ? b : a),
  nearest: (a, b, past, rank) => (past > 0.5 || (past === 0.5 && rank % 2 === 1) ? b : a),
  midpoint: (a, b, past) => (past > 0 ? a / 2 + b / 2 : a),
} satisfies Record<string, (a: number, b: number, past: number, rank: number) => number>;

export interface QuantileOptions {
  /** All axes when absent. */
  readonly axes?: readonly number[];
  readonly keepdims?: boolean;
  readonly method: keyof typeof QUANTILE_METHODS;
  readonly skipNaN: boolean;
  readonly signal?: AbortSignal;
}

/** `fractions` lie between 0 and 1. Their axes come first in the result. */
export async function quantile(array: LazyArray, fractions: LazyArray, options: QuantileOptions): Promise<LazyArray> {
  const { method, skipNaN, signal } = options;
  checkOrdered(array);
  const wanted = toDoubles(await toBlock(fractions, signal));
  const axes = options.axes ? normalizeAxes(options.axes, array.shape.length) : [...array.shape.keys()];
  const fill = (lane: Block, results: Cells) => {
    const sorted = toDoubles(lane).sort();
    const count = sorted.findLastIndex((value) => !Number.isNaN(value)) + 1;
    for (const [i, fraction] of wanted.entries()) {
      const place = fraction * (count - 1);
      const rank = Math.floor(place);
      const [a, b] = [sorted[rank]!, sorted[Math.min(rank + 1, count - 1)]!];
      const isKnown = count > 0 && (skipNaN || count === sorted.length);
      results[i] = isKnown ? QUANTILE_METHODS[method](a, b, place - rank, rank) : NaN;
    }
  };
  const found = await mapLanes(array, axes, { dtype: 'float64', size: wanted.length, fill }, signal);
  const shape = array.shape.flatMap((size, i) => (!axes.includes(i) ? size : options.keepdims ? 1 : []));
  const rows = transpose(reshape(found, [elementCount(shape), wanted.length]));
  const own = isFloat(array.dtype) && fractions.weak ? array.dtype : promote(array.dtype, 'float64');
  const picks = method !== 'linear' && method !== 'midpoint';
  return cast(reshape(rows, [...fractions.shape, ...shape]), picks ? array.dtype : own);
}

/** The distinct elements in order, where each first occurs, which one each element is, and how often each occurs. */
export async function unique(
  array: LazyArray,
  signal?: AbortSignal,
): Promise<Record<'values' | 'index' | 'inverse' | 'counts', LazyArray>> {
  checkOrdered(array);
  const elements = await toBlock(array, signal);
  const [firsts, counts, inverse] = [[] as number[], [] as number[], new Float64Array(elements.length)];
  for (const position of orderOf(elements)) {
    const [value, last] = [elements[position], elements[firsts.at(-1) ?? -1]];
    if (value === last || Object.is(value, last)) counts[counts.length - 1]!++;
    else {
      firsts.push(position);
      counts.push(1);
    }
    inverse[position] = firsts.length - 1;
  }
  const integers = (values: Float64Array, shape = [firsts.length]) =>
    cast(fromBlock(values, 'float64', shape), 'int64');
  const index = Float64Array.from(firsts);
  return {
    values: fromBlock(fromBlock(elements, array.dtype, array.shape).take(index), array.dtype, [index.length]),
    index: integers(index),
    inverse: integers(inverse, [...array.shape]),
    counts: integers(Float64Array.from(counts)),
  };
}
