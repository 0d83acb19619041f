/** From the numbers that a user or a view gives to the parts of a run. A wrong number throws a UserError. */
import { UserError } from '../common/errors';
import type { GraphRun, Rank, Run, Step } from '../run/run';
import { stepFrom } from './timeline';

export const runsOf = (step: Step): GraphRun[] => step.calls.flatMap(({ runs }) => runs);

export function rankOf({ ranks }: Run, id: number): Rank {
  const rank = ranks.find((candidate) => candidate.id === id);
  if (!rank) throw new UserError(`Rank ${id} is not in the dump. It has ${ranks.map((each) => each.id).join(', ')}.`);
  return rank;
}

/** Throws unless the rank has the step. */
export function requireStep(rank: Rank, number: number): void {
  if (stepFrom(rank, number, 1) === number) return;
  const nearest = [stepFrom(rank, number, -1), stepFrom(rank, number, 1)].filter((step) => step !== undefined);
  const hint = nearest.length > 0 ? `Nearest: ${nearest.join(' and ')}.` : 'It has no steps.';
  throw new UserError(`Step ${number} of rank ${rank.id} is not in the dump. ${hint}`);
}

export function stepAt(run: Run, place: { readonly rank: number; readonly step: number }): Step {
  const rank = rankOf(run, place.rank);
  requireStep(rank, place.step);
  return rank.step(place.step);
}
