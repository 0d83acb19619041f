/** Tests conditions on many tensors at once, so that the workers stay busy and each file is swept once. */
import { UserError } from '../common/errors';
import { ensure } from '../common/collections';
import { saturationOf } from '../tensor/saturation';
import { countInRange, measureChange, recordedStatistics, sweepNonFinite, sweepStatistics } from '../tensor/statistics';
import type { DenseTensor } from '../tensor/storage';
import { withRemedy } from '../tensor/summary';
import { elementCount, type Missing, type Reading, type Tensor } from '../tensor/types';
import { comparesSteps, type Condition, countsInRange, isOverflow } from './conditions';
import { type Kept, needsElements } from './measurements';
import { decide, type Measured, type Verdict } from './verdict';

export interface Trial {
  readonly condition: Condition;
  readonly current: Reading;
  /** Asked for only by conditions that compare steps. */
  readonly previous: () => Reading;
  /** For a tensor without elements, what was measured for this condition while it had them. */
  readonly kept?: Kept;
}

export interface JudgeOptions {
  readonly signal?: AbortSignal;
  /** The fraction of the work that is done, from 0 to 1. */
  readonly onProgress?: (fraction: number) => void;
}

/** How many trials measure a range or a change at the same time. */
const AT_ONCE = 8;

const withoutValue = ({ reason, damaged }: Missing): Verdict => ({ outcome: damaged ? 'undecided' : 'absent', reason });

const keyOf = (tensor: DenseTensor): unknown =>
  tensor.kind === 'stored' ? `${tensor.file} ${tensor.offset} ${elementCount(tensor.shape)} ${tensor.dtype}` : tensor;

interface Wanted {
  readonly tensor: DenseTensor;
  full: boolean;
  result?: Measured | UserError;
}

/** Statistics of each trial's tensor, or only its counts of NaN and infinity where no trial needs more. */
async function sweep(trials: readonly Trial[], { signal, onProgress }: JudgeOptions) {
  const wanted = new Map<unknown, Wanted>();
  const entries = trials.map(({ condition, current }) => {
    if (current.kind === 'missing' || current.kind === 'summary') return undefined;
    const entry = ensure(wanted, keyOf(current), (): Wanted => ({ tensor: current, full: false }));
    entry.full ||= isOverflow(condition) ? saturationOf(current) !== undefined : !comparesSteps(condition);
    return entry;
  });
  let done = 0;
  for (const full of [true, false]) {
    const group = [...wanted.values()].filter((entry) => entry.full === full);
    const results = await (full ? sweepStatistics : sweepNonFinite)(
      group.map(({ tensor }) => tensor),
      { signal, onProgress: (_, fraction) => onProgress?.((done + fraction * group.length) / wanted.size) },
    );
    group.forEach((entry, i) => {
      const result = results[i]!;
      entry.result = result instanceof UserError ? result : { count: elementCount(entry.tensor.shape), ...result };
    });
    done += group.length;
  }
  return entries.map((entry) => entry?.result);
}

/** Decides a condition that takes another pass over the elements. */
async function measureMore(trial: Trial, tensor: Tensor, measured: Measured, signal?: AbortSignal): Promise<Verdict> {
  const { condition } = trial;
  const { range_start_inclusive: low, range_end_inclusive: high, rtol, atol } = condition.parameters;
  try {
    if (countsInRange(condition)) {
      return decide(condition, { ...measured, inRange: await countInRange(tensor, low!, high!, signal) });
    }
    const previous = trial.previous();
    if (previous.kind === 'missing') {
      return { ...withoutValue({ ...previous, reason: `it has no previous value: ${previous.reason}` }), measured };
    }
    if (previous.kind === 'summary' && elementCount(previous.shape) > 1) {
      return { outcome: 'absent', reason: 'only statistics were dumped of its previous value', measured };
    }
    if (elementCount(previous.shape) !== measured.count) {
      return { outcome: 'absent', reason: 'its previous value has another size', measured };
    }
    return decide(condition, { ...measured, change: await measureChange(tensor, previous, { rtol, atol, signal }) });
  } catch (error) {
    if (error instanceof UserError) return { outcome: 'undecided', reason: error.message };
    throw error;
  }
}

/** The verdict of each trial, in order. Only an abort rejects. */
export async function judge(trials: readonly Trial[], options: JudgeOptions = {}): Promise<Verdict[]> {
  const swept = await sweep(trials, options);
  const verdicts = new Array<Verdict>(trials.length);
  const later: (() => Promise<unknown>)[] = [];
  trials.forEach((trial, i) => {
    const { condition, current } = trial;
    const measured = swept[i]!;
    if (current.kind === 'missing') verdicts[i] = withoutValue(current);
    else if (elementCount(current.shape) === 0) verdicts[i] = { outcome: 'absent', reason: 'it has no elements' };
    else if (current.kind === 'summary') {
      const verdict = decide(condition, { ...recordedStatistics(current), ...trial.kept }, current);
      verdicts[i] = 'reason' in verdict ? { ...verdict, reason: withRemedy(verdict.reason, current) } : verdict;
    } else if (measured instanceof UserError) verdicts[i] = { outcome: 'undecided', reason: measured.message };
    else if (!needsElements(condition)) verdicts[i] = decide(condition, measured, current);
    else later.push(async () => (verdicts[i] = await measureMore(trial, current, measured, options.signal)));
  });
  for (let start = 0; start < later.length; start += AT_ONCE) {
    await Promise.all(later.slice(start, start + AT_ONCE).map((measure) => measure()));
  }
  return verdicts;
}
