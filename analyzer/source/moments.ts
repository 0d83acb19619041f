/** The moments of a compiled call whose lines were inferred. */
import type { CompiledCall } from '../run/run';
import type { RunNode } from '../run/trace';
import type { Alignment } from './align/alignment';
import type { Moment } from './program';
import { inReplayOrder } from './replay-order';
import { Visits } from './visits';

export function momentsOf(call: CompiledCall, alignment: Alignment): Moment[] {
  const visits = new Visits(alignment, call);
  const lineOf = ({ runIndex, node }: RunNode) => {
    const op = alignment.flow.runs[runIndex]?.[node.index];
    return op && alignment.place(op);
  };
  return inReplayOrder(call, { lines: alignment.lines, lineOf, visitOf: (line) => visits.of(line) });
}
