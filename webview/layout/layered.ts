/** A layered layout by d3-dag, which orders each row and places its nodes. */
import { coordGreedy, coordSimplex, decrossDfs, decrossTwoLayer, graph, sugifyLayer, type SugiNode } from 'd3-dag';
import type { Lane, Layout, LayoutInput } from './engine';
import { assignRows } from './rows';

/** An edge costs a hidden node in every row that it crosses, so longer ones are left out. */
export const LONGEST_EDGE = 12;

/** The exact placement gives straighter lines, but takes too long beyond this many nodes, hidden ones included. */
const MOST_FOR_SIMPLEX = 120;

const NODE_GAP = 16;

type Slot = SugiNode<number, number>;

export function layeredLayout(input: LayoutInput): Layout {
  if (input.nodes.length === 0) return { width: 0, height: 0, nodes: [], routes: [] };
  const rows = assignRows(input);
  const dag = graph<number, number>();
  const vertices = rows.map((row, index) => Object.assign(dag.node(index), { y: row }));
  const routes = input.edges.map(({ from, to }, index): Lane[] | null => {
    const [source, target] = [vertices[from], vertices[to]];
    if (!source || !target || target.y <= source.y || target.y - source.y > LONGEST_EDGE) return null;
    dag.link(source, target, index);
    return [];
  });

  const [layers] = sugifyLayer(dag, () => 1, 0, Math.max(...rows) + 1, assignRows);
  const nodeIn = ({ data }: Slot) => (data.role === 'node' ? input.nodes[data.node.data] : undefined);
  const reach = (slot: Slot | undefined, side: 'left' | 'right'): number => {
    const { width = 0, axis = width / 2 } = (slot && nodeIn(slot)) ?? {};
    return side === 'left' ? axis : width - axis;
  };
  const separation = (left?: Slot, right?: Slot): number =>
    reach(left, 'right') + reach(right, 'left') + (left && right ? NODE_GAP : 0);
  // The order of the input is tried first, so that parallel branches keep it unless another crosses less.
  const position = ({ data }: Slot): number => (data.role === 'node' ? data.node : data.link.source).data;
  const inputOrder = (all: Slot[][]) => all.forEach((layer) => layer.sort((a, b) => position(a) - position(b)));
  decrossTwoLayer().passes(4).inits([inputOrder, decrossDfs()])(layers);
  // Edges between neighbouring rows weigh most, so that the main path is straight and skip connections go round it.
  const place = layers.flat().length <= MOST_FOR_SIMPLEX ? coordSimplex().weight([4, 1, 8]) : coordGreedy();
  const width = place(layers, separation);

  const nodes: Lane[] = [];
  let top = 0;
  let height = 0;
  for (const layer of layers) {
    const boxes = layer.flatMap((slot) => nodeIn(slot) ?? []);
    height = top + Math.max(...boxes.map((box) => box.height));
    for (const { data, x } of layer) {
      const lane = { x, top, bottom: height };
      if (data.role === 'node') nodes[data.node.data] = lane;
      else routes[data.link.data]?.push(lane);
    }
    top = height + Math.max(...boxes.map((box) => box.clearance));
  }
  return { width, height, nodes, routes };
}
