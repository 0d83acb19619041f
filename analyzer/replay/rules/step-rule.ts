/** Rules that test a whole step at once, and then stop wherever that found something. */
import { groupBy } from '../../run/cache';
import type { Launch, Step } from '../../run/run';
import type { Program } from '../../source/program';
import type { Errand } from '../errand';
import { stopFor } from '../locate';
import type { Position, StepPlan } from '../position';
import type { Alert, Finding, Hit, StopRule, Tally } from './stop-rule';

export interface StepFindings {
  /** Each with the operator at which it shows. */
  readonly alerts: readonly { readonly launch: Launch; readonly alert: Alert }[];
  readonly unchecked?: string;
}

export type StepTest = (step: Step, signal: AbortSignal) => Promise<StepFindings>;

export class StepRule implements StopRule {
  readonly watchesValues = true;
  private readonly known = new WeakMap<StepPlan, Tally & { readonly byIndex: ReadonlyMap<number, Hit> }>();
  private hasWarned = false;

  constructor(
    private readonly program: Program,
    readonly reason: string,
    readonly label: string,
    private readonly test: StepTest,
  ) {}

  async check({ plan, index }: Position, errand: Errand): Promise<Finding | undefined> {
    const { byIndex, unchecked } = await this.tally(plan, errand);
    const hit = byIndex.get(index);
    if (unchecked === undefined || this.hasWarned) return hit && { hit };
    this.hasWarned = true;
    const text = `"${this.label}" could not test all of step ${plan.step.number}: ${unchecked}.`;
    return { hit, message: { kind: 'problem', text } };
  }

  async tally(plan: StepPlan, { signal }: Errand) {
    const known = this.known.get(plan);
    if (known) return known;
    const { alerts, unchecked } = await this.test(plan.step, signal);
    const placed = alerts.flatMap(({ launch, alert }) => {
      const position = stopFor(this.program, plan, launch);
      return position ? [{ position, alert }] : [];
    });
    const hits = [...groupBy(placed, ({ position }) => position.index).values()]
      .map((group): Hit => ({ position: group[0]!.position, alerts: group.map(({ alert }) => alert) }))
      .sort((a, b) => a.position.index - b.position.index);
    const tally = { hits, unchecked, byIndex: new Map(hits.map((hit) => [hit.position.index, hit])) };
    this.known.set(plan, tally);
    return tally;
  }
}
