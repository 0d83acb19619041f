/** What the recorder is told about eager code, whichever the framework. */
import { UserError } from '../common/errors';
import type { Observations } from './framework';
import { type RecordOptions, stepSpans } from './options';

export const EAGER_WARNINGS = {
  eagerFailed:
    'Eager code is not recorded from here on, because the recorder failed: %s. The training is not affected.',
  noEager: 'MindSpore %s cannot be recorded eagerly. 2.7 and later can.',
  unfed: "The reference has no batch that fits the script's tensor of %s, which keeps its own values.",
};

const isSelective = ({ operators = [], cells = [], statisticsOnly }: RecordOptions): boolean =>
  operators.length + cells.length > 0 || statisticsOnly === true;

export function eagerSettings(options: RecordOptions): object {
  const { eager = false, steps, feedPlan } = options;
  return { isEager: eager, isSelective: isSelective(options), spans: stepSpans(steps), feed: feedPlan };
}

export function checkEager(options: RecordOptions): void {
  if (options.eager && isSelective(options)) {
    throw new UserError(
      'An eager run is recorded whole. Choose its steps, and leave out operators, cells and statisticsOnly.',
    );
  }
}

/** Why a script that ran eagerly, and well, left no step. */
export const explainEagerEmptiness = ({ compiled, steps: count }: Observations, { steps }: RecordOptions): string =>
  compiled && steps
    ? `Nothing was recorded. The script ran ${count} steps, counted from 0, and none of the steps ${steps} was among them.`
    : 'Nothing was recorded: the script ran no operator in a layer, under a gradient, or in a function that it would compile.';
