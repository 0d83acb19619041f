/**
 * Predicts the name under which a node writes its files.
 *
 * Newer versions renumber the nodes after saving the graph: within each scope and operator type, they count up in the
 * order of the saved graph, carrying on from the graphs compiled before. Older versions keep the saved names, and
 * so does 2.7 under `@jit`.
 */
import { ensure, groupBy, memoised, once } from '../../../common/collections';
import { encodeName, splitNumber } from '../graph/names';
import type { DumpGraph, DumpNode } from '../graph/node';

const stemOf = (node: DumpNode): string => splitNumber(encodeName(node.name)).stem;

const shortName = (node: DumpNode) => node.name.slice(node.name.lastIndexOf('/') + 1);
const canWrite = (node: DumpNode) => node.type !== 'Parameter' && node.type !== 'Constant';

/** The nodes of each scope and operator type, in the order in which they are numbered. */
export const siblingsAmong = memoised((nodes: readonly DumpNode[]) => {
  const groups = groupBy(nodes.filter(canWrite), stemOf);
  const places = new Map<DumpNode, { stem: string; place: number }>();
  for (const [stem, group] of groups) group.forEach((node, place) => places.set(node, { stem, place }));
  return { groups, places };
});

export interface NumberingContext {
  /** What became of the graphs' names, where that is known without looking at the files. */
  readonly naming?: 'kept' | 'renumbered';
  /** How many nodes with this stem the graphs before these have, if all of those can be read. */
  countBefore(stem: string): number | undefined;
}

/** The prediction for one set of operator names, such as those in one step's folder. */
export interface Prediction {
  /** The name that the node's files have or would have. Undefined when the names do not tell. */
  nameOf(node: DumpNode): string | undefined;
  /** The nodes that share the node's scope and type, itself included. */
  siblings(node: DumpNode): readonly DumpNode[];
  /** The names present that could be those of the node or its siblings. */
  rivalNames(node: DumpNode): readonly string[];
}

const savedNames = memoised(
  (places: ReadonlyMap<DumpNode, unknown>) => new Set(Array.from(places.keys(), ({ name }) => encodeName(name))),
);

/** Serves the graphs that share one folder. */
export class Numbering {
  private readonly groups: Map<string, DumpNode[]>;
  private readonly places: Map<DumpNode, { stem: string; place: number }>;

  /** Old versions number a whole graph with one counter, and never renumber. */
  private readonly numbersAreUnique = once(() => {
    const numbers = [...this.places.keys()].flatMap((node) => splitNumber(node.name).number ?? []);
    return new Set(numbers).size === numbers.length;
  });
  private readonly shortNames = once(() => groupBy(this.places.keys(), shortName));

  constructor(
    graphs: readonly DumpGraph[],
    private readonly context: NumberingContext,
  ) {
    // One graph's own list is the same for every rank, which then share the result.
    const [only, other] = graphs;
    const { groups, places } = siblingsAmong(only && !other ? only.nodes : graphs.flatMap(({ nodes }) => nodes));
    [this.groups, this.places] = [groups, places];
  }

  predict(names: ReadonlySet<string>): Prediction {
    const present = groupBy(names, (name) => splitNumber(name).stem);
    const scoped = [...present.keys()].some((stem) => this.groups.has(stem));
    if (!scoped || this.context.naming === 'kept') return this.predictKept(names);

    const naming = once(() => this.namingOf(present));
    const firstNumbers = new Map<string, number | undefined>();
    const stem = (node: DumpNode) => this.places.get(node)?.stem ?? '';
    const siblings = (node: DumpNode) => this.groups.get(stem(node)) ?? [node];
    const rivalNames = (node: DumpNode) => present.get(stem(node)) ?? [];
    const nameOf = (node: DumpNode) => {
      const rivals = rivalNames(node);
      if (rivals.length === 1 && siblings(node).length === 1) return rivals[0];
      const saved = encodeName(node.name);
      if (rivals.length === 0 || naming() === 'kept') return saved;
      const first = ensure(firstNumbers, stem(node), () => this.firstNumber(stem(node), rivals));
      const counted =
        first === undefined ? undefined : `${stem(node)}-op${first + (this.places.get(node)?.place ?? 0)}`;
      return naming() === 'renumbered' || counted === saved ? counted : undefined;
    };
    return { nameOf, siblings, rivalNames };
  }

  /** Whether the names present, by stem, are the saved ones or new ones. Undefined when they could be either. */
  private namingOf(present: ReadonlyMap<string, readonly string[]>): NumberingContext['naming'] {
    const groups = [...present].filter(([stem]) => this.groups.has(stem));
    if (groups.some(([, names]) => names.some((name) => !savedNames(this.places).has(name)))) return 'renumbered';
    if (this.context.naming) return this.context.naming;
    const couldBeCounted = ([stem, names]: (typeof groups)[number]) => {
      const first = this.firstNumber(stem, names);
      const before = this.context.countBefore(stem);
      return before === undefined || first === before;
    };
    return this.numbersAreUnique() || !groups.every(couldBeCounted) ? 'kept' : undefined;
  }

  /** For files that are named after their nodes, though perhaps without the scope. */
  private predictKept(names: ReadonlySet<string>): Prediction {
    const siblings = (node: DumpNode) => this.shortNames().get(shortName(node)) ?? [node];
    return {
      nameOf: (node) => (siblings(node).length === 1 ? shortName(node) : undefined),
      siblings,
      rivalNames: (node) => (names.has(shortName(node)) ? [shortName(node)] : []),
    };
  }

  /** The number of a group's first node, given the names of those that left files. */
  private firstNumber(stem: string, names: readonly string[]): number | undefined {
    const numbers = names.map((name) => splitNumber(name).number ?? NaN).sort((a, b) => a - b);
    const size = this.groups.get(stem)?.length ?? 0;
    const latest = numbers[0] ?? NaN;
    const earliest = Math.max(0, (numbers.at(-1) ?? NaN) - size + 1);
    if (earliest === latest) return earliest;
    const counted = this.context.countBefore(stem);
    return counted !== undefined && earliest <= counted && counted <= latest ? counted : undefined;
  }
}
