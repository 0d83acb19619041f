/** Searches a run's steps in order, and traces the first in which a bad value reaches an output or a weight. */
import { counted } from '../../common/text';
import type { Step } from '../../run/run';
import type { Program } from '../../source/program';
import { pace } from '../../tensor/pacing';
import { FiniteScreen } from '../screen';
import { eagerCode, earlyEnd, otherProcesses, stepsLeftOut } from '../../run/unseen';
import { type Findings, findingsOf, joined, NOTHING_FOUND } from './explanation/findings';
import { HarmlessList } from './harmless';
import { judge, outcomesIn } from './judgement';
import { Walk } from './search/walk';
import type { Link, Trace, TraceOptions } from './types';
import type { Outcome } from './values/outcome';
import { type Spot, valuesIn, valuesOf } from './values/spots';
import { hasStep, IMPLIED, Survey } from './values/survey';

const isBadOutput = ({ kind, spot, doubt }: Outcome): boolean => kind === 'output' && !doubt && !spot.health?.unread;

/**
 * Follows a step's symptoms into earlier steps, where a value may have lain harmless. If only weights broke, the chain
 * goes on to the next step's output, which is what the user saw.
 */
async function findingsInStep(survey: Survey, outcomes: readonly Outcome[], steps: readonly Step[], next?: number) {
  const following = ({ rank }: Step): Step[] =>
    next !== undefined && hasStep(rank, next) ? [survey.step(rank, next)] : [];
  const later = outcomes.some(isBadOutput) ? [] : await outcomesIn(survey, steps.flatMap(following));
  const walk = new Walk(survey);
  await walk.fromOutcomes(later.filter(isBadOutput));
  await walk.fromOutcomes(outcomes);
  return findingsOf(survey, walk, steps[0]?.number);
}

const readingsOf = (step: Step, values: readonly Spot[]) =>
  values
    .filter(({ run, node, health }) => run.call.step === step && node.literal === undefined && health !== IMPLIED)
    .map((spot) => spot.read());

/** What could not be read in the steps that were searched. */
class Unread {
  private count = 0;
  private first?: string;

  add(values: readonly Spot[], outcomes: readonly Outcome[]): void {
    const damaged = values.filter(({ health }) => health?.unread?.damaged);
    for (const { health, node, run } of new Set([...damaged, ...outcomes.map(({ spot }) => spot)])) {
      if (!health?.unread || health.unread.neverWritten) continue;
      this.count++;
      this.first ??= `${node.name} in step ${run.call.step.number}: ${health.unread.reason}`;
    }
  }

  get gaps(): string[] {
    if (this.count === 0) return [];
    const values = counted(this.count, 'value');
    return [`${values} could not be checked, and an origin may lie in that gap. The first is ${this.first}.`];
  }
}

/** Ranks, control flow and inputs of varying shapes give a run many kinds of step. */
const KINDS_OF_STEP = 256;
const RANKS_TOGETHER = 4;

export class FirstSearch {
  private readonly harmless = new HarmlessList();
  private readonly unread = new Unread();
  private readonly screen: FiniteScreen<object>;
  private findings: Findings = NOTHING_FOUND;
  private hasChecked = false;

  constructor(
    private readonly program: Program,
    private readonly isQuiet: (step: Step) => Promise<boolean>,
    private readonly options: TraceOptions,
  ) {
    this.screen = new FiniteScreen({ kinds: KINDS_OF_STEP, ranks: program.run.ranks });
  }

  async run(): Promise<Trace> {
    const { ranks } = this.program.run;
    const numbers = [...new Set(ranks.flatMap((rank) => rank.stepNumbers()))].sort((a, b) => a - b);
    for (const [index, number] of numbers.entries()) {
      this.options.onProgress?.(number, index / numbers.length);
      if (ranks.every((rank) => rank.isKnownFinite?.(number))) {
        this.hasChecked = true;
        await pace(this.options.signal);
      } else await this.searchRanks(number, numbers[index + 1]);
      if (this.findings.origin) break;
    }
    return this.trace();
  }

  /** A quiet rank is done with at once, and the others a few at a time, so that not all their steps are in memory together. */
  private async searchRanks(number: number, next?: number): Promise<void> {
    const loud: Step[] = [];
    let loudRanks = 0;
    for (const rank of this.program.run.ranks.filter((one) => hasStep(one, number))) {
      if (await this.screen.clear(rank, number, this.options.signal)) continue;
      const step = rank.step(number);
      if (await this.isQuiet(step)) {
        await this.search([step]);
        continue;
      }
      loudRanks++;
      if (loud.push(step) === RANKS_TOGETHER) await this.follow(loud.splice(0), next);
    }
    await this.follow(loud, next);
    // A value that its own ranks could spare may have done harm in others.
    if (this.findings.origin && loudRanks > RANKS_TOGETHER) this.harmless.forget(number);
  }

  private async follow(steps: readonly Step[], next?: number): Promise<void> {
    const { survey, outcomes, doesHarm } = await this.search(steps);
    if (doesHarm)
      this.findings = joined(this.program, this.findings, await findingsInStep(survey, outcomes, steps, next));
  }

  private async search(steps: readonly Step[]) {
    const survey = new Survey(this.program, this.options.signal, ...steps);
    const values = steps.flatMap(({ calls }) => calls.flatMap(valuesIn));
    const bad = await survey.badAmong(values);
    const { walk, outcomes } = await judge(survey, steps);
    const spared = bad.filter((spot) => !valuesOf(spot).some((value) => walk.reached(value)));
    const doesHarm = spared.length < bad.length || walk.roots.length > 0;
    await this.harmless.add(survey, spared, outcomes);
    this.unread.add(values, outcomes);
    this.hasChecked ||= values.some(({ health }) => !health?.unread);
    if (bad.length + outcomes.length === 0 && !values.some(({ health }) => health?.unread?.damaged))
      for (const step of steps) this.screen.learn(step.rank, step.number, () => readingsOf(step, values), {});
    return { survey, outcomes, doesHarm };
  }

  private trace(): Trace {
    const { findings } = this;
    const blind = this.hasChecked ? [] : ['The dump holds no value that could be checked.'];
    const unseen = [...this.unseen(), ...this.unread.gaps, ...blind];
    const gaps = [...findings.gaps, ...unseen];
    const complete = unseen.length + this.program.run.problems.length === 0;
    // A value that did no harm in its own step may have done some in a later one.
    const harmful = [...findings.chain, ...findings.others];
    const didHarm = ({ node, rank, step }: Link): boolean =>
      harmful.some((link) => link.node === node && link.rank === rank && link.step === step);
    return { ...findings, harmless: this.harmless.entries.filter((entry) => !didHarm(entry)), gaps, complete };
  }

  /** With an origin in hand, only what came before it matters. */
  private unseen(): string[] {
    const { origin, gaps } = this.findings;
    const { run } = this.program;
    // The steps before a rewind were seen to leave their results and weights finite, and the last of them is there to see.
    const isAfterSoundStep = origin && run.ranks.every((rank) => hasStep(rank, origin.step - 1));
    if (isAfterSoundStep && run.recording?.rewind?.unexplained.length === 0) return [];
    const untold = stepsLeftOut(run, origin?.step).filter((text) => !gaps.some((gap) => gap.startsWith(text)));
    const steps = untold.map((text) => `${text}. ${origin ? 'An earlier' : 'An'} origin may lie in that gap.`);
    return origin ? steps : [...steps, ...earlyEnd(run), ...otherProcesses(run), ...eagerCode(run)];
  }
}
