import type { Errand } from '../errand';
import type { Position } from '../position';

/** Why the replay stopped, in plain text for the editor's exception widget. */
export interface Explanation {
  readonly title: string;
  readonly text: string;
}

/** What a rule found at a position. */
export interface Finding {
  readonly rule: StopRule;
  /** Whether the replay stops here. */
  readonly stop: boolean;
  /** A line for the console: a log point's message, or why the rule could not be tested. */
  readonly message?: { readonly kind: 'log' | 'problem'; readonly text: string };
}

/** Anything that can stop a running replay. It is asked about each position on the way, in either direction. */
export interface StopRule {
  /** Tells the rule apart for whoever set it. */
  readonly id: number;
  /** The reason of the stops that it causes, such as `breakpoint`. */
  readonly reason: string;
  check(position: Position, errand: Errand): Promise<Finding | undefined>;
}
