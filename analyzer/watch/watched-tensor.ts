import type { Pass } from '../run/graph';
import type { Subject } from './subjects';
import type { Watchpoint } from './watchpoint';

/** A watchpoint on one tensor, as plain data that keeps no step in memory. */
export interface WatchedTensor {
  /** The watchpoint's text. */
  readonly watchpoint: string;
  readonly step: number;
  readonly rank: number;
  readonly pass: Pass;
  /** The operator's type, or `Parameter`. */
  readonly op: string;
  readonly node: string;
  readonly slot: number;
}

export const watchedTensorOf = ({ text }: Watchpoint, { run, port, operator }: Subject): WatchedTensor => ({
  watchpoint: text,
  step: run.call.step.number,
  rank: run.call.step.rank.id,
  pass: operator.pass,
  op: port.node.type,
  node: port.node.name,
  slot: port.slot,
});
