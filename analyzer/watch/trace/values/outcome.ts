import type { Launch } from '../../../run/run';
import type { Kinds } from './health';
import type { Spot } from './spots';

/** A value whose being bad matters beyond its call, and that is bad or was not recorded. */
export interface Outcome {
  readonly spot: Spot;
  /**
   * - `output`, `gradient`: the call returns it. `weight`: the call leaves it in a weight.
   * - `held`: a weight held it when the call began.
   * - `swallowed`: an operator made an ordinary number of it, which changed the result.
   * - `skipped`: a gradient that no weight takes, as when a loss scaler skips a step. This alone does no harm.
   * - `stalled`: the same, where skipping has put an end to training.
   */
  readonly kind: 'output' | 'gradient' | 'weight' | 'held' | 'swallowed' | 'skipped' | 'stalled';
  /** The kinds of its elements that matter. By default, all. */
  readonly kinds?: Kinds;
  /** The operator that swallowed it. */
  readonly by?: Launch;
  /** Why the value may not be a symptom after all. */
  readonly doubt?: string;
}
