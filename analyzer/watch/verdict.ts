/** Decides a condition from what was measured of a tensor, and puts the result into words. */
import { counted } from '../common/text';
import type { Change, Statistics } from '../tensor';
import { formatNumber } from '../tensor/format';
import { PERHAPS_CLAMPED, saturationOf, surelySaturates } from '../tensor/saturation';
import type { Reading } from '../tensor/types';
import { type Condition, isOverflow, SETTING_DEFAULTS, type Statistic, type Threshold } from './conditions';
import { THRESHOLDS, thresholdsOf } from './conditions';

/** What a condition is decided from. A dump of statistics may leave out any but the count. */
export interface Measured extends Statistics {
  readonly inRange?: number;
  readonly change?: Change;
}

/** A threshold that was passed. */
export interface Comparison {
  readonly parameter: Threshold;
  readonly threshold: number;
  readonly actual: number;
}

export type Verdict = {
  /** Absent when the tensor was not read. */
  readonly measured?: Measured;
} & (
  | { readonly outcome: 'clear' }
  /** `detail` gives the actual values and their thresholds, such as `max 12.5 > 10`. */
  | { readonly outcome: 'hit'; readonly comparisons: readonly Comparison[]; readonly detail: string }
  /** `absent`: the dump was not meant to hold what is needed. `undecided`: it was, so this must not pass as clear. */
  | { readonly outcome: 'absent' | 'undecided'; readonly reason: string; readonly spoilt?: true }
);

/** Whether the tensor was read, but a NaN in it or in its previous value left a statistic without meaning. */
export const isSpoilt = (verdict: Verdict): boolean => 'spoilt' in verdict;

const LABELS: Record<Statistic, string> = {
  absMean: 'mean of abs',
  max: 'max',
  min: 'min',
  mean: 'mean',
  spread: 'max - min',
  zeroPercentage: 'percentage of zeros',
  rangePercentage: 'percentage in range',
  updateRatio: 'update ratio',
};

/** A statistic over all the elements, as NumPy would give it. The kernels cover only the finite ones. */
function valueOf(statistic: Statistic, measured: Measured, epsilon: number): number | undefined {
  const { count, nanCount, positiveInfCount, negativeInfCount, zeroCount, inRange, change } = measured;
  const percentage = (part?: number) => (part === undefined ? undefined : (100 * part) / count);
  if (statistic === 'zeroPercentage') return percentage(zeroCount);
  if (statistic === 'rangePercentage') return percentage(inRange);
  if (statistic === 'updateRatio') return change && change.meanAbsDifference / (change.previousAbsMean + epsilon);
  if (nanCount) return NaN;
  const max = positiveInfCount ? Infinity : negativeInfCount === count ? -Infinity : measured.max;
  const min = negativeInfCount ? -Infinity : positiveInfCount === count ? Infinity : measured.min;
  const infinite = (positiveInfCount ? Infinity : 0) - (negativeInfCount ? Infinity : 0);
  return {
    max,
    min,
    spread: max === undefined || min === undefined ? undefined : max - min,
    mean: infinite === 0 ? measured.mean : infinite,
    absMean: infinite === 0 ? measured.absMean : Infinity,
  }[statistic];
}

function passes({ parameter, threshold, actual }: Comparison): boolean {
  const { comparison } = THRESHOLDS[parameter];
  return comparison === '>' ? actual > threshold : comparison === '<' ? actual < threshold : actual >= threshold;
}

/** A number as a user would type it. */
export const formatThreshold = (value: number): string => formatNumber(value).replace(/\.0$/, '');

/** Four digits, or all of them where four would look equal to the threshold. */
function formatActual(actual: number, threshold?: number): string {
  const rounded = Number(actual.toPrecision(4));
  const keepsSide = threshold === undefined || Math.sign(rounded - threshold) === Math.sign(actual - threshold);
  return formatThreshold(keepsSide ? rounded : actual);
}

function describe({ parameter, threshold, actual }: Comparison, { parameters }: Condition): string {
  const { statistic, comparison } = THRESHOLDS[parameter];
  const bounds = [parameters.range_start_inclusive!, parameters.range_end_inclusive!];
  const label =
    statistic === 'rangePercentage' ? `percentage in [${bounds.map(formatThreshold).join(', ')}]` : LABELS[statistic];
  return `${label} ${formatActual(actual, threshold)} ${comparison} ${formatThreshold(threshold)}`;
}

const NOT_RECORDED = 'only statistics were dumped, and not the ones that this needs';

function decideOverflow(measured: Measured, reading?: Reading): Verdict {
  const saturation = (reading && saturationOf(reading)) ?? Infinity;
  const { count, nanCount, positiveInfCount, negativeInfCount, min, max, mean, l2Norm } = measured;
  const counts = Object.entries({ NaN: nanCount, '+Inf': positiveInfCount, '-Inf': negativeInfCount });
  const found = counts.flatMap(([label, number]) => (number ? `${number} ${label}` : []));
  const hit = (detail: string): Verdict => ({ outcome: 'hit', comparisons: [], detail, measured });
  if (measured.hasNonFinite) return hit('holds NaN or Inf');
  if (found.length > 0) return hit(`${found.join(', ')} in ${counted(count, 'element')}`);
  const clamped = [max, min].find((bound = 0) => Number.isFinite(bound) && Math.abs(bound) >= saturation);
  if (clamped && !surelySaturates(reading!)) return { outcome: 'undecided', reason: PERHAPS_CLAMPED, measured };
  if (clamped)
    return hit(`holds ${formatThreshold(Number(clamped.toPrecision(6)))}, where the device clamps an overflow`);
  if (counts.every(([, number]) => number === 0)) return { outcome: 'clear', measured };
  // Without counts, a NaN or infinity still shows in any recorded sum. The sum alone may overflow, though.
  const bound = Object.entries({ max, min }).find(([, value]) => value !== undefined && !Number.isFinite(value));
  if (bound) return hit(`${bound[0]} ${formatNumber(bound[1]!)}`);
  if ([mean, l2Norm].some(Number.isNaN)) return hit('a recorded statistic is nan');
  if ([mean, l2Norm].some(Number.isFinite)) return { outcome: 'clear', measured };
  return { outcome: 'undecided', reason: NOT_RECORDED, measured };
}

function decideUnchanged({ parameters }: Condition, measured: Measured): Verdict {
  const { change } = measured;
  if (!change) return { outcome: 'absent', reason: NOT_RECORDED, measured };
  if (!change.allClose) return { outcome: 'clear', measured };
  const { rtol, atol } = { ...SETTING_DEFAULTS, ...parameters };
  const tolerance = `every change is within rtol ${formatThreshold(rtol)} and atol ${formatThreshold(atol)}`;
  const detail = `${tolerance}; the mean change is ${formatActual(change.meanAbsDifference)}`;
  return { outcome: 'hit', comparisons: [], detail, measured };
}

/** `reading` is what was measured. Its device may have clamped an overflow to a finite number. */
export function decide(condition: Condition, measured: Measured, reading?: Reading): Verdict {
  if (isOverflow(condition)) return decideOverflow(measured, reading);
  if (condition.name === 'TensorUnchanged') return decideUnchanged(condition, measured);
  const { epsilon = SETTING_DEFAULTS.epsilon } = condition.parameters;
  const tested = thresholdsOf(condition).map((parameter) => ({
    parameter,
    threshold: condition.parameters[parameter]!,
    actual: valueOf(THRESHOLDS[parameter].statistic, measured, epsilon),
  }));
  const comparisons = tested.filter((test): test is Comparison => test.actual !== undefined).filter(passes);
  if (comparisons.length > 0) {
    const detail = comparisons.map((comparison) => describe(comparison, condition)).join(', ');
    return { outcome: 'hit', comparisons, detail, measured };
  }
  if (tested.some(({ actual }) => actual === undefined)) return { outcome: 'absent', reason: NOT_RECORDED, measured };
  const spoilt = tested.find(({ actual }) => Number.isNaN(actual));
  if (!spoilt) return { outcome: 'clear', measured };
  const reason = `its ${LABELS[THRESHOLDS[spoilt.parameter].statistic]} is nan`;
  return { outcome: 'undecided', reason, spoilt: true, measured };
}
