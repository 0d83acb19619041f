/** Small helpers for messages. */

export const plural = (count: number, noun: string, many = `${noun}s`): string => (count === 1 ? noun : many);

/** Such as `1 step` or `3 steps`. */
export const counted = (count: number, noun: string): string => `${count} ${plural(count, noun)}`;

const NAMED = 5;

/** The first few, and `and others` if there are more. */
export const listed = (items: readonly (string | number)[]): string =>
  items.slice(0, NAMED).join(', ') + (items.length > NAMED ? ' and others' : '');

/** The significant digits that tell the ends of a range apart, and at least `least`. */
export function digitsFor(min: number, max: number, least: number): number {
  const needed = Math.ceil(Math.log10(Math.max(Math.abs(min), Math.abs(max)) / (max - min))) + 2;
  return Number.isFinite(needed) ? Math.min(17, Math.max(least, needed)) : least;
}
