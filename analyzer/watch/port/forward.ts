/**
 * Finds the operators of a port's forward pass whose operands the reference has too, and whose results it has not.
 * A port may reach the same value by other steps, so a value without a twin counts only if the two do not meet again.
 */
import { type GraphNode, isOperator, type Port, portKey } from '../../run/graph';
import type { GraphRun, Launch } from '../../run/run';
import { elementCount } from '../../tensor/types';
import { familyOf, isData, isPassing, isRandom, readersOf } from './operators';
import { type Held, type Twin, type Twins, valuesOf } from './twins';
import { shapeOf } from './units';

/** How much an operator may enlarge the rounding differences of its operands. */
const MOST_GROWTH = 20;

export interface Standing {
  readonly value: Held;
  readonly twin?: Twin;
  readonly agrees: boolean;
}

export interface Suspect {
  /** The first operator that goes wrong, or an input. */
  readonly culprit: GraphNode;
  /** The reference's operator in its place. */
  readonly counterpart?: Launch;
  /** Set where the port goes on from `from` without the counterpart, of which `twin` is the operand. */
  readonly lacks?: { readonly from: GraphNode; readonly twin: Launch; readonly next?: Launch };
  /** The operators from the culprit to the value that showed the fault. */
  readonly region: ReadonlySet<GraphNode>;
  /** Whether the reference shows that this operator, and no later one of the region, is at fault. */
  readonly isSure: boolean;
}

const countOf = (launch: Launch): number => elementCount(shapeOf(launch));
const firstOf = (node: GraphNode): Port => ({ node, slot: 0 });

export class Forward {
  readonly standings = new Map<string, Standing>();
  /** The nodes that depend on the data, or on chance. */
  private readonly live = new Set<GraphNode>();
  private readonly twinned = new Set<GraphNode>();

  private constructor(readonly run: GraphRun) {}

  /** `tolerance` is the error that rounding alone can leave in one operator. `drift` is that of the weights. */
  static async of(run: GraphRun, twins: Twins, tolerance: number, drift = 0): Promise<Forward> {
    const forward = new Forward(run);
    const given = new Set(run.graph.eager?.replaced.map(([, port]) => port.node));
    const inherited = new Map<GraphNode, number>();
    for (const node of run.graph.nodes.filter(({ pass }) => pass === 'forward')) {
      const isLive = isData(run.graph, node) || isRandom(node);
      if (!isLive && !node.operands.some((port) => forward.live.has(port.node))) continue;
      forward.live.add(node);
      const errorOf = (port: Port) =>
        forward.agrees(port) ? forward.standings.get(portKey(port))?.twin?.error : undefined;
      const before = Math.max(drift, ...node.operands.map((port) => errorOf(port) ?? inherited.get(port.node) ?? 0));
      inherited.set(node, before);
      for (const value of valuesOf(run, node).filter((one) => one.slot === 0 || forward.isRead(one))) {
        const twin = await twins.of(value.reading);
        const agrees = twin !== undefined && twin.error <= Math.max(tolerance, MOST_GROWTH * before);
        forward.standings.set(portKey(value), { value, twin, agrees });
        for (const other of agrees && !given.has(node) && !isPassing(node) ? twin.values : [])
          forward.twinned.add(other.node);
      }
    }
    return forward;
  }

  private isRead(port: Port): boolean {
    const isIt = (other: Port) => portKey(other) === portKey(port);
    return (
      this.run.graph.results.some(isIt) ||
      port.node.consumers.some((user) => user.pass === 'forward' && user.operands.some(isIt))
    );
  }

  /** What does not depend on the data is taken as it is. */
  agrees(port: Port): boolean {
    return !this.live.has(port.node) || this.standings.get(portKey(port))?.agrees === true;
  }

  /** The nodes without a twin that lead to a value, in the order they ran. */
  regionOf(port: Port): Set<GraphNode> {
    const ports = new Map([[portKey(port), port]]);
    for (const one of ports.values()) {
      for (const operand of this.agrees(one) ? [] : one.node.operands) ports.set(portKey(operand), operand);
    }
    const nodes = [...ports.values()].filter((one) => !this.agrees(one)).map(({ node }) => node);
    return new Set(nodes.sort((a, b) => a.index - b.index));
  }

  /** The values that are near the reference's, and further from them than their operands explain. */
  nearMisses(): Held[] {
    const isMiss = ({ value, twin, agrees }: Standing) =>
      twin &&
      !agrees &&
      countOf(value) > 1 &&
      !twin.values.some(({ node }) => this.twinned.has(node)) &&
      value.node.operands.every((port) => this.agrees(port));
    return [...this.standings.values()].filter(isMiss).map(({ value }) => value);
  }

  /** `expected` is what the reference has in the place of the value, where that is known. */
  suspectFor(port: Port, expected?: Held): Suspect {
    const region = this.regionOf(port);
    if (region.size === 0) return { ...this.withoutStep(port, expected), region: new Set([port.node]) };
    const frontier = [...region].filter((node) => node.operands.every((one) => this.agrees(one)));
    const suspects = frontier.map((node) => this.examine(node));
    const best =
      suspects.find(({ isSure }) => isSure) ?? suspects.find(({ counterpart }) => counterpart) ?? suspects[0]!;
    return { ...best, region };
  }

  /** The faults in branches of a region that no blamed node leads to, and in which the reference's operator is met. */
  sideSuspects(region: ReadonlySet<GraphNode>, blamed: ReadonlySet<GraphNode>): Suspect[] {
    const tainted = new Set<GraphNode>();
    for (const node of region)
      if (blamed.has(node) || node.operands.some((port) => tainted.has(port.node))) tainted.add(node);
    const frontier = [...region].filter(
      (node) => !tainted.has(node) && isOperator(node) && node.operands.every((one) => this.agrees(one)),
    );
    return frontier.flatMap((first) => {
      const suspect = this.examine(first);
      const theirs = suspect.lacks?.next ?? suspect.counterpart;
      const isMet = (node: GraphNode) =>
        !tainted.has(node) && region.has(node) && theirs && familyOf({ run: this.run, node }) === familyOf(theirs);
      const met = suspect.isSure ? [first, ...readersOf(first)].find(isMet) : undefined;
      return met ? { ...suspect, region: new Set([first, met]) } : [];
    });
  }

  /** The value is one that the reference has too, and goes on from. */
  private withoutStep(port: Port, expected?: Held): Omit<Suspect, 'region'> {
    const leads = new Set(expected ? [expected.node] : []);
    for (const node of leads)
      for (const { node: source } of this.twinned.has(node) ? [] : node.operands) leads.add(source);
    const step = this.nextSteps(port).find(({ node }) => leads.has(node));
    const next = expected && readersOf(expected.node).map((node) => ({ run: expected.run, node }))[0];
    const lacks = step && { from: port.node, twin: step.twin, next };
    return { culprit: port.node, counterpart: step ?? expected, lacks, isSure: step !== undefined };
  }

  /** What the reference does with a value's twins, and the port does not. */
  private nextSteps(port: Port): (Launch & { twin: Held })[] {
    const twins = this.standings.get(portKey(port))?.twin?.values ?? [];
    return twins.flatMap((twin) =>
      readersOf(twin.node)
        .filter((node) => !this.twinned.has(node))
        .map((node) => ({ run: twin.run, node, twin })),
    );
  }

  private examine(culprit: GraphNode): Omit<Suspect, 'region'> {
    if (!isOperator(culprit)) return { culprit, isSure: true };
    const family = familyOf({ run: this.run, node: culprit });
    const operands = culprit.operands.filter((port) => this.live.has(port.node));
    const steps = operands.flatMap((port) => this.nextSteps(port).map((step) => ({ ...step, from: port.node })));
    const near = this.standings
      .get(portKey(firstOf(culprit)))
      ?.twin?.values.find(({ node }) => !this.twinned.has(node) && !isPassing(node));
    const same = steps.find((step) => familyOf(step) === family);
    const hasLike = ({ from }: (typeof steps)[number]) =>
      steps.some((step) => step.from === from && familyOf(step) === family);
    if (near) return { culprit, counterpart: same ?? near, isSure: true };
    for (const step of steps.filter((one) => !hasLike(one) && countOf(one) === countOf(one.twin))) {
      const isOfFamily = (node: GraphNode) => familyOf({ run: step.run, node }) === family;
      const next = readersOf(step.node)
        .flatMap((node) => (isOfFamily(node) ? node : readersOf(node)))
        .find(isOfFamily);
      if (next && (!same || next === same.node))
        return {
          culprit,
          counterpart: step,
          lacks: { from: step.from, twin: step.twin, next: { run: step.run, node: next } },
          isSure: true,
        };
    }
    if (same) return { culprit, counterpart: same, isSure: true };
    // The port has one operator more, and then does what the reference does.
    const following = readersOf(culprit).map((node) => familyOf({ run: this.run, node }));
    const skipped = steps.find((step) => following.includes(familyOf(step)));
    return { culprit, counterpart: skipped ?? steps[0], isSure: skipped !== undefined };
  }
}
