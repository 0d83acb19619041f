/** Stops where the run parts from its baseline. */
import { UserError } from '../../common/errors';
import type { Program } from '../../source/program';
import type { Tolerance } from '../../tensor/difference';
import { comparerFor, comparerOf, DEFAULT_TOLERANCE } from '../../watch/compare';
import { StepRule } from './step-rule';

export const DIVERGES = {
  label: 'Diverges from baseline',
  description: 'Stop at a line whose inputs agree with those of the launch\'s "baseline", and whose result does not.',
  example: 'rtol=1e-3, atol=1e-5',
};

/** Reads settings such as `rtol=1e-3, atol=0`. A bare number is `rtol`. */
function parseTolerance(settings: string): Tolerance {
  const tolerance = { ...DEFAULT_TOLERANCE };
  for (const setting of settings.split(',')) {
    const [, name, text] = /^\s*(?:(rtol|atol)\s*=\s*)?([\d.]\S*)\s*$/.exec(setting) ?? [];
    if (!Number.isFinite(Number(text))) {
      throw new UserError(`Give rtol or atol as numbers of at least 0, such as ${DIVERGES.example}, not ${settings}.`);
    }
    tolerance[name === 'atol' ? 'atol' : 'rtol'] = Number(text);
  }
  return tolerance;
}

/** Throws a UserError if there is no baseline, or the settings are malformed. */
export function divergenceRule(program: Program, settings = ''): StepRule {
  const given = settings.trim();
  const usual = comparerOf(program);
  const comparer = given ? comparerFor(program, usual.baseline, parseTolerance(given)) : usual;
  const label = given ? `${DIVERGES.label}: ${given}` : DIVERGES.label;
  return new StepRule(program, 'exception', label, async (step, signal) => {
    const { divergences, values } = await comparer.compareStep(step, signal);
    const alerts = divergences.map(({ place, reason }) => ({
      launch: place.launch,
      visit: place.visit,
      alert: { title: DIVERGES.label, detail: reason },
    }));
    const [unread] = values.flatMap(({ outcome }) =>
      outcome.state === 'unread' && outcome.damaged ? outcome.reason : [],
    );
    return { alerts, unchecked: values.length === 0 ? 'the baseline has nothing to compare it with' : unread };
  });
}
