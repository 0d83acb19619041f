import type { Cancellation } from '../cancellation';
import type { Position, StepPlan } from '../position';

/** Why the replay stopped, in plain text for the editor's exception widget. */
export interface Explanation {
  readonly title: string;
  readonly text: string;
}

/** A tensor that met a watchpoint's condition. */
export interface Alert {
  /** Such as `Gradient vanishing`. */
  readonly title: string;
  /** The tensor, its actual value and the threshold. */
  readonly detail: string;
  readonly advice?: string;
  /** True for a NaN or Inf that reaches no output and no weight. */
  readonly harmless?: boolean;
}

/** A place where a rule holds. */
export interface Hit {
  /** A line, or outside the forward pass the very kernel. */
  readonly position: Position;
  /** Empty unless a watchpoint's condition was met. */
  readonly alerts: readonly Alert[];
  /** Where the condition is an expression, the values that it tested: `abs(h).max() = 12.5`. */
  readonly tested?: string;
}

/** What a rule found at a position. */
export interface Finding {
  /** Present if the replay stops here. */
  readonly hit?: Hit;
  /** A line for the console: a log point's message, or why the rule could not be tested. */
  readonly message?: { readonly kind: 'log' | 'problem'; readonly text: string };
}

/** All that a rule finds in one step. */
export interface Tally {
  /** In replay order, one for each position at which it would stop. */
  readonly hits: readonly Hit[];
  /** The first reason that something could not be tested. */
  readonly unchecked?: string;
}

/** Anything that can stop a running replay. It is asked about each position on the way, in either direction. */
export interface StopRule {
  /** The reason of the stops that it causes, such as `breakpoint`. */
  readonly reason: string;
  /** Such as `train.py:19 if isnan(h).any()` or `NaN or Inf`. */
  readonly label: string;
  /** False for a rule that stops whatever the values are, or never. */
  readonly watchesValues: boolean;
  check(position: Position, cancellation: Cancellation): Promise<Finding | undefined>;
  /** Unlike `check`, this has no effect on what the rule reports later. */
  tally(plan: StepPlan, cancellation: Cancellation): Promise<Tally>;
}
