/** Small helpers for messages. */

export const plural = (count: number, noun: string, many = `${noun}s`): string => (count === 1 ? noun : many);

/** Such as `1 step` or `3 steps`. */
export const counted = (count: number, noun: string): string => `${count} ${plural(count, noun)}`;

const NAMED = 5;

/** The first few, and `and others` if there are more. */
export const listed = (items: readonly (string | number)[]): string =>
  items.slice(0, NAMED).join(', ') + (items.length > NAMED ? ' and others' : '');
