/** Tests the library's watchpoints, and reports failures under MindInsight's error codes. */
import { groupBy } from '../analyzer/common/collections';
import type { GraphRun } from '../analyzer/run/run';
import { missing, type Reading } from '../analyzer/tensor/types';
import { comparesSteps, isOverflow } from '../analyzer/watch/conditions';
import { judge, type JudgeOptions, type Trial } from '../analyzer/watch/judge';
import { isMarkedByDevice } from '../analyzer/watch/origin';
import { eachStep, type StepWork } from '../analyzer/watch/step-loop';
import { isSpoilt, type Verdict } from '../analyzer/watch/verdict';
import type { DebuggerTensor } from './node';
import { SelectionScreen } from './screen';
import { ErrorCode, type Outcome, type Watchpoint, WatchpointHit } from './watchpoint';

interface Test extends Trial {
  readonly watchpoint: Watchpoint;
  readonly tensor: DebuggerTensor;
  readonly run: GraphRun | undefined;
  readonly turn: number;
}

const CONSTANT = missing('constants are not checked');

/** The tensor where its graph last ran. An undumped step in between may have run it too, so the search ends there. */
function previousOf(tensor: DebuggerTensor): Reading {
  const { view, source } = tensor.node;
  for (let step = tensor.iteration - 1; view.rank.stepNumbers().includes(step); step--) {
    const launch = view.lastLaunchIn(step, source);
    if (launch) return tensor.readIn(launch.run, launch.node);
  }
  return missing('the iteration before it was not dumped');
}

function testsOf(watchpoint: Watchpoint, tensor: DebuggerTensor): Test[] {
  const { view, source } = tensor.node;
  const { condition } = watchpoint.condition;
  const runs = view.runsIn(tensor.iteration);
  const isComputed = source.kind === 'kernel' || source.kind === 'view' || source.kind === 'carried';
  return (isComputed && runs.length > 0 ? runs : [runs.at(-1)]).map((run, turn) => {
    const current = source.kind === 'constant' ? CONSTANT : tensor.readIn(run);
    return { watchpoint, tensor, run, turn, condition, current, previous: () => previousOf(tensor) };
  });
}

/** A device's mark needs no elements. */
function markVerdict({ current }: Test): Verdict {
  if (current.kind === 'missing') return { outcome: current.damaged ? 'undecided' : 'absent', reason: current.reason };
  return isMarkedByDevice(current) ? { outcome: 'hit', comparisons: [], detail: '' } : { outcome: 'clear' };
}

async function verdictsOf(tests: readonly Test[], options: JudgeOptions): Promise<Verdict[]> {
  const goesByMark = ({ condition }: Test) => condition.name === 'OperatorOverflow';
  const judged = (
    await judge(
      tests.filter((test) => !goesByMark(test)),
      options,
    )
  ).values();
  return tests.map((test) => (goesByMark(test) ? markVerdict(test) : judged.next().value!));
}

/** Undefined for a tensor that was tested and did not hit. */
function outcomeOf({ condition }: Test, verdict: Verdict): Outcome | undefined {
  const { measured } = verdict;
  const reason = 'reason' in verdict ? verdict.reason : undefined;
  const nonFinite =
    (measured?.nanCount ? ErrorCode.nan : 0) |
    (measured?.positiveInfCount || measured?.negativeInfCount ? ErrorCode.inf : 0);
  const lacksPrevious = comparesSteps(condition) && measured && !measured.change;
  const errorCode = (isOverflow(condition) ? 0 : nonFinite) | (lacksPrevious ? ErrorCode.noPrevious : 0);
  if (errorCode !== 0) return { errorCode, reason: lacksPrevious ? reason : undefined };
  // A NaN in the previous tensor makes the ratio NaN, which passes no threshold.
  if (verdict.outcome === 'clear' || isSpoilt(verdict)) return undefined;
  if (verdict.outcome !== 'hit') return { errorCode: ErrorCode.noValue, reason };
  return { errorCode, actual: Object.fromEntries(verdict.comparisons.map((one) => [one.parameter, one.actual])) };
}

/** Inputs are written when the call ends, and weights are as the iteration left them. Tensors without a value come last of all. */
function timeOf({ run, tensor }: Test, { errorCode }: Outcome): number {
  if (!run || errorCode === ErrorCode.noValue) return Number.MAX_VALUE;
  const { source } = tensor.node;
  if (source.kind === 'weight') return Number.MAX_SAFE_INTEGER;
  const last = source.kind === 'carried' ? run : run.call.runs.at(-1)!;
  return run.timeOf(source) ?? (last.timeOf(last.launched().at(-1) ?? source) ?? 0) + 0.5;
}

interface Result {
  readonly test: Test;
  readonly outcome: Outcome;
  /** The dump was not meant to hold the tensor. */
  readonly optional: boolean;
  readonly time: number;
}

function inTimeOrder(results: Result[]): Result[] {
  const position = ({ test, time }: Result) =>
    time === Number.MAX_VALUE ? 0 : test.tensor.node.source.index + test.tensor.slot / 2 ** 20;
  return results.sort((a, b) => a.time - b.time || position(a) - position(b));
}

export async function checkWatchpoints(
  watchpoints: readonly Watchpoint[],
  errorOnNoValue: boolean,
  options: JudgeOptions,
): Promise<WatchpointHit[]> {
  const pairs = watchpoints.flatMap((watchpoint) => watchpoint.tensors.map((tensor) => ({ watchpoint, tensor })));
  const steps = [...groupBy(pairs, ({ tensor }) => tensor.iteration)].sort(([a], [b]) => a - b).map(([, step]) => step);
  const effective = new Set<Watchpoint>();
  const wantsFinite = !errorOnNoValue && watchpoints.every(({ condition }) => condition.name === 'TensorOverflow');
  const screen = wantsFinite ? new SelectionScreen() : undefined;
  const work: StepWork<typeof pairs, Result[]> = {
    canScreen: () => screen !== undefined && effective.size === watchpoints.length,
    screened: async (step) => ((await screen!.isClean(step, options.signal)) ? [] : undefined),
    async inFull(step, { signal }) {
      const tests = step.flatMap(({ watchpoint, tensor }) => testsOf(watchpoint, tensor));
      const verdicts = await verdictsOf(tests, { signal });
      const results = tests.flatMap((test, i) => {
        const verdict = verdicts[i]!;
        const optional = verdict.outcome === 'absent' && !verdict.measured;
        if (!optional) effective.add(test.watchpoint);
        const outcome = outcomeOf(test, verdict);
        return outcome ? { test, outcome, optional, time: timeOf(test, outcome) } : [];
      });
      if (results.every(({ optional }) => optional)) screen?.learn(step, tests);
      return inTimeOrder(results);
    },
  };
  const found: { hit: WatchpointHit; watchpoint: Watchpoint; optional: boolean }[] = [];
  options.onProgress?.(0);
  for await (const results of eachStep(steps, work, options)) {
    for (const { test, outcome, optional } of results) {
      const { tensor, turn, watchpoint } = test;
      found.push({ hit: new WatchpointHit(tensor, turn, watchpoint.condition, outcome), watchpoint, optional });
    }
  }
  // A watchpoint none of whose tensors could be tested must not look as if it had passed.
  const isWanted = ({ watchpoint, optional }: (typeof found)[number]) =>
    !optional || errorOnNoValue || !effective.has(watchpoint);
  return found.filter(isWanted).map(({ hit }) => hit);
}
