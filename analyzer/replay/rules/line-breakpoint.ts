/** A breakpoint on a line of the user's source, with its condition, hit count and log message. */
import { UserError } from '../../errors';
import type { Program } from '../../source/program';
import { evaluate, isTrue, parseExpression, type Expression, type Scope } from '../../tensor';
import type { Errand } from '../errand';
import { continuesLine, endOfLine, framesAt } from '../frame';
import type { Position } from '../position';
import { outputsOf, scopeOf } from '../values';
import { HitCounter, parseHitCondition } from './hit-count';
import { LogMessage } from './log-message';
import type { Finding, StopRule } from './stop-rule';

export interface LineBreakpointOptions {
  readonly file: string;
  readonly line: number;
  readonly condition?: string;
  readonly hitCondition?: string;
  readonly logMessage?: string;
}

/** Parses an option unless it is blank, and says which option a failure is about. */
function parseOption<T>(what: string, text: string | undefined, parse: (text: string) => T): T | undefined {
  try {
    return text?.trim() ? parse(text) : undefined;
  } catch (error) {
    throw error instanceof UserError ? new UserError(`The ${what} is not valid. ${error.message}`) : error;
  }
}

export class LineBreakpoint implements StopRule {
  readonly reason = 'breakpoint';
  /** The first line of the statement that covers the line asked for. */
  readonly line: number;
  private readonly file: string;
  private readonly condition?: Expression;
  private readonly wantsHit?: (hit: number) => boolean;
  private readonly log?: LogMessage;
  private readonly counter: HitCounter;
  /** Variables keep their forward values in the later passes, so only `result` can tell those passes apart. */
  private readonly watchesAllPasses: boolean;
  private readonly reported = new Set<string>();

  /** Throws a UserError that says why, if the breakpoint could never stop. */
  constructor(
    program: Program,
    readonly id: number,
    options: LineBreakpointOptions,
  ) {
    const status = program.lineStatus(options.file, options.line);
    if (status.reason !== undefined) throw new UserError(status.reason);
    this.file = options.file;
    this.line = status.line;
    this.condition = parseOption('condition', options.condition, (text) => parseExpression(text.trim()));
    this.wantsHit = parseOption('hit count', options.hitCondition, parseHitCondition);
    this.log = parseOption('log message', options.logMessage, (text) => new LogMessage(text));
    this.watchesAllPasses = /(?<![.\p{XID_Continue}])result(?!\p{XID_Continue})/u.test(options.condition ?? '');
    this.counter = new HitCounter(program, async (position) => {
      const outcome = await this.test(position);
      return outcome !== undefined && !(outcome instanceof UserError);
    });
  }

  async check(position: Position, errand: Errand): Promise<Finding | undefined> {
    const outcome = await this.test(position);
    if (!outcome) return undefined;
    if (outcome instanceof UserError) return this.report(outcome, position);
    if (this.wantsHit && !this.wantsHit(await this.counter.numberOf(position, errand))) return undefined;
    if (!this.log) return { rule: this, stop: true };
    return { rule: this, stop: false, message: { kind: 'log', text: await this.log.render(outcome) } };
  }

  /** The scope in which the condition holds, or why it could not be evaluated, or nothing. */
  private async test(position: Position): Promise<Scope | UserError | undefined> {
    let failure: UserError | undefined;
    for (const scope of this.scopesAt(position)) {
      try {
        if (!this.condition || (await isTrue(await evaluate(this.condition, scope)))) return scope;
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
        failure ??= error;
      }
    }
    return failure;
  }

  /** In the forward pass a line is tested once. In the others it is tested for each result of each operator. */
  private scopesAt(position: Position): Scope[] {
    const { visit, pass, launches } = position.moment;
    if (visit?.location.line !== this.line || visit.location.file !== this.file) return [];
    if (pass === 'forward') return continuesLine(position) ? [] : [scopeOf(framesAt(endOfLine(position))[0], 'after')];
    if (!this.watchesAllPasses || visit.after.names().includes('result')) return [];
    return launches.flatMap(outputsOf).map((output) => scopeOf({ position, visit }, 'after', () => output));
  }

  /** Each cause of failure stops the replay once, so that it is never taken for a condition that did not hold. */
  private report(failure: UserError, { plan }: Position): Finding | undefined {
    if (this.reported.has(failure.message)) return undefined;
    this.reported.add(failure.message);
    const text =
      `The condition "${this.condition?.text}" could not be evaluated in step ${plan.step.number}: ${failure.message}\n` +
      'From here on, the breakpoint passes over places where it fails in the same way.';
    return { rule: this, stop: !this.log, message: { kind: 'problem', text } };
  }
}
