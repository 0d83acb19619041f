/** The frames of a stop, and how their statements relate to those around them. */
import type { Launch } from '../run/run';
import type { Location, Visit } from '../source/program';
import { callStack, type Direction, type Position } from './position';

export interface Frame {
  readonly position: Position;
  /** Absent when the position's operators have no line. */
  readonly visit?: Visit;
}

/** Innermost first, and never empty. */
export function framesAt(position: Position): [Frame, ...Frame[]] {
  const { visit } = position.moment;
  return [{ position, visit }, ...callStack(visit?.caller).map((caller) => ({ position, visit: caller }))];
}

/** The position at which the frame's statement ran in the forward pass. */
function forwardPosition({ position, visit }: Frame): Position | undefined {
  if (position.moment.pass === 'forward' && position.moment.visit === visit) return position.plan.at(position.index);
  const { plan } = position;
  return plan.at(plan.moments.findIndex((moment) => moment.pass === 'forward' && moment.visit === visit));
}

/** The operators of a frame: those of the position for the innermost, and those of the calling line for the others. */
export function launchesOf(frame: Frame): readonly Launch[] {
  const isInnermost = frame.visit === frame.position.moment.visit;
  return (isInnermost ? frame.position : forwardPosition(frame))?.moment.launches ?? [];
}

/** The statements of the same function under the same caller, going away from a position of the forward pass. */
function* siblings({ plan, index, moment }: Position, direction: Direction): Generator<Position & { visit: Visit }> {
  const own = moment.visit;
  for (let at = plan.at(index + direction); own && at; at = plan.at(at.index + direction)) {
    const { visit, pass, run } = at.moment;
    if (pass !== 'forward' || run.call !== moment.run.call) return;
    if (!visit || visit.depth > own.depth) continue;
    if (visit.depth < own.depth || visit.functionName !== own.functionName) return;
    yield { ...at, visit };
  }
}

/** Statements are ordered as they stood in the run, since an edited one has no place among the others now. */
const placeOf = ({ ranAt, location }: Visit): Location => ranAt ?? location;
const precedes = (a: Visit, b: Visit): boolean =>
  (placeOf(a).line - placeOf(b).line || placeOf(a).column - placeOf(b).column) < 0;
const followsOnLine = (a: Visit, b: Visit): boolean => placeOf(a).line === placeOf(b).line && precedes(a, b);

/** Whether the position is the second or a later statement of a line such as `a = f(x); b = g(a)`. */
export function continuesLine(position: Position): boolean {
  const [previous] = siblings(position, -1);
  const { visit } = position.moment;
  return previous !== undefined && visit !== undefined && followsOnLine(previous.visit, visit);
}

/** Whether the position is the first statement of a call. Two calls made by one statement count as one. */
export const startsFunction = (position: Position): boolean => siblings(position, -1).next().done === true;

/** The last statement of the line that starts at a position. */
export function endOfLine(position: Position): Position {
  let last = position;
  for (const next of siblings(position, 1)) {
    if (!last.moment.visit || !followsOnLine(last.moment.visit, next.visit)) break;
    last = next;
  }
  return last;
}

/**
 * The latest run of each statement above the frame's own in the same call, from the top down. Whatever lies further
 * down on the way back belongs to an earlier turn of a loop, or to an earlier call.
 */
export function statementsAbove(frame: Frame): Visit[] {
  const start = frame.visit && forwardPosition(frame);
  if (!frame.visit || !start) return [];
  const above = [];
  for (const { visit } of siblings(start, -1)) {
    if (precedes(visit, above.at(-1) ?? frame.visit)) above.push(visit);
  }
  return above.reverse();
}
