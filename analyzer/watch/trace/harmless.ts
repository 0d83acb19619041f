/** Collects the NaNs and infinities that reach no symptom, each place once however many steps repeat it. */
import { causesOf } from './search/causes';
import { maskOf } from './explanation/effects';
import { originOf } from './explanation/findings';
import { ANY } from './values/health';
import { linkOf, mention } from './explanation/links';
import { type Spot, valuesOf } from './values/spots';
import type { Survey } from './values/survey';
import type { Outcome } from './values/outcome';
import type { Harmless } from './types';

async function whyHarmless(survey: Survey, spot: Spot, outcomes: readonly Outcome[]): Promise<string> {
  const isSkipped = outcomes.some(({ kind, spot: { run } }) => kind === 'skipped' && run.call === spot.run.call);
  if (isSkipped && spot.node.pass !== 'forward') return 'No weight takes it, as when a loss scaler skips the step.';
  const isSideResult = valuesOf(spot).indexOf(spot) > 0 && !spot.target;
  const mask = isSideResult ? undefined : await maskOf(survey, spot);
  return mask ? `${mention(linkOf(survey.program, mask))} masks it.` : 'It reaches no output and no weight.';
}

export class HarmlessList {
  private readonly places = new Map<string, Harmless>();
  /** By place and kinds, the values that were found to inherit their bad elements. */
  private readonly heirs = new Set<string>();

  get entries(): Harmless[] {
    return [...this.places.values()];
  }

  /** Takes the bad values of one step that do no harm. */
  async add(survey: Survey, spots: readonly Spot[], outcomes: readonly Outcome[]): Promise<void> {
    for (const spot of spots) {
      const { rank, number } = spot.run.call.step;
      const place = [rank.id, spot.run.graph.id, spot.node.index].join();
      const heir = `${place}:${spot.health?.kinds}`;
      if (this.heirs.has(heir)) continue;
      const entry = this.places.get(place) ?? (await this.describe(survey, spot, outcomes));
      if (entry) this.places.set(place, entry);
      else this.heirs.add(heir);
      if (entry && entry.steps.at(-1) !== number) entry.steps.push(number);
    }
  }

  /** Takes back what was said of the latest step. */
  forget(step: number): void {
    for (const [place, { steps }] of this.places) {
      if (steps.at(-1) === step) steps.pop();
      if (steps.length === 0) this.places.delete(place);
    }
  }

  private async describe(survey: Survey, spot: Spot, outcomes: readonly Outcome[]): Promise<Harmless | undefined> {
    const found = await causesOf(survey, { spot, kinds: ANY }, true);
    if (!found.fresh) return undefined;
    const { origin } = await originOf(survey, { hop: { spot, kinds: ANY }, found });
    const reason = `${origin.reason} ${await whyHarmless(survey, spot, outcomes)}`;
    return { ...origin, reason, remedy: undefined, steps: [] };
  }
}
