/** Answers the graph panel's requests, which webview/graph/protocol.ts declares. */
import { UserError } from '../../analyzer/errors';
import type { Graph } from '../../analyzer/run/graph';
import type { GraphRun, Rank } from '../../analyzer/run/run';
import type { Program } from '../../analyzer/source/program';
import type {
  PanelRequest,
  Reply,
  RequestArguments,
  RequestKind,
  RunAddress,
  RunSummary,
} from '../../webview/graph/protocol';
import { groupContents } from './contents';
import { nodeDetails, nodeOf, readTensor } from './details';
import { Outline } from './outline';
import { statisticsOf, valuePage } from './values';

/** Where the replay stands. */
export interface PanelContext {
  readonly program: Program;
  readonly run: GraphRun;
  readonly rank: Rank;
}

type Handlers = {
  [Kind in RequestKind]: (context: PanelContext, args: RequestArguments<Kind>) => Reply<Kind> | Promise<Reply<Kind>>;
};

const HANDLERS: Handlers = {
  reveal() {
    throw new UserError('Only an editor can reveal a line.');
  },
  locate(context, { rank, step, graph, nodes }) {
    const runs = runsOf(context, rank, step);
    // The replay may have moved on since the panel asked. Its next position event then corrects the answer.
    const standing = context.run.graph.id === graph ? runs.indexOf(context.run) : -1;
    const at = { rank, step, run: standing >= 0 ? standing : runs.findIndex((run) => run.graph.id === graph) };
    const run = runAt(context, at);
    const outline = outlineOf(context.program, run);
    const paths = nodes.map((index) => outline.pathOf(nodeOf(run, index))).filter((path) => path !== undefined);
    return { at, ranks: context.program.run.ranks.length, runs: summarise(runs), paths };
  },
  group(context, { at, id }) {
    const group = outlineOf(context.program, runAt(context, at)).groups.get(id);
    if (!group) throw new UserError(`The graph has no group ${id}.`);
    return groupContents(group);
  },
  node(context, { at, node }) {
    const run = runAt(context, at);
    return nodeDetails(context.program, outlineOf(context.program, run), run, nodeOf(run, node));
  },
  statistics: (context, { at, tensor }) => statisticsOf(readTensor(runAt(context, at), tensor)),
  values: (context, { at, tensor, window }) => valuePage(readTensor(runAt(context, at), tensor), window),
};

/** Rejects with a message for the user when the request names something that the dump lacks. */
export async function handlePanelRequest(context: PanelContext, request: unknown): Promise<unknown> {
  if (!isRequest(request)) throw new UserError('This is not a request of the graph panel.');
  return await dispatch(context, request);
}

function dispatch<Kind extends RequestKind>(context: PanelContext, request: PanelRequest<Kind>) {
  return HANDLERS[request.kind](context, request.arguments);
}

function isRequest(request: unknown): request is PanelRequest {
  const { kind = '', arguments: args } = (request ?? {}) as Partial<PanelRequest>;
  return Object.hasOwn(HANDLERS, kind) && args instanceof Object;
}

function runsOf(context: PanelContext, rankId: number, stepNumber: number): GraphRun[] {
  let { step } = context.run.call;
  if (context.rank.id !== rankId || step.number !== stepNumber) {
    const rank = context.program.run.ranks.find(({ id }) => id === rankId);
    if (!rank?.stepNumbers().includes(stepNumber)) {
      throw new UserError(`The dump has no step ${stepNumber} on rank ${rankId}.`);
    }
    step = rank.step(stepNumber);
  }
  return step.calls.flatMap((call) => call.runs);
}

function runAt(context: PanelContext, at: RunAddress): GraphRun {
  const run = runsOf(context, at.rank, at.step)[at.run];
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

const outlines = new WeakMap<Program, WeakMap<Graph, Outline>>();

/** One outline serves every run of a graph, so that groups keep their ids from step to step. */
function outlineOf(program: Program, { graph, call }: GraphRun): Outline {
  const known = outlines.get(program) ?? new WeakMap<Graph, Outline>();
  const outline =
    known.get(graph) ?? new Outline(graph, (node) => program.placement(call.step.rank, graph, node).groups);
  outlines.set(program, known.set(graph, outline));
  return outline;
}
