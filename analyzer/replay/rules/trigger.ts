import type { Launch } from '../../run/run';
import type { Scope } from '../../tensor';
import type { Cancellation } from '../cancellation';
import type { Position } from '../position';
import type { NamedValue } from '../values';

/** One occasion on which a breakpoint's condition is tested. */
export interface Site {
  /** Where the replay stops if it holds. */
  readonly position: Position;
  readonly scope: Scope;
  /** What `result` stands for here. */
  values(): readonly NamedValue[];
  /** The operators that a watchpoint can choose its tensors from. Without them, it tests `values`. */
  readonly launches?: readonly Launch[];
  /** For a breakpoint on a line. An `echo` is one of its operators in the backward pass or the optimizer. */
  readonly kind?: 'line' | 'echo';
}

/** What a breakpoint is set on: a line, some nodes or a variable. */
export interface Trigger {
  /** The reason of its stops. */
  readonly reason: string;
  readonly label: string;
  sitesAt(position: Position, cancellation: Cancellation): readonly Site[] | Promise<readonly Site[]>;
}
