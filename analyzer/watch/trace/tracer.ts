/** Answers where a NaN or Inf came from, and whether it matters. */
import { UserError } from '../../common/errors';
import { isOperator } from '../../run/graph';
import type { Launch, Step } from '../../run/run';
import type { Program } from '../../source/program';
import { findingsOf } from './explanation/findings';
import { shownAt } from './explanation/links';
import { FirstSearch } from './first';
import { judge, type Judgement } from './judgement';
import { Walk } from './search/walk';
import type { Start, Trace, TraceOptions, Verdict } from './types';
import { ANY } from './values/health';
import { type Spot, spotAt, valuesOf, writesIn } from './values/spots';
import { Survey } from './values/survey';
import { outcomesOf } from './values/symptoms';

const valuesAt = ({ run, node, slot }: Start): Spot[] =>
  slot === undefined ? valuesOf({ run, node }) : [spotAt(run, { node, slot })];

/** A value that began good may have been overwritten with a bad one, as a weight is by its optimizer. */
async function badValuesOf(survey: Survey, start: Start): Promise<Spot[]> {
  const own = await survey.badAmong(valuesAt(start));
  const writes = writesIn(start.run.call).filter(({ node, target }) => [node, target?.node].includes(start.node));
  return own.length > 0 ? own : survey.badAmong(writes);
}

export class Tracer {
  private readonly judgements = new WeakMap<Step, Judgement>();
  private readonly quiet = new WeakMap<Step, boolean>();

  constructor(private readonly program: Program) {}

  /** Searches the steps in order, and traces the first in which a bad value reaches an output or a weight. */
  findFirst(options: TraceOptions = {}): Promise<Trace> {
    return new FirstSearch(this.program, (step) => this.isQuiet(step, options.signal), options).run();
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
}
