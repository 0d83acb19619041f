/** Check Whole Run: every step against the recommended watchpoints and the user's own. */
import { Cancellation } from '../../analyzer/replay/cancellation';
import type { StepPlan } from '../../analyzer/replay/position';
import { StepRule } from '../../analyzer/replay/rules/step-rule';
import { watchpointTest } from '../../analyzer/replay/rules/step-tests';
import type { Hit, StopRule } from '../../analyzer/replay/rules/stop-rule';
import { Timeline } from '../../analyzer/replay/timeline';
import { problemText } from '../../analyzer/run/run';
import { recommendedWatchpoints } from '../../analyzer/watch';
import { unseenIn } from '../../analyzer/run/unseen';
import type { SessionParts } from '../feature';
import type { CheckedStep, CheckSummary, ListedHit } from '../../protocol/adapter/watch';

/** A run that has broken has hits at nearly every operator of every step. Past these limits they are only counted. */
const LISTED_IN_STEP = 500;
const LISTED_IN_RUN = 20_000;

function listed({ label }: StopRule, { position, alerts, tested }: Hit): ListedHit[] {
  const { plan, index, kernel, moment } = position;
  const place = { rank: plan.step.rank.id, step: plan.step.number, index, kernel };
  const { file, line } = moment.visit?.location ?? {};
  const all = alerts.length > 0 ? alerts : [{ title: label, detail: tested ?? '' }];
  const { instance, ranAt } = moment.visit ?? {};
  return all.map((alert) => ({ ...alert, place, pass: moment.pass, file, line, instance, ranAt }));
}

async function checkPlan(
  plan: StepPlan,
  rules: readonly StopRule[],
  cancellation: Cancellation,
  room: number,
): Promise<CheckedStep> {
  const keyOf = ({ place, title, detail }: ListedHit): string => `${place.index} ${title} ${detail}`;
  let hits: ListedHit[] = [];
  const unchecked = [];
  for (const rule of rules) {
    const tally = await rule.tally(plan, cancellation);
    // The user's watchpoint may be one of the recommended ones.
    const known = new Set(hits.map(keyOf));
    hits = hits.concat(tally.hits.flatMap((hit) => listed(rule, hit)).filter((hit) => !known.has(keyOf(hit))));
    if (tally.unchecked) unchecked.push(`${rule.label}: ${tally.unchecked}`);
  }
  hits.sort((a, b) => a.place.index - b.place.index);
  const count = hits.filter(({ harmless }) => !harmless).length;
  return { rank: plan.step.rank.id, step: plan.step.number, hits: hits.slice(0, room), count, unchecked };
}

export class RunCheck {
  private cancellation?: Cancellation;

  constructor(private readonly session: SessionParts) {}

  async run(): Promise<CheckSummary> {
    this.cancel();
    const cancellation = (this.cancellation = new Cancellation());
    const { target, breakpoints, client } = this.session;
    const { program } = target;
    const { ranks, problems } = program.run;
    const recommended = recommendedWatchpoints();
    const test = watchpointTest(program, recommended, 'marked', new Set(recommended));
    const own = breakpoints.rules().filter(({ watchesValues }) => watchesValues);
    const rules = [new StepRule(program, 'exception', 'The recommended set', test), ...own];
    const total = ranks.reduce((sum, rank) => sum + rank.stepNumbers().length, 0);
    let [done, room] = [0, LISTED_IN_RUN];
    try {
      for (const plan of new Timeline(program, ranks).plans(undefined, 1)) {
        await cancellation.checkpoint();
        const step = await checkPlan(plan, rules, cancellation, Math.min(room, LISTED_IN_STEP));
        cancellation.signal.throwIfAborted();
        room -= step.hits.length;
        client.emit('graphstep/checked', { ...step, done: ++done, total });
      }
    } catch (error) {
      if (!cancellation.signal.aborted) throw error;
    }
    return {
      watchpoints: rules.map(({ label }) => label),
      cancelled: cancellation.signal.aborted,
      problems: [...breakpoints.refusals(), ...problems.map(problemText), ...unseenIn(program.run)],
      severalRanks: ranks.length > 1,
    };
  }

  cancel(): void {
    this.cancellation?.interrupt();
  }
}
