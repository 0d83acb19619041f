/** Answers where a NaN or Inf came from, and whether it matters. */
import { UserError } from '../../common/errors';
import { isOperator } from '../../run/graph';
import type { Launch, Step } from '../../run/run';
import type { Program } from '../../source/program';
import { pace } from '../../tensor/pacing';
import { type Findings, findingsOf, joined, NOTHING_FOUND } from './explanation/findings';
import { HarmlessList } from './harmless';
import { ANY } from './values/health';
import { FiniteScreen } from '../screen';
import { eagerCode, earlyEnd, otherProcesses, stepsLeftOut } from '../unseen';
import { shownAt } from './explanation/links';
import { type Spot, spotAt, valuesIn, valuesOf, writesIn } from './values/spots';
import { hasStep, IMPLIED, Survey } from './values/survey';
import type { Outcome } from './values/outcome';
import { outcomesOf } from './values/symptoms';
import type { Link, Start, Trace, TraceOptions, Verdict } from './types';
import { Walk } from './search/walk';

/** The steps of one number, in all ranks. */
interface Judgement {
  readonly outcomes: readonly Outcome[];
  readonly walk: Walk;
}

async function outcomesIn(survey: Survey, steps: readonly Step[]): Promise<Outcome[]> {
  const outcomes = [];
  for (const call of steps.flatMap(({ calls }) => calls)) outcomes.push(...(await outcomesOf(survey, call)));
  return outcomes;
}

/** The steps have one number. */
async function judge(survey: Survey, steps: readonly Step[]): Promise<Judgement> {
  const outcomes = await outcomesIn(survey, steps);
  const walk = new Walk(survey, steps[0]?.number);
  await walk.fromOutcomes(outcomes);
  return { outcomes, walk };
}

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

const valuesAt = ({ run, node, slot }: Start): Spot[] =>
  slot === undefined ? valuesOf({ run, node }) : [spotAt(run, { node, slot })];

/** A value that began good may have been overwritten with a bad one, as a weight is by its optimizer. */
async function badValuesOf(survey: Survey, start: Start): Promise<Spot[]> {
  const own = await survey.badAmong(valuesAt(start));
  const writes = writesIn(start.run.call).filter(({ node, target }) => [node, target?.node].includes(start.node));
  return own.length > 0 ? own : survey.badAmong(writes);
}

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
    const values = this.count === 1 ? '1 value' : `${this.count} values`;
    return [`${values} could not be checked, and an origin may lie in that gap. The first is ${this.first}.`];
  }
}

/** Ranks, control flow and inputs of varying shapes give a run many kinds of step. */
const KINDS_OF_STEP = 256;
const RANKS_TOGETHER = 4;

export class Tracer {
  private readonly judgements = new WeakMap<Step, Judgement>();
  private readonly quiet = new WeakMap<Step, boolean>();

  constructor(private readonly program: Program) {}

  /** Searches the steps in order, and traces the first in which a bad value reaches an output or a weight. */
  async findFirst({ signal, onProgress, asRecorded = false }: TraceOptions = {}): Promise<Trace> {
    const { ranks, problems } = this.program.run;
    const numbers = [...new Set(ranks.flatMap((rank) => rank.stepNumbers()))].sort((a, b) => a - b);
    const [harmless, unread] = [new HarmlessList(), new Unread()];
    let findings: Findings = NOTHING_FOUND;
    let searched = 0;
    const screen = new FiniteScreen<object>({ asRecorded, kinds: KINDS_OF_STEP, ranks });
    const search = async (steps: readonly Step[]) => {
      const survey = new Survey(this.program, signal, ...steps);
      const values = steps.flatMap(({ calls }) => calls.flatMap(valuesIn));
      const bad = await survey.badAmong(values);
      const { walk, outcomes } = await judge(survey, steps);
      const spared = bad.filter((spot) => !valuesOf(spot).some((value) => walk.reached(value)));
      const doesHarm = spared.length < bad.length || walk.roots.length > 0;
      await harmless.add(survey, spared, outcomes);
      unread.add(values, outcomes);
      searched += values.filter(({ health }) => !health?.unread).length;
      if (bad.length + outcomes.length === 0 && !values.some(({ health }) => health?.unread?.damaged))
        for (const step of steps) {
          const own = values.filter(
            ({ run, node, health }) => run.call.step === step && node.literal === undefined && health !== IMPLIED,
          );
          screen.learn(
            step.rank,
            step.number,
            own.map((spot) => spot.read()),
            {},
          );
        }
      return { survey, outcomes, doesHarm };
    };
    for (const [index, number] of numbers.entries()) {
      onProgress?.(number, index / numbers.length);
      if (ranks.every((rank) => rank.isKnownFinite?.(number))) {
        searched++;
        await pace(signal);
        continue;
      }
      const follow = async (steps: readonly Step[]): Promise<void> => {
        const { survey, outcomes, doesHarm } = await search(steps);
        if (doesHarm)
          findings = joined(this.program, findings, await findingsInStep(survey, outcomes, steps, numbers[index + 1]));
      };
      // A quiet rank is done with at once, and the others a few at a time, so that not all their steps are in memory together.
      const loud: Step[] = [];
      let loudRanks = 0;
      for (const rank of ranks.filter((one) => hasStep(one, number))) {
        if (await screen.clear(rank, number, signal)) continue;
        const step = rank.step(number);
        if (await this.isQuiet(step, signal)) {
          await search([step]);
          continue;
        }
        loudRanks++;
        if (loud.push(step) === RANKS_TOGETHER) await follow(loud.splice(0));
      }
      await follow(loud);
      // A value that its own ranks could spare may have done harm in others.
      if (findings.origin && loudRanks > RANKS_TOGETHER) harmless.forget(number);
      if (findings.origin) break;
    }
    const blind = searched === 0 ? ['The dump holds no value that could be checked.'] : [];
    const unseen = [...this.unseen(findings), ...unread.gaps, ...blind];
    const gaps = [...findings.gaps, ...unseen];
    const complete = unseen.length + problems.length === 0;
    // A value that did no harm in its own step may have done some in a later one.
    const harmful = [...findings.chain, ...findings.others];
    const didHarm = ({ node, rank, step }: Link): boolean =>
      harmful.some((link) => link.node === node && link.rank === rank && link.step === step);
    return { ...findings, harmless: harmless.entries.filter((entry) => !didHarm(entry)), gaps, complete };
  }

  /** Whether `traceFrom` has something to trace. */
  async isBad(start: Start): Promise<boolean> {
    return (await badValuesOf(new Survey(this.program), start)).length > 0;
  }

  /**
   * Traces a node's bad values, or only that of one slot. The chain goes on to the symptom that they cause in their
   * step. Throws a UserError if there are none.
   */
  async traceFrom(start: Start, { signal }: TraceOptions = {}): Promise<Trace> {
    const { run, node, name = node.name } = start;
    const survey = new Survey(this.program, signal, run.call.step);
    const bad = await badValuesOf(survey, start);
    if (bad.length === 0) {
      const reason = valuesAt(start).find(({ health }) => health?.unread)?.health?.unread?.reason;
      throw new UserError(reason ? `${name} is not in the dump: ${reason}.` : `${name} holds no NaN or Inf.`);
    }
    if (node.kind === 'constant') throw new UserError(`${name} is a constant, so no operator made it.`);
    const judged = (await this.judgement(run.call.step, signal)).walk;
    const harmful = bad.flatMap((spot) => judged.hopsAt(spot));
    const walk = new Walk(survey);
    await walk.from(harmful.length > 0 ? harmful : bad.map((spot) => ({ spot, kinds: ANY })));
    const findings = await findingsOf(survey, walk);
    const effects = harmful.length > 0 ? [] : ['This value is harmless: it reaches no output and no weight.'];
    return { ...findings, effects: [...findings.effects, ...effects], harmless: [], complete: true };
  }

  /** What the values of an operator, a weight or an input amount to. */
  async verdict(launch: Launch, { signal }: TraceOptions = {}): Promise<Verdict> {
    const { step } = launch.run.call;
    const values = launch.node.kind === 'constant' ? valuesAt({ ...launch, slot: 0 }) : valuesOf(launch);
    const bad = await new Survey(this.program, signal, step).badAmong(values);
    if (bad.length === 0) return values.some(({ health }) => health?.unread) ? 'unread' : 'clean';
    const { walk } = await this.judgement(step, signal);
    if (!bad.some((spot) => walk.reached(spot))) return walk.spoils(launch) ? 'spreads' : 'harmless';
    const isHere = ({ run, node }: Launch): boolean => run === launch.run && node === launch.node;
    const startsHere = (spot: Spot): boolean =>
      isHere(spot) || (!isOperator(spot.node) && isHere(shownAt(this.program, spot, walk.readers.get(spot))));
    return walk.roots.some(({ hop }) => startsHere(hop.spot)) ? 'origin' : 'spreads';
  }

  /** Whether a bad value reaches an output or a weight in this step. */
  async goesWrong(step: Step, { signal }: TraceOptions = {}): Promise<boolean> {
    if (step.rank.isKnownFinite?.(step.number) || (await this.isQuiet(step, signal))) return false;
    const { outcomes, walk } = await this.judgement(step, signal);
    return walk.roots.length > 0 || outcomes.some(({ kind, spot }) => kind !== 'skipped' && spot.health?.kinds);
  }

  /** Why `goesWrong` cannot be sure of a step: the first output or updated weight that could not be read. */
  async blindSpot(step: Step, { signal }: TraceOptions = {}): Promise<string | undefined> {
    if (await this.isQuiet(step, signal)) return undefined;
    const { outcomes } = await this.judgement(step, signal);
    const { node, health } =
      outcomes.find(({ spot }) => spot.health?.unread && !spot.health.unread.neverWritten)?.spot ?? {};
    return node && `${node.name}: ${health?.unread?.reason}`;
  }

  /** Whether the rank keeps, returns and sends nothing bad or unread, so that the other ranks need not be opened. */
  private async isQuiet(step: Step, signal?: AbortSignal): Promise<boolean> {
    if (this.program.run.ranks.length === 1) return false;
    if (!this.quiet.has(step)) {
      const survey = new Survey(this.program, signal, step);
      const sent = step.calls
        .flatMap(({ runs }) => runs)
        .flatMap((run) =>
          run.graph.nodes.flatMap((node) =>
            survey.arithmetic(node).exchange?.sends ? node.operands.map((port) => spotAt(run, port)) : [],
          ),
        );
      await survey.examine(sent);
      let found = sent.filter(({ health }) => health?.unread ?? health?.kinds).length;
      for (const call of step.calls) found += (await outcomesOf(survey, call)).length;
      this.quiet.set(step, found === 0);
    }
    return this.quiet.get(step)!;
  }

  private async judgement(step: Step, signal?: AbortSignal): Promise<Judgement> {
    const survey = new Survey(this.program, signal, step);
    const judgement = this.judgements.get(step) ?? (await judge(survey, survey.stepsNumbered(step.number)));
    this.judgements.set(step, judgement);
    return judgement;
  }

  /** With an origin in hand, only what came before it matters. */
  private unseen({ origin, gaps }: Findings): string[] {
    const { run } = this.program;
    // The steps before a rewind were seen to leave their results and weights finite, and the last of them is there to see.
    const isAfterSoundStep = origin && run.ranks.every((rank) => hasStep(rank, origin.step - 1));
    if (isAfterSoundStep && run.recording?.rewind?.unexplained.length === 0) return [];
    const untold = stepsLeftOut(run, origin?.step).filter((text) => !gaps.some((gap) => gap.startsWith(text)));
    const steps = untold.map((text) => `${text}. ${origin ? 'An earlier' : 'An'} origin may lie in that gap.`);
    return origin ? steps : [...steps, ...earlyEnd(run), ...otherProcesses(run), ...eagerCode(run)];
  }
}
