/** What a recording's pack says of a step's traces, besides their elements. Opening a dump reads no more than this. */
import type { Pack } from '../../../common/packs';
import { Mode } from './modes';
import type { TraceFields } from './trace-message';

export interface PackNote {
  /** Each as `seriesText` gives it. */
  readonly series: readonly string[];
  /** For each trace, its place among the series, and its time. */
  readonly order: readonly number[];
  readonly times: readonly number[];
  /** Equal for steps with the same series, of which the same traces are finite. */
  readonly likeness: string;
}

const MALFORMED = 'it does not list the traces of a step';

/** The time tells a trace from that of another recording in the same folder. */
export const memberKey = (position: number, time: number): string => `${position} ${time}`;

export const seriesText = ({ graphId, opName, slot, code, shape }: TraceFields, length: number): string =>
  JSON.stringify([graphId, opName, slot, code, length, ...shape]);

/** Throws the cause. */
export function parseSeries(text: string): { fields: TraceFields; length: number } {
  const [graphId, opName, ...numbers] = JSON.parse(text) as unknown[];
  const isNamed = typeof graphId === 'string' && typeof opName === 'string';
  if (!isNamed || numbers.length < 3 || !numbers.every(Number.isSafeInteger)) throw new Error(MALFORMED);
  const [slot = 0, code = 0, length = 0, ...shape] = numbers as number[];
  return { fields: { graphId, opName, slot, mode: Mode.tensor, code, shape }, length };
}

/** Throws the cause. */
export function noteOf({ note }: Pack): PackNote {
  const { series, order, times, likeness } = Object(note) as PackNote;
  const areLists = [series, order, times].every(Array.isArray) && order.length === times.length;
  if (!areLists || !times.every(Number.isFinite) || !order.every((place) => typeof series[place] === 'string')) {
    throw new Error(MALFORMED);
  }
  return { series, order, times, likeness: String(likeness) };
}
