/** What the watchpoints on a whole run look for in each step. */
import { UserError } from '../../common/errors';
import { isOperator } from '../../run/graph';
import type { Launch, Step } from '../../run/run';
import type { Program } from '../../source/program';
import { checkStep, sortHits, type Watchpoint } from '../../watch';
import { mention, type Trace, traceLines, tracerOf, whenText } from '../../watch/trace';
import { stepFrom } from '../timeline';
import { alertOf, subjectName } from './alerts';
import type { StepTest } from './step-rule';
import type { Alert } from './stop-rule';

/** The hits of watchpoints. A masked NaN or Inf is marked as harmless, or left out. */
export function watchpointTest(
  program: Program,
  watchpoints: readonly Watchpoint[],
  harmless: 'marked' | 'dropped',
  merged?: ReadonlySet<Watchpoint>,
): StepTest {
  const named = watchpoints.find(({ subject }) => subject)?.subject;
  if (named) throw new UserError(`Only a breakpoint on a line can test ${named.text}. Select by node="…" or op="…".`);
  return async (step, signal) => {
    const report = await checkStep(step, watchpoints, { signal });
    const sorted = await sortHits(program, report.hits, merged, signal);
    const [harmful, masked] = [new Set(sorted.harmful), new Set(harmless === 'marked' ? sorted.harmless : [])];
    const alerts = report.hits
      .filter((hit) => harmful.has(hit) || masked.has(hit))
      .map((hit) => ({
        launch: { run: hit.subject.run, node: hit.subject.operator },
        alert: { ...alertOf(hit), harmless: masked.has(hit) },
      }));
    const findsNaN = watchpoints.some(({ condition }) => condition.name === 'TensorOverflow');
    const open = report.unchecked.find(({ spoilt }) => !spoilt || !findsNaN);
    const isIdle = report.unchecked.length === 0 && report.checked.every((count) => count === 0);
    const idle = isIdle ? 'the dump holds no tensor of that kind there' : undefined;
    return { alerts, unchecked: open ? `${subjectName(open.subject)}: ${open.reason}` : idle };
  };
}

const UNPLACED = 'it holds a NaN or Inf that no operator made, which Find the First NaN shows';

/** The operators at which a NaN or Inf starts, if it goes on to reach an output or a weight. */
export function originTest(program: Program, title: string): StepTest {
  const tracer = tracerOf(program);

  async function readsBadWeight({ run, node }: Launch, signal: AbortSignal): Promise<boolean> {
    for (const { node: weight } of node.operands.filter((port) => port.node.kind === 'weight')) {
      if (!['clean', 'unread'].includes(await tracer.verdict({ run, node: weight }, { signal }))) return true;
    }
    return false;
  }

  async function followsWrongStep({ rank, number }: Step, signal: AbortSignal): Promise<boolean> {
    const before = stepFrom(rank, number - 1, -1);
    return before !== undefined && tracer.goesWrong(rank.step(before), { signal });
  }

  function alertAt(launch: Launch, trace: Trace): Alert {
    const { origin } = trace;
    const isElsewhere = origin && (origin.shownAt.node !== launch.node || origin.step !== launch.run.call.step.number);
    const source = isElsewhere ? [`It comes from ${mention(origin)} (${whenText(origin)}).`] : [];
    return { title, detail: [...source, ...traceLines(trace)].join('\n') };
  }

  return async (step, signal) => {
    const unchecked = await tracer.blindSpot(step, { signal });
    // With an output missing, a bad value may be on its way there.
    if (unchecked === undefined && !(await tracer.goesWrong(step, { signal }))) return { alerts: [] };
    // Once a weight has broken, every later step inherits it. That is no news.
    const isAftermath = await followsWrongStep(step, signal);
    const found: { launch: Launch; trace: Trace }[] = [];
    for (const run of step.calls.flatMap(({ runs }) => runs)) {
      for (const launch of run.graph.nodes.filter(isOperator).map((node) => ({ run, node }))) {
        if ((await tracer.verdict(launch, { signal })) !== 'origin') continue;
        if (isAftermath && (await readsBadWeight(launch, signal))) continue;
        const trace = await tracer.traceFrom(launch, { signal });
        const { origin } = trace;
        const isTold = found.some(
          ({ trace }) => trace.origin?.node === origin?.node && trace.origin?.run === origin?.run,
        );
        const isOld = isAftermath && origin !== undefined && origin.step < step.number;
        if (!isTold && !isOld) found.push({ launch, trace });
      }
    }
    const alerts = found.map(({ launch, trace }) => ({ launch, alert: alertAt(launch, trace) }));
    const isUnplaced = alerts.length === 0 && !isAftermath && unchecked === undefined;
    return { alerts, unchecked: isUnplaced ? UNPLACED : unchecked };
  };
}
