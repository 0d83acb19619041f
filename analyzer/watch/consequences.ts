/** One fault sets off several watchpoints, at its own tensor and at those computed from it. This keeps the first. */
import type { GraphNode } from '../run/graph';
import type { GraphRun } from '../run/run';
import { ensure } from '../common/collections';
import type { Hit } from './check';
import { isOverflow } from './conditions';

const OF_ZEROS = new Set(['weight_initialization', 'tensor_all_zero', 'activation_range', 'gradient_vanishing']);

/** Adds the nodes that are computed from one, and the weights that those update. */
function addDescendants(reached: Set<GraphNode>, start: GraphNode): void {
  const queue = [start];
  for (const node of queue) {
    const written = node.overwrites.flatMap((position) => node.operands[position]?.node ?? []);
    for (const weight of written) reached.add(weight);
    for (const user of node.consumers) if (!reached.has(user) && reached.add(user)) queue.push(user);
  }
}

/**
 * The hits of one step that follow from no other. A NaN or Inf explains whatever comes of it, and zeros
 * explain later zeros. `isOrigin` says whether a NaN or Inf starts at a hit.
 */
export function firstCauses(hits: readonly Hit[], isOrigin: (hit: Hit) => boolean): Set<Hit> {
  const reached = new Map<GraphRun, Record<'byNaN' | 'byZeros', Set<GraphNode>>>();
  const told = new Map<GraphRun, Set<GraphNode>>();
  const kept = new Set<Hit>();
  const overflows = hits.filter(({ watchpoint }) => isOverflow(watchpoint.condition));
  const weightsFirst = (hit: Hit): number => Number(hit.watchpoint.preset.name !== 'weight_initialization');
  const others = hits
    .filter((hit) => !isOverflow(hit.watchpoint.condition))
    .sort((a, b) => weightsFirst(a) - weightsFirst(b));
  for (const hit of [...overflows, ...others]) {
    const { run, port } = hit.subject;
    const { byNaN, byZeros } = ensure(reached, run, () => ({
      byNaN: new Set<GraphNode>(),
      byZeros: new Set<GraphNode>(),
    }));
    const isOfZeros = OF_ZEROS.has(hit.watchpoint.preset.name);
    const isNaN = isOverflow(hit.watchpoint.condition);
    const nodes = ensure(told, run, () => new Set<GraphNode>());
    const isInherited = byNaN.has(port.node) && hit.watchpoint.condition.name !== 'OperatorOverflow';
    const follows = isInherited || (isNaN ? !isOrigin(hit) : isOfZeros && byZeros.has(port.node));
    if (!follows && !nodes.has(port.node)) kept.add(hit);
    if (!follows) nodes.add(port.node);
    if (isNaN || isOfZeros) addDescendants(isNaN ? byNaN : byZeros, port.node);
  }
  // A step that only inherits its NaNs is not clean either.
  if (overflows[0] && !overflows.some((hit) => kept.has(hit))) kept.add(overflows[0]);
  return kept;
}
