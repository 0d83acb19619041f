/** Finds where a port's gradients part from the reference's, although its forward pass does not. */
import { type GraphNode, isOperator, type Port } from '../../run/graph';
import type { GraphRun, Launch } from '../../run/run';
import type { Evidence, Findings } from './findings';
import { isRandom, readersOf, stopsGradient } from './operators';
import type { Twins } from './twins';

/** The first operator on the way from a value to the loss that lets no gradient through. */
export function stopAfter(
  { run, node }: Launch,
  isEnd: (node: GraphNode) => boolean = () => false,
): Launch | undefined {
  const later = new Set([node]);
  for (const one of later) {
    const given = run.graph.eager?.replaced.filter(([own]) => own.node === one).map(([, port]) => port.node) ?? [];
    for (const user of one !== node && isEnd(one) ? [] : [...one.consumers, ...given])
      if (user.pass === 'forward') later.add(user);
  }
  const stop = [...later].sort((a, b) => a.index - b.index).find(stopsGradient);
  return stop && { run, node: stop };
}

function ancestorsOf(
  nodes: readonly GraphNode[],
  isFollowed: (node: GraphNode) => boolean = () => true,
): Set<GraphNode> {
  const ancestors = new Set(nodes);
  for (const { operands } of ancestors) for (const { node } of operands) if (isFollowed(node)) ancestors.add(node);
  return ancestors;
}

export class Backward {
  constructor(
    private readonly run: GraphRun,
    private readonly twins: Twins,
    private readonly findings: Findings,
    private readonly tolerance: number,
  ) {}

  /** `gradient` is that of the forward node `of`, and is not the reference's. */
  async blame(gradient: Port, of: GraphNode | undefined, evidence: Evidence, counterpart?: Launch): Promise<void> {
    const { run, findings } = this;
    const region = new Set([gradient.node]);
    const sources = new Map<GraphNode, Launch>();
    for (const node of region) {
      for (const port of node.operands.filter((one) => one.node.pass === 'backward')) {
        const twin = await this.twins.of(run.output(port));
        if (twin && twin.error <= this.tolerance) sources.set(node, twin.values.at(-1)!);
        else region.add(port.node);
      }
    }
    const above = [...ancestorsOf([gradient.node], ({ pass }) => pass === 'backward')];
    const touched = above.flatMap((node) => [
      node,
      ...(node.differentiates ?? []),
      ...node.operands.map((port) => port.node),
    ]);
    // The recording does not say what a gradient that was handed in is made of.
    const isOpaque = findings.blamed.size > 0 && [...region].some((node) => !isOperator(node));
    const isInherited = isOpaque || touched.some((node) => findings.blamed.has(node) || isRandom(node));
    for (const node of region) findings.blamed.add(node);
    if (isInherited) return;
    const first = [...region].filter(isOperator).sort((a, b) => a.index - b.index)[0] ?? gradient.node;
    const stop =
      of && stopAfter({ run, node: of }, (node) => node.operands.some((port) => port.node.kind === 'weight'));
    if (stop) return this.stopped(stop, of, evidence, counterpart);
    const launch = { run, node: isOperator(first) ? first : ((of && readersOf(of)[0]) ?? first) };
    const source = sources.get(first);
    const next = source?.node.consumers.find(({ pass }) => pass === 'backward');
    const certain = isOperator(first) && new Set(first.differentiates ?? []).size <= 1 && region.size === 1;
    const words = (_name: string, measures: string) =>
      `The forward pass agrees, and the gradient through this line does not${measures}.`;
    findings.add({
      launch,
      counterpart: source && next ? { run: source.run, node: next } : counterpart,
      name: 'the gradient',
      evidence,
      certain,
      words,
    });
  }

  /** `of` is a value or a weight that the stop cuts off. */
  stopped(stop: Launch, of: GraphNode, evidence: Evidence, counterpart?: Launch): void {
    for (const node of ancestorsOf([stop.node, ...readersOf(of)])) this.findings.blamed.add(node);
    const words = (_name: string, measures: string) =>
      `No gradient passes this line, and one does in the reference${measures}.`;
    this.findings.add({ launch: stop, counterpart, name: 'the gradient', evidence, certain: true, words });
  }
}
