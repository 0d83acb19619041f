/** Where each kind of step ends. */
import type { Direction, Position } from './position';
import type { Timeline } from './timeline';

export type Stride = 'over' | 'in' | 'out' | 'back';

/** Only the forward pass nests. The other passes follow the recorded order, whatever lines they are shown at. */
const depthOf = ({ moment }: Position): number => (moment.pass === 'forward' ? (moment.visit?.depth ?? 0) : 0);

/** Tells whether a step that began at `origin` has arrived. Stepping out of the outermost function leaves the pass. */
export function arrival(stride: Stride, origin: Position): (position: Position) => boolean {
  const depth = depthOf(origin);
  const arrived = (position: Position): boolean => {
    if (stride === 'in') return true;
    if (stride !== 'out') return depthOf(position) <= depth;
    if (depth > 0) return depthOf(position) < depth;
    return position.moment.pass !== origin.moment.pass || position.moment.run.call !== origin.moment.run.call;
  };
  return (position) => position.index === 0 || arrived(position);
}

/** The index of the first kernel that has not run at a line's position: a stop is before its line. */
function pendingKernel({ plan, index }: Position): number {
  const kernels = plan.kernels();
  let pending = kernels.length;
  let nearest = Infinity;
  kernels.forEach((candidate, kernel) => {
    if (candidate.index >= index && candidate.index < nearest) [pending, nearest] = [kernel, candidate.index];
  });
  return index === 0 ? 0 : pending;
}

/** The kernel that ran next, or before, in the recorded order. */
export function adjacentKernel(timeline: Timeline, from: Position, direction: Direction): Position | undefined {
  const target = from.kernel === undefined ? pendingKernel(from) + Math.min(direction, 0) : from.kernel + direction;
  const inStep = from.plan.kernels()[target];
  if (inStep) return inStep;
  for (const plan of timeline.plans(from.plan, direction)) {
    const kernel = plan.kernels().at(direction > 0 ? 0 : -1);
    if (kernel) return kernel;
  }
  return undefined;
}
