/** Completes a TensorFlow graph, whichever kind of dump it comes from. */
import type { Graph, GraphNode } from '../../../run/graph';
import type { PlainNode, PlainPort } from '../../common/plain-node';
import { overwrittenOperands } from './operators';
import { assignPasses } from './passes';

/** The scopes that a name gives, without the one around all gradients. */
const scopeOf = (name: string): GraphNode['scope'] =>
  name
    .split('/')
    .slice(0, -1)
    .filter((part) => !/^gradient(_tape|s)$/.test(part))
    .map((part) => ({ name: part }));

export interface FlowGraph extends Graph {
  readonly nodes: readonly PlainNode[];
}

/** Completes nodes that each come after their operands, and of which the backward ones are marked. */
export function finishGraph(
  id: number,
  name: string,
  nodes: readonly PlainNode[],
  results: readonly PlainPort[],
): FlowGraph {
  for (const [index, node] of nodes.entries()) {
    node.index = index;
    node.scope = scopeOf(node.name);
    node.overwrites = overwrittenOperands(node);
    for (const source of new Set(node.inputs)) source.consumers.push(node);
  }
  assignPasses(nodes);
  return { id, name, nodes, results };
}
