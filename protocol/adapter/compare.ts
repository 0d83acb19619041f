/** The requests of a launch that has a baseline. */
import type { TextRange } from '.';

/** A line of the baseline's source, in the text that ran. */
export interface Counterpart {
  readonly file: string;
  readonly text: string;
  readonly line: number;
}

declare module '.' {
  interface CustomRequests {
    /**
     * Compares the two runs, and lists the divergences in the console. If there is one, a `stopped` event follows at
     * the first. No body if it was cancelled.
     */
    'graphstep/compare': {
      arguments: undefined;
      body: { readonly verdict: 'agree' | 'diverge' | 'couldNotTell'; readonly text: string } | undefined;
    };
    'graphstep/cancelCompare': { arguments: undefined; body: undefined };
    /** The baseline's line for a stop at a divergence or, with `anywhere`, for any stop whose values are paired. */
    'graphstep/counterpart': { arguments: { readonly anywhere: boolean }; body: Counterpart | undefined };
    /** What the baseline held at a position of that text, in the call of the last counterpart. */
    'graphstep/baselineHover': {
      arguments: { readonly file: string; readonly line: number; readonly column: number };
      body: { readonly range: TextRange; readonly text: string } | undefined;
    };
  }
}
