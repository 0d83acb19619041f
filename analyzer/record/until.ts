/** Checks each step of a live run as it lands, without a replay. */
import type { StepFindings } from '../replay/rules/step-rule';
import { watchpointTest } from '../replay/rules/step-tests';
import type { Run, Step } from '../run/run';
import { openProgram, type Program } from '../source';
import type { Watchpoint } from '../watch';
import { tracerOf } from '../watch/trace';

export interface Break {
  readonly step: Step;
  /** Empty when a NaN or Inf is the cause. */
  readonly alerts: StepFindings['alerts'];
}

export class Until {
  /** The first step that could not be tested in full, and why. */
  unchecked?: string;
  private program?: Program;

  /** With `nan`, a NaN or Inf that reaches an output or a weight is a break too. */
  constructor(
    private readonly nan: boolean,
    private readonly watchpoints: readonly Watchpoint[],
  ) {}

  async check(run: Run, number: number): Promise<Break | undefined> {
    if (!this.nan && this.watchpoints.length === 0) return undefined;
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
