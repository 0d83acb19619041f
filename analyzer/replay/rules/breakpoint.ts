/** A breakpoint on a line, on nodes or on a variable, with its condition, hit count and log message. */
import { UserError } from '../../common/errors';
import type { Program } from '../../source/program';
import { describeSubjects, parseExpression } from '../../tensor';
import type { Cancellation } from '../cancellation';
import type { Position, StepPlan } from '../position';
import { type Condition, Inapplicable, parseCondition } from './condition';
import { HitCounter, parseHitCondition } from './hit-count';
import { LogMessage } from './log-message';
import type { Alert, Finding, Hit, StopRule, Tally } from './stop-rule';
import type { Site, Trigger } from './trigger';

export interface BreakpointOptions {
  readonly condition?: string;
  readonly hitCondition?: string;
  readonly logMessage?: string;
}

/** The first site at which the condition holds, with the alerts of all. */
interface Match extends Hit {
  readonly site: Site;
}

/** Parses an option unless it is blank, and says which option a failure is about. */
function parseOption<T>(what: string, text: string | undefined, parse: (text: string) => T): T | undefined {
  try {
    return text?.trim() ? parse(text) : undefined;
  } catch (error) {
    throw error instanceof UserError ? new UserError(`The ${what} is not valid. ${error.message}`) : error;
  }
}

export class Breakpoint implements StopRule {
  readonly reason: string;
  readonly label: string;
  readonly watchesValues: boolean;
  private readonly conditionText?: string;
  private readonly condition: Condition;
  private readonly wantsHit?: (hit: number) => boolean;
  private readonly log?: LogMessage;
  private readonly counter: HitCounter;
  private readonly reported = new Set<string>();

  /** Throws a UserError that says which option is malformed. */
  constructor(
    program: Program,
    private readonly trigger: Trigger,
    options: BreakpointOptions,
  ) {
    const text = (this.conditionText = options.condition?.trim());
    this.condition = parseOption('condition', text, parseCondition) ?? parseCondition();
    this.wantsHit = parseOption('hit count', options.hitCondition, parseHitCondition);
    this.log = parseOption('log message', options.logMessage, (text) => new LogMessage(text));
    this.reason = trigger.reason;
    this.label = text ? `${trigger.label} if ${text}` : trigger.label;
    this.watchesValues = Boolean(text) && !this.log;
    this.counter = new HitCounter(program, async (position, cancellation) => {
      const outcome = await this.test(position, cancellation);
      return outcome !== undefined && !(outcome instanceof UserError);
    });
  }

  async check(position: Position, cancellation: Cancellation): Promise<Finding | undefined> {
    const outcome = await this.counted(position, cancellation);
    if (!outcome) return undefined;
    if (outcome instanceof UserError) return this.report(outcome, position);
    if (!this.log) return { hit: outcome };
    return { message: { kind: 'log', text: await this.log.render(outcome.site.scope) } };
  }

  async tally(plan: StepPlan, cancellation: Cancellation): Promise<Tally> {
    const hits: Hit[] = [];
    let unchecked: string | undefined;
    for (const position of this.log ? [] : plan.positions()) {
      await cancellation.checkpoint();
      const outcome = await this.counted(position, cancellation);
      if (outcome && !(outcome instanceof UserError)) hits.push(outcome);
      else if (!(outcome instanceof Inapplicable)) unchecked ??= outcome?.message;
    }
    return { hits, unchecked };
  }

  private async counted(position: Position, cancellation: Cancellation): Promise<Match | UserError | undefined> {
    const outcome = await this.test(position, cancellation);
    if (!outcome || outcome instanceof UserError) return outcome;
    if (this.wantsHit && !this.wantsHit(await this.counter.numberOf(position, cancellation))) return undefined;
    if (!this.conditionText || this.log || outcome.alerts.length > 0) return outcome;
    const tested = await describeSubjects(parseExpression(this.conditionText), outcome.site.scope, cancellation.signal);
    return { ...outcome, tested };
  }

  /** Where the condition holds, or why it could not be evaluated, or nothing. */
  private async test(position: Position, cancellation: Cancellation): Promise<Match | UserError | undefined> {
    let failure: UserError | undefined;
    let first: Site | undefined;
    const alerts: Alert[] = [];
    for (const site of await this.trigger.sitesAt(position, cancellation)) {
      try {
        const found = await this.condition(site, cancellation.signal);
        if (!found) continue;
        first ??= site;
        if (found.length === 0) break;
        alerts.push(...found);
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        failure ??= error;
      }
    }
    return first ? { site: first, position: first.position, alerts } : failure;
  }

  /** Each cause of failure stops the replay once, so that it is never taken for a condition that did not hold. */
  private report(failure: UserError, position: Position): Finding | undefined {
    if (this.reported.has(failure.message)) return undefined;
    this.reported.add(failure.message);
    const { number } = position.plan.step;
    const cause = `The condition "${this.conditionText}" could not be evaluated in step ${number}: ${failure.message}`;
    if (failure instanceof Inapplicable) return { message: { kind: 'problem', text: cause } };
    const text = `${cause}\nFrom here on, the breakpoint passes over places where it fails in the same way.`;
    return { hit: this.log ? undefined : { position, alerts: [] }, message: { kind: 'problem', text } };
  }
}
