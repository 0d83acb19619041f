/** A rank whose steps hold eager code, alone or between the compiled calls of a dump. */
import { LRUCache } from 'lru-cache';
import { ensure, once } from '../../common/collections';
import type { Dialect } from '../../run/dialect';
import type { Graph } from '../../run/graph';
import type { CompiledCall, GraphRun, Rank, Recording, Step } from '../../run/run';
import type { TraceEvent } from '../../run/trace';
import { lazyStep } from '../common/lazy-step';
import { EagerCall } from './call';
import type { EagerFolder } from './folder';

/** The same call, as a part of another step. */
function adopt(step: Step, call: CompiledCall): CompiledCall {
  const runs: GraphRun[] = [];
  const adopted = { step, runs, trace: () => call.trace?.() };
  for (const run of call.runs) {
    runs.push({
      call: adopted,
      graph: run.graph,
      launched: () => run.launched(),
      timeOf: (node) => run.timeOf(node),
      output: (port) => run.output(port),
      operand: (node, position) => run.operand(node, position),
      updated: (weight) => run.updated(weight),
    });
  }
  return adopted;
}

/** MindSpore's files have the clock of eager records. */
function startOf(call: CompiledCall): number {
  if (call instanceof EagerCall) return call.time;
  const [run] = call.runs;
  const first = run?.launched().find((node) => run.timeOf(node) !== undefined);
  return (first && run?.timeOf(first)) ?? 0;
}

export class EagerRank implements Rank {
  private readonly held = new LRUCache<number, Step>({ max: 4 });
  private readonly steps = new Map<number, WeakRef<Step>>();
  private numbers?: readonly number[];

  /** Those of the first steps, the last one, and all that are compiled. */
  readonly graphs = once((): Graph[] => {
    const { steps } = this.folder;
    const calls = [...steps.slice(0, 2), ...steps.slice(-1)].flatMap((number) => this.step(number).calls);
    return [
      ...new Set([...(this.compiled?.graphs() ?? []), ...calls.flatMap(({ runs }) => runs).map(({ graph }) => graph)]),
    ];
  });

  constructor(
    readonly id: number,
    readonly dialect: Dialect,
    readonly folder: EagerFolder,
    private readonly compiled?: Rank,
  ) {}

  get maySaturate(): boolean | undefined {
    return this.compiled?.maySaturate;
  }

  show(last: number): void {
    this.folder.show(last);
    this.numbers = undefined;
  }

  forget(number: number): void {
    this.steps.delete(number);
    this.held.delete(number);
  }

  events(): TraceEvent[] {
    return [...(this.compiled?.events?.() ?? []), ...this.folder.events()];
  }

  stepNumbers(): readonly number[] {
    const all = () => new Set([...(this.compiled?.stepNumbers() ?? []), ...this.folder.steps]);
    return (this.numbers ??= [...all()].sort((a, b) => a - b));
  }

  /** A step stays the same object for as long as anyone holds it. */
  step(number: number): Step {
    const step = ensure(
      this.held,
      number,
      () => this.steps.get(number)?.deref() ?? lazyStep(this, number, (one) => this.callsOf(one)),
    );
    this.steps.set(number, new WeakRef(step));
    return step;
  }

  recordings(number: number): Recording[] {
    const readings = this.step(number).calls.flatMap((call) => (call instanceof EagerCall ? call.readings() : []));
    const file = this.folder.filesOf(number).recordsFile;
    const own = readings.map((reading, i) => ({ file, series: `eager ${i}`, read: () => reading }));
    return [...(this.compiled?.recordings(number) ?? []), ...own];
  }

  private callsOf(step: Step): CompiledCall[] {
    const compiled = this.compiled?.step(step.number).calls.map((call) => adopt(step, call)) ?? [];
    const eager = this.folder.callsOf(step);
    return eager.length > 0 ? [...compiled, ...eager].sort((a, b) => startOf(a) - startOf(b)) : compiled;
  }
}
