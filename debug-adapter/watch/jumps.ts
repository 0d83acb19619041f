/** Moves the replay to what the user picked in a view. */
import { UserError } from '../../analyzer/common/errors';
import { positionOfNode } from '../../analyzer/replay/locate';
import { runsOf, stepAt } from '../../analyzer/replay/lookup';
import { StepPlan } from '../../analyzer/replay/position';
import { explanationOf } from '../../analyzer/replay/rules/alerts';
import type { SessionParts } from '../feature';
import type { ListedHit, NodePointer } from '../../protocol/adapter/watch';

export function goToHit({ target: { program }, execution }: SessionParts, hit: ListedHit): void {
  const { index, kernel } = hit.place;
  const plan = new StepPlan(program, stepAt(program.run, hit.place));
  const position = kernel === undefined ? plan.at(index) : plan.kernels()[kernel];
  const location = position?.moment.visit?.location;
  if (!position || location?.file !== hit.file || location?.line !== hit.line) {
    throw new UserError('The dump or its sources have changed since this hit was listed. Check the run again.');
  }
  if (hit.detail) execution.jumpTo(position, 'exception', explanationOf([hit]));
  else execution.jumpTo(position);
}

export function goToNode({ target: { program }, execution }: SessionParts, pointer: NodePointer): void {
  const runs = runsOf(stepAt(program.run, pointer.at));
  const run = [runs[pointer.at.run], ...runs].find((candidate) => candidate?.graph.id === pointer.graph);
  const node = run?.graph.nodes[pointer.node];
  const position = node && positionOfNode(program, run, node);
  if (!position) throw new UserError(`This node did not run in step ${pointer.at.step}.`);
  execution.jumpTo(position);
}
