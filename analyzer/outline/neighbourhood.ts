import type { Reply } from '../../protocol/pages/graph';
import type { GraphNode } from '../run/graph';
import { nodeItem } from './contents';
import { Edges } from './edges';
import { idOf } from './group';
import type { Wiring } from './wiring';

const MOST_ON_EACH_SIDE = 60;

/** A node with what feeds it and what it feeds, in any pass, up to `depth` edges away. The nearest come first. */
export function neighbourhood(wiring: Wiring, centre: GraphNode, depth: number): Reply<'neighbourhood'> {
  let complete = true;
  const reach = (next: (node: GraphNode) => readonly GraphNode[]): GraphNode[] => {
    const distances = new Map([[centre, 0]]);
    for (const [node, distance] of distances) {
      if (distance >= depth) break;
      for (const other of next(node)) {
        if (distances.has(other) || !wiring.isDrawn(other)) continue;
        if (distances.size > MOST_ON_EACH_SIDE) complete = false;
        else distances.set(other, distance + 1);
      }
    }
    return [...distances.keys()];
  };
  const above = reach((node) => wiring.sourcesOf(node).map((port) => port.node));
  const below = reach((node) => wiring.readersOf(node));
  const nodes = new Set([...above, ...below].filter((node) => wiring.isDrawn(node)).sort((a, b) => a.index - b.index));

  const edges = new Edges();
  for (const node of nodes) {
    for (const port of wiring.sourcesOf(node)) if (nodes.has(port.node)) edges.add(idOf(port.node), idOf(node), port);
  }
  const items = [...nodes].map((node) => nodeItem(wiring, node, wiring.cellsOf(node).length - 1));
  return { items, edges: edges.list(), complete };
}
