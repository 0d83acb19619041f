/** Measures, for an index, what watchpoints need and statistics do not give. */
import type { IndexPlan, Step } from '../run/run';
import { testsOf } from './check';
import { judge } from './judge';
import { needsElements, toMeasurements } from './measurements';
import { subjectsIn } from './subjects';
import { parseWatchpoint, type Watchpoint } from './watchpoint';

/** These answer the recommended set and the checkboxes. The first serves for every threshold on a weight's change. */
const ALWAYS = ['weight_not_changed', 'activation_range'];

export function measuringFor(given: readonly Watchpoint[]): Omit<IndexPlan, 'out'> {
  const watchpoints = [...ALWAYS.map(parseWatchpoint), ...given];
  async function measure(step: Step) {
    const tests = testsOf(subjectsIn(step), watchpoints).filter(({ condition }) => needsElements(condition));
    const verdicts = await judge(tests);
    return new Map(
      tests.flatMap(({ subject, condition }, i) => [
        ...toMeasurements(subject, condition, verdicts[i]?.measured ?? {}),
      ]),
    );
  }
  return { key: watchpoints.map(({ text }) => text).join('\n'), measure };
}
