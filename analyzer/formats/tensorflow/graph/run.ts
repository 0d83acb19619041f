/** One run of a TensorFlow graph. A variable has no value of its own in a dump, and shows only where it is read. */
import { once } from '../../../common/collections';
import { type GraphNode, isOperator, type Port } from '../../../run/graph';
import type { CompiledCall, GraphRun } from '../../../run/run';
import type { Reading } from '../../../tensor/types';
import type { FlowGraph } from './node';
import { READS_VARIABLE } from './operators';

/** What a dump holds of one run. */
export interface RunValues {
  read(port: Port): Reading;
  timeOf(node: GraphNode): number | undefined;
  /** A weight as the code after this run found it. */
  later(weight: GraphNode): Reading | undefined;
}

/** How many steps ahead the next use of a weight is looked for. */
const STEPS_AHEAD = 2;

const unobserved = (reason: string): Reading => ({ kind: 'missing', reason, neverWritten: true });

const writes = (node: GraphNode, weight: GraphNode): boolean =>
  node.overwrites.some((position) => node.operands[position]?.node === weight);

/** The weight as the next call that uses it found it, provided that no step is left out in between. */
export function nextUse(call: CompiledCall, { name }: GraphNode): Reading | undefined {
  const { rank, number, calls } = call.step;
  for (let ahead = 0; ahead <= STEPS_AHEAD && rank.stepNumbers().includes(number + ahead); ahead++) {
    for (const { runs } of ahead ? rank.step(number + ahead).calls : calls.slice(calls.indexOf(call) + 1)) {
      const [run] = runs;
      const node = run?.graph.nodes.find((other) => other.kind === 'weight' && other.name === name);
      if (node) return (run as FlowRun).observed(node, 0);
    }
  }
  return undefined;
}

export class FlowRun implements GraphRun {
  readonly launched = once(() => this.graph.nodes.filter(isOperator));

  constructor(
    readonly call: CompiledCall,
    readonly graph: FlowGraph,
    private readonly values: RunValues,
  ) {}

  timeOf(node: GraphNode): number | undefined {
    return this.values.timeOf(node);
  }

  output(port: Port): Reading {
    return port.node.kind === 'weight' ? this.weightAt(port.node, 0) : this.values.read(port);
  }

  operand(node: GraphNode, position: number): Reading {
    const port = node.operands[position];
    if (!port) return unobserved(`${node.name} has no such operand`);
    return port.node.kind === 'weight' ? this.weightAt(port.node, node.index) : this.values.read(port);
  }

  updated(weight: GraphNode): Reading {
    return this.weightAt(weight, Infinity);
  }

  private weightAt(weight: GraphNode, index: number): Reading {
    const isFinal = weight.consumers.every((node) => node.index < index || !writes(node, weight));
    const reading = this.observed(weight, index) ?? (isFinal ? this.values.later(weight) : undefined);
    return (
      reading ?? unobserved('TensorFlow records a variable only where it is read whole, and nothing reads it here')
    );
  }

  /** What this run shows of a weight between the writes before and after the node of that index. */
  observed(weight: GraphNode, index: number): Reading | undefined {
    const writers = weight.consumers.filter((node) => writes(node, weight));
    const before = writers.findLast((node) => node.index < index);
    const after = writers.find((node) => node.index >= index);
    const reader = weight.consumers.find(
      (node) =>
        node.type === READS_VARIABLE && node.index > (before?.index ?? -1) && node.index < (after?.index ?? Infinity),
    );
    if (reader) return this.values.read({ node: reader, slot: 0 });
    if (before?.type === 'AssignVariableOp') return this.operand(before, 1);
    // An old-style variable is a tensor itself, and so is the result of updating it.
    const own = this.values.read({ node: before ?? weight, slot: 0 });
    return own.kind === 'missing' && !own.damaged ? undefined : own;
  }
}
