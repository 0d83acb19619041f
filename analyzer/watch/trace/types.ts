/** What a trace finds. */
import type { Pass } from '../../run/graph';
import type { Launch } from '../../run/run';

/** A bad value, and where it stands in the run and in the source. */
export interface Link extends Launch {
  readonly step: number;
  readonly rank: number;
  /** `input` is an argument or a weight as its call found it. */
  readonly pass: Pass | 'input';
  /** As the training loop counts, such as `epoch 2, validation batch 5`. */
  readonly batch?: string;
  /** The operator's type, or `Parameter`. */
  readonly op: string;
  /** A backward operator has the line of its forward one, and an input that of the operator that reads it. */
  readonly file?: string;
  readonly line?: number;
  /** The cell or layer whose line it is, such as `layers.2.blocks.0`. */
  readonly instance?: string;
  /** False when only a recorded stack supports the line. */
  readonly certain: boolean;
  /** Such as `Log`, `input x` or `Adam updating fc.weight`. */
  readonly label: string;
  /** Such as `2 NaN in 15 elements`. */
  readonly summary: string;
  /** The operator at which a replay shows the value. */
  readonly shownAt: Launch;
}

export interface Origin extends Link {
  /** Which element went bad, and why. */
  readonly reason: string;
  readonly remedy?: string;
}

export interface Harmless extends Origin {
  /** The steps in which it occurs, of those that were searched. The other fields describe the first. */
  readonly steps: number[];
}

/** The largest magnitudes that led up to an overflow, oldest first. */
export interface Growth {
  readonly over: 'steps' | 'operators';
  readonly points: readonly { readonly label: string; readonly magnitude: number }[];
}

export interface Trace {
  /** The first origin in replay order. Absent when no bad value reaches a symptom. */
  readonly origin?: Origin;
  /** From the origin to the symptom. */
  readonly chain: readonly Link[];
  /** Sentences on what became of the bad value. */
  readonly effects: readonly string[];
  /** The other origins of the same symptoms. */
  readonly others: readonly Origin[];
  readonly harmless: readonly Harmless[];
  readonly growth: readonly Growth[];
  /** Sentences on what the dump lacks, and what may hide there. */
  readonly gaps: readonly string[];
  /** False when part of the run could not be checked. */
  readonly complete: boolean;
}

/**
 * - `harmless`: bad, but the program throws it away on purpose, or never uses it.
 * - `origin`: harmful, and it went bad here, or this is the first operator to read a bad input.
 * - `spreads`: harmful, and inherited.
 */
export type Verdict = 'clean' | 'unread' | 'harmless' | 'origin' | 'spreads';

/** The results of a node, or only one of them. */
export interface Start extends Launch {
  readonly slot?: number;
  /** What a refusal calls it. By default, the node's name. */
  readonly name?: string;
}

export interface TraceOptions {
  readonly signal?: AbortSignal;
  /** Called before each step is searched. */
  readonly onProgress?: (step: number, fraction: number) => void;
}
