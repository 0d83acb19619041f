/** The events of a recording's trace, each at its place among the operators of the graph that was being built. */
import { ensure } from '../../../run/cache';
import { isOperator } from '../../../run/graph';
import type { PlainPort } from '../../../run/plain-node';
import { type CallTrace, type Occurrence, tensorsOf, type TraceEvent, writesIn } from '../../../run/trace';
import type { TraceRecords } from '../../trace/records';
import type { FlowGraph } from '../graph/node';
import type { GraphDefinition, OpDefinition } from './definitions';

interface PlacedEvent {
  readonly event: TraceEvent;
  /** Each is a graph's id, a slash, and the tensor's name there. */
  readonly tensors: readonly string[];
}

/** An event as one call came to it. */
export interface Happening {
  readonly event: TraceEvent;
  readonly ports: ReadonlyMap<string, PlainPort>;
  readonly nodesBefore: number;
}

export class GraphEvents {
  private readonly byGraph = new Map<unknown, Map<unknown, PlacedEvent[]>>();

  constructor(private readonly records: TraceRecords) {}

  scan(): void {
    this.records.scan(({ event, fields: { graph, after } }) => {
      const own = ensure(this.byGraph, graph, () => new Map<unknown, PlacedEvent[]>());
      ensure(own, after ?? undefined, (): PlacedEvent[] => []).push({ event, tensors: tensorsOf(event).map(([key]) => key) });
    });
  }

  after(graph: GraphDefinition, op: string | undefined): readonly PlacedEvent[] {
    return this.byGraph.get(graph.id)?.get(op) ?? [];
  }

  /** Those of some functions, of their branches and loops, and of the functions that they call. */
  under(functions: Set<GraphDefinition>, calleeOf: (op: OpDefinition) => GraphDefinition | undefined): TraceEvent[] {
    if (this.byGraph.size === 0) return [];
    for (const { ops } of functions) {
      for (const op of ops.values()) for (const inner of [...op.parts, calleeOf(op)]) if (inner) functions.add(inner);
    }
    return [...functions].flatMap(({ id }) => [...(this.byGraph.get(id)?.values() ?? [])].flat()).map(({ event }) => event);
  }
}

/** `graph` may be that of an earlier call that went the same way, and has its nodes at the same indexes. */
export function traceOf(graph: FlowGraph, happenings: readonly Happening[]): CallTrace | undefined {
  const named = new Set<number>();
  const occurrences = happenings.map(({ event, ports, nodesBefore }, i): Occurrence => {
    const places = new Map([...ports].map(([key, { node, slot }]) => [key, { node: graph.nodes[node.index]!, slot }]));
    // An argument is named after the first variable that holds it.
    for (const [key, path] of tensorsOf(event)) {
      const node = places.get(key)?.node;
      if (path && node?.kind === 'input' && !named.has(node.index)) node.variable = path;
      if (path && node) named.add(node.index);
    }
    const made = graph.nodes.slice(happenings[i - 1]?.nodesBefore ?? 0, nodesBefore).filter(isOperator);
    return {
      event,
      operators: made.map((node) => ({ runIndex: 0, node })),
      tensor: (key) => (places.has(key) ? { runIndex: 0, port: places.get(key)! } : undefined),
    };
  });
  return occurrences.length > 0 ? { occurrences, writes: writesIn([graph], (port) => port) } : undefined;
}
