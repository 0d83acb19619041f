/**
 * Whole-tensor reductions that follow from the tensor's statistics. This is the fast path for a dumped tensor,
 * and the only path for one of which only statistics were dumped.
 */
import { isComplex, isFloat, isInexact, isUnsigned } from '../dtype';
import { statistics, type Statistics } from '../statistics';
import { lacks, onlyStatistics } from '../summary';
import { BYTES_PER_ELEMENT, type DType, elementCount, type Tensor } from '../types';
import { type LazyArray, scalar, soleElement } from './array';

/** Gives undefined when the statistics do not settle the answer. */
type Rule = (known: Statistics) => number | undefined;

const plus = (a?: number, b?: number) => (a === undefined || b === undefined ? undefined : a + b);
const minus = (a: number, b?: number) => (b === undefined ? undefined : a - b);
const infinities: Rule = (known) => plus(known.positiveInfCount, known.negativeInfCount);

/** How many elements pass each test. */
const COUNTS: Partial<Record<string, Rule>> = {
  isnan: (known) => known.nanCount,
  isinf: infinities,
  isposinf: (known) => known.positiveInfCount,
  isneginf: (known) => known.negativeInfCount,
  isfinite: (known) => minus(known.count, plus(known.nanCount, infinities(known))),
};

const nonzero: Rule = (known) => minus(known.count, known.zeroCount);

/** Statistics cover the finite elements, so the others are added back as arithmetic would add them. */
function withInfinities({ positiveInfCount, negativeInfCount }: Statistics, finite?: number): number | undefined {
  if (positiveInfCount) return negativeInfCount ? NaN : Infinity;
  return negativeInfCount ? -Infinity : finite;
}

function bound(known: Statistics, finite: number | undefined, sign: 1 | -1): number | undefined {
  const counts = [known.positiveInfCount, known.negativeInfCount];
  const [near, far] = sign > 0 ? counts : counts.reverse();
  if (near) return sign * Infinity;
  return far && far + (known.nanCount ?? 0) === known.count ? -sign * Infinity : finite;
}

const allNaN = (known: Statistics): boolean => known.nanCount === known.count;

function variance(known: Statistics): number | undefined {
  if (infinities(known) || allNaN(known)) return NaN;
  // Only measured statistics have a sum. Recorded ones have too few digits for this difference.
  if (known.sum === undefined) return undefined;
  const meanSquare = known.l2Norm! ** 2 / (known.count - known.nanCount!);
  const spread = meanSquare - known.mean! ** 2;
  // Where the two terms nearly cancel, a second pass over the elements is needed.
  return spread > meanSquare / 100 ? spread : undefined;
}

/** Reductions that skip NaN. */
const VALUES: Partial<Record<string, Rule>> = {
  max: (known) => (allNaN(known) ? NaN : bound(known, known.max, 1)),
  min: (known) => (allNaN(known) ? NaN : bound(known, known.min, -1)),
  mean: (known) => (allNaN(known) ? NaN : withInfinities(known, known.mean)),
  sum: (known) => withInfinities(known, known.sum),
  var: variance,
  std: (known) => {
    const squared = variance(known);
    return squared && Math.sqrt(squared);
  },
  norm: (known) => (infinities(known) ? Infinity : known.l2Norm),
};

/** The statistics of `abs(x)`, as far as those of `x` give them. */
function ofAbsolute(known: Statistics): Statistics {
  const { min, max } = known;
  const bounded = min !== undefined && max !== undefined;
  return {
    ...known,
    min: bounded && (min >= 0 || max <= 0) ? Math.min(Math.abs(min), Math.abs(max)) : known.zeroCount ? 0 : undefined,
    max: bounded ? Math.max(Math.abs(min), Math.abs(max)) : undefined,
    mean: known.absMean,
    sum: known.absSum,
    positiveInfCount: infinities(known),
    negativeInfCount: 0,
  };
}

type Shortcut = readonly [rule: Rule, dtype: DType];

function countingShortcut(name: string, count: Rule, isMask: boolean): Shortcut | undefined {
  const from = (finish: (passing: number, total: number) => number | boolean, dtype: DType): Shortcut => [
    (known) => {
      const passing = count(known);
      return passing === undefined ? undefined : Number(finish(passing, known.count));
    },
    dtype,
  ];
  if (name === 'any') return from((passing) => passing > 0, 'bool');
  if (name === 'all') return from((passing, total) => passing === total, 'bool');
  if (name === 'count_nonzero' || (isMask && name === 'sum')) return from((passing) => passing, 'int64');
  return isMask && name === 'mean' ? from((passing, total) => passing / total, 'float64') : undefined;
}

function findShortcut(name: string, dtype: DType, through: string | undefined): Shortcut | undefined {
  if (through && through !== 'abs') return COUNTS[through] && countingShortcut(name, COUNTS[through], true);
  const counting = countingShortcut(name, nonzero, dtype === 'bool');
  const base = name.replace(/^nan/, '');
  const value = VALUES[base];
  if (counting || !value) return counting;
  const rule: Rule = (known) => (base === name && known.nanCount ? NaN : value(through ? ofAbsolute(known) : known));
  if (base === 'min' || base === 'max') return [rule, dtype];
  return [rule, base !== 'sum' || isFloat(dtype) ? 'float64' : isUnsigned(dtype) ? 'uint64' : 'int64'];
}

/** The most negative integer stays negative under abs(), but a sum of magnitudes must count it as positive. */
async function wrappedSum(tensor: Tensor, signal?: AbortSignal): Promise<LazyArray | undefined> {
  if (tensor.kind === 'summary' || !tensor.dtype.startsWith('int')) return undefined;
  const { min, absSum } = await statistics(tensor, signal);
  return min === -(2 ** (8 * BYTES_PER_ELEMENT[tensor.dtype] - 1)) ? scalar(absSum) : undefined;
}

/** The reduction of all of `array`, or undefined when its elements have to be streamed. */
export async function fromStatistics(
  name: string,
  array: LazyArray,
  signal?: AbortSignal,
): Promise<LazyArray | undefined> {
  if (!array.origin || elementCount(array.shape) === 0) return undefined;
  const { tensor, through } = array.origin;
  const magnitudes = name === 'sum' && through === 'abs' ? await wrappedSum(tensor, signal) : undefined;
  if (magnitudes) return magnitudes;
  // Statistics are kept in doubles, so integers are streamed wherever that is possible, to stay exact.
  const applies = tensor.kind === 'summary' ? !isComplex(tensor.dtype) : isFloat(tensor.dtype);
  const shortcut = applies ? findShortcut(name, array.dtype, through) : undefined;
  if (!shortcut) return undefined;
  const known = await statistics(tensor, signal);
  if (known.hasNonFinite && through === 'isfinite' && name === 'all') return scalar(0, 'bool');
  const needsSize = through === 'isfinite' && (name === 'sum' || name === 'count_nonzero');
  const finite = { nanCount: 0, positiveInfCount: 0, negativeInfCount: 0 };
  const value = shortcut[0](isInexact(tensor.dtype) ? known : { ...known, ...finite });
  // Some writers let a NaN into the recorded bounds and mean, which then say nothing of the other elements.
  const spoiled = name.startsWith('nan') && Number.isNaN(value) && !allNaN(known);
  if (value !== undefined && !spoiled && !(needsSize && lacks(tensor, 'size'))) return scalar(value, shortcut[1]);
  if (tensor.kind !== 'summary' || soleElement(tensor) !== undefined) return undefined;
  throw onlyStatistics(tensor, ', and those recorded do not give this answer');
}
