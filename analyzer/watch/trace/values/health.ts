/** Whether a tensor holds a NaN or an infinity. */
import { isDeepStrictEqual } from 'node:util';
import { UserError } from '../../../common/errors';
import { type DenseTensor, type NonFiniteCounts, readElements, sweepNonFinite } from '../../../tensor';
import { isInexact } from '../../../tensor/dtype';
import { PERHAPS_CLAMPED, saturationOf, surelySaturates } from '../../../tensor/saturation';
import { countInRange, statistics } from '../../../tensor/statistics';
import { elementCount, type Missing, missing, type Reading, type RecordedStatistics } from '../../../tensor/types';

/** A set of the three ways in which a number can be bad, as bits. */
export type Kinds = number;
export const NAN: Kinds = 1;
export const PLUS_INF: Kinds = 2;
export const MINUS_INF: Kinds = 4;
export const INF: Kinds = PLUS_INF | MINUS_INF;
export const ANY: Kinds = NAN | INF;

export const kindOf = (value: number): Kinds =>
  Number.isFinite(value) ? 0 : value > 0 ? PLUS_INF : value < 0 ? MINUS_INF : NAN;

/** A value is clean only when it has no kinds and is not unread. */
export interface Health {
  readonly kinds: Kinds;
  readonly counts?: NonFiniteCounts;
  /** The dump says that the value is bad, but not in which of the three ways. */
  readonly isVague?: boolean;
  /** The device clamped an overflow at the type's largest value, which counts as an infinity. */
  readonly isClamped?: boolean;
  readonly unread?: Missing;
}

export const CLEAN: Health = { kinds: 0 };

function fromCounts(counts: NonFiniteCounts): Health {
  const { nanCount, positiveInfCount, negativeInfCount } = counts;
  return { kinds: (nanCount && NAN) | (positiveInfCount && PLUS_INF) | (negativeInfCount && MINUS_INF), counts };
}

function fromStatistics(recorded: RecordedStatistics): Health {
  const { nanCount, positiveInfCount, negativeInfCount, min = 0, max = 0, mean, l2Norm } = recorded;
  if (nanCount !== undefined && positiveInfCount !== undefined && negativeInfCount !== undefined) {
    return fromCounts({ nanCount, positiveInfCount, negativeInfCount });
  }
  // A sum can overflow, or meet both infinities, so only the norm's NaN proves a NaN.
  const kinds = kindOf(min) | kindOf(max) | (kindOf(l2Norm ?? 0) & NAN) | (nanCount ? NAN : 0);
  const isProven = kinds !== 0 || Number.isFinite(mean) || Number.isFinite(l2Norm);
  return isProven ? { kinds } : { kinds, unread: missing('its recorded statistics would not show a NaN') };
}

export const isDense = (reading: Reading): reading is DenseTensor =>
  reading.kind === 'stored' || reading.kind === 'inline';

async function withClamped(health: Health, reading: Reading, signal?: AbortSignal): Promise<Health> {
  const limit = saturationOf(reading);
  if (!limit || reading.kind === 'missing' || health.unread?.damaged) return health;
  const { min = 0, max = 0 } = await statistics(reading, signal);
  const reaches = (size: number): boolean => size >= limit && size < Infinity;
  const kinds = (reaches(max) ? PLUS_INF : 0) | (reaches(-min) ? MINUS_INF : 0);
  if (!kinds) return health;
  if (!surelySaturates(reading)) {
    return health.kinds ? health : { ...health, unread: { kind: 'missing', reason: PERHAPS_CLAMPED, damaged: true } };
  }
  const counts = isDense(reading) && {
    nanCount: health.counts?.nanCount ?? 0,
    positiveInfCount: await countInRange(reading, limit, Infinity, signal),
    negativeInfCount: await countInRange(reading, -Infinity, -limit, signal),
  };
  return { kinds: health.kinds | kinds, isClamped: true, ...(counts && { counts }) };
}

/** The health of each reading. */
export async function examine(readings: readonly Reading[], signal?: AbortSignal): Promise<Health[]> {
  const healths = await examineAsStored(readings, signal);
  for (const [i, reading] of readings.entries()) {
    if (saturationOf(reading)) healths[i] = await withClamped(healths[i]!, reading, signal);
  }
  return healths;
}

async function examineAsStored(readings: readonly Reading[], signal?: AbortSignal): Promise<Health[]> {
  const dense = readings.filter(isDense).filter(({ dtype }) => isInexact(dtype));
  const swept = await sweepNonFinite(dense, { signal });
  const results = new Map<Reading, NonFiniteCounts | UserError | undefined>(dense.map((one, i) => [one, swept[i]]));
  return readings.map((reading): Health => {
    if (reading.kind === 'missing') return { kinds: 0, unread: reading };
    if (reading.kind === 'summary' && reading.hasNonFinite) return { kinds: ANY, isVague: true };
    if (reading.kind === 'summary') return isInexact(reading.dtype) ? fromStatistics(reading.statistics) : CLEAN;
    const result = results.get(reading);
    if (!(result instanceof UserError)) return result ? fromCounts(result) : CLEAN;
    return { kinds: 0, unread: { kind: 'missing', reason: result.message.replace(/\.$/, ''), damaged: true } };
  });
}

const SAMPLE = 4096;

/** Whether two tensors agree in type, in size and in their first and last few thousand elements, or in their summaries. */
export function looksSame(a: Reading, b: Reading): boolean {
  if (a.kind === 'summary' && b.kind === 'summary') return isDeepStrictEqual(a, b);
  if (!isDense(a) || !isDense(b)) return false;
  const count = elementCount(a.shape);
  if (a.dtype !== b.dtype || count !== elementCount(b.shape)) return false;
  return [...new Set([0, Math.max(0, count - SAMPLE)])].every((start) => {
    const other = readElements(b, start, SAMPLE);
    return readElements(a, start, SAMPLE).every((value, i) => Object.is(value, other[i]));
  });
}

/** Such as `2 NaN and 1 -inf in 15 elements`. */
export function healthText({ kinds, counts, isVague, isClamped, unread }: Health, reading: Reading): string {
  if (unread || reading.kind === 'missing') return 'not in the dump';
  if (isVague) return 'NaN or Inf';
  const total = reading.kind === 'summary' && reading.lacks?.includes('size') ? 1 : elementCount(reading.shape);
  const all: [Kinds, string, number | undefined][] = [
    [NAN, 'NaN', counts?.nanCount],
    [PLUS_INF, isClamped ? 'clamped +max' : 'inf', counts?.positiveInfCount],
    [MINUS_INF, isClamped ? 'clamped -max' : '-inf', counts?.negativeInfCount],
  ];
  const present = all.filter(([kind]) => kinds & kind);
  const parts = present.map(([, name, count]) => (count && total > 1 ? `${count} ${name}` : name));
  return `${parts.join(' and ') || 'finite'}${total > 1 ? ` in ${total} elements` : ''}`;
}
