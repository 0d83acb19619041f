/** Orders one step's files into runs of graphs, and those into calls. Only times can be trusted for that. */
import { groupBy, once } from '../../common/collections';
import type { Step } from '../../run/run';
import { countWhile } from '../../common/search';
import { DumpCall } from './call';
import { fileOf, isParameterEntry, type Entry } from './files/entry';
import { splitTurns } from './files/turns';
import type { RecordedRun } from './graph-run';
import type { DumpGraph } from './graph/node';
import type { Prediction } from './join/numbering';
import type { RankFiles } from './rank-files';

const takesOnlyArguments = (graph: DumpGraph) =>
  graph.nodes.some(({ kind }) => kind === 'input') && !graph.nodes.some(({ kind }) => kind === 'carried');

export class DumpStep implements Step {
  readonly calls: readonly DumpCall[];

  constructor(
    readonly rank: RankFiles<DumpStep>,
    readonly number: number,
  ) {
    const listings = rank.listingsOf(number);
    const all = once(() => listings.flatMap(({ entries }) => entries).sort((a, b) => a.time - b.time));
    const runs = listings.flatMap(({ folder, entries }) => this.runsIn(folder, entries, all));
    const parameters = listings.flatMap(({ entries }) => entries.filter(isParameterEntry));
    this.calls = this.splitCalls(
      runs.sort((a, b) => a.turn.start - b.turn.start),
      parameters.sort((a, b) => a.time - b.time),
    );
    if (this.outlastsNextStep()) {
      rank.log.report(
        rank.folder,
        'it holds more than one run, whose calls now share each step; dump into an empty folder',
      );
    }
  }

  /** A second run adds its files to the first's, so a graph seems to be called again after the next step has begun. */
  private outlastsNextStep(): boolean {
    const firsts = this.calls.flatMap(({ runs }) => runs.slice(0, 1));
    const repeats = new Set([...groupBy(firsts, ({ graph }) => graph).values()].flatMap((runs) => runs.slice(1)));
    const again = firsts.findLast((run) => repeats.has(run));
    const time = again
      ?.launched()
      .map((node) => again.timeOf(node))
      .find(Boolean);
    const next = time && this.rank.stepNumbers().find((number) => number > this.number);
    return Boolean(next && this.rank.entriesOf(next).some((entry) => entry.time < time));
  }

  private runsIn(folder: number, entries: readonly Entry[], all: () => readonly Entry[]): RecordedRun[] {
    const { log } = this.rank;
    const kernels = entries.filter((entry) => !isParameterEntry(entry));
    const prediction = this.rank
      .catalogue()
      .numbering(folder)
      .predict(new Set(kernels.map(({ name }) => name)));
    const graphOf = graphFinder(this.rank.catalogue().graphsIn(folder), prediction);
    return [...groupBy(kernels, ({ name }) => graphOf(name))].flatMap(([graph, own]) => {
      if (!graph) {
        for (const entry of own) log.report(fileOf(entry), 'the graph that wrote it cannot be told');
        return [];
      }
      const foreignTimes = () => {
        const owned = new Set(own);
        return all().flatMap((entry) => (owned.has(entry) ? [] : entry.time));
      };
      return splitTurns(own, foreignTimes, log).map((turn) => ({ graph, turn, prediction }));
    });
  }

  /** Parameter files are written when a call ends. Where a call may have none, a graph that takes arguments starts one. */
  private splitCalls(runs: readonly RecordedRun[], parameters: readonly Entry[]): DumpCall[] {
    const writtenBefore = (run: RecordedRun) => countWhile(parameters, ({ time }) => time < run.turn.start);
    const everyEndIsMarked = parameters.length > 0 && (this.rank.settings().device ?? 'CPU') === 'CPU';
    const calls: { runs: RecordedRun[]; firstParameter: number }[] = [];
    for (const run of runs) {
      const current = calls.at(-1);
      const firstParameter = writtenBefore(run);
      const continues =
        current?.firstParameter === firstParameter && (everyEndIsMarked || !takesOnlyArguments(run.graph));
      if (continues) current.runs.push(run);
      else calls.push({ runs: [run], firstParameter });
    }
    return calls.map(
      ({ runs, firstParameter }, i) =>
        new DumpCall(this, runs, parameters.slice(firstParameter, calls[i + 1]?.firstParameter)),
    );
  }
}

/** Finds the graph behind an operator's name, among those that share a folder. */
function graphFinder(graphs: readonly DumpGraph[], prediction: Prediction): (name: string) => DumpGraph | undefined {
  if (graphs.length === 1) return () => graphs[0];
  const owners = new Map<string, DumpGraph | undefined>();
  for (const graph of graphs) {
    for (const node of graph.nodes) {
      const predicted = prediction.nameOf(node);
      for (const name of predicted === undefined ? prediction.rivalNames(node) : [predicted]) {
        owners.set(name, !owners.has(name) || owners.get(name) === graph ? graph : undefined);
      }
    }
  }
  return (name) => owners.get(name);
}
