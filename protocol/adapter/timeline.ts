/** What the timeline asks of the adapter. All of it survives JSON. */
import type { RequestOf } from '../pages';
import type { Figure, Subject } from './tensor';

/** A number, or the reason that there is none. */
export type Measured = { readonly value: Figure } | { readonly reason: string };

/** A single number that a compiled call returns. */
export interface Scalar {
  /** The same in every step. */
  readonly key: string;
  /** `loss` where it is the only one of a call that has a backward pass, and else `result`. */
  readonly role: 'loss' | 'result';
  readonly where?: string;
  readonly measured: Measured;
}

/** The trained weights whose names differ only after the last dot. */
export interface Layer {
  readonly name: string;
  /** The root mean square of their gradients. */
  readonly gradient: Measured;
  /** The mean size of their change in the step, over their mean size before it. */
  readonly update: Measured;
}

export const PERCENTILES = [5, 25, 50, 75, 95] as const;

/** Bounds, mean and percentiles are those of the finite elements. What is absent was not recorded or does not exist. */
export interface Spread {
  /** Whether a NaN or an infinity is known to be among the elements, with or without counts. */
  readonly broken: boolean;
  readonly nans?: number;
  readonly infinities?: number;
  readonly zeros?: number;
  readonly min?: number;
  readonly max?: number;
  readonly mean?: number;
  /** One for each of `PERCENTILES`. */
  readonly percentiles?: readonly number[];
  /** Whether the percentiles come from a sample of the elements. */
  readonly estimated?: boolean;
}

/** How often one watchpoint would stop the replay in a step. */
export interface Hits {
  readonly label: string;
  readonly count: number;
  /** Why something could not be tested. */
  readonly unchecked?: string;
}

/** A row of the timeline, with what it holds for one step. */
export interface Tracks {
  scalars: readonly Scalar[];
  /** The watchpoints come in the same order in every step. */
  hits: readonly Hits[];
  /** In the order of the forward pass. */
  layers: readonly Layer[];
  /** `bytes` is the size of a tensor that is too large to read unasked. */
  tensor: Spread | { readonly reason: string } | { readonly bytes: number };
}

export type Track = keyof Tracks;

export interface TrackQuery {
  readonly track: Track;
  readonly rank: number;
  readonly steps: readonly number[];
  readonly subject?: Subject;
  readonly anySize?: boolean;
}

/** What a step gave, or why it could not be read. */
export type Entry<Data> = { readonly step: number } & ({ readonly data: Data } | { readonly error: string });

export interface Outline {
  readonly dump: string;
  /** Changes when the values do, as with a restart, a what-if or another rank. */
  readonly reading: string;
  /** Changes when the watchpoints do. Absent when there are none. */
  readonly rules?: string;
  readonly ranks: number;
  /** Left out when the caller knows this reading. */
  readonly steps?: readonly number[];
  /** Set where the other steps ran without a dump, and have only their single numbers. */
  readonly dumped?: readonly number[];
}

export interface AdapterRequests {
  outline: { arguments: { readonly rank: number; readonly known?: string }; reply: Outline };
  /** Answers for the first of the steps, and for as many more as a short while allows. */
  track: { arguments: TrackQuery; reply: readonly Entry<Tracks[Track]>[] };
}

declare module '.' {
  interface CustomRequests {
    'graphstep/timeline': { arguments: RequestOf<AdapterRequests>; body: unknown };
  }
}
