/** Divides the nodes of a group among the calls of the cells directly inside it. */
import type { GraphNode, Port } from '../run/graph';
import { NodeMap } from './node-map';
import type { Cell, Wiring } from './wiring';

/** One call of a cell, or one node that is in no further cell. */
export interface Call {
  readonly cell?: Cell;
  readonly nodes: GraphNode[];
  /** The calls that read from this one. */
  readers?: Set<Call>;
}

/** A search that gets this far gives up, and the node stays with its cell. */
const MOST_SEARCHED = 200;

export const keyOf = ({ key, name }: Cell): string => key ?? name;

/** The calls in the order of their first nodes. `nodes` must be in the graph's order. */
export function splitCalls(wiring: Wiring, nodes: readonly GraphNode[], depth: number): Call[] {
  const calls: Call[] = [];
  const latest = new Map<string, Call>();
  const owners = new NodeMap<Call>(nodes);
  for (const node of nodes) {
    const cell = wiring.cellsOf(node)[depth];
    const sources = wiring.sourcesOf(node);
    let call = cell && latest.get(keyOf(cell));
    // A value that left the cell and comes back to it is the argument of a second call, as with a shared activation.
    if (!call || (cell?.key === undefined && comesBack(call, sources, owners))) {
      call = { cell, nodes: [] };
      calls.push(call);
      if (cell) latest.set(keyOf(cell), call);
    }
    call.nodes.push(node);
    owners.set(node, call);
    for (const port of sources) {
      const source = owners.get(port.node);
      if (source && source !== call) (source.readers ??= new Set()).add(call);
    }
  }
  return calls;
}

function comesBack(start: Call, sources: readonly Port[], owners: NodeMap<Call>): boolean {
  if (!start.readers) return false;
  const ends = sources.map(({ node }) => owners.get(node));
  if (ends.every((end) => !end || end === start)) return false;
  const reached = new Set(start.readers);
  for (const call of reached) {
    if (call !== start && ends.includes(call)) return true;
    if (reached.size > MOST_SEARCHED) break;
    for (const reader of call.readers ?? []) reached.add(reader);
  }
  return false;
}
