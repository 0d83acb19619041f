/** Differences in words. */
import { formatNumber, formatShape, type Reading } from '../../tensor';
import type { Difference } from '../../tensor/difference';
import type { ComparedValue, Divergence } from './types';

const rounded = (value: number, digits = 3): string =>
  formatNumber(Number(value.toPrecision(digits))).replace(/\.0$/, '');

/** A share just under the whole must not read as 100%. */
const percentage = (share: number): string => `${Math.floor(share * 1000) / 10}%`;

export const differenceText = ({ cosine, maxAbsError, maxRelError, withinTolerance }: Difference): string =>
  `cosine ${rounded(cosine, 7)}, max abs error ${rounded(maxAbsError)}, max rel error ${rounded(maxRelError)}, ` +
  `${percentage(withinTolerance)} within tolerance`;

const typeText = (reading: Reading, part: 'shape' | 'dtype'): string =>
  reading.kind === 'missing' ? '?' : part === 'shape' ? formatShape(reading.shape) : reading.dtype;

export function outcomeText({ outcome, reading, baselineReading }: ComparedValue): string {
  const { state, difference } = outcome;
  if (state === 'unread') return `not compared: ${outcome.reason}`;
  if (state !== 'shape' && state !== 'dtype') {
    const cause = state === 'drifts' ? ', from rounding in its inputs' : '';
    return difference
      ? differenceText(difference) + cause
      : `its statistics ${state === 'agrees' ? 'agree' : 'differ'}`;
  }
  const types = `${state} ${typeText(reading, state)} against the baseline's ${typeText(baselineReading, state)}`;
  return difference ? `${types}; ${differenceText(difference)}` : types;
}

export function reasonOf(
  { kind, value, certain, baseline, isEdited }: Omit<Divergence, 'reason'>,
  isFirstStep: boolean,
): string {
  const name = value.name === 'return' ? 'the returned value' : value.name;
  const measured = `(${outcomeText(value)})`;
  if (kind === 'data') return `The data differ: the input ${name} came in different ${measured}.`;
  if (kind === 'weights') {
    return isFirstStep
      ? `The weights differ from the start: ${name} ${measured}.`
      : `The weight ${name} differs, though all agreed in the last step compared. It was changed in between ${measured}.`;
  }
  const cause = certain
    ? `The inputs agree, and ${name} does not ${measured}.`
    : `The inputs that could be compared agree, and ${name} does not ${measured}. The cause may lie in another input.`;
  return isEdited ? `${cause} The baseline has: ${baseline.code}` : cause;
}
