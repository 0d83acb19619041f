/** Works out which names are left for each node from the files' contents alone, for dumps whose numbers do not tell. */
import { ensure } from '../../../common/collections';
import { isOperator } from '../../../run/graph';
import type { DumpNode } from '../graph/node';
import { type Evidence, type SharedValue, sharedValuesOf } from './evidence';

/** A node with more candidates than this says too little about its neighbours to be worth reading. */
const FEW = 16;
/** Narrowing by times and sizes compares every candidate of every node in each round, so both are bounded. */
const MAX_TIMED_CANDIDATES = 256;
const MAX_ROUNDS = 16;

export class Solver {
  /** A node that is absent could have any of its group's names. */
  private readonly candidates = new Map<DumpNode, readonly string[]>();
  private readonly owners = new Map<string, DumpNode>();

  constructor(private readonly nodes: readonly DumpNode[]) {}

  /** The names that the node may have. Undefined when its group lacks files, so that none need be the node's. */
  namesOf(node: DumpNode, { prediction }: Evidence): readonly string[] | undefined {
    const rivals = prediction.rivalNames(node);
    const names =
      this.candidates.get(node) ?? (rivals.length === prediction.siblings(node).length ? rivals : undefined);
    return names && names.length > 1 ? names.filter((name) => !this.owners.has(name)) : names;
  }

  /** Narrows the candidates with one run's files. What is learnt holds for every run of the graph. */
  learn(evidence: Evidence): void {
    const operators = this.nodes.filter(isOperator);
    const pending = new Set(operators.flatMap((node) => sharedValuesOf(node).map(({ value }) => value)));
    let progress = true;
    const narrow = (node: DumpNode, names: readonly string[], from: number) => {
      // Evidence that rules out every name is itself at fault, as when a kernel reuses its input's memory.
      if (names.length === 0 || names.length >= from) return;
      this.candidates.set(node, names);
      if (names.length === 1) this.owners.set(names[0] ?? '', node);
      for (const { value } of sharedValuesOf(node)) pending.add(value);
      progress = true;
    };
    const count = (node: DumpNode) => (this.candidates.get(node) ?? evidence.prediction.rivalNames(node)).length;

    for (let round = 0; progress && round < MAX_ROUNDS; round++) {
      for (const value of pending) {
        pending.delete(value);
        for (const [node, names] of this.agreeingNames(value, evidence)) narrow(node, names, count(node));
      }
      progress = false;
      const open = operators.filter((node) => count(node) > 1 && count(node) <= MAX_TIMED_CANDIDATES);
      // Earliest times spread forwards along a chain, and latest times backwards.
      for (const node of round % 2 === 0 ? open : open.reverse()) {
        const names = this.namesOf(node, evidence) ?? [];
        narrow(node, names.filter(this.plausibleFor(node, evidence)), count(node));
      }
    }
  }

  /** For each node that holds the value, the candidates whose bytes the other holders can match. */
  private *agreeingNames(value: SharedValue, evidence: Evidence): Iterable<[DumpNode, string[]]> {
    const anchor = evidence.anchorFingerprint(value);
    let possible = anchor === undefined ? undefined : [anchor];
    const known = (node: DumpNode) => this.candidates.get(node) ?? evidence.prediction.rivalNames(node);
    const places = value.places.filter(({ node }) => this.isSolvable(node, evidence));
    for (const place of places) {
      const names = known(place.node);
      const found = names.length <= FEW ? names.map((name) => evidence.fingerprint(place, name)) : [undefined];
      if (!found.every((fingerprint) => fingerprint !== undefined)) continue;
      possible = [...new Set(possible ? possible.filter((fingerprint) => found.includes(fingerprint)) : found)];
    }
    for (const place of places) {
      if (!possible || known(place.node).length === 1) continue;
      const matching = possible.flatMap((fingerprint) => evidence.namesWith(place, fingerprint));
      if (matching.length === 0) continue;
      const narrowed = this.candidates.has(place.node) ? new Set(known(place.node)) : undefined;
      const names = [...matching, ...evidence.namesWith(place, undefined)];
      yield [place.node, names.filter((name) => !this.owners.has(name) && (narrowed?.has(name) ?? true))];
    }
  }

  private isSolvable(node: DumpNode, { prediction }: Evidence): boolean {
    return this.candidates.has(node) || prediction.rivalNames(node).length === prediction.siblings(node).length;
  }

  /** A node's files have its sizes, and were written after its producers' and before its consumers'. */
  private plausibleFor(node: DumpNode, evidence: Evidence): (name: string) => boolean {
    const times = new Map<DumpNode, number[]>();
    const timesOf = (other: DumpNode) =>
      ensure(times, other, () => {
        const names = isOperator(other) ? (this.namesOf(other, evidence) ?? []) : [];
        const found = names.map((name) => evidence.writer(name)?.time);
        return found.every((time) => time !== undefined) ? found.sort((a, b) => a - b) : [];
      });
    const earliest = node.operands.reduce((time, port) => Math.max(time, timesOf(port.node)[0] ?? time), -Infinity);
    const latest = node.consumers.reduce((time, other) => Math.min(time, timesOf(other).at(-1) ?? time), Infinity);
    const neighbours = [...node.operands.map((port) => port.node), ...node.consumers];
    const strict = neighbours.some(
      (other) => evidence.prediction.siblings(other) === evidence.prediction.siblings(node),
    );
    return (name) => {
      const time = evidence.writer(name)?.time;
      const inOrder =
        time === undefined || (strict ? earliest < time && time < latest : earliest <= time && time <= latest);
      return inOrder && evidence.sizesFit(node, name);
    };
  }
}
