/** Moves the replay to what the user picked in a view. */
import { UserError } from '../../analyzer/errors';
import { positionOfNode } from '../../analyzer/replay/locate';
import { StepPlan } from '../../analyzer/replay/position';
import { requireStep } from '../../analyzer/replay/replay';
import { explanationOf } from '../../analyzer/replay/rules/alerts';
import type { Program } from '../../analyzer/source/program';
import type { SessionParts } from '../feature';
import type { ListedHit, NodePointer } from './protocol';

function stepAt({ run }: Program, at: { rank: number; step: number }) {
  const rank = run.ranks.find(({ id }) => id === at.rank);
  if (!rank) throw new UserError(`Rank ${at.rank} is not in the dump.`);
  requireStep(rank, at.step);
  return rank.step(at.step);
}

export function goToHit({ target: { program }, execution }: SessionParts, hit: ListedHit): void {
  const { index, kernel } = hit.place;
  const plan = new StepPlan(program, stepAt(program, hit.place));
  const position = kernel === undefined ? plan.at(index) : plan.kernels()[kernel];
  const location = position?.moment.visit?.location;
  if (!position || location?.file !== hit.file || location?.line !== hit.line) {
    throw new UserError('The dump or its sources have changed since this hit was listed. Check the run again.');
  }
  if (hit.detail) execution.jumpTo(position, 'exception', explanationOf([hit]));
  else execution.jumpTo(position);
}

export function goToNode({ target: { program }, execution }: SessionParts, pointer: NodePointer): void {
  const runs = stepAt(program, pointer.at).calls.flatMap((call) => call.runs);
  const run = [runs[pointer.at.run], ...runs].find((candidate) => candidate?.graph.id === pointer.graph);
  const node = run?.graph.nodes[pointer.node];
  const position = node && positionOfNode(program, run, node);
  if (!position) throw new UserError(`This node did not run in step ${pointer.at.step}.`);
  execution.jumpTo(position);
}
