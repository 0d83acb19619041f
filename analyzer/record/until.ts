/** Checks each step of a live run as it lands, without a replay. */
import type { Run, Step } from '../run/run';
import { openProgram, type Program } from '../source';
import { checkStep, type Hit, type Watchpoint } from '../watch';
import { tracerOf } from '../watch/trace';

export interface Break {
  readonly step: Step;
  /** Empty when a NaN or Inf is the cause. */
  readonly hits: readonly Hit[];
}

export class Until {
  /** Why some tensor could not be tested, for each watchpoint that met one. */
  readonly unchecked = new Map<Watchpoint, string>();
  private program?: Program;

  /** With `nan`, a NaN or Inf that reaches an output or a weight is a break too. */
  constructor(
    private readonly nan: boolean,
    private readonly watchpoints: readonly Watchpoint[],
  ) {}

  async check(run: Run, number: number): Promise<Break | undefined> {
    if (!this.nan && this.watchpoints.length === 0) return undefined;
    for (const step of run.ranks.map((rank) => rank.step(number))) {
      if (this.nan && (await tracerOf(await this.programOf(run)).goesWrong(step))) return { step, hits: [] };
      if (this.watchpoints.length === 0) continue;
      const { hits, unchecked } = await checkStep(step, this.watchpoints);
      for (const { watchpoint, reason } of unchecked) this.unchecked.set(watchpoint, reason);
      if (hits.length > 0) return { step, hits };
    }
    return undefined;
  }

  private async programOf(run: Run): Promise<Program> {
    if (this.program?.run !== run) this.program = await openProgram(run, {});
    return this.program;
  }
}
