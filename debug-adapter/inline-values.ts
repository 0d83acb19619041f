/** The short texts at the ends of lines that have run. */
import { UserError } from '../analyzer/common/errors';
import { digitsFor } from '../analyzer/common/text';
import { statementsAbove, type Frame } from '../analyzer/replay/frame';
import { madeBy } from '../analyzer/replay/values';
import {
  describe,
  formatNumber,
  formatShape,
  knownFacts,
  statistics,
  type Tensor,
  type Value,
} from '../analyzer/tensor';
import type { BodyOf } from '../protocol/adapter';

const MAX_LENGTH = 40;

async function tensorText(tensor: Tensor): Promise<string> {
  const { nanCount, positiveInfCount, negativeInfCount, hasNonFinite, min, max } = await statistics(tensor);
  const counts = Object.entries({ NaN: nanCount, Inf: (positiveInfCount ?? 0) + (negativeInfCount ?? 0) });
  const faults = counts.filter(([, count]) => count).map(([label, count]) => `${count} ${label}`);
  const rounded = (bound: number) =>
    Number.isInteger(bound) && Math.abs(bound) < 1e6
      ? `${bound}`
      : formatNumber(Number(bound.toPrecision(digitsFor(min ?? 0, max ?? 0, 3))));
  const range = min === undefined || max === undefined || Number.isNaN(min) ? '' : `${rounded(min)} … ${rounded(max)}`;
  const { shape } = knownFacts(tensor);
  const isFinite = [nanCount, positiveInfCount, negativeInfCount].every((count) => count === 0);
  const state = hasNonFinite
    ? 'NaN or Inf'
    : faults.join(', ') || range || (isFinite && tensor.kind === 'summary' ? 'finite' : '');
  return [shape && formatShape(shape), state].filter(Boolean).join(' ') || 'statistics only';
}

/** A shape with its range, or with what is wrong. The hover has the rest. */
async function shortText(value: Value): Promise<string> {
  const reading = value.kind === 'tensor' ? value.read() : value;
  if (reading.kind === 'missing') return reading.damaged ? 'unreadable' : 'not in the dump';
  try {
    const mark = 'recorded' in reading && reading.recorded ? ' (what-if)' : '';
    if ('shape' in reading && reading.shape.length > 0) return (await tensorText(reading)) + mark;
    const text = await describe(value);
    return text.length > MAX_LENGTH ? `${text.slice(0, MAX_LENGTH)}…` : text;
  } catch (error) {
    if (error instanceof UserError) return 'unreadable';
    throw error;
  }
}

export async function inlineValues(
  frame: Frame,
  file = frame.visit?.location.file,
): Promise<BodyOf<'graphstep/inlineValues'>> {
  const lines = new Map<number, string[]>();
  for (const visit of statementsAbove(frame)) {
    const { line } = visit.location;
    if (visit.location.file !== file) continue;
    for (const { name, value } of madeBy(visit)) {
      lines.set(line, [...(lines.get(line) ?? []), `${name} = ${await shortText(value)}`]);
    }
  }
  return [...lines].map(([line, texts]) => ({ line, text: texts.join('; ') }));
}
