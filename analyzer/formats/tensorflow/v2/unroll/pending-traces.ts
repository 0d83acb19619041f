/** The traces of one call that no node has taken yet. Those of one result come in the order of its runs. */
import { ensure } from '../../../../common/collections';
import { isWithin, type GraphDefinition, type OpDefinition } from '../files/definitions';
import type { FileSetReader } from '../files/file-set-reader';
import { isPipeline, type ScheduledCall } from '../schedule';

export class PendingTraces {
  /** For each operator and slot, latest first. */
  private readonly queues = new Map<OpDefinition, number[][]>();
  /** For each graph that ran, an operator that leaves one trace in each run. */
  private readonly witnesses = new Map<GraphDefinition, OpDefinition>();

  constructor(
    reader: FileSetReader,
    private readonly call: ScheduledCall,
  ) {
    for (let trace = call.traces.end - 1; trace >= call.traces.start; trace--) {
      const op = reader.opOf(trace);
      if (!op || (call.isPartial && op.graph !== call.graph)) continue;
      const { slot } = reader.traces.seriesOf(trace);
      if (slot < 0 || slot >= op.outputs) continue;
      (ensure(this.queues, op, (): number[][] => [])[slot] ??= []).push(trace);
    }
    // Constants and arguments can be traced long before their graph's turn has come.
    const rank = ({ type, id }: OpDefinition): number =>
      id + (type === 'Const' || type === 'Placeholder' ? 2 ** 40 : 0);
    for (const op of this.queues.keys()) {
      const known = this.witnesses.get(op.graph);
      if (known ? rank(op) < rank(known) : !isPipeline(op.graph)) this.witnesses.set(op.graph, op);
    }
  }

  /** The next trace of each slot. */
  take(op: OpDefinition): (number | undefined)[] {
    return this.queues.get(op)?.map((queue) => queue.pop()) ?? [];
  }

  /** The number of an operator's next trace. */
  nextOf(op: OpDefinition | undefined): number | undefined {
    return op && this.queues.get(op)?.find(Boolean)?.at(-1);
  }

  /** The number of a trace early in a graph's next run, or in that of a graph inside it. */
  nextRun(graph: GraphDefinition | undefined): number | undefined {
    if (!graph || this.witnesses.has(graph)) return this.nextOf(graph && this.witnesses.get(graph));
    const inside = [...this.witnesses].filter(([other]) => isWithin(other, (one) => one === graph));
    const first = Math.min(...inside.map(([, op]) => this.nextOf(op) ?? Infinity));
    return first < Infinity ? first : undefined;
  }

  /** The number of a trace early in the run that follows a graph's next one. */
  runAfterNext(graph: GraphDefinition): number {
    const witness = this.witnesses.get(graph);
    return (witness && this.queues.get(witness)?.find(Boolean)?.at(-2)) ?? Infinity;
  }

  /** The functions that were called from inside the call, and have runs left, by their next run. */
  functions(): { graph: GraphDefinition; next: number }[] {
    const called = new Set<GraphDefinition>();
    for (let graph of this.witnesses.keys()) {
      while (graph.isPart && graph.outer) graph = graph.outer;
      if (graph !== this.call.graph) called.add(graph);
    }
    const runs = [...called].map((graph) => ({ graph, next: this.nextRun(graph) ?? Infinity }));
    return runs.filter(({ next }) => next < Infinity).sort((a, b) => a.next - b.next);
  }
}
