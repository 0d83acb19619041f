/** A graph as the library shows it: with every recorded edge, and under MindInsight's names. */
import { groupBy, once } from '../analyzer/run/cache';
import type { Graph, GraphNode } from '../analyzer/run/graph';
import type { GraphRun, Rank } from '../analyzer/run/run';
import { Node } from './node';

export type Category = 'constant' | 'parameter' | 'operator';

export const CATEGORIES: readonly Category[] = ['constant', 'parameter', 'operator'];

export const categoryOf = ({ type }: GraphNode): Category =>
  type === 'Constant' ? 'constant' : type === 'Parameter' ? 'parameter' : 'operator';

/** The scope in a name such as `Default/fc-Dense/MatMul-op3`. A summary operator is named after its tag instead. */
export const scopeOf = ({ name }: GraphNode): string => /^(.*)\/[^/]*-op\d+$/.exec(name)?.[1] ?? 'Default';

export class GraphView {
  readonly rank: Rank;
  readonly graph: Graph;
  /** In bytes. */
  readonly memoryLimit: number;
  /** In the order of `graph.nodes`. */
  readonly nodes: readonly Node[];
  private readonly ordinals: readonly number[];

  /** The dumped steps in which the graph ran. */
  readonly iterations: () => readonly number[] = once(() => {
    const isAlone = this.rank.graphs().length === 1;
    return this.rank.stepNumbers().filter((step) => isAlone || this.runsIn(step).length > 0);
  });

  private readonly edges = once(() => {
    const edges = this.graph.nodes.flatMap((to) => to.inputs.map((from) => ({ from, to })));
    return groupBy(edges, ({ from }) => from);
  });

  constructor(rank: Rank, graph: Graph, memoryLimit: number) {
    this.rank = rank;
    this.graph = graph;
    this.memoryLimit = memoryLimit;
    const counts = { constant: 0, parameter: 0, operator: 0 };
    this.ordinals = graph.nodes.map((node) => ++counts[categoryOf(node)]);
    this.nodes = graph.nodes.map((node) => new Node(this, node));
  }

  /** The node's place among those of its category, from 1. */
  ordinalOf(node: GraphNode): number {
    return this.ordinals[node.index]!;
  }

  nameOf(node: GraphNode): string {
    if (categoryOf(node) === 'constant') return `cst${this.ordinalOf(node)}`;
    return /^Load$|Summary$/.test(node.type) ? `${scopeOf(node)}/${node.type}-op${this.ordinalOf(node)}` : node.name;
  }

  /** The nodes that take this one as an input, once for each edge. */
  usersOf(node: GraphNode): GraphNode[] {
    return (this.edges().get(node) ?? []).map(({ to }) => to);
  }

  /** More than one where the graph is the body of a loop. */
  runsIn(step: number): GraphRun[] {
    return this.rank.step(step).calls.flatMap(({ runs }) => runs.filter(({ graph }) => graph === this.graph));
  }
}
