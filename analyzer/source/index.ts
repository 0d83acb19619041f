/** Source mapping: which line of the user's Python ran when, and which graph value each of its expressions stands for. */
import { ensure, RecentCache } from '../run/cache';
import type { Graph, GraphNode } from '../run/graph';
import type { CompiledCall, GraphRun, Rank, Run, Step } from '../run/run';
import type { Scope } from '../tensor/value';
import { Aligner } from './align/aligner';
import type { Alignment } from './align/alignment';
import { callSiteFinder } from './files/call-sites';
import { Sources } from './files/sources';
import { lineStatus } from './line-status';
import { momentsOf } from './moments';
import { placementOf } from './placement';
import type { LineStatus, Moment, Placement, Program, SourceFile, SourceOptions } from './program';
import { loadPythonParser } from './python/parse';
import { portValue } from './port-value';

export type * from './program';
export { type Origin, originOf, portValue, setBaselines } from './port-value';

/** How many steps are listed in search of a run of some graph. */
const MOST_STEPS_SEARCHED = 4;

export async function openProgram(run: Run, options: SourceOptions = {}): Promise<Program> {
  const sources = new Sources(run, options, await loadPythonParser());
  run.useCallSites?.(callSiteFinder(run.dialect.callMethod, (word) => sources.mentioning(word)));
  sources.note(run.ranks[0]?.graphs() ?? []);
  return new AlignedProgram(run, sources);
}

class AlignedProgram implements Program {
  private readonly aligner: Aligner;
  private readonly steps = new RecentCache<Step, Moment[]>(8);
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
    return this.steps.get(step, () => step.calls.flatMap((call) => momentsOf(call, this.aligner.align(call))));
  }

  lineStatus(path: string, line: number): LineStatus {
    const copy = this.files.copies.replacing(path);
    if (copy)
      return { reason: `This file has changed since the run. Set the breakpoint in the recording's copy, ${copy}.` };
    const [rank] = this.run.ranks;
    const alignments: Alignment[] = (rank ? this.sampleCalls(rank) : []).map((call) => this.aligner.align(call));
    return lineStatus(this.files.open(path), line, alignments);
  }

  placement(rank: Rank, graph: Graph, node: GraphNode, given?: GraphRun): Placement {
    const run =
      given ??
      this.sampleCalls(rank)
        .flatMap(({ runs }) => runs)
        .find((candidate) => candidate.graph === graph);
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
