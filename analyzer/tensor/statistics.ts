/** Statistics of one tensor or of many. Complex elements are measured by their magnitude. */
import fs from 'node:fs';
import { UserError } from '../common/errors';
import { cachedSweep } from './cache';
import { isComplex } from './dtype';
import { type Measure, measureSync, type Subject, type Sums } from './kernels/measures';
import type { Totals } from './kernels/simd';
import type { SweepOptions } from './kernels/sweep';
import { following } from './pack/follow';
import { storedSums } from './pack/totals';
import { type DenseTensor, onFile, requireElements } from './storage';
import { elementCount, type RecordedStatistics, type StoredTensor, type SummaryTensor, type Tensor } from './types';

/** What is known of a tensor. Only a SummaryTensor leaves fields out: those that were not recorded. */
export interface Statistics extends RecordedStatistics {
  /** A placeholder for a summary that lacks its size: show the one of `knownFacts`. */
  readonly count: number;
  /** Set where only this much is known: some element is NaN or infinite. */
  readonly hasNonFinite?: true;
  readonly sum?: number;
  readonly absSum?: number;
}

/** Sums, means, bounds and the norm cover the finite elements. Where there are none, means and bounds are NaN. */
export type FullStatistics = Required<Omit<Statistics, 'hasNonFinite'>>;

export type NonFiniteCounts = Pick<FullStatistics, 'nanCount' | 'positiveInfCount' | 'negativeInfCount'>;

/** How a tensor `x` differs from a previous one `p`. A NaN in either makes the means NaN. */
export interface Change {
  /** The mean of `abs(x - p)`. */
  readonly meanAbsDifference: number;
  /** The mean of `abs(p)`. */
  readonly previousAbsMean: number;
  /** NumPy's `allclose(x, p, rtol, atol)`. */
  readonly allClose: boolean;
}

function toCounts(sums: Sums): NonFiniteCounts {
  const [nanCount, positiveInfCount, negativeInfCount] = sums as Totals;
  return { nanCount, positiveInfCount, negativeInfCount };
}

function toStatistics(sums: Sums, tensor: Tensor): FullStatistics {
  const [nanCount, positiveInfCount, negativeInfCount, zeroCount, sum, absSum, squareSum, min, max] = sums as Totals;
  const count = elementCount(tensor.shape);
  const finite = count - nanCount - positiveInfCount - negativeInfCount;
  return {
    count,
    min: finite > 0 ? min : NaN,
    max: finite > 0 ? max : NaN,
    mean: sum / finite,
    absMean: absSum / finite,
    sum,
    absSum,
    l2Norm: Math.sqrt(squareSum),
    nanCount,
    positiveInfCount,
    negativeInfCount,
    zeroCount,
  };
}

async function measureOne(measure: Measure, subject: Subject, signal?: AbortSignal): Promise<Sums> {
  const [result] = await cachedSweep(measure, [subject], { signal });
  if (result instanceof UserError) throw result;
  return result!;
}

const CACHED_FILES = 4096;
const storedCache = new Map<string, FullStatistics>();
const inlineCache = new WeakMap<Tensor, FullStatistics>();

/** The file's size and time are part of the key, because a new recording may replace a dump that is open. */
function cacheKey({ file, offset, dtype, storedAs, shape }: StoredTensor): string {
  const { size, mtimeMs, ctimeMs } = fs.statSync(file);
  return [size, mtimeMs, ctimeMs, offset, dtype, storedAs, elementCount(shape), file].join(' ');
}

export const recordedStatistics = (tensor: SummaryTensor): Statistics => ({
  count: elementCount(tensor.shape),
  ...tensor.statistics,
  ...(tensor.hasNonFinite && { hasNonFinite: true }),
});

/** Cached. Throws a UserError that names the file when it cannot be read. */
export function statistics(tensor: DenseTensor, signal?: AbortSignal): Promise<FullStatistics>;
export function statistics(tensor: Tensor, signal?: AbortSignal): Promise<Statistics>;
export async function statistics(tensor: Tensor, signal?: AbortSignal): Promise<Statistics> {
  if (tensor.kind === 'summary') return recordedStatistics(tensor);
  const key = tensor.kind === 'stored' ? onFile(tensor.file, () => following(tensor, cacheKey)) : undefined;
  const known = key ? storedCache.get(key) : inlineCache.get(tensor);
  if (known) return known;
  const result = toStatistics(await measureOne({ name: 'statistics' }, { tensor }, signal), tensor);
  if (key) storedCache.set(key, result);
  else inlineCache.set(tensor, result);
  if (storedCache.size > CACHED_FILES) storedCache.delete(storedCache.keys().next().value!);
  return result;
}

const measureHere = (measure: Measure, tensor: DenseTensor): Sums =>
  storedSums(measure, tensor) ?? measureSync(measure, { tensor });

/** Uncached, on the calling thread, which it blocks until the whole tensor is read. */
export const statisticsSync = (tensor: DenseTensor): FullStatistics =>
  toStatistics(measureHere({ name: 'statistics' }, tensor), tensor);

/** On the calling thread, which it blocks until the whole tensor is read. */
export const countNonFiniteSync = (tensor: DenseTensor): NonFiniteCounts =>
  toCounts(measureHere({ name: 'nonFinite' }, tensor));

async function sweepTensors<T>(
  measure: Measure,
  tensors: readonly DenseTensor[],
  finish: (sums: Sums, tensor: Tensor) => T,
  options?: SweepOptions,
): Promise<(T | UserError)[]> {
  const subjects = tensors.map((tensor) => ({ tensor }));
  const results = await cachedSweep(measure, subjects, options);
  return results.map((result, i) => (result instanceof UserError ? result : finish(result, tensors[i]!)));
}

/** Statistics of each tensor, in order. A tensor that cannot be read gets an error in its place. */
export const sweepStatistics = (
  tensors: readonly DenseTensor[],
  options?: SweepOptions,
): Promise<(FullStatistics | UserError)[]> => sweepTensors({ name: 'statistics' }, tensors, toStatistics, options);

/** Like `sweepStatistics`, at close to the speed of reading the files. */
export const sweepNonFinite = (
  tensors: readonly DenseTensor[],
  options?: SweepOptions,
): Promise<(NonFiniteCounts | UserError)[]> => sweepTensors({ name: 'nonFinite' }, tensors, toCounts, options);

/** The number of elements with `low <= x <= high`, compared in float64. */
export async function countInRange(tensor: Tensor, low: number, high: number, signal?: AbortSignal): Promise<number> {
  const [count] = await measureOne({ name: 'range', low, high }, { tensor: requireElements(tensor) }, signal);
  return count!;
}

/** Compares two real tensors of equal size element by element, in float64. Their types may differ. */
export async function measureChange(
  tensor: Tensor,
  previous: Tensor,
  { rtol = 1e-5, atol = 1e-8, signal }: { rtol?: number; atol?: number; signal?: AbortSignal } = {},
): Promise<Change> {
  const [count, previousCount] = [elementCount(tensor.shape), elementCount(previous.shape)];
  if (count !== previousCount) {
    throw new UserError(`The tensor has ${count} elements, but the previous one has ${previousCount}.`);
  }
  if (isComplex(tensor.dtype) || isComplex(previous.dtype)) {
    throw new UserError('The change of a complex tensor cannot be measured.');
  }
  const subject = { tensor: requireElements(tensor), previous: requireElements(previous) };
  const [differenceSum, previousSum, farCount] = await measureOne({ name: 'change', rtol, atol }, subject, signal);
  return { meanAbsDifference: differenceSum! / count, previousAbsMean: previousSum! / count, allClose: farCount === 0 };
}
