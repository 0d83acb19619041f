/** The events of a recording's trace, each at its place among the operators of the graph that was being built. */
import { ensure } from '../../../../common/collections';
import { isOperator } from '../../../../run/graph';
import type { PlainPort } from '../../../common/plain-node';
import { type CallTrace, tensorsOf, type TraceEvent, writesIn } from '../../../../run/trace';
import type { TraceRecords } from '../../../trace/records';
import type { FlowGraph } from '../../graph/node';
import type { GraphDefinition, OpDefinition } from '../files/definitions';
import type { Held } from '../unroll/held';
import { inSourceOrder, type NodeOrder, type Ordered } from './layer-order';

interface PlacedEvent {
  readonly event: TraceEvent;
  readonly order?: NodeOrder;
}

/** An event as one call came to it. */
export interface Happening extends PlacedEvent {
  /** The values of each graph's latest run, by the graph's id and then by the tensor's name. */
  readonly values: ReadonlyMap<string, ReadonlyMap<string, Held> | undefined>;
  readonly nodesBefore: number;
}

/** A tensor's key is a graph's id, a slash, and its name there. */
export const graphOfKey = (key: string): string => key.slice(0, key.indexOf('/'));

export class GraphEvents {
  private readonly byGraph = new Map<unknown, Map<unknown, PlacedEvent[]>>();

  constructor(readonly records: TraceRecords) {}

  scan(): void {
    this.records.scan(({ event, fields: { graph, after, order } }) => {
      const own = ensure(this.byGraph, graph, () => new Map<unknown, PlacedEvent[]>());
      ensure(own, after ?? undefined, (): PlacedEvent[] => []).push({
        event,
        order: order ? (order as NodeOrder) : undefined,
      });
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
    return [...functions]
      .flatMap(({ id }) => [...(this.byGraph.get(id)?.values() ?? [])].flat())
      .map(({ event }) => event);
  }
}

/** `graph` may be that of an earlier call that went the same way, and has its nodes at the same indexes. */
export function traceOf(graph: FlowGraph, happenings: readonly Happening[]): CallTrace | undefined {
  const named = new Set<number>();
  const occurrences = happenings.map(({ event, order, values, nodesBefore }, i): Ordered => {
    const places = new Map<string, PlainPort>();
    for (const [key, path] of tensorsOf(event)) {
      const held = values.get(graphOfKey(key))?.get(key.slice(key.indexOf('/') + 1));
      const node = held && 'node' in held ? graph.nodes[held.node.index] : undefined;
      if (!node || !held || !('node' in held)) continue;
      places.set(key, { node, slot: held.slot });
      // An argument is named after the first variable that holds it.
      if (path && node.kind === 'input' && !named.has(node.index)) node.variable = path;
      if (path) named.add(node.index);
    }
    const made = graph.nodes.slice(happenings[i - 1]?.nodesBefore ?? 0, nodesBefore).filter(isOperator);
    return {
      event,
      order,
      operators: made.map((node) => ({ runIndex: 0, node })),
      tensor: (key) => (places.has(key) ? { runIndex: 0, port: places.get(key)! } : undefined),
    };
  });
  return occurrences.length > 0
    ? { occurrences: inSourceOrder(occurrences), writes: writesIn([graph], (port) => port) }
    : undefined;
}
