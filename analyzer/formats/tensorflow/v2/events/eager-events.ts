/** The lines of the eager code between a recording's compiled calls. Only time ties them to the operators. */
import { ensure } from '../../../../common/collections';
import { countWhile } from '../../../../common/search';
import { type Graph, isOperator, type Port } from '../../../../run/graph';
import { type CallTrace, type TraceEvent, writesIn } from '../../../../run/trace';
import type { TraceRecords } from '../../../trace/records';

interface TimedEvent {
  readonly event: TraceEvent;
  readonly time: number;
}

export class EagerEvents {
  /** Each has the events between two calls. They are in order of time. */
  private readonly stretches: TimedEvent[][] = [];

  constructor(private readonly records: TraceRecords) {}

  scan(): void {
    const fresh = new Map<unknown, TimedEvent[]>();
    this.records.scan(({ event, fields: { time, stretch } }) =>
      ensure(fresh, stretch, () => []).push({ event, time: Number(time) }),
    );
    for (const events of fresh.values()) this.stretches.push(events);
  }

  all(): TraceEvent[] {
    return this.stretches.flatMap((events) => events.map(({ event }) => event));
  }

  /** `times` has that of each operator by its index, and `ports` each tensor by its id. */
  traceOf(graph: Graph, times: ReadonlyMap<number, number>, ports: ReadonlyMap<number, Port>): CallTrace | undefined {
    const operators = graph.nodes
      .filter(isOperator)
      .map((node) => ({ runIndex: 0, node, time: times.get(node.index) ?? 0 }));
    const [first, last] = [operators[0]?.time ?? 0, operators.at(-1)?.time ?? 0];
    const events = this.stretches[countWhile(this.stretches, (one) => one[0]!.time <= last) - 1];
    if (!events || events.at(-1)!.time < first) return undefined;
    const tensor = (key: string) => {
      const port = ports.get(Number(key));
      return port && { runIndex: 0, port: { node: graph.nodes[port.node.index]!, slot: port.slot } };
    };
    const before = (time: number): number => countWhile(operators, (one) => one.time <= time);
    const occurrences = events.map(({ event, time }, i) => ({
      event,
      tensor,
      operators: operators.slice(before(events[i - 1]?.time ?? time), before(time)),
    }));
    return { occurrences, writes: writesIn([graph], (port) => port) };
  }
}
