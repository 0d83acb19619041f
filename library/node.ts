/** Nodes and their tensors, each of which leads to the other. */
import { groupBy, memoised } from '../analyzer/common/collections';
import { UserError } from '../analyzer/common/errors';
import type { GraphNode } from '../analyzer/run/graph';
import type { GraphRun } from '../analyzer/run/run';
import { writeNpy } from '../analyzer/tensor/npy';
import { statistics } from '../analyzer/tensor/statistics';
import { knownFacts, withRemedy } from '../analyzer/tensor/summary';
import { missing, type Reading, type Tensor } from '../analyzer/tensor/types';
import type { GraphView } from './graph-view';
import { requireKnown } from './options';
import { chooseIterations, chooseSlots, type TensorsOptions } from './selection';
import { StackFrame } from './stack-frame';
import { dataOf, literalTensor, type TensorData, type TensorStatistics } from './tensor-data';

/** An operator, parameter or constant of one graph on one rank. */
export class Node {
  /** An operator's full name, a parameter's own name, or a constant's key, such as `cst3`. */
  readonly name: string;
  /** The operator type, or `Parameter` or `Constant`. */
  readonly type: string;
  readonly rank: number;
  readonly graphName: string;
  readonly #view: GraphView;
  readonly #source: GraphNode;

  /** @internal */
  constructor(view: GraphView, source: GraphNode) {
    this.#view = view;
    this.#source = source;
    this.name = view.nameOf(source);
    this.type = source.type;
    this.rank = view.rank.id;
    this.graphName = view.graph.name;
  }

  /** @internal */
  get view(): GraphView {
    return this.#view;
  }

  /** @internal */
  get source(): GraphNode {
    return this.#source;
  }

  /** In a recording, the path of the cell or layer whose line made the node, such as `layers.2.blocks.0`. */
  get instance(): string | undefined {
    return this.#view.tracedStack(this.#source)?.instance;
  }

  /** Innermost first. In a dump made by hand, the frames can name another use of the same function or cell. */
  get stack(): StackFrame[] {
    const { pass } = this.#source;
    const traced = this.#view.tracedStack(this.#source);
    const stacks = traced ? [traced.frames] : this.#source.stacks;
    const isDerived = stacks.length > 1 || pass === 'backward';
    return stacks.flatMap((stack) =>
      stack.map(({ file, line, code = '' }, i) => new StackFrame(file, line, code.trim(), isDerived && i === 0)),
    );
  }

  /** The outputs of all the input nodes, in order. `slots` counts along that list. */
  getInputTensors(options: TensorsOptions = {}): DebuggerTensor[] {
    return this.tensorsOf(this.#source.inputs, options);
  }

  /** By slot, then iteration. A tensor is listed whether or not the dump holds its value. */
  getOutputTensors(options: TensorsOptions = {}): DebuggerTensor[] {
    return this.tensorsOf([this.#source], options);
  }

  toString(): string {
    return `rank: ${this.rank}\ngraph_name: ${this.graphName}\nnode_name: ${this.name}`;
  }

  private tensorsOf(nodes: readonly GraphNode[], options: TensorsOptions): DebuggerTensor[] {
    requireKnown('A list of tensors', options, ['iterations', 'slots']);
    const [{ rank }, all] = [this.#view, nodesOf(this.#view)];
    const wanted = chooseIterations([rank], options.iterations);
    const iterations = this.#view.iterations().filter((iteration) => wanted?.has(iteration) ?? true);
    const ports = nodes.flatMap(({ index, outputs }) => outputs.map((_, slot) => ({ node: all[index]!, slot })));
    return chooseSlots(ports, options.slots).flatMap(({ node, slot }) =>
      iterations.map((iteration) => new DebuggerTensor(node, slot, iteration)),
    );
  }
}

/** @internal In the order of the graph's nodes. */
export const nodesOf = memoised((view: GraphView): readonly Node[] =>
  view.graph.nodes.map((node) => new Node(view, node)),
);

/** How many tensors of an iteration are found one by one, before the rest of the selection is found at once. */
const VISITS_ALONE = 2;

/** One output of a node in one iteration. A weight is the value that the iteration left. */
export class DebuggerTensor {
  readonly node: Node;
  readonly slot: number;
  readonly iteration: number;
  readonly rank: number;
  #reading?: Reading;
  #group?: { readonly members: readonly DebuggerTensor[]; visits: number };

  /** @internal */
  constructor(node: Node, slot: number, iteration: number) {
    this.node = node;
    this.slot = slot;
    this.iteration = iteration;
    this.rank = node.rank;
  }

  /** Why the dump does not hold this tensor, or undefined if it does. */
  whyNoValue(): string | undefined {
    const reading = this.lastReading();
    if (reading.kind === 'summary') return withRemedy('only its statistics were dumped', reading);
    return reading.kind === 'missing' ? reading.reason : undefined;
  }

  /**
   * The elements, or null if the dump was not meant to hold them. In a loop, those of the last turn.
   * Throws if the file is damaged or the tensor is over the memory limit.
   */
  value(): TensorData | null {
    const tensor = this.present();
    return !tensor || tensor.kind === 'summary' ? null : dataOf(tensor, this.node.view.memoryLimit, this.node.name);
  }

  /** Null if the dump was not meant to hold the tensor. Any size takes little memory. */
  async statistics(): Promise<TensorStatistics | null> {
    const tensor = this.present();
    return tensor ? { ...(await statistics(tensor)), count: knownFacts(tensor).count } : null;
  }

  /** Writes the tensor as a `.npy` file. bfloat16 becomes float32. */
  async save(file: string): Promise<void> {
    const tensor = this.present();
    if (!tensor) throw new UserError(`${this.node.name} is not in the dump: ${this.whyNoValue()}.`);
    await writeNpy(tensor, file);
  }

  toString(): string {
    return `${this.node.toString()}\nslot: ${this.slot}\niteration: ${this.iteration}`;
  }

  /** @internal */
  readIn(run: GraphRun | undefined, node = this.node.source): Reading {
    if (node.kind === 'bookkeeping') return missing(`${node.type} has no value of its own`);
    if (!run) {
      const isEmpty = this.node.view.rank.step(this.iteration).calls.length === 0;
      return { ...missing('its graph left no files in this iteration'), damaged: isEmpty && node.kind === 'kernel' };
    }
    return (
      literalTensor(node.literal) ??
      (node.kind === 'weight' ? run.updated(node) : run.output({ node, slot: this.slot }))
    );
  }

  /** @internal Opening an iteration costs far more than finding a tensor in it, and a selection comes back to each for every node. */
  static findTogether(tensors: readonly DebuggerTensor[]): void {
    for (const members of groupBy(tensors, ({ rank, iteration }) => `${rank} ${iteration}`).values()) {
      const group = { members, visits: 0 };
      for (const tensor of members) tensor.#group = group;
    }
  }

  private lastReading(): Reading {
    const find = (tensor: DebuggerTensor): Reading =>
      (tensor.#reading ??= tensor.readIn(tensor.node.view.runsIn(tensor.iteration).at(-1)));
    if (!this.#reading && this.#group && ++this.#group.visits > VISITS_ALONE) this.#group.members.forEach(find);
    return find(this);
  }

  private present(): Tensor | undefined {
    const reading = this.lastReading();
    if (reading.kind !== 'missing') return reading;
    if (reading.damaged) throw new UserError(`${this.node.name} cannot be read: ${reading.reason}.`);
    return undefined;
  }
}
