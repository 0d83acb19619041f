/** Differences in words. */
import path from 'node:path';
import { formatNumber, formatShape, type Reading } from '../../tensor';
import type { Difference } from '../../tensor/difference';
import { differs } from './onsets';
import type { ComparedValue, Doubt, Finding, Setting } from './types';

export const rounded = (value: number, digits = 3): string =>
  formatNumber(Number(value.toPrecision(digits))).replace(/\.0$/, '');

/** A share just under the whole must not read as 100%. */
export const percentage = (share: number): string => `${Math.floor(share * 1000) / 10}%`;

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

export function settingText({ name, value, baselineValue, owner }: Setting): string {
  const values = `is ${value} here and ${baselineValue} in the baseline`;
  if (!owner) return `${name} ${values}.`;
  const { className, path: instance, madeAt } = owner;
  const made = madeAt ? `, made at ${path.basename(madeAt.file)}:${madeAt.line},` : '';
  return name === 'class'
    ? `The ${owner.role ?? `layer ${instance ?? className}`}${made} ${values}.`
    : `${name} of the ${className}${instance ? ` ${instance}` : ''}${made} ${values}.`;
}

const MOST_SETTINGS = 3;

const DOUBTS: Readonly<Record<Doubt, string>> = {
  unread: 'The cause may lie in another input.',
  magnified: 'This line is unchanged, and may only have magnified a difference within the tolerance.',
  candidates: 'The cause may lie on another line.',
};

function causeOf({ kind, value, doubt, edit, onlyUpdatedIn }: Finding, isFirstStep: boolean): string {
  const name = value.name.replace(/^return\b/, 'the returned value');
  const measured = `(${outcomeText(value)})`;
  if (kind === 'data') return `The data differ: the input ${name} came in different ${measured}.`;
  if (kind === 'weights') {
    return isFirstStep
      ? `The weights differ from the start: ${name} ${measured}.`
      : `The weight ${name} differs, though all agreed in the last step compared. It was changed in between ${measured}.`;
  }
  if (kind === 'setting') return `That changes ${name} ${measured}.`;
  if (onlyUpdatedIn) return `Only the ${onlyUpdatedIn} has ${name} ${measured}.`;
  if (kind === 'gradient') return `The gradients part on their way back, which changes ${name} ${measured}.`;
  if (edit === 'flow') return `The runs take different ways from here, which changes ${name} ${measured}.`;
  const inputs = doubt === 'unread' ? 'The inputs that could be compared' : 'The inputs';
  const result = differs(value.outcome) ? 'does not' : 'is within the tolerance, but off by more than rounding';
  return `${inputs} agree, and ${name} ${result} ${measured}.`;
}

function editOf({ edit, place, baseline }: Finding): string[] {
  if (edit === 'inserted') return ['The baseline has no such line.'];
  if (edit === 'removed') return [`The baseline has a line before this one: ${baseline.code}`];
  return edit && place.code !== baseline.code ? [`The baseline has: ${baseline.code}`] : [];
}

export function reasonOf(finding: Finding, isFirstStep: boolean): string {
  const { kind, doubt } = finding;
  const settings = [...new Set(finding.settings.map(settingText))].slice(0, MOST_SETTINGS);
  const cause = causeOf(finding, isFirstStep);
  const sentences = kind === 'setting' ? [...settings, cause] : [cause, ...settings];
  return [...sentences, ...(doubt ? [DOUBTS[doubt]] : []), ...editOf(finding)].join(' ');
}
