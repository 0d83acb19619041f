/** Rules that test a whole step at once, and then stop wherever that found something. */
import { groupBy } from '../../common/collections';
import type { Launch, Step } from '../../run/run';
import type { Moment, Program, Visit } from '../../source/program';
import type { Cancellation } from '../cancellation';
import { stopFor } from '../locate';
import type { Position, StepPlan } from '../position';
import type { Alert, Finding, Hit, StopRule, Tally } from './stop-rule';

export interface StepFindings {
  /** Each with the operator at which it shows, or with a line that need have none. */
  readonly alerts: readonly { readonly launch: Launch; readonly visit?: Visit; readonly alert: Alert }[];
  readonly unchecked?: string;
}

export type StepTest = (step: Step, signal: AbortSignal) => Promise<StepFindings>;

/** A run that has broken can give another cause in every step. */
const MOST_CAUSES = 10;

export class StepRule implements StopRule {
  readonly watchesValues = true;
  private readonly known = new WeakMap<StepPlan, Tally & { readonly byIndex: ReadonlyMap<number, Hit> }>();
  private readonly causesTold = new Set<string>();

  constructor(
    private readonly program: Program,
    readonly reason: string,
    readonly label: string,
    private readonly test: StepTest,
  ) {}

  async check({ plan, index }: Position, cancellation: Cancellation): Promise<Finding | undefined> {
    const { byIndex, unchecked } = await this.tally(plan, cancellation);
    const hit = byIndex.get(index);
    const told = this.causesTold;
    if (unchecked === undefined || told.has(unchecked) || told.size === MOST_CAUSES) return hit && { hit };
    const rest = told.add(unchecked).size === MOST_CAUSES ? ' Check Whole Run lists any further causes.' : '';
    const text = `"${this.label}" could not test all of step ${plan.step.number}: ${unchecked}.${rest}`;
    return { hit, message: { kind: 'problem', text } };
  }

  async tally(plan: StepPlan, { signal }: Cancellation) {
    const known = this.known.get(plan);
    if (known) return known;
    const { alerts, unchecked } = await this.test(plan.step, signal);
    const placed = alerts.flatMap(({ launch, visit, alert }) => {
      const isThere = (moment: Moment): boolean =>
        moment.run.call === launch.run.call && moment.visit?.identity?.line === visit?.identity?.line;
      const position = (visit && plan.at(plan.moments.findIndex(isThere))) ?? stopFor(this.program, plan, launch);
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
