/** Gives each scheduled item its graph and its values. Items that ran the same way share one graph. */
import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { ensure, memoised, once } from '../../../common/collections';
import type { GraphNode, Port } from '../../../run/graph';
import type { ProblemLog } from '../../common/problem-log';
import { bytesOf } from '../../common/stored-bytes';
import type { CallTrace } from '../../../run/trace';
import { BYTES_PER_ELEMENT, elementCount, type Reading } from '../../../tensor/types';
import type { PlainNode, PlainPort } from '../../common/plain-node';
import { finishGraph, type FlowGraph } from '../graph/node';
import type { RunValues } from '../graph/run';
import { argumentOrder } from './unroll/argument-order';
import { type GraphDefinition, isMadeBy, type OpDefinition } from './files/definitions';
import { eagerOperators } from './unroll/eager';
import type { FileSetReader } from './files/file-set-reader';
import { traceOf } from './events/graph-events';
import { notTraced } from './files/modes';
import type { Item, ScheduledCall } from './schedule';
import type { Range } from './files/traces';
import { unroll } from './unroll/unroll';

export interface LaidOut {
  readonly graph: FlowGraph;
  readonly values: Omit<RunValues, 'later'>;
  readonly trace?: CallTrace;
  /** What the call left in a variable, which only a recording has. */
  readonly leftIn?: (weight: GraphNode) => Reading | undefined;
}

const NOT_AN_OUTPUT: Reading = {
  kind: 'missing',
  neverWritten: true,
  reason:
    'TensorFlow dumps an argument only if an eager operator made it or Graphstep recorded the call, and never one of a nested function',
};

const REORDERED: Reading = {
  kind: 'missing',
  neverWritten: true,
  reason: 'it was passed by keyword or in a dictionary, and the dump does not say which tensor has which key',
};

const UNTRACED_GRADIENT: Reading = {
  kind: 'missing',
  neverWritten: true,
  reason: 'the dump holds nothing from inside the gradient of a function that an eager tape differentiates',
};

const typeText = (reading: Reading | undefined): string =>
  reading && reading.kind !== 'missing' ? `${reading.dtype}${reading.shape.join('x')}` : '';

/** A predicate or a branch's number. */
function wholeNumberIn(reading: Reading): number | undefined {
  if (reading.kind !== 'stored' && reading.kind !== 'inline') return undefined;
  if (elementCount(reading.shape) !== 1 || !/^(bool|int32)$/.test(reading.dtype)) return undefined;
  const width = BYTES_PER_ELEMENT[reading.dtype];
  const bytes = reading.kind === 'inline' ? reading.bytes : bytesOf(reading, width);
  return Buffer.from(bytes).readIntLE(0, width);
}

export class CallLayouts {
  private readonly graphs = new LRUCache<string, FlowGraph>({ max: 256 });
  private readonly callTraces = new WeakMap<FlowGraph, CallTrace | undefined>();
  private readonly orderOf = memoised((graph: GraphDefinition) =>
    argumentOrder(graph, this.reader.definitions.stacks.signatures(graph.name)),
  );
  /** A small eager tensor is captured as a constant, and yet passed in each call. */
  private readonly takersOf = memoised(({ ops }: GraphDefinition) =>
    [...ops.values()].filter(
      (op) => op.type === 'Placeholder' || (op.type === 'Const' && isMadeBy(op, '_capture_as_const')),
    ),
  );
  private made = 0;

  constructor(
    private readonly reader: FileSetReader,
    private readonly log: ProblemLog,
  ) {}

  of(item: Item): LaidOut | undefined {
    return this.log.attempt(this.reader.traces.file.path, () =>
      item.graph ? this.call(item) : this.eager(item.executions),
    );
  }

  private call(call: ScheduledCall): LaidOut {
    const { traces, executions } = this.reader;
    const passed = call.execution === undefined ? [] : (executions.get(call.execution)?.inputs ?? []);
    const takers = this.takersOf(call.graph);
    const ids = passed.length === takers.length ? passed.filter((_, i) => takers[i]!.type === 'Placeholder') : passed;
    const placeholders = [...call.graph.ops.values()].filter(({ type }) => type === 'Placeholder');
    const idsAt = (position: number): number[] => {
      const places = ids.length === placeholders.length ? this.orderOf(call.graph)[position] : undefined;
      return [...new Set(places?.flatMap((place) => ids[place] ?? []))];
    };
    const read = (
      slots: readonly (readonly (number | undefined)[])[],
      inputs: readonly PlainNode[],
      port: Port,
    ): Reading => {
      const { index, kind } = port.node;
      const trace = slots[index]?.[port.slot];
      if (trace !== undefined) return traces.read(trace);
      const position = inputs.findIndex((input) => input.index === index);
      const [id, rival] = idsAt(position);
      if (rival !== undefined) return REORDERED;
      if (position >= 0 || kind === 'carried')
        return (id === undefined ? undefined : executions.valueOf(id)) ?? NOT_AN_OUTPUT;
      if (call.graph.name.startsWith('__backward_') && call.traces.start === call.traces.end) return UNTRACED_GRADIENT;
      return call.isPartial || call.traces.start === call.traces.end
        ? { kind: 'missing', reason: 'the dump has lost traces of this call', damaged: true }
        : notTraced(traces.mode);
    };
    const { draft, results, inputs, happenings } = unroll(this.reader, call, (known) => ({
      numberIn: (partial, port) => wholeNumberIn(read(partial.traces, known, port)),
      weightName: (node, fallback) => {
        const [id, rival] = idsAt(known.indexOf(node));
        return id === undefined || rival !== undefined ? fallback : this.reader.weightNames.of(id, fallback);
      },
    }));
    for (const node of inputs.filter(({ kind, outputs }) => kind !== 'weight' && !outputs[0]?.dtype)) {
      // Tensors that cannot be told apart may still agree in their type.
      const [reading, ...rivals] = idsAt(inputs.indexOf(node)).map((id) => executions.valueOf(id));
      if (reading?.kind !== 'stored' && reading?.kind !== 'inline') continue;
      if (rivals.some((rival) => typeText(rival) !== typeText(reading))) continue;
      node.outputs = [{ dtype: reading.dtype, shape: reading.shape }];
      draft.signature.push(typeText(reading));
    }
    const slots = draft.traces;
    const written = once(() => this.variablesAfter(call));
    const timeOf = ({ index }: { index: number }): number | undefined => {
      const trace = slots[index]?.[0];
      return trace === undefined ? undefined : traces.timeOf(trace);
    };
    const { name } = call.graph;
    const graph = this.share([name, ...draft.signature].join(), name || 'session', draft.nodes, results);
    if (!this.callTraces.has(graph))
      this.callTraces.set(graph, call.isPartial ? undefined : traceOf(graph, happenings));
    return {
      graph,
      trace: this.callTraces.get(graph),
      values: { read: (port) => read(slots, inputs, port), timeOf },
      leftIn: (weight) => {
        const placeholder = placeholders[inputs.findIndex(({ index }) => index === weight.index)];
        const trace = placeholder && written().get(placeholder);
        return trace === undefined ? undefined : traces.read(trace);
      },
    };
  }

  /** The recorder writes a variable after the call as a second result of its placeholder. */
  private variablesAfter({ traces: { start, end } }: ScheduledCall): Map<OpDefinition, number> {
    const found = new Map<OpDefinition, number>();
    for (let trace = end - 1; trace >= start; trace--) {
      const op = this.reader.opOf(trace);
      if (op?.type !== 'Placeholder' || this.reader.traces.seriesOf(trace).slot !== 1) break;
      found.set(op, trace);
    }
    return found;
  }

  private eager(range: Range): LaidOut | undefined {
    const { nodes, results, readings, signature, times, ports } = eagerOperators(
      this.reader,
      range,
      this.reader.weightNames,
    );
    if (nodes.length === 0) return undefined;
    const read = ({ node, slot }: Port): Reading => readings[node.index]?.[slot] ?? NOT_AN_OUTPUT;
    const graph = this.share(signature, 'eager', nodes, results, true);
    const trace = this.reader.eagerEvents.traceOf(graph, times, ports);
    return { graph, trace, values: { read, timeOf: () => undefined } };
  }

  private share(
    signature: string,
    name: string,
    nodes: readonly PlainNode[],
    results: readonly PlainPort[],
    isEager?: true,
  ): FlowGraph {
    const key = createHash('sha256').update(signature).digest('base64');
    return ensure(this.graphs, key, () => ({ ...finishGraph(this.made++, name, nodes, results), isEager }));
  }
}
