/** Hit counts that mean the same in both directions: the nth hit is the nth from the start of the rank's recording. */
import { UserError } from '../../common/errors';
import type { Rank } from '../../run/run';
import type { Program } from '../../source/program';
import type { Cancellation } from '../cancellation';
import type { Position, StepPlan } from '../position';
import { Timeline } from '../timeline';

const COMPARISONS: Readonly<Record<string, (hit: number, count: number) => boolean>> = {
  '': (hit, count) => hit === count,
  '=': (hit, count) => hit === count,
  '==': (hit, count) => hit === count,
  '>': (hit, count) => hit > count,
  '>=': (hit, count) => hit >= count,
  '<': (hit, count) => hit < count,
  '<=': (hit, count) => hit <= count,
  '%': (hit, count) => hit % count === 0,
};

/** Turns `3`, `>= 3` or `% 3` into a test of a hit's number, which counts from 1. */
export function parseHitCondition(text: string): (hit: number) => boolean {
  const [, operator = '?', digits] = /^\s*([<>=%]*)\s*(\d+)\s*$/.exec(text) ?? [];
  const compare = COMPARISONS[operator];
  const count = Number(digits);
  if (!compare) throw new UserError('Give a whole number, alone or after ==, >, >=, <, <= or %.');
  if (!operator.startsWith('>') && count < (operator === '<' ? 2 : 1)) throw new UserError('Hits count from 1.');
  return (hit) => compare(hit, count);
}

/** The hits of one step, and how many came before it. */
interface Tally {
  readonly plan: StepPlan;
  readonly indexes: readonly number[];
  readonly before: number;
}

/** Numbers hits. It remembers one step for each rank, and counts its way from there to the step asked about. */
export class HitCounter {
  private readonly tallies = new Map<Rank, Tally>();

  constructor(
    private readonly program: Program,
    private readonly isHit: (position: Position, cancellation: Cancellation) => Promise<boolean>,
  ) {}

  /** The number of the hit at a position. */
  async numberOf({ plan: { step }, index }: Position, cancellation: Cancellation): Promise<number> {
    let tally = this.tallies.get(step.rank);
    if (tally?.plan.step.number !== step.number) {
      const direction = tally && tally.plan.step.number > step.number ? -1 : 1;
      for (const plan of new Timeline(this.program, [step.rank]).plans(tally?.plan, direction)) {
        const indexes = await this.hitsIn(plan, cancellation);
        const passed = direction > 0 ? (tally?.indexes.length ?? 0) : -indexes.length;
        tally = { plan, indexes, before: (tally?.before ?? 0) + passed };
        this.tallies.set(step.rank, tally);
        if (plan.step.number === step.number) break;
      }
    }
    return tally ? tally.before + tally.indexes.filter((hit) => hit <= index).length : 0;
  }

  private async hitsIn(plan: StepPlan, cancellation: Cancellation): Promise<number[]> {
    const indexes = [];
    for (const position of plan.positions()) {
      await cancellation.checkpoint();
      if (await this.isHit(position, cancellation)) indexes.push(position.index);
    }
    return indexes;
  }
}
