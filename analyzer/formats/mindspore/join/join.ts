/**
 * Joins a graph's nodes to the names of their files. The numbering predicts each name, and the prediction is checked
 * against the files before a value is given out. One contradiction, and the graph is joined by its contents instead.
 */
import { isOperator } from '../../../run/graph';
import type { DumpGraph, DumpNode } from '../graph/node';
import { sharedValuesOf, type Evidence, type FileSlot, type SharedValue } from './evidence';
import { Solver } from './solver';

const NEAREST_NODES = 64;

export class Join {
  private readonly checked = new Set<DumpNode>();
  private readonly solver: Solver;
  private readonly learnt = new WeakSet<Evidence>();
  private predictionHolds?: boolean;
  private triedOtherRuns = false;

  /** `otherRuns` gives a few runs of the graph, for when one run's values tie, as when all are NaN. */
  constructor(
    private readonly graph: DumpGraph,
    private readonly otherRuns: () => Iterable<Evidence>,
  ) {
    this.solver = new Solver(graph.nodes);
  }

  /** Like `namesOf`, but it opens no file unless the prediction is already known to fail. It serves for times. */
  likelyNamesOf(node: DumpNode, evidence: Evidence): readonly string[] | undefined {
    const { prediction } = evidence;
    const predicted = prediction.nameOf(node);
    if (prediction.rivalNames(node).length === 0) return predicted === undefined ? [] : [predicted];
    if (predicted !== undefined && prediction.siblings(node).length === 1) return [predicted];
    this.predictionHolds ??= this.timesAgree(evidence);
    return predicted !== undefined && this.predictionHolds ? [predicted] : this.solve(node, evidence);
  }

  /** The names of which one is the node's. Undefined when it may have any of its siblings' names, or none. */
  namesOf(node: DumpNode, evidence: Evidence): readonly string[] | undefined {
    this.predictionHolds &&= this.contentsAgree(node, evidence);
    this.predictionHolds ??= this.timesAgree(evidence) && this.contentsAgree(node, evidence);
    return this.likelyNamesOf(node, evidence);
  }

  private solve(node: DumpNode, evidence: Evidence): readonly string[] | undefined {
    const isOpen = () => (this.solver.namesOf(node, evidence)?.length ?? 0) > 1;
    if (isOpen() && !this.learnt.has(evidence)) {
      this.learnt.add(evidence);
      this.solver.learn(evidence);
    }
    if (isOpen() && !this.triedOtherRuns) {
      this.triedOtherRuns = true;
      for (const other of this.otherRuns()) this.solver.learn(other);
    }
    return this.solver.namesOf(node, evidence);
  }

  private timesAgree(evidence: Evidence): boolean {
    const { prediction } = evidence;
    const timeOf = (node: DumpNode) => (isOperator(node) ? evidence.writer(prediction.nameOf(node))?.time : undefined);
    const times = this.graph.nodes.map(timeOf);
    return this.graph.nodes.every((node) =>
      node.consumers.every((consumer) => {
        const early = (times[consumer.index] ?? Infinity) < (times[node.index] ?? -Infinity);
        return !early || prediction.siblings(node).length + prediction.siblings(consumer).length === 2;
      }),
    );
  }

  /**
   * Checks the node, its nearest descendants and all its ancestors, as far as nodes that have no sibling to be confused
   * with. Each is checked once.
   */
  private contentsAgree(start: DumpNode, evidence: Evidence): boolean {
    const { prediction } = evidence;
    const pending = [start];
    const enough = this.checked.size + NEAREST_NODES;
    for (let node = pending.pop(); node; node = pending.pop()) {
      if (this.checked.has(node) || !isOperator(node) || prediction.siblings(node).length === 1) continue;
      const name = prediction.nameOf(node);
      if (!evidence.writer(name)) continue;
      this.checked.add(node);
      const current = node;
      const fitsAnother = () => prediction.rivalNames(current).some((rival) => evidence.sizesFit(current, rival));
      if (!evidence.sizesFit(node, name) && fitsAnother()) return false;
      if (sharedValuesOf(node).some(({ place, value }) => this.contradicts(place, value, evidence))) return false;
      for (const operand of node.operands) pending.push(operand.node);
      if (this.checked.size < enough)
        for (const consumer of node.consumers.slice(0, NEAREST_NODES)) pending.push(consumer);
    }
    return true;
  }

  /** Bytes that differ speak against the prediction only if another name would make them equal. */
  private contradicts(place: FileSlot, value: SharedValue, evidence: Evidence): boolean {
    const predicted = (at: FileSlot) => evidence.fingerprint(at, evidence.prediction.nameOf(at.node));
    const own = predicted(place);
    if (own === undefined) return false;
    const anchor = evidence.anchorFingerprint(value);
    if (anchor !== undefined) return own !== anchor && evidence.namesWith(place, anchor).length > 0;
    const other = value.places.find((candidate) => candidate !== place && predicted(candidate) !== undefined);
    if (!other || predicted(other) === own) return false;
    return evidence.namesWith(place, predicted(other)).length > 0 || evidence.namesWith(other, own).length > 0;
  }
}
