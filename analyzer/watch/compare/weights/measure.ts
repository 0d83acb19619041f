/** Two weights side by side, each of which may lie in several pieces. */
import { UserError } from '../../../common/errors';
import type { Weight } from '../../../run/weights';
import { BYTES_PER_ELEMENT, elementCount, type Reading, sameShape, statistics } from '../../../tensor';
import type { Tolerance } from '../../../tensor/difference';
import { differs } from '../onsets';
import { outcomesOf } from '../outcomes';
import { both, type Both } from '../sides';
import type { Outcome } from '../types';

export interface WeightOutcome {
  readonly state: Outcome['state'];
  readonly maxAbsError?: number;
  readonly withinTolerance?: number;
  readonly reason?: string;
}

const sizeOf = (piece: Reading): number => (piece.kind === 'missing' ? 0 : elementCount(piece.shape));

/** The elements from `start` to `end`, which lie within one piece. */
function cut({ pieces }: Weight, start: number, end: number): Reading {
  let at = start;
  for (const piece of pieces) {
    if (piece.kind !== 'stored' || piece.tiling || piece.storedAs) return piece;
    if (at < sizeOf(piece))
      return { ...piece, shape: [end - start], offset: piece.offset + at * BYTES_PER_ELEMENT[piece.dtype] };
    at -= sizeOf(piece);
  }
  return pieces[0]!;
}

function alignedPieces(weights: Both<Weight>): Both<Reading>[] {
  if (weights.every(({ pieces }) => pieces.length === 1)) return [both((side) => weights[side].pieces[0]!)];
  const ends = weights.flatMap(({ pieces }) => {
    let end = 0;
    return pieces.map((piece) => (end += sizeOf(piece)));
  });
  const sorted = [...new Set(ends)].sort((a, b) => a - b);
  return sorted.map((end, i) => both((side) => cut(weights[side], sorted[i - 1] ?? 0, end)));
}

export async function measureWeights(pairs: readonly Both<Weight>[], tolerance: Tolerance): Promise<WeightOutcome[]> {
  const isReshaped = ([own, other]: Both<Weight>) => own.shape && other.shape && !sameShape(own.shape, other.shape);
  const parts = pairs.map((pair) => (isReshaped(pair) ? [] : alignedPieces(pair)));
  const outcomes = await outcomesOf(
    parts.flat().map((readings) => ({ readings, isShaped: false })),
    tolerance,
  );
  let taken = 0;
  return parts.map((pieces): WeightOutcome => {
    const own = outcomes.slice(taken, (taken += pieces.length));
    const worst = own.find(differs) ?? own.find(({ state }) => state === 'unread') ?? own[0];
    if (!worst) return { state: 'shape' };
    if (worst.state === 'unread') return { state: 'unread', reason: worst.reason };
    if (own.some(({ difference }) => !difference)) return { state: worst.state };
    const sizes = pieces.map(([piece]) => sizeOf(piece) || 1);
    const within = own.reduce((sum, { difference }, i) => sum + difference!.withinTolerance * sizes[i]!, 0);
    return {
      state: worst.state,
      maxAbsError: Math.max(...own.map(({ difference }) => difference!.maxAbsError)),
      withinTolerance: within / sizes.reduce((sum, size) => sum + size, 0),
    };
  });
}

export interface Profile {
  readonly nanCount: number;
  readonly infCount: number;
  /** The same for equal weights. Absent if it could not be read. */
  readonly key?: string;
}

export async function profileOf({ shape, pieces }: Weight): Promise<Profile> {
  let [nanCount, infCount, min, max] = [0, 0, Infinity, -Infinity];
  try {
    for (const piece of pieces) {
      if (piece.kind === 'missing') return { nanCount, infCount };
      const known = await statistics(piece);
      nanCount += known.nanCount ?? 0;
      infCount += (known.positiveInfCount ?? 0) + (known.negativeInfCount ?? 0);
      [min, max] = [Math.min(min, known.min ?? NaN), Math.max(max, known.max ?? NaN)];
    }
  } catch (error) {
    if (error instanceof UserError) return { nanCount, infCount };
    throw error;
  }
  return { nanCount, infCount, key: `${String(shape)} ${min} ${max}` };
}
