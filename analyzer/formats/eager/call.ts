/** One stretch of eager code, as a call of a single graph. */
import { once } from '../../common/collections';
import { type GraphNode, isOperator, type Port, typeOf } from '../../run/graph';
import type { CompiledCall, GraphRun, Step } from '../../run/run';
import { type CallTrace, type Occurrence, type TracedTensor, writesIn } from '../../run/trace';
import { missing, type Reading } from '../../tensor/types';
import type { TraceRecords } from '../trace/records';
import { type Fields, listOf } from '../trace/values';
import type { EagerGraph } from './graph';
import type { StepFiles } from './step-files';

const NO_TENSOR: Reading = { kind: 'missing', reason: 'it is no tensor', neverWritten: true };

function literalReading({ literal }: GraphNode): Reading {
  if (typeof literal !== 'number') return NO_TENSOR;
  return { kind: 'inline', dtype: 'float64', shape: [], bytes: new Uint8Array(Float64Array.of(literal).buffer) };
}

export class EagerCall implements CompiledCall, GraphRun {
  readonly call = this;
  readonly runs = [this];
  readonly launched = once(() => this.graph.nodes.filter(isOperator));
  /** When it began, in microseconds. */
  readonly time: number;
  private readonly offsets: readonly (readonly unknown[])[];
  private readonly events: readonly (readonly unknown[])[];

  readonly trace = once((): CallTrace | undefined => {
    const { graph, records } = this;
    if (this.events.some(([number]) => !records.events.has(number))) return void records.reportLoss();
    const tensor = (key: string): TracedTensor | undefined => {
      const [index = -1, slot = 0] = key.split(':').map(Number);
      const node = graph.nodes[index];
      return node && { runIndex: 0, port: { node, slot } };
    };
    const occurrences = this.events.map(([number, end], i): Occurrence => {
      const made = graph.nodes.slice(Number(this.events[i - 1]?.[1] ?? 0), Number(end));
      const operators = made.filter(isOperator).map((node) => ({ runIndex: 0, node }));
      return { event: records.events.get(number)!.event, operators, tensor };
    });
    const layers = graph.eager.layers.flatMap((layer) => {
      const object = records.objectAt(layer.object, this.events[0]?.[0]);
      return object ? [[layer, object] as const] : [];
    });
    return { occurrences, writes: writesIn([graph], (port) => port), layers: new Map(layers) };
  });

  /** Throws if the record is malformed. */
  constructor(
    readonly step: Step,
    readonly graph: EagerGraph,
    { time, offsets, events }: Fields,
    private readonly files: StepFiles,
    private readonly records: TraceRecords,
  ) {
    this.time = Number(time);
    this.offsets = listOf(offsets).map(listOf);
    this.events = listOf(events).map(listOf);
  }

  timeOf(node: GraphNode): number | undefined {
    return isOperator(node) ? node.index : undefined;
  }

  output(port: Port): Reading {
    const { node, slot } = port;
    if (node.literal !== undefined) return literalReading(node);
    return slot < node.outputs.length ? this.files.read(typeOf(port), this.offsets[node.index]?.[slot]) : NO_TENSOR;
  }

  operand(node: GraphNode, position: number): Reading {
    const port = node.operands[position];
    if (!port) return missing(`${node.name} has no such operand`);
    return port.node.kind === 'weight' ? this.weightBefore(port.node, node.index) : this.output(port);
  }

  updated(weight: GraphNode): Reading {
    return this.weightBefore(weight, Infinity);
  }

  /** Every tensor that it recorded. */
  readings(): Reading[] {
    return this.graph.nodes.flatMap((node) => [
      ...node.outputs.map((_, slot) => this.output({ node, slot })),
      ...node.overwrites.map((position) => this.weightBefore(node.operands[position]!.node, node.index + 1)),
    ]);
  }

  private weightBefore(weight: GraphNode, end: number): Reading {
    const writeOf = ({ overwrites, operands }: GraphNode) =>
      overwrites.findIndex((at) => operands[at]?.node === weight);
    const writer = weight.consumers.findLast((node) => node.index < end && writeOf(node) >= 0);
    const port = { node: weight, slot: 0 };
    if (!writer) return this.output(port);
    return this.files.read(typeOf(port), this.offsets[writer.index]?.[writer.outputs.length + writeOf(writer)]);
  }
}
