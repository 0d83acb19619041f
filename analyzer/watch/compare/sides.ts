/** The run is side 0, and the baseline side 1. */
export type Side = 0 | 1;
export const SIDES = [0, 1] as const;

export type Both<T> = readonly [own: T, other: T];

export const both = <T>(make: (side: Side) => T): Both<T> => [make(0), make(1)];
