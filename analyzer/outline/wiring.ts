/** Which nodes of a graph are drawn, in which cells, and what joins them. */
import { ensure } from '../common/collections';
import { isOperator, type Graph, type GraphNode, type Port } from '../run/graph';
import { secondForward } from './second-forward';

/** A cell or function around a node. Without a `key`, its calls are told apart by the data flow. */
export interface Cell {
  readonly name: string;
  readonly className?: string;
  readonly key?: string;
}

export interface Wiring {
  readonly graph: Graph;
  isDrawn(node: GraphNode): boolean;
  /** Outermost first. */
  cellsOf(node: GraphNode): readonly Cell[];
  sectionOf(node: GraphNode): Section;
  sourcesOf(node: GraphNode): readonly Port[];
  readersOf(node: GraphNode): readonly GraphNode[];
}

/** The parts of a graph that are drawn apart, in order. */
export const SECTIONS = ['forward', 'second forward', 'backward', 'optimizer'] as const;
export type Section = (typeof SECTIONS)[number];

const NO_CELLS: readonly Cell[] = [];

export const isInput = ({ kind }: GraphNode): boolean => kind === 'input' || kind === 'carried';

/** Operators and inputs, with the edges running through the bookkeeping. An input is in the first pass to read it. */
export function dataWiring(graph: Graph, cellsOf: Wiring['cellsOf']): Wiring {
  const second = secondForward(graph);
  const sectionOf = (node: GraphNode): Section => (second.size > 0 && second.has(node) ? 'second forward' : node.pass);
  return {
    graph,
    isDrawn: (node) => isOperator(node) || (isInput(node) && node.consumers.length > 0),
    cellsOf: (node) => (isOperator(node) ? cellsOf(node) : NO_CELLS),
    sectionOf: (node) =>
      isInput(node)
        ? (SECTIONS.find((section) => node.consumers.some((reader) => sectionOf(reader) === section)) ?? 'forward')
        : sectionOf(node),
    sourcesOf: (node) => node.operands,
    readersOf: (node) => node.consumers,
  };
}

/** The edges as recorded. A bookkeeping node stands with the operator that it loads for, or else that it follows. */
export function recordedWiring(data: Wiring): Wiring {
  const { graph } = data;
  const readers = new Map<GraphNode, GraphNode[]>();
  const hosts = new Map<GraphNode, GraphNode>();
  for (const node of graph.nodes) {
    for (const input of new Set(node.inputs)) ensure(readers, input, () => []).push(node);
  }
  for (const node of graph.nodes) {
    if (node.kind !== 'bookkeeping') continue;
    const served = node.inputs[0]?.kind === 'weight' ? readers.get(node)?.find(isOperator) : undefined;
    const followed = node.inputs.map((input) => hosts.get(input) ?? input).filter(isOperator);
    const host = served ?? followed.sort((a, b) => a.index - b.index).at(-1);
    if (host) hosts.set(node, host);
  }
  return {
    graph,
    isDrawn: (node) => data.isDrawn(node) || (node.kind === 'bookkeeping' && node.inputs.length > 0),
    cellsOf: (node) => data.cellsOf(hosts.get(node) ?? node),
    sectionOf: (node) => data.sectionOf(hosts.get(node) ?? node),
    sourcesOf: (node) => node.inputs.map((input) => ({ node: input, slot: 0 })),
    readersOf: (node) => readers.get(node) ?? [],
  };
}
