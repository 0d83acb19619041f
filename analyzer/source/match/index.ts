/** Matching ties the operations of the source to the nodes of a graph. Each strategy for that has a folder here. */
import type { Dialect } from '../../run/dialect';
import { byDataFlow } from './by-data-flow';
import { byLog } from './by-log';
import { inOrder } from './in-order';
import type { Strategy } from './strategy';

export function strategyFor({ isVerbatim, whyUnlogged }: Dialect): Strategy {
  if (whyUnlogged) return byLog(whyUnlogged);
  return isVerbatim ? inOrder : byDataFlow;
}
