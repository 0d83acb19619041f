/** Source mapping: which line of the user's Python ran when, and which graph value each of its expressions stands for. */
import { LRUCache } from 'lru-cache';
import { ensure, groupBy } from '../common/collections';
import type { Graph, GraphNode } from '../run/graph';
import type { CompiledCall, GraphRun, Rank, Run, Step } from '../run/run';
import type { CallTrace, TraceEvent } from '../run/trace';
import type { Scope } from '../tensor/value';
import { Aligner } from './align/aligner';
import type { Alignment } from './align/alignment';
import { FollowedProgram } from './edits';
import { callSiteFinder } from './files/call-sites';
import type { PythonFile } from './files/python-file';
import { Sources } from './files/sources';
import { SourceTexts } from './files/texts';
import { lineStatus } from './line-status';
import { momentsOf } from './moments';
import { placementOf } from './placement';
import type { LineStatus, Moment, Placement, Program, ProgramAsRun, SourceFile, SourceOptions } from './program';
import { loadPythonParser } from '../python/parse';
import { portValue } from './port-value';
import { TracedCall } from './traced';
import { type Compiled, tracedLineStatus } from './traced/line-status';

export type * from './program';
export { type Holder, holderOf, tracedObjectOf } from './holders';
export { type Origin, originOf, portValue, setBaselines } from './port-value';

/** How many steps are listed in search of a run of some graph. */
const MOST_STEPS_SEARCHED = 4;

export async function openProgram(run: Run, options: SourceOptions = {}): Promise<Program> {
  const sources = new Sources(run, options, await loadPythonParser());
  run.useCallSites?.(callSiteFinder(run.dialect.callMethod, (word) => sources.mentioning(word)));
  const [rank] = run.ranks;
  const traced = rank?.events?.().flatMap(({ enters }) => enters?.file || []) ?? [];
  for (const file of new Set(traced)) sources.traced(file);
  if (traced.length === 0) sources.note(rank?.graphs() ?? []);
  return new FollowedProgram(new MappedProgram(run, sources), sources, options.texts ?? new SourceTexts());
}

/** Reads each call's lines from its trace, and infers them for a call that has none. */
class MappedProgram implements ProgramAsRun {
  private readonly aligner: Aligner;
  private readonly traced = new LRUCache<CallTrace, TracedCall>({ max: 16 });
  private readonly steps = new LRUCache<Step, Moment[]>({ max: 8 });
  private readonly samples = new Map<Rank, CompiledCall[]>();

  constructor(
    readonly run: Run,
    private readonly files: Sources,
  ) {
    this.aligner = new Aligner(files, run.dialect);
  }

  sources(): SourceFile[] {
    return this.files.list();
  }

  moments(step: Step): Moment[] {
    return ensure(this.steps, step, () =>
      step.calls.flatMap((call) => this.tracedCall(call)?.moments(call) ?? momentsOf(call, this.aligner.align(call))),
    );
  }

  lineStatus(path: string, line: number): LineStatus {
    const [rank] = this.run.ranks;
    const file = this.files.open(path);
    const events = rank?.events?.() ?? [];
    const traced = file && events.length > 0 ? tracedLineStatus(file, line, this.compiledIn(file, events)) : undefined;
    if (traced && traced.reason === undefined) return traced;
    const untraced = (rank ? this.sampleCalls(rank) : []).filter((call) => !call.trace?.());
    const alignments: Alignment[] = untraced.map((call) => this.aligner.align(call));
    const inferred = lineStatus(file, line, alignments);
    return traced && inferred.reason !== undefined ? traced : inferred;
  }

  placement(rank: Rank, graph: Graph, node: GraphNode, given?: GraphRun): Placement {
    const run =
      given ??
      this.sampleCalls(rank)
        .flatMap(({ runs }) => runs)
        .find((candidate) => candidate.graph === graph);
    const traced = run && this.tracedCall(run.call);
    if (traced) return traced.placement({ runIndex: run.call.runs.indexOf(run), node });
    const alignment = run && this.aligner.align(run.call);
    const op = run && alignment?.flow.runs[run.call.runs.indexOf(run)]?.[node.index];
    return alignment && op ? placementOf(alignment, op) : { certain: false, groups: [] };
  }

  weights({ call }: GraphRun): Scope {
    const found = new Map<string, { run: GraphRun; node: GraphNode }>();
    for (const run of call.runs) {
      for (const node of run.graph.nodes) if (node.kind === 'weight') ensure(found, node.name, () => ({ run, node }));
    }
    const lookup: Scope['lookup'] = (name) => {
      const weight = found.get(name);
      return weight && portValue(weight.run, { node: weight.node, slot: 0 });
    };
    return { names: () => [...found.keys()], lookup };
  }

  private tracedCall(call: CompiledCall): TracedCall | undefined {
    const trace = call.trace?.();
    return trace && ensure(this.traced, trace, () => new TracedCall(trace, call, this.files));
  }

  private compiledIn(file: PythonFile, events: readonly TraceEvent[]): Compiled[] {
    const byFunction = groupBy(events, ({ enters, ran, leaves }) => enters ?? ran?.function ?? leaves);
    return [...byFunction].flatMap(([compiled, own]) =>
      compiled && !compiled.isHidden && this.files.traced(compiled.file) === file
        ? { function: compiled, reached: own.flatMap(({ ran }) => ran?.span ?? []) }
        : [],
    );
  }

  /** Calls that between them run every graph, as far as the first steps and the last have them. */
  private sampleCalls(rank: Rank): CompiledCall[] {
    return ensure(this.samples, rank, () => {
      const unseen = new Set(rank.graphs());
      const numbers = rank.stepNumbers();
      const calls: CompiledCall[] = [];
      for (const number of new Set([...numbers.slice(0, MOST_STEPS_SEARCHED), ...numbers.slice(-1)])) {
        if (unseen.size === 0) break;
        for (const call of rank.step(number).calls)
          if (call.runs.filter(({ graph }) => unseen.delete(graph)).length) calls.push(call);
      }
      return calls;
    });
  }
}
