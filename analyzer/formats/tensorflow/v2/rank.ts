/** One process of a Debugger V2 dump as a rank. */
import { once, RecentCache } from '../../../run/cache';
import type { Graph } from '../../../run/graph';
import type { ProblemLog } from '../../../run/problems';
import type { CompiledCall, Rank, Recording, Step } from '../../../run/run';
import { FlowRun, nextUse } from '../graph/run';
import { CallLayouts } from './calls';
import type { FileSetReader } from './file-set-reader';
import { type Item, stepsOf } from './schedule';

export class EventsRank implements Rank {
  private readonly layouts: CallLayouts;
  private readonly steps = new RecentCache<number, Step>(8);
  private schedule: readonly (readonly Item[])[] = [];
  private numbers: readonly number[] = [];
  private firstGraphs?: readonly Graph[];

  constructor(
    readonly id: number,
    readonly reader: FileSetReader,
    private readonly log: ProblemLog,
  ) {
    this.layouts = new CallLayouts(reader, log);
  }

  /** Takes in what has been written of the steps up to `last`. */
  reveal(last: number): void {
    this.reader.scan();
    if (last === Infinity) this.reader.reportCuts();
    this.schedule = stepsOf(this.reader, this.log).slice(0, last + 1);
    this.numbers = [...this.schedule.keys()];
    this.firstGraphs = undefined;
  }

  /** Each compiled function as its first call ran. Other calls have other graphs if they branch or loop otherwise. */
  graphs(): readonly Graph[] {
    if (this.firstGraphs) return this.firstGraphs;
    const calls = this.schedule.flat().filter((item) => item.graph !== undefined);
    const traced = calls.filter(({ traces, isPartial }) => traces.end > traces.start && !isPartial);
    const firsts = new Map([...calls.toReversed(), ...traced.toReversed()].map((call) => [call.graph, call]));
    const items = firsts.size > 0 ? calls.filter((call) => firsts.get(call.graph) === call) : (this.schedule[0] ?? []);
    return (this.firstGraphs = items.flatMap((item) => this.layouts.of(item)?.graph ?? []));
  }

  stepNumbers(): readonly number[] {
    return this.numbers;
  }

  step(number: number): Step {
    return this.steps.get(number, () => {
      const calls = once(() => (this.schedule[number] ?? []).flatMap((item) => this.call(step, item) ?? []));
      const step: Step = {
        rank: this,
        number,
        get calls() {
          return calls();
        },
      };
      return step;
    });
  }

  recordings(step: number): Recording[] {
    const { traces } = this.reader;
    return this.tracesOf(step).map((trace) => {
      const { graphId, opName, slot } = traces.seriesOf(trace);
      return { file: traces.file.path, series: `${graphId}/${opName}:${slot}`, read: () => traces.read(trace) };
    });
  }

  overflowedFiles(): ReadonlySet<string> {
    return new Set();
  }

  isKnownFinite(step: number): boolean {
    const isWhole = (item: Item): boolean =>
      Boolean(item.graph && !item.isPartial && item.traces.end > item.traces.start);
    return (
      (this.schedule[step] ?? []).every(isWhole) &&
      this.tracesOf(step).every((trace) => this.reader.traces.showsFinite(trace))
    );
  }

  private tracesOf(step: number): number[] {
    const numbers: number[] = [];
    for (const item of this.schedule[step] ?? []) {
      if (item.graph) for (let trace = item.traces.start; trace < item.traces.end; trace++) numbers.push(trace);
    }
    return numbers;
  }

  private call(step: Step, item: Item): CompiledCall | undefined {
    const laidOut = this.layouts.of(item);
    if (!laidOut) return undefined;
    const runs: FlowRun[] = [];
    const call = { step, runs };
    runs.push(new FlowRun(call, laidOut.graph, { ...laidOut.values, later: (weight) => nextUse(call, weight) }));
    return call;
  }
}
