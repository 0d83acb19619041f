/** The order of a replay across steps: step by step, and within a step rank by rank. */
import type { Rank } from '../run/run';
import type { Program } from '../source/program';
import { StepPlan, type Direction, type Position } from './position';

/** A step of a rank that has not been read yet. */
interface Slot {
  readonly rank: Rank;
  readonly number: number;
}

/** The index of the first of the ascending numbers that is at least `number`. */
function lowerBound(numbers: readonly number[], number: number): number {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((numbers[middle] ?? Infinity) < number) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The rank's dumped step that is `number`, or else the closest one in a direction. */
export function stepFrom(rank: Rank, number: number, direction: Direction): number | undefined {
  const likeliest = direction > 0 ? Math.max(number, 0) : number;
  if (rank.surelyHas?.(likeliest)) return likeliest;
  const numbers = rank.stepNumbers();
  return numbers[direction > 0 ? lowerBound(numbers, number) : lowerBound(numbers, number + 1) - 1];
}

/** Walks the steps of some ranks. A step is read only when the walk reaches it. */
export class Timeline {
  constructor(
    private readonly program: Program,
    private readonly ranks: readonly Rank[],
  ) {}

  /** The steps beyond `from`, or all of them. Those with nothing to show are among them. */
  *plans(from: StepPlan | undefined, direction: Direction): Generator<StepPlan> {
    let slot = this.slotAfter(from?.step, direction);
    for (; slot; slot = this.slotAfter(slot, direction)) yield new StepPlan(this.program, slot.rank.step(slot.number));
  }

  /** The positions beyond `from`, or all of them, line by line. */
  *positions(from: Position | undefined, direction: Direction): Generator<Position> {
    if (from) yield* within(from.plan.at(from.index + direction), direction);
    for (const plan of this.plans(from?.plan, direction)) yield* within(plan.entrance(direction), direction);
  }

  /** Where a walk in a direction ends. */
  edge(direction: Direction): Position | undefined {
    const [outermost] = this.positions(undefined, direction > 0 ? -1 : 1);
    return outermost;
  }

  private slotAfter(from: Slot | undefined, direction: Direction): Slot | undefined {
    let best: Slot | undefined;
    for (const rank of direction > 0 ? this.ranks : this.ranks.toReversed()) {
      const stillDue = from && (rank.id - from.rank.id) * direction > 0;
      const start = from ? from.number + (stillDue ? 0 : direction) : -direction * Infinity;
      const number = stepFrom(rank, start, direction);
      if (number !== undefined && (!best || (number - best.number) * direction < 0)) best = { rank, number };
    }
    return best;
  }
}

function* within(start: Position | undefined, direction: Direction): Generator<Position> {
  for (let position = start; position; position = position.plan.at(position.index + direction)) yield position;
}
