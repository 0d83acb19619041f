/** Whether two values agree. */
import { UserError } from '../../common/errors';
import { type DenseTensor, elementCount, type Reading, sameShape, statistics, type Tensor } from '../../tensor';
import { sweepDifferences, type Tolerance } from '../../tensor/difference';
import type { Outcome } from './types';

export const DEFAULT_TOLERANCE: Tolerance = { rtol: 1e-4, atol: 1e-6 };

export interface Trial {
  readonly readings: readonly [Reading, Reading];
  /** The shapes are those that Python saw. Otherwise the compiler may have moved a reshape, and only sizes count. */
  readonly isShaped: boolean;
}

const COMPARED_STATISTICS = [
  'min',
  'max',
  'mean',
  'l2Norm',
  'nanCount',
  'positiveInfCount',
  'negativeInfCount',
] as const;

const lacks = (tensor: Tensor, what: 'dtype' | 'shape' | 'size'): boolean =>
  tensor.kind === 'summary' && Boolean(tensor.lacks?.includes(what));

function mismatch([own, other]: readonly [Tensor, Tensor], isShaped: boolean): 'shape' | 'dtype' | undefined {
  const have = (what: 'dtype' | 'shape' | 'size'): boolean => !lacks(own, what) && !lacks(other, what);
  if (have('size') && elementCount(own.shape) !== elementCount(other.shape)) return 'shape';
  if (isShaped && have('shape') && !sameShape(own.shape, other.shape)) return 'shape';
  return have('dtype') && own.dtype !== other.dtype ? 'dtype' : undefined;
}

async function byStatistics(
  tensors: readonly [Tensor, Tensor],
  { rtol, atol }: Tolerance,
  signal?: AbortSignal,
): Promise<Outcome> {
  try {
    const [own, other] = [await statistics(tensors[0], signal), await statistics(tensors[1], signal)];
    const known = COMPARED_STATISTICS.filter((name) => own[name] !== undefined && other[name] !== undefined);
    // A mean may be far smaller than the elements whose rounding it carries.
    const scale = Math.max(Math.abs(other.min ?? 0), Math.abs(other.max ?? 0));
    const isClose = (name: (typeof known)[number]): boolean =>
      Object.is(own[name], other[name]) ||
      Math.abs(own[name]! - other[name]!) <=
        (name.endsWith('Count') ? 0 : atol + rtol * Math.max(scale, Math.abs(other[name]!)));
    if (!known.every(isClose)) return { state: 'differs' };
    if (known.some((name) => !name.endsWith('Count'))) return { state: 'agrees' };
    return { state: 'unread', reason: 'the dump holds neither its elements nor their range', damaged: false };
  } catch (error) {
    if (error instanceof UserError) return { state: 'unread', reason: error.message, damaged: true };
    throw error;
  }
}

export async function outcomesOf(
  trials: readonly Trial[],
  tolerance: Tolerance,
  signal?: AbortSignal,
): Promise<Outcome[]> {
  const outcomes = new Array<Outcome>(trials.length);
  const dense: { index: number; tensors: [DenseTensor, DenseTensor]; misfit?: 'dtype' }[] = [];
  for (const [index, { readings, isShaped }] of trials.entries()) {
    const [own, other] = readings;
    if (own.kind === 'missing' || other.kind === 'missing') {
      const absent = readings.filter((reading) => reading.kind === 'missing');
      const { reason, damaged = false } = absent.find((reading) => reading.damaged) ?? absent[0]!;
      outcomes[index] = { state: 'unread', reason, damaged };
      continue;
    }
    const misfit = mismatch([own, other], isShaped);
    const isMixed = misfit === 'dtype' && own.dtype.startsWith('complex') !== other.dtype.startsWith('complex');
    if (misfit !== 'shape' && !isMixed && own.kind !== 'summary' && other.kind !== 'summary')
      dense.push({ index, tensors: [own, other], misfit });
    else outcomes[index] = misfit ? { state: misfit } : await byStatistics([own, other], tolerance, signal);
  }
  const differences = await sweepDifferences(
    dense.map(({ tensors }) => tensors),
    tolerance,
    { signal },
  );
  for (const [i, { index, misfit }] of dense.entries()) {
    const difference = differences[i]!;
    if (difference instanceof UserError)
      outcomes[index] = { state: 'unread', reason: difference.message, damaged: true };
    else {
      // Rounding in a sum is in proportion to its terms, so an element near 0 may be off by far more than its own size.
      const agrees = difference.withinTolerance === 1 || difference.maxAbsError <= tolerance.rtol * difference.scale;
      outcomes[index] = { state: misfit ?? (agrees ? 'agrees' : 'differs'), difference };
    }
  }
  return outcomes;
}
