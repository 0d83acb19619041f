import type { GraphNode } from '../analyzer/run/graph';
import type { GraphView } from './graph-view';
import { requireKnown } from './options';
import { chooseIterations, chooseSlots, type TensorsOptions } from './selection';
import { StackFrame } from './stack-frame';
import { DebuggerTensor } from './tensor';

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
    const { rank, nodes: all } = this.#view;
    const wanted = chooseIterations([rank], options.iterations);
    const iterations = this.#view.iterations().filter((iteration) => wanted?.has(iteration) ?? true);
    const ports = nodes.flatMap(({ index, outputs }) => outputs.map((_, slot) => ({ node: all[index]!, slot })));
    return chooseSlots(ports, options.slots).flatMap(({ node, slot }) =>
      iterations.map((iteration) => new DebuggerTensor(node, slot, iteration)),
    );
  }
}
