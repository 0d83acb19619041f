/** The words for where the replay stands. */
import { whereabouts, type Position } from '../analyzer/replay/position';
import type { Run } from '../analyzer/run/run';

const NAMED_OPERATORS = 3;

/** Such as `step 2, forward`. The rank is named only where there are several. */
export function placeLabel(run: Run, position: Position): string {
  const { rank, step, pass } = whereabouts(position);
  const parts = [
    `step ${step}`,
    pass,
    run.ranks.length > 1 && `rank ${rank}`,
    position.moment.run.recorded && 'what-if',
  ];
  return parts.filter(Boolean).join(', ');
}

/** The operator types that run at a position, or else its graph. */
export function operatorsLabel({ moment }: Position): string {
  const types = [...new Set(moment.launches.map(({ node }) => node.type))];
  if (types.length === 0) return moment.run.graph.name;
  return types.slice(0, NAMED_OPERATORS).join(', ') + (types.length > NAMED_OPERATORS ? ', …' : '');
}
