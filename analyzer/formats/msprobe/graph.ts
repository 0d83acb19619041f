/** Makes a graph of a step's records. msprobe records no edges, so an input is joined to the result that equals it. */
import { ensure, groupBy, once } from '../../common/collections';
import type { Literal, NodeKind } from '../../run/graph';
import { PlainNode, type PlainPort } from '../common/plain-node';
import type { CallStacks } from './call-stacks';
import { forwardName } from './names';
import type { CallRecord } from './records';
import { ProbedTensor } from './tensors';

const MOST_CANDIDATES = 32;

/** A value of the graph, and the tensor that holds it in this step. */
interface Held {
  readonly port: PlainPort;
  readonly tensor: ProbedTensor;
}

const typeKey = ({ type }: ProbedTensor): string => `${type.dtype} ${String(type.shape)}`;

function areEqual(a: ProbedTensor, b: ProbedTensor): boolean {
  const [ours, theirs] = [a.sample(), b.sample()];
  if (ours && theirs) return ours === theirs;
  return a.statisticsKey !== undefined && a.statisticsKey === b.statisticsKey;
}

export class StepGraph {
  readonly nodes: PlainNode[] = [];
  /** For each node, the tensors of its results, and those of its operands as it received them. */
  readonly outputs: (readonly ProbedTensor[])[] = [];
  readonly operands: (readonly (ProbedTensor | undefined)[])[] = [];
  private readonly held = new Map<string, Held[]>();
  private readonly records: Map<string, CallRecord>;
  private readonly children: Map<string | undefined, CallRecord[]>;
  private readonly made = new Map<CallRecord, PlainNode>();
  private readonly weights = new Map<string, Held>();
  private readonly read = new Set<PlainNode>();

  constructor(
    records: readonly CallRecord[],
    private readonly stacks: CallStacks,
  ) {
    this.records = new Map(records.map((record) => [record.name, record]));
    this.children = groupBy(records, ({ parent }) => parent);
    for (const [name, tensor] of records.flatMap(({ weights }) => [...weights])) {
      ensure(this.weights, name, () => this.source('weight', name, tensor));
    }
    for (const record of records) if (record.outputs.length > 0) this.addCall(record);
  }

  /** Whatever no recorded operator reads may have gone on through one that was not recorded. The loss comes first. */
  get results(): PlainPort[] {
    const ends = [...this.made.values()].filter((node) => !this.read.has(node));
    const ordered = [
      ...ends.filter(({ pass }) => pass === 'forward').reverse(),
      ...ends.filter(({ pass }) => pass !== 'forward'),
    ];
    return ordered.flatMap((node) => node.outputs.map((_, slot) => ({ node, slot })));
  }

  private addCall(record: CallRecord): void {
    const forward = (record.isBackward && this.records.get(forwardName(record.name))) || record;
    const around = this.stacks.cellsAround(forward);
    const weights = around.flatMap((cell) => [...cell.weights.keys()]);
    const given = record.inputs.map((input) =>
      input instanceof ProbedTensor ? this.sourceOf(input, record, weights) : this.constant(input.literal),
    );
    const own = [...record.weights.keys()].map((name) => this.weights.get(name)!);
    const returned = once(
      () => new Set(record.outputs.flatMap((one) => this.equalTo(one).map(({ port }) => port.node))),
    );
    const inner = this.nodesIn(record).filter((node) => !this.read.has(node) || returned().has(node));
    // A gradient also depends on what its forward operator took and gave.
    const mirror = record.isBackward ? this.made.get(forward) : undefined;
    const taken = mirror?.operands.map((port, i) => ({ port, tensor: this.operands[mirror.index]![i] })) ?? [];
    const operands = [
      ...given,
      ...taken,
      ...own,
      ...[...inner, ...(mirror ? [mirror] : [])].flatMap((node) => this.resultsOf(node)),
    ];

    const { name, type, callee, isCell, isIrregular, outputs } = record;
    const node = this.add('kernel', name, record.isBackward ? `${type}Grad` : type, outputs);
    node.callee = { name: callee, isCell, arguments: given.length, isIrregular };
    node.operands = operands.map(({ port }) => port);
    this.operands[node.index] = operands.map(({ tensor }) => tensor);
    node.attributes = record.attributes;
    node.scope = around.map(({ path, callee }) => ({ name: path.at(-1) ?? callee, className: callee }));
    node.findStack = () => this.stacks.of(forward);
    if (record.isBackward) [node.pass, node.gradientOf] = ['backward', record.type];
    for (const { node: source } of node.operands) {
      for (const port of [{ node: source }, ...(source.mayHold ?? [])])
        if (port.node.pass === node.pass) this.read.add(port.node);
    }
    this.made.set(record, node);
    for (const held of this.resultsOf(node)) this.offer(held);
  }

  /** The nodes of the calls that ran directly in one, and in those of them that have no node. */
  private nodesIn(record: CallRecord): PlainNode[] {
    const nodes: PlainNode[] = [];
    const seen = new Set<CallRecord>();
    const stack = [record];
    for (let call; (call = stack.pop());) {
      const node = this.made.get(call);
      if (node) nodes.push(node);
      else if (!seen.has(call)) for (const child of this.children.get(call.name)?.toReversed() ?? []) stack.push(child);
      seen.add(call);
    }
    return nodes;
  }

  private resultsOf(node: PlainNode): Held[] {
    return this.outputs[node.index]!.map((tensor, slot) => ({ port: { node, slot }, tensor }));
  }

  /** Latest first. */
  private equalTo(tensor: ProbedTensor): Held[] {
    const alike = this.held.get(typeKey(tensor) + (tensor.statisticsKey ?? '')) ?? [];
    return alike
      .slice(-MOST_CANDIDATES)
      .filter((held) => areEqual(held.tensor, tensor))
      .reverse();
  }

  private offer(held: Held): void {
    const key = typeKey(held.tensor);
    for (const each of new Set([key, key + (held.tensor.statisticsKey ?? '')]))
      ensure(this.held, each, (): Held[] => []).push(held);
  }

  /** Where several earlier values are equal to an input, the node says so, and no edge picks one. */
  private sourceOf(tensor: ProbedTensor, reader: CallRecord, ownWeights: readonly string[]): Held {
    const pass = reader.isBackward ? 'backward' : 'forward';
    const equal = this.equalTo(tensor).filter(({ port }) => port.node.pass === pass);
    const weights = ownWeights.map((name) => this.weights.get(name)!);
    const own = weights.filter(
      (weight) => typeKey(weight.tensor) === typeKey(tensor) && areEqual(weight.tensor, tensor),
    );
    // A cell returns what its last operator made, and a reshape may change nothing.
    const passedOn = new Set(equal.flatMap(({ port }) => port.node.inputs));
    const [only, other] = own.length > 0 ? own : equal.filter(({ port }) => !passedOn.has(port.node));
    if (only && !other) return { port: only.port, tensor };
    const source = this.source(this.made.size === 0 && !only ? 'input' : 'carried', tensor.series, tensor, !only);
    Object.assign(source.port.node, { pass }, only && { mayHold: equal.map(({ port }) => port) });
    return source;
  }

  private source(kind: NodeKind, name: string, tensor: ProbedTensor, isNew = true): Held {
    const held = { port: { node: this.add(kind, name, 'Parameter', [tensor]), slot: 0 }, tensor };
    if (kind === 'input') held.port.node.variable = name;
    if (isNew) this.offer(held);
    return held;
  }

  private constant(literal: Literal): { port: PlainPort; tensor?: ProbedTensor } {
    const node = Object.assign(this.add('constant', JSON.stringify(literal), 'Constant', []), {
      literal,
      outputs: [{}],
    });
    return { port: { node, slot: 0 } };
  }

  private add(kind: NodeKind, name: string, type: string, outputs: readonly ProbedTensor[]): PlainNode {
    const node = new PlainNode(kind, name, type);
    node.index = this.nodes.push(node) - 1;
    node.outputs = outputs.map((tensor) => tensor.type);
    this.outputs.push(outputs);
    return node;
  }
}
