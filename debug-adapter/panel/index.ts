/** Answers the graph panel's requests, which protocol/pages/graph.ts declares. */
import { UserError } from '../../analyzer/common/errors';
import { answerOutline } from '../../analyzer/outline';
import { runsOf } from '../../analyzer/replay/lookup';
import type { Graph } from '../../analyzer/run/graph';
import type { GraphRun } from '../../analyzer/run/run';
import type { Program } from '../../analyzer/source/program';
import { comparerOf } from '../../analyzer/watch/compare';
import type { DataRequests, Reply, RequestArguments, RunAddress, RunSummary } from '../../protocol/pages/graph';
import type { RequestOf } from '../../protocol/pages';
import { readTensor } from './details';
import { shades } from './shades';
import { subjectOf } from './subject';
import { statisticsOf, valuePage } from './values';

/** Where the replay stands. */
export interface PanelContext {
  readonly program: Program;
  readonly run: GraphRun;
}

/** Rejects with a message for the user when the request names something that the dump lacks. */
export async function handlePanelRequest(context: PanelContext, request: unknown): Promise<unknown> {
  if (!isRequest(request)) throw new UserError('This is not a request of the graph panel.');
  if (request.kind === 'locate') return locate(context, request.arguments);
  const { program } = context;
  const run = runAt(context, request.arguments.at);
  const subject = () => subjectOf(program, run, request.arguments.at);
  switch (request.kind) {
    case 'statistics':
      return await statisticsOf(readTensor(run, request.arguments.tensor));
    case 'values':
      return valuePage(readTensor(run, request.arguments.tensor), request.arguments.window);
    case 'shades':
      // This throws where there is no baseline.
      if (request.arguments.measure === 'error') comparerOf(program);
      return await shades(subject(), run, program.run.dialect, request.arguments.measure, request.arguments.ids);
    default:
      return answerOutline(subject(), request);
  }
}

function isRequest(request: unknown): request is RequestOf<DataRequests> {
  const { kind, arguments: args } = (request ?? {}) as { kind?: unknown; arguments?: unknown };
  return args instanceof Object && (kind === 'locate' || 'at' in args);
}

function locate(context: PanelContext, { rank, step, graph }: RequestArguments<'locate'>): Reply<'locate'> {
  const runs = runsAt(context, { rank, step });
  // The replay may have moved on since the panel asked. Its next position event then corrects the answer.
  const standing = context.run.graph.id === graph ? runs.indexOf(context.run) : -1;
  const at = { rank, step, run: standing >= 0 ? standing : runs.findIndex((run) => run.graph.id === graph) };
  return { at, ranks: context.program.run.ranks.length, runs: summarise(runs) };
}

function runsAt({ program, run }: PanelContext, place: { rank: number; step: number }): GraphRun[] {
  const { step } = run.call;
  if (step.rank.id === place.rank && step.number === place.step) return runsOf(step);
  const rank = program.run.ranks.find(({ id }) => id === place.rank);
  if (!rank?.stepNumbers().includes(place.step)) {
    throw new UserError(`The dump has no step ${place.step} on rank ${place.rank}.`);
  }
  return runsOf(rank.step(place.step));
}

function runAt(context: PanelContext, at: RunAddress): GraphRun {
  const run = runsAt(context, at)[at.run];
  if (!run) throw new UserError(`That graph did not run in step ${at.step}.`);
  return run;
}

/** Numbers the runs of each graph that ran more than once, such as the body of a loop. */
function summarise(runs: readonly GraphRun[]): RunSummary[] {
  const totals = new Map<Graph, number>();
  const turns = runs.map(({ graph }) => {
    const turn = (totals.get(graph) ?? 0) + 1;
    totals.set(graph, turn);
    return { graph, turn };
  });
  return turns.map(({ graph, turn }) => {
    const total = totals.get(graph);
    return { graph: graph.id, label: `Graph ${graph.id}${total === 1 ? '' : `, run ${turn} of ${total}`}` };
  });
}
