/** Tests watchpoints on a value, on some operators or on a step. */
import type { Launch, Step } from '../run/run';
import { originOf } from '../source/port-value';
import { missing, type Reading } from '../tensor/types';
import type { Value } from '../tensor/value';
import { thresholdsOf } from './conditions';
import { judge, type JudgeOptions, type Trial } from './judge';
import { keptOf } from './measurements';
import { atOrigin } from './origin';
import { isOfUnusedBranch } from './unused-branch';
import { compareSubjects, conditionOn, initialSubject, readingOf, resultsOf, type Subject } from './subjects';
import { subjectsIn, weightsIn } from './subjects';
import { type Comparison, isSpoilt, type Verdict } from './verdict';
import type { Watchpoint } from './watchpoint';

export interface Hit {
  readonly watchpoint: Watchpoint;
  readonly subject: Subject;
  readonly comparisons: readonly Comparison[];
  /** The actual values and their thresholds, such as `max 12.5 > 10`. */
  readonly detail: string;
}

/** A tensor that should have been tested and could not be. */
export interface Unchecked {
  readonly watchpoint: Watchpoint;
  readonly subject: Subject;
  readonly reason: string;
  /** True if the tensor was read, and it is a NaN that keeps the condition from being decided. */
  readonly spoilt: boolean;
}

export interface Report {
  /** By call, then pass, then data flow, then in the order of the watchpoints. */
  readonly hits: readonly Hit[];
  readonly unchecked: readonly Unchecked[];
  /** For each watchpoint, how many tensors it was decided on. */
  readonly checked: readonly number[];
  /** For each watchpoint, how many of its tensors the dump was not meant to hold, or to hold enough of. */
  readonly absent: readonly number[];
  /** The values that were tested. */
  readonly readings: readonly Reading[];
}

interface Test extends Trial {
  readonly watchpoint: Watchpoint;
  readonly subject: Subject;
}

export function testsOf(subjects: readonly Subject[], watchpoints: readonly Watchpoint[]): Test[] {
  const tests: Test[] = [];
  for (const found of subjects) {
    for (const watchpoint of watchpoints) {
      const condition = conditionOn(watchpoint, found);
      if (!condition) continue;
      const subject = condition.name === 'TensorInitialization' ? initialSubject(found) : found;
      const [current, kept] = [subject.current(), keptOf(subject, condition)];
      tests.push({ watchpoint, subject, condition, current, kept, previous: () => subject.previous() });
    }
  }
  return tests;
}

/** For a what-if value, how the recorded one fares under the same condition. */
async function whatIfNote({ condition, current, previous }: Trial, signal?: AbortSignal): Promise<string> {
  if (current.kind !== 'stored' || !current.recorded) return '';
  const [verdict] = await judge([{ condition, current: current.recorded, previous }], { signal });
  const recorded = verdict?.outcome === 'hit' ? verdict.detail : verdict?.outcome === 'clear' ? 'no hit' : 'unknown';
  return ` (what-if; recorded: ${recorded})`;
}

async function checkSubjects(
  subjects: readonly Subject[],
  watchpoints: readonly Watchpoint[],
  options: JudgeOptions = {},
): Promise<Report> {
  const tests = testsOf(subjects, watchpoints);
  const verdicts = await judge(tests, options);
  const [hits, unchecked] = [[] as Hit[], [] as Unchecked[]];
  const [checked, absent] = [watchpoints.map(() => 0), watchpoints.map(() => 0)];
  for (const [i, test] of tests.entries()) {
    const { watchpoint, subject, condition } = test;
    const wantsOrigin = watchpoint.filter.origin === true || condition.name === 'OperatorOverflow';
    const verdict = wantsOrigin ? await atOrigin(subject, condition, verdicts[i]!, options.signal) : verdicts[i]!;
    if (verdict.outcome === 'undecided') {
      unchecked.push({ watchpoint, subject, reason: verdict.reason, spoilt: isSpoilt(verdict) });
    } else (verdict.outcome === 'absent' ? absent : checked)[watchpoints.indexOf(watchpoint)]!++;
    if (verdict.outcome !== 'hit') continue;
    if (watchpoint.filter.used && (await isOfUnusedBranch(subject, options.signal))) continue;
    hits.push({
      watchpoint,
      subject,
      comparisons: verdict.comparisons,
      detail: verdict.detail + (await whatIfNote(test, options.signal)),
    });
  }
  hits.sort((a, b) => compareSubjects(a.subject, b.subject));
  return { hits, unchecked, checked, absent, readings: tests.map(({ current }) => current) };
}

/** Tests every result, input and weight of the step that the watchpoints select. Only an abort rejects. */
export const checkStep = (step: Step, watchpoints: readonly Watchpoint[], options?: JudgeOptions): Promise<Report> =>
  checkSubjects(subjectsIn(step), watchpoints, options);

/** Tests what these operators of one step make. Watchpoints for weights test the weights that they read or update. */
export function checkLaunches(
  launches: readonly Launch[],
  watchpoints: readonly Watchpoint[],
  options?: JudgeOptions,
): Promise<Report> {
  const step = launches[0]?.run.call.step;
  const operands = launches.flatMap(({ node }) => node.operands.map((port) => port.node));
  const names = new Set(operands.filter(({ kind }) => kind === 'weight').map(({ name }) => name));
  const wanted = step && watchpoints.some(({ preset }) => preset.target === 'weight');
  const weights = wanted ? weightsIn(step).filter(({ port }) => names.has(port.node.name)) : [];
  return checkSubjects([...launches.flatMap(resultsOf), ...weights], watchpoints, options);
}

/** Tests the watchpoint's condition on a value of the program or of an expression, whatever the preset's target. */
export async function checkValue(watchpoint: Watchpoint, value: Value, signal?: AbortSignal): Promise<Verdict> {
  const origin = originOf(value);
  const made = origin && resultsOf({ run: origin.run, node: origin.port.node })[origin.port.slot];
  const goesByType = watchpoint.preset.target === 'activation' && thresholdsOf(watchpoint.condition).length === 0;
  const condition = goesByType ? made && conditionOn(watchpoint, made) : watchpoint.condition;
  if (!condition) return { outcome: 'absent', reason: 'no ReLU, Tanh or Sigmoid made it, so it needs a threshold' };
  const previous = () => readingOf((value.kind === 'tensor' && value.previous?.()) || missing('none is known'));
  // What an index keeps of a weight is its update, whereas a variable holds the weight as the call found it.
  const kept = made && made.port.node.kind !== 'weight' ? keptOf(made, condition) : undefined;
  const [verdict] = await judge([{ condition, current: readingOf(value), kept, previous }], { signal });
  return made && condition.name === 'OperatorOverflow' ? atOrigin(made, condition, verdict!, signal) : verdict!;
}
