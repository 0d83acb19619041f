/** The form in which an index keeps ranges and changes. It is stored data, so keys and lists must keep their meaning. */
import type { Measurements } from '../run/run';
import { comparesSteps, type Condition, countsInRange, SETTING_DEFAULTS } from './conditions';
import type { Subject } from './subjects';
import type { Measured } from './verdict';

export type Kept = Pick<Measured, 'inRange' | 'change'>;

export const needsElements = (condition: Condition): boolean => countsInRange(condition) || comparesSteps(condition);

function keyOf({ run, port: { node, slot } }: Subject, condition: Condition): string {
  const { call } = run;
  const {
    range_start_inclusive: low,
    range_end_inclusive: high,
    rtol,
    atol,
  } = { ...SETTING_DEFAULTS, ...condition.parameters };
  const measure = countsInRange(condition) ? ['range', low, high] : ['change', rtol, atol];
  return [call.step.calls.indexOf(call), call.runs.indexOf(run), node.index, node.name, slot, ...measure].join(' ');
}

/** Nothing if neither a range nor a change was measured. */
export function toMeasurements(subject: Subject, condition: Condition, { inRange, change }: Kept): Measurements {
  const numbers = change ? [change.meanAbsDifference, change.previousAbsMean, Number(change.allClose)] : [inRange];
  return new Map(numbers.every((number) => number !== undefined) ? [[keyOf(subject, condition), numbers]] : []);
}

export function keptOf(subject: Subject, condition: Condition): Kept | undefined {
  if (!needsElements(condition) || subject.current().kind !== 'summary') return undefined;
  const { rank, number } = subject.run.call.step;
  const [first, previousAbsMean = NaN, allClose] = rank.measurements?.(number).get(keyOf(subject, condition)) ?? [];
  if (first === undefined) return undefined;
  return countsInRange(condition)
    ? { inRange: first }
    : { change: { meanAbsDifference: first, previousAbsMean, allClose: allClose === 1 } };
}
