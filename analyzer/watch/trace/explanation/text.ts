/** A trace in words, for the terminal and for the editor's exception widget. */
import { magnitudeText } from './diagnosis';
import { mention } from './links';
import type { Growth, Link, Trace } from '../types';

const NAMED_OTHERS = 3;

/** Such as `step 2, forward` or `step 2, forward, in blocks.0`. Rank 0 goes unnamed, unless `withRank` is set. */
export const whenText = ({ step, rank, pass, instance }: Link, withRank = rank !== 0): string =>
  `step ${step}, ${withRank ? `rank ${rank}, ` : ''}${pass}${instance ? `, in ${instance}` : ''}`;

function growthText({ over, points }: Growth): string {
  const series = points.map(({ label, magnitude }) => `${magnitudeText(magnitude)} (${label})`);
  return `The largest magnitude grew ${over === 'steps' ? 'over time' : 'along the operators'}: ${series.join(' → ')}.`;
}

function othersText({ others }: Trace): string[] {
  const names = others.slice(0, NAMED_OTHERS).map((other) => `${mention(other)} (${whenText(other)})`);
  if (others.length > NAMED_OTHERS) names.push(`${others.length - NAMED_OTHERS} more`);
  return others.length > 0 ? [`Other origins: ${names.join('; ')}.`] : [];
}

/** The explanation, one line for each point. The other origins are left out unless asked for. */
export function traceLines(trace: Trace, { withOthers = false } = {}): string[] {
  const { origin, effects, growth, gaps, complete } = trace;
  if (!origin) {
    const scope = complete ? '' : ' in what could be read';
    return [`No NaN or Inf reaches an output or a weight${scope}.`, ...gaps];
  }
  const remedy = origin.remedy ? [`Remedy: ${origin.remedy}`] : [];
  return [
    origin.reason,
    ...(origin.batch ? [`That is in ${origin.batch}.`] : []),
    ...growth.map(growthText),
    ...effects,
    ...remedy,
    ...gaps,
    ...(withOthers ? othersText(trace) : []),
  ];
}

/** The whole explanation, headed by the origin's place. */
export function traceText(trace: Trace): string {
  const heading = trace.origin ? [`Origin: ${mention(trace.origin)} (${whenText(trace.origin)})`] : [];
  return [...heading, ...traceLines(trace, { withOthers: true })].join('\n');
}
