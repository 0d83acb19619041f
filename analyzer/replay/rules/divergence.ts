/** Stops where the run parts from its baseline. */
import type { Program } from '../../source/program';
import { comparerOf } from '../../watch/compare';
import { StepRule } from './step-rule';

export const DIVERGES = {
  label: 'Diverges from baseline',
  description: 'Stop at a line whose inputs agree with those of the launch\'s "baseline", and whose result does not.',
};

/** Throws a UserError if there is no baseline. */
export function divergenceRule(program: Program): StepRule {
  const comparer = comparerOf(program);
  return new StepRule(program, 'exception', DIVERGES.label, async (step, signal) => {
    const { divergences, values } = await comparer.compareStep(step, signal);
    const alerts = divergences.map(({ place, reason }) => ({
      launch: place.launch,
      alert: { title: DIVERGES.label, detail: reason },
    }));
    const [unread] = values.flatMap(({ outcome }) =>
      outcome.state === 'unread' && outcome.damaged ? outcome.reason : [],
    );
    return { alerts, unchecked: values.length === 0 ? 'the baseline has nothing to compare it with' : unread };
  });
}
