/** Running sums and products, which are rounded at each element as NumPy rounds them. */
import type { Block } from '../blocks';
import { isComplex, isInexact, isUnsigned, roundingTo } from '../dtype';
import type { DType } from '../types';
import { cast, type LazyArray } from './array';
import { replaceLanes } from './lanes';
import { BINARY } from './operations';

/** Integers are added and multiplied in 64 bits. */
export const totalType = (dtype: DType): DType => (isInexact(dtype) ? dtype : isUnsigned(dtype) ? 'uint64' : 'int64');

/** Makes a function that combines element `from` of `source` into element `to` of `totals`. */
export function accumulation(name: 'add' | 'multiply', dtype: DType) {
  const { real, wide, complex } = BINARY[name];
  const round = roundingTo(dtype);
  const hasParts = isComplex(dtype);
  return (totals: Block, to: number, source: Block, from: number): void => {
    if (!(totals instanceof Float64Array)) totals[to] = wide(totals[to]!, source[from] as bigint);
    else if (!hasParts) totals[to] = round(real(totals[to]!, source[from] as number));
    else {
      const [re, im] = source.subarray(2 * from) as Float64Array;
      totals.set(complex(totals[2 * to]!, totals[2 * to + 1]!, re!, im!).map(round), 2 * to);
    }
  };
}

export function cumulate(
  name: 'add' | 'multiply',
  array: LazyArray,
  axis: number | undefined,
  signal?: AbortSignal,
): Promise<LazyArray> {
  const dtype = totalType(array.dtype);
  const combine = accumulation(name, dtype);
  const fill = (lane: Block, results: Block) => {
    (results as Float64Array).set(lane as Float64Array);
    const count = isComplex(dtype) ? lane.length / 2 : lane.length;
    for (let i = 1; i < count; i++) combine(results, i, results, i - 1);
  };
  return replaceLanes(cast(array, dtype), axis, { dtype, fill }, signal);
}
