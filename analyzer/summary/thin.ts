/** Chooses the points of a long line that a chart of a given width needs. */
import type { Line } from './lines';

/** The position of the first step that is not below `step`. */
function lowerBound(steps: Float64Array, step: number): number {
  let [low, high] = [0, steps.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (steps[middle]! < step) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The ends, the extremes, the least positive value (a log scale's extreme), and the first NaN and infinities. */
function landmarks(values: Float64Array, start: number, end: number): number[] {
  let [low, high, least] = [Infinity, -Infinity, Infinity];
  let [lowAt, highAt, leastAt, nanAt, aboveAt, belowAt] = [-1, -1, -1, -1, -1, -1];
  for (let i = start; i < end; i++) {
    const value = values[i]!;
    if (Number.isFinite(value)) {
      if (value < low) [low, lowAt] = [value, i];
      if (value > high) [high, highAt] = [value, i];
      if (value > 0 && value < least) [least, leastAt] = [value, i];
    } else if (value > 0) aboveAt = aboveAt < 0 ? i : aboveAt;
    else if (value < 0) belowAt = belowAt < 0 ? i : belowAt;
    else nanAt = nanAt < 0 ? i : nanAt;
  }
  const found = new Set([start, lowAt, highAt, leastAt, nanAt, aboveAt, belowAt, end - 1]);
  return [...found].filter((at) => at >= 0).sort((a, b) => a - b);
}

/** A column with no more points than this keeps them all. */
const FEW = 4;

/**
 * The ascending positions of the points to draw between two whole steps, and of one more on each side. Every column
 * keeps its landmarks, so the picture is that of all points: no spike and no NaN goes missing.
 */
export function thin({ steps, values }: Line, [from, to]: readonly [number, number], columns: number): number[] {
  const [first, end] = [lowerBound(steps, from), lowerBound(steps, Math.floor(to) + 1)];
  const kept = first > 0 ? [first - 1] : [];
  for (let column = 1, start = first; start < end; column++) {
    const edge = column >= columns ? end : lowerBound(steps, from + ((to - from) * column) / columns);
    const stop = Math.max(start, Math.min(edge, end));
    if (stop - start > FEW) kept.push(...landmarks(values, start, stop));
    else for (let i = start; i < stop; i++) kept.push(i);
    start = stop;
  }
  return end < steps.length ? [...kept, end] : kept;
}
