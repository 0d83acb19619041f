/** The requests that trace a NaN or Inf, and move the replay along what they find. */
import { UserError } from '../../analyzer/common/errors';
import { positionOfNode } from '../../analyzer/replay/locate';
import { once } from '../../analyzer/common/collections';
import type { Run } from '../../analyzer/run/run';
import { type Trace, type TraceOptions, tracerOf } from '../../analyzer/watch/trace';
import type { Feature } from '../feature';
import type { ArgumentsOf, CustomHandlers } from '../../protocol/adapter';
import type { TraceReport } from '../../protocol/adapter/trace';
import { launchAt, reportOf } from './report';
import { startOf } from './start';

const PROGRESS_MS = 200;

type Search = (options?: TraceOptions) => Promise<Trace>;

export const traceFeature: Feature = (session) => {
  const { client, target, execution } = session;
  let search: AbortController | undefined;
  let last: { readonly run: Run; readonly find: Search } | undefined;
  let lastProgress = 0;

  function onProgress(step: number, fraction: number): void {
    if (performance.now() - lastProgress < PROGRESS_MS) return;
    lastProgress = performance.now();
    client.emit('graphstep/traceProgress', { step, fraction });
  }

  function goTo({ at, explanation }: ArgumentsOf<'graphstep/goToLink'>): void {
    const { run, node } = launchAt(target.program.run, at);
    const position = positionOfNode(target.program, run, node);
    if (!position) throw new UserError(`Step ${at.step} holds nothing that could be read.`);
    execution.jumpTo(position, explanation ? 'exception' : 'goto', explanation);
  }

  function publish(trace: Trace, find: Search): TraceReport {
    last = trace.origin && { run: target.program.run, find };
    const stops = trace.chain.map(({ rank, step, run, node }) => ({
      rank,
      step,
      graph: run.graph.id,
      node: node.index,
    }));
    client.emit('graphstep/tracePath', { stops });
    return reportOf(target.program.run, trace);
  }

  /** Runs a search in place of any other, and moves to the origin that it finds. */
  async function follow(find: Search): Promise<TraceReport | undefined> {
    search?.abort();
    const { signal } = (search = new AbortController());
    const trace = await find({ signal, onProgress }).catch((error: unknown) => {
      if (!signal.aborted) throw error;
    });
    if (!trace || signal.aborted) return undefined;
    const report = publish(trace, find);
    if (report.chain[0]) goTo(report.chain[0]);
    return report;
  }

  const handlers = {
    'graphstep/findFirstNaN': () => follow((options) => tracerOf(target.program).findFirst(options)),
    'graphstep/traceOrigin': (args) => {
      const start = once(() => startOf(session, args));
      return follow(async (options) => tracerOf(target.program).traceFrom(await start(), options));
    },
    'graphstep/traceAgain': async () => {
      const [asked, { run }] = [last, target.program];
      const trace = asked?.run === run ? await asked.find() : undefined;
      return trace && asked === last ? reportOf(run, trace) : undefined;
    },
    'graphstep/traceOfStop': async () => {
      const tracer = tracerOf(target.program);
      const { reason, hits, position } = target.replay.stop;
      if (reason !== 'exception' || hits.length === 0) return undefined;
      for (const launch of position.moment.launches) {
        const find = () => tracerOf(target.program).traceFrom(launch);
        if ((await tracer.verdict(launch)) === 'origin') return publish(await find(), find);
      }
      return undefined;
    },
    'graphstep/cancelTrace': () => search?.abort(),
    'graphstep/goToLink': goTo,
  } satisfies CustomHandlers;
  return { handlers };
};
