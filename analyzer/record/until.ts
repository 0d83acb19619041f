/** Checks each step of a live run as it lands, without a replay. */
import { differenceOf, openRun } from '../open';
import type { StepFindings } from '../replay/rules/step-rule';
import { watchpointTest } from '../replay/rules/step-tests';
import { problemText, type Run, type Step } from '../run/run';
import { openProgram, type Program } from '../source';
import type { Watchpoint } from '../watch';
import { tracerOf } from '../watch/trace';
import { eagerCode, otherProcesses, stepsLeftOut } from '../run/unseen';

export interface Break {
  readonly step: Step;
  /** Empty when a NaN or Inf is the cause. */
  readonly alerts: StepFindings['alerts'];
}

export class Until {
  /** The first step that could not be tested in full, and why. */
  private unchecked?: string;
  private readonly tested = new Set<number>();
  private program?: Program;

  /** With `nan`, a NaN or Inf that does harm is a break too. */
  constructor(
    private readonly nan: boolean,
    private readonly watchpoints: readonly Watchpoint[],
  ) {}

  get isWanted(): boolean {
    return this.nan || this.watchpoints.length > 0;
  }

  /**
   * For a script that has ended without a break. Some things show only in the whole recording: steps that came
   * without a hold, and that no update was ever applied. Without a break, it gives sentences on what was not tested.
   */
  async conclude(folder: string): Promise<Break | string[]> {
    const run = openRun(folder);
    const numbers = [...new Set(run.ranks.flatMap((rank) => rank.stepNumbers()))].sort((a, b) => a - b);
    for (const number of numbers.filter((one) => !this.tested.has(one) || one === numbers.at(-1))) {
      const found = await this.check(run, number);
      if (found) return found;
    }
    const { rewind } = run.recording ?? {};
    const steps = rewind ? [] : stepsLeftOut(run).map((text) => `${text}, and so not tested.`);
    // With no symptom left unexplained, a second run that differs takes nothing from what the first showed.
    const harmless = rewind ? differenceOf(rewind) : [];
    return [
      ...(this.unchecked ? [this.unchecked] : []),
      ...steps,
      ...run.problems.filter(({ cause }) => !harmless.includes(cause)).map(problemText),
      ...otherProcesses(run),
      ...(this.nan ? eagerCode(run) : []),
    ];
  }

  async check(run: Run, number: number): Promise<Break | undefined> {
    if (!this.isWanted) return undefined;
    this.tested.add(number);
    if (this.program?.run !== run) this.program = await openProgram(run, {});
    for (const rank of run.ranks) {
      const found = await this.checkStep(this.program, rank.step(number));
      if (found) return found;
    }
    return undefined;
  }

  private async checkStep(program: Program, step: Step): Promise<Break | undefined> {
    if (this.nan) {
      if (await tracerOf(program).goesWrong(step)) return { step, alerts: [] };
      this.note(step, await tracerOf(program).blindSpot(step));
    }
    if (this.watchpoints.length === 0) return undefined;
    const test = watchpointTest(program, this.watchpoints, 'dropped');
    const { alerts, unchecked } = await test(step, new AbortController().signal);
    this.note(step, unchecked);
    return alerts.length > 0 ? { step, alerts } : undefined;
  }

  private note(step: Step, reason: string | undefined): void {
    if (reason) this.unchecked ??= `Not all of step ${step.number} could be tested: ${reason}.`;
  }
}
