/** Small helpers for messages. */

export const plural = (count: number, noun: string, many = `${noun}s`): string => (count === 1 ? noun : many);

/** Such as `1 step` or `3 steps`. */
export const counted = (count: number, noun: string): string => `${count} ${plural(count, noun)}`;
