/** Turns a tag's points, file by file, into lines that only go forward. */
import type { Points } from '../formats/summary/points';

/** Ascending steps. A step repeats only where its values differ. */
export type Line = Points;

/** Keeps the order within a step. */
function inOrder(points: Points): Points {
  const { steps } = points;
  let ascending = 1;
  while (ascending < steps.length && steps[ascending]! >= steps[ascending - 1]!) ascending++;
  if (ascending >= steps.length) return points;
  const order = [...steps.keys()].sort((a, b) => steps[a]! - steps[b]!);
  const sorted = (list: Float64Array) => Float64Array.from(order, (i) => list[i]!);
  return { steps: sorted(steps), values: sorted(points.values), wallTimes: sorted(points.wallTimes) };
}

/** The collector records the last step of an epoch twice. */
function join(parts: readonly Points[]): Line {
  const most = parts.reduce((sum, part) => sum + part.steps.length, 0);
  const [steps, values, wallTimes] = [new Float64Array(most), new Float64Array(most), new Float64Array(most)];
  let count = 0;
  for (const part of parts) {
    for (let i = 0; i < part.steps.length; i++) {
      if (count > 0 && part.steps[i] === steps[count - 1] && Object.is(part.values[i], values[count - 1])) continue;
      steps[count] = part.steps[i]!;
      values[count] = part.values[i]!;
      wallTimes[count++] = part.wallTimes[i]!;
    }
  }
  return {
    steps: steps.subarray(0, count),
    values: values.subarray(0, count),
    wallTimes: wallTimes.subarray(0, count),
  };
}

/**
 * Groups what each file holds of a tag. A file that carries on where the last one stopped joins it. One that goes back,
 * as a restart or another rank does, begins a new attempt, so that nothing is painted over.
 */
export function attemptsOf<Part>(
  parts: readonly Part[],
  span: (part: Part) => [first: number, last: number],
): Part[][] {
  const attempts: Part[][] = [];
  for (const [i, part] of parts.entries()) {
    if (i > 0 && span(part)[0] > span(parts[i - 1]!)[1]) attempts.at(-1)!.push(part);
    else attempts.push([part]);
  }
  return attempts;
}

export const linesOf = (parts: readonly Points[]): Line[] =>
  attemptsOf(parts.map(inOrder), ({ steps }) => [steps[0]!, steps.at(-1)!]).map(join);

/** A moving average with the given weight on the past, without a bias to zero. It passes over NaN and infinity. */
export function smooth(values: Float64Array, weight: number): Float64Array {
  const smoothed = new Float64Array(values.length);
  let [sum, mass] = [0, 0];
  for (let i = 0; i < values.length; i++) {
    const value = values[i]!;
    const isFinite = Number.isFinite(value);
    if (isFinite) {
      sum = sum * weight + value;
      mass = mass * weight + 1;
    }
    smoothed[i] = isFinite ? sum / mass : value;
  }
  return smoothed;
}
