/** Finds the stretches of a sequence in which a short pattern repeats. */

export interface Repeat {
  readonly start: number;
  readonly period: number;
  readonly count: number;
}

const FEWEST_REPEATS = 3;

/** From left to right, the longest stretch at each place. Patterns are at most `longestPeriod` long. */
export function findRepeats(kinds: readonly number[], longestPeriod: number): Repeat[] {
  const repeats: Repeat[] = [];
  for (let start = 0; start < kinds.length;) {
    let best: Repeat | undefined;
    for (let period = 1; period <= longestPeriod; period++) {
      let end = start + period;
      if (kinds[end] !== kinds[start]) continue;
      while (end < kinds.length && kinds[end] === kinds[end - period]) end++;
      const count = Math.floor((end - start) / period);
      if (count >= FEWEST_REPEATS && count * period > lengthOf(best)) best = { start, period, count };
    }
    if (best) repeats.push(best);
    start += lengthOf(best) || 1;
  }
  return repeats;
}

export const lengthOf = (repeat: Repeat | undefined): number => (repeat ? repeat.period * repeat.count : 0);
