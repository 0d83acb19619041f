/** The requests and events of watchpoints. */
import type { Pass } from '../../analyzer/run/graph';
import type { FileRange } from './edits';

/** The exception filter that stops where the run parts from its baseline. */
export const BASELINE_FILTER = 'diverges';

/** A place in the replay, as `graphstep/goToHit` takes it. */
export interface HitPlace {
  readonly rank: number;
  readonly step: number;
  /** Opaque: they tell the place within the step. */
  readonly index: number;
  readonly kernel?: number;
}

export interface ListedHit {
  /** Such as `Gradient vanishing`. */
  readonly title: string;
  /** The tensor, its actual value and the threshold. Empty for a breakpoint whose condition is an expression. */
  readonly detail: string;
  readonly advice?: string;
  /** True for a NaN or Inf that reaches no output and no weight. */
  readonly harmless?: boolean;
  readonly place: HitPlace;
  readonly pass: Pass;
  /** Absent for an operator with no line in the user's source. */
  readonly file?: string;
  readonly line?: number;
  /** The cell or layer that ran the line. */
  readonly instance?: string;
  /** After an edit, `graphstep/follow` gives the `file` and `line` for this. */
  readonly ranAt?: FileRange;
}

/** What a check found in one step of one rank. */
export interface CheckedStep {
  readonly rank: number;
  readonly step: number;
  /** In replay order. A long list is cut short. */
  readonly hits: readonly ListedHit[];
  /** How many hits there are, listed or not, apart from harmless ones. */
  readonly count: number;
  /** What could not be tested, and why. */
  readonly unchecked: readonly string[];
}

export interface CheckSummary {
  /** The labels of what was looked for. */
  readonly watchpoints: readonly string[];
  readonly cancelled: boolean;
  /** What was not tested, and why: watchpoints that were refused, unreadable files, and what the dump lacks of the run. */
  readonly problems: readonly string[];
  readonly severalRanks: boolean;
}

/** A node of a graph in one of its runs. `run` counts through the step's graph runs, and `node` is an index. */
export interface NodePointer {
  readonly at: { readonly rank: number; readonly step: number; readonly run: number };
  readonly graph: number;
  readonly node: number;
}

declare module '.' {
  interface CustomRequests {
    /**
     * Tests the recommended watchpoints, and the user's own, on every step. It sends `graphstep/checked` for each,
     * answers when done, and cancels any check that is still running.
     */
    'graphstep/checkRun': { arguments: undefined; body: CheckSummary };
    'graphstep/cancelCheck': { arguments: undefined; body: undefined };
    /** Moves to a hit and explains it. A `stopped` event follows. */
    'graphstep/goToHit': { arguments: ListedHit; body: undefined };
    /** Moves to a node's kernel. A `stopped` event follows. */
    'graphstep/goToNode': { arguments: NodePointer; body: undefined };
  }

  interface CustomEvents {
    'graphstep/checked': CheckedStep & { readonly done: number; readonly total: number };
  }
}
