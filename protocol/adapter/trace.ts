/** What the origin trace adds to the protocol. */

/** One node in one run of its graph. */
export interface NodeAddress {
  readonly rank: number;
  readonly step: number;
  /** The position of the graph run among all those of the step. */
  readonly run: number;
  /** The `GraphNode.index`. */
  readonly node: number;
}

/** A bad value, as a list shows it. All of its text may come from the dump. */
export interface TraceLink {
  /** Such as `Log`. */
  readonly label: string;
  /** Such as `train.py:19 · step 2, forward · 8 -inf in 15 elements`. */
  readonly description: string;
  /** The full name of its node. */
  readonly name: string;
  /** The operator at which the replay shows it. */
  readonly at: NodeAddress;
  /** For a value that went bad by itself, what the exception widget says. */
  readonly explanation?: { readonly title: string; readonly text: string };
}

export interface TraceReport {
  /** One line on what was found. */
  readonly headline: string;
  /** Why the origin went bad, and the remedy. */
  readonly reason?: string;
  /** From the origin to the symptom. Empty when nothing was found. */
  readonly chain: readonly TraceLink[];
  readonly others: readonly TraceLink[];
  readonly harmless: readonly TraceLink[];
  /** Sentences on what the dump lacks. */
  readonly gaps: readonly string[];
}

/** A row of the Variables view, an expression, a node, or else the values of the frame's line. */
export type TraceStart =
  | { readonly variablesReference: number; readonly name: string }
  | { readonly address: NodeAddress }
  | { readonly frameId?: number; readonly expression?: string; readonly file?: string };

declare module '.' {
  interface CustomRequests {
    /** Searches the whole run. If there is an origin, a `stopped` event follows. No body if it was cancelled. */
    'graphstep/findFirstNaN': { arguments: undefined; body: TraceReport | undefined };
    /** The same from one value. It is refused if the value holds no NaN or Inf. */
    'graphstep/traceOrigin': { arguments: TraceStart; body: TraceReport | undefined };
    /** The trace of the NaN or Inf at which a watchpoint has stopped the replay, if one has. Nothing moves. */
    'graphstep/traceOfStop': { arguments: undefined; body: TraceReport | undefined };
    /** The last trace that found an origin, with its lines where an edit has put them. Nothing moves. */
    'graphstep/traceAgain': { arguments: undefined; body: TraceReport | undefined };
    'graphstep/cancelTrace': { arguments: undefined; body: undefined };
    /** Moves to a link of a report. A `stopped` event follows. */
    'graphstep/goToLink': { arguments: Pick<TraceLink, 'at' | 'explanation'>; body: undefined };
  }

  interface CustomEvents {
    /** Sent now and then during a search of the whole run. */
    'graphstep/traceProgress': { readonly step: number; readonly fraction: number };
    /** The chain of each new trace, origin first, for the graph to draw. */
    'graphstep/tracePath': {
      readonly stops: readonly {
        readonly rank: number;
        readonly step: number;
        readonly graph: number;
        readonly node: number;
      }[];
    };
  }
}
