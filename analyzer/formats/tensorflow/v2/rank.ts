/** One process of a Debugger V2 dump as a rank. */
import { LRUCache } from 'lru-cache';
import { ensure } from '../../../common/collections';
import type { Graph } from '../../../run/graph';
import { lazyStep } from '../../common/lazy-step';
import type { ProblemLog } from '../../common/problem-log';
import type { CompiledCall, Rank, Recording, Step } from '../../../run/run';
import type { TracedObject, TraceEvent } from '../../../run/trace';
import { FlowRun, nextUse } from '../graph/run';
import { CallLayouts } from './calls';
import { Coverage } from './unroll/coverage';
import type { FileSetReader } from './files/file-set-reader';
import { type Item, Schedule } from './schedule';
import { tensorflowDialect } from '../dialect';

/** About what a trace takes besides its tensor. */
const TRACE_OVERHEAD = 150;

export class EventsRank implements Rank {
  readonly dialect = tensorflowDialect;
  private readonly layouts: CallLayouts;
  private readonly coverage: Coverage;
  private readonly steps = new LRUCache<number, Step>({ max: 8 });
  private readonly schedule: Schedule;
  private items: ReadonlyMap<number, readonly Item[]> = new Map();
  private numbers: readonly number[] = [];
  private firstGraphs?: readonly Graph[];
  private readonly functions = new Set<Item['graph']>();

  constructor(
    readonly id: number,
    readonly reader: FileSetReader,
    log: ProblemLog,
  ) {
    this.layouts = new CallLayouts(reader, log);
    this.coverage = new Coverage(reader);
    this.schedule = new Schedule(reader, log);
  }

  /** Takes in what has been written of the steps up to `last`. False if they call a function that no earlier step did. */
  reveal(last: number): boolean {
    this.reader.scan();
    if (last === Infinity) this.reader.reportCuts();
    const [shown, known] = [this.numbers.length, this.functions.size];
    this.items = this.schedule.steps();
    if (last === Infinity) this.schedule.reportFullRing();
    this.numbers = [...this.items.keys()].filter((step) => step <= last).sort((a, b) => a - b);
    for (const step of this.numbers.slice(shown)) {
      for (const { graph } of this.itemsOf(step)) if (graph) this.functions.add(graph);
    }
    return this.functions.size === known;
  }

  /** The room that a step's traces take. */
  bytesOf(step: number): number {
    return this.tracesOf(step).reduce(
      (sum, trace) => sum + TRACE_OVERHEAD + this.reader.traces.seriesOf(trace).length,
      0,
    );
  }

  /** Each compiled function as its first call ran. Other calls have other graphs if they branch or loop otherwise. */
  graphs(): readonly Graph[] {
    if (this.firstGraphs) return this.firstGraphs;
    const calls = this.numbers.flatMap((step) => this.itemsOf(step)).filter((item) => item.graph !== undefined);
    const traced = calls.filter(({ traces, isPartial }) => traces.end > traces.start && !isPartial);
    const firsts = new Map([...calls.toReversed(), ...traced.toReversed()].map((call) => [call.graph, call]));
    const items =
      firsts.size > 0 ? calls.filter((call) => firsts.get(call.graph) === call) : this.itemsOf(this.numbers[0] ?? 0);
    return (this.firstGraphs = items.flatMap((item) => this.layouts.of(item)?.graph ?? []));
  }

  events(): TraceEvent[] {
    const called = new Set([...this.functions].filter((graph) => graph !== undefined));
    const compiled = this.reader.events.under(called, (op) => this.reader.calleeOf(op)?.graph);
    return [...compiled, ...this.reader.eagerEvents.all()];
  }

  objects(): TracedObject[] {
    return this.reader.events.records.constructed();
  }

  stepNumbers(): readonly number[] {
    return this.numbers;
  }

  step(number: number): Step {
    return ensure(this.steps, number, () =>
      lazyStep(this, number, (step) => this.itemsOf(number).flatMap((item) => this.call(step, item) ?? [])),
    );
  }

  recordings(step: number): Recording[] {
    const { traces } = this.reader;
    return this.tracesOf(step).map((trace) => {
      const { graphId, opName, slot } = traces.seriesOf(trace);
      return { file: traces.pathOf(trace), series: `${graphId}/${opName}:${slot}`, read: () => traces.read(trace) };
    });
  }

  isKnownFinite(step: number): boolean {
    return this.itemsOf(step).every(
      (item) =>
        item.graph && !item.isPartial && item.traces.end > item.traces.start && this.coverage.showsFinite(item.traces),
    );
  }

  /** What eager operators make is in no pack. */
  likeness(step: number): string | undefined {
    const items = this.itemsOf(step);
    const calls = items.filter((item) => item.graph !== undefined).filter(({ isPartial }) => !isPartial);
    const [first, last] = [calls[0], calls.at(-1)];
    if (!first || !last || calls.length < items.length) return undefined;
    const likeness = this.reader.traces.likenessOf({ start: first.traces.start, end: last.traces.end });
    const shares = calls.map(({ graph, traces, execution }) => [
      graph.id,
      traces.end - traces.start,
      execution === undefined,
    ]);
    return likeness && [likeness, ...shares].join(' ');
  }

  private itemsOf(step: number): readonly Item[] {
    return (step <= (this.numbers.at(-1) ?? -1) && this.items.get(step)) || [];
  }

  private tracesOf(step: number): number[] {
    const numbers: number[] = [];
    for (const item of this.itemsOf(step)) {
      if (item.graph) for (let trace = item.traces.start; trace < item.traces.end; trace++) numbers.push(trace);
    }
    return numbers;
  }

  private call(step: Step, item: Item): CompiledCall | undefined {
    const laidOut = this.layouts.of(item);
    if (!laidOut) return undefined;
    const runs: FlowRun[] = [];
    const { graph, values, leftIn, trace } = laidOut;
    const call = { step, runs, trace: () => trace };
    runs.push(new FlowRun(call, graph, { ...values, later: (weight) => leftIn?.(weight) ?? nextUse(call, weight) }));
    return call;
  }
}
