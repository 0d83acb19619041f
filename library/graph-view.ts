/** A graph as the library shows it: with every recorded edge, and under MindInsight's names. */
import { ensure, groupBy, once } from '../analyzer/common/collections';
import type { Graph, GraphNode } from '../analyzer/run/graph';
import type { GraphRun, Launch, Rank } from '../analyzer/run/run';
import type { TracedStack, TracedStacks } from '../analyzer/source/traced/stacks';

export type Category = 'constant' | 'parameter' | 'operator';

export const CATEGORIES: readonly Category[] = ['constant', 'parameter', 'operator'];

export const categoryOf = ({ type }: GraphNode): Category =>
  type === 'Constant' ? 'constant' : type === 'Parameter' ? 'parameter' : 'operator';

/** The scope in a name such as `Default/fc-Dense/MatMul-op3`. A summary operator is named after its tag instead. */
export const scopeOf = ({ name }: GraphNode): string => /^(.*)\/[^/]*-op\d+$/.exec(name)?.[1] ?? 'Default';

/** For each step in which a graph ran, the places of its runs among the step's. */
type Places = Map<number, number[]>;

/** What all the graphs of a dump have in common. */
interface Shared {
  readonly memoryLimit: number;
  readonly stacks: TracedStacks;
}

const runsOf = (rank: Rank, step: number): GraphRun[] => rank.step(step).calls.flatMap(({ runs }) => runs);

/**
 * Where graphs hold what Python did (`vary`), each way through the code has its own, and a rank lists only the first.
 * The steps are then searched for the others, so that none of them goes unchecked.
 */
export function viewsOf(rank: Rank, vary: boolean, shared: Shared): GraphView[] {
  if (!vary) return rank.graphs().map((graph) => new GraphView(rank, graph, shared));
  const found = new Map<Graph, Places>();
  const empty: number[] = [];
  for (const step of rank.stepNumbers()) {
    const runs = runsOf(rank, step);
    if (runs.length === 0) empty.push(step);
    for (const [place, { graph }] of runs.entries()) {
      const places = ensure(found, graph, (): Places => new Map());
      ensure(places, step, (): number[] => []).push(place);
    }
  }
  // A step of which nothing can be read must still show in a check.
  for (const places of found.values()) for (const step of empty) places.set(step, []);
  return [...found].map(([graph, places]) => new GraphView(rank, graph, shared, places));
}

export class GraphView {
  readonly rank: Rank;
  readonly graph: Graph;
  /** In bytes. */
  readonly memoryLimit: number;
  private readonly ordinals: readonly number[];
  private readonly places?: Places;
  private readonly stacks: TracedStacks;

  /** The dumped steps in which the graph ran. */
  readonly iterations: () => readonly number[] = once(() => {
    if (this.places) return [...this.places.keys()].sort((a, b) => a - b);
    const isAlone = this.rank.graphs().length === 1;
    return this.rank.stepNumbers().filter((step) => isAlone || this.runsIn(step).length > 0);
  });

  private readonly firstRun = once(() => {
    const [step] = this.rank.events?.().length ? this.iterations() : [];
    return step === undefined ? undefined : this.runsIn(step)[0];
  });

  private readonly edges = once(() => {
    const edges = this.graph.nodes.flatMap((to) => to.inputs.map((from) => ({ from, to })));
    return groupBy(edges, ({ from }) => from);
  });

  constructor(rank: Rank, graph: Graph, { memoryLimit, stacks }: Shared, places?: Places) {
    this.places = places;
    this.stacks = stacks;
    this.rank = rank;
    this.graph = graph;
    this.memoryLimit = memoryLimit;
    const counts = { constant: 0, parameter: 0, operator: 0 };
    this.ordinals = graph.nodes.map((node) => ++counts[categoryOf(node)]);
  }

  /** The node's place among those of its category, from 1. */
  ordinalOf(node: GraphNode): number {
    return this.ordinals[node.index]!;
  }

  nameOf(node: GraphNode): string {
    if (categoryOf(node) === 'constant') return `cst${this.ordinalOf(node)}`;
    return this.rank.dialect.isUnnamed?.(node) ? `${scopeOf(node)}/${node.type}-op${this.ordinalOf(node)}` : node.name;
  }

  /** Where a recording saw the node being made, in the graph's first run. */
  tracedStack(node: GraphNode): TracedStack | undefined {
    const run = this.firstRun();
    return run && this.stacks.of({ run, node });
  }

  /** The nodes that take this one as an input, once for each edge. */
  usersOf(node: GraphNode): GraphNode[] {
    return (this.edges().get(node) ?? []).map(({ to }) => to);
  }

  /** More than one where the graph is the body of a loop. */
  runsIn(step: number): GraphRun[] {
    const runs = runsOf(this.rank, step);
    if (!this.places) return runs.filter(({ graph }) => graph === this.graph);
    return (this.places.get(step) ?? []).flatMap((place) => runs[place] ?? []);
  }

  /** A node's last run in a step, which may have taken another way through the same code. */
  lastLaunchIn(step: number, node: GraphNode): Launch | undefined {
    const own = this.runsIn(step).at(-1);
    if (own || !this.places) return own && { run: own, node };
    for (const run of runsOf(this.rank, step)
      .filter(({ graph }) => graph.name === this.graph.name)
      .reverse()) {
      const namesake = run.graph.nodes.find(({ name, type }) => name === node.name && type === node.type);
      if (namesake) return { run, node: namesake };
    }
    return undefined;
  }
}
