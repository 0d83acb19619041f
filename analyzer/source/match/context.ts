import type { WeightList } from '../interpret/model';
import type { Wire } from './flow';
import type { DumpedCall } from './search';
import type { Strategy } from './strategy';

/** What the graph shows of the weights that a call trains. */
export interface WeightLists {
  order(list: WeightList): readonly Wire[] | undefined;
  gradientOf(weight: Wire): Wire | undefined;
  /** Whether a weight is trained although nothing reads it, so that its gradient is zero. */
  isIdle(weight: Wire): boolean;
  cover(listed: ReadonlySet<Wire>): boolean;
}

/** What all matching within one compiled call shares. */
export interface Context extends DumpedCall {
  readonly strategy: Strategy;
  readonly trained: WeightLists;
}
