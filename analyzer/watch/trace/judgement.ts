/** What the steps of one number return and keep, and the way back from what is bad among that. */
import type { Step } from '../../run/run';
import { Walk } from './search/walk';
import type { Outcome } from './values/outcome';
import type { Survey } from './values/survey';
import { outcomesOf } from './values/symptoms';

export interface Judgement {
  readonly outcomes: readonly Outcome[];
  readonly walk: Walk;
}

export async function outcomesIn(survey: Survey, steps: readonly Step[]): Promise<Outcome[]> {
  const outcomes = [];
  for (const call of steps.flatMap(({ calls }) => calls)) outcomes.push(...(await outcomesOf(survey, call)));
  return outcomes;
}

/** The steps have one number. */
export async function judge(survey: Survey, steps: readonly Step[]): Promise<Judgement> {
  const outcomes = await outcomesIn(survey, steps);
  const walk = new Walk(survey, steps[0]?.number);
  await walk.fromOutcomes(outcomes);
  return { outcomes, walk };
}
