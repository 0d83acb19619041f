/** Tests watchpoints on a whole run, step by step. */
import type { Rank, Run } from '../run/run';
import { checkStep, type Report } from './check';
import { isOverflow } from './conditions';
import type { JudgeOptions } from './judge';
import { FiniteScreen } from './screen';
import { eachStep, type StepWork } from './step-loop';
import type { Watchpoint } from './watchpoint';

export interface RunOptions extends JudgeOptions {
  /** The steps and ranks to test. The default is all. */
  readonly steps?: (step: number) => boolean;
  readonly ranks?: (rank: number) => boolean;
}

export interface StepReport extends Report {
  readonly rank: Rank;
  readonly step: number;
}

/**
 * Yields a report for each step and rank, in step order. A hit keeps its whole step in memory, so copy what you need.
 * Damage that belongs to no tensor, such as an unreadable graph, is in `run.problems` afterwards.
 */
export function checkRun(
  run: Run,
  watchpoints: readonly Watchpoint[],
  { steps, ranks, signal, onProgress }: RunOptions = {},
): AsyncGenerator<StepReport> {
  const places = run.ranks
    .filter(({ id }) => ranks?.(id) ?? true)
    .flatMap((rank) => rank.stepNumbers().map((step) => ({ rank, step })))
    .filter(({ step }) => steps?.(step) ?? true)
    .sort((a, b) => a.step - b.step);
  const wantsFinite = watchpoints.every(({ condition }) => isOverflow(condition));
  const screen = wantsFinite ? new FiniteScreen<Report>({ ranks: run.ranks }) : undefined;
  const work: StepWork<(typeof places)[number], StepReport> = {
    canScreen: () => screen?.isEffective === true,
    async screened({ rank, step }) {
      const report = await screen!.clear(rank, step, signal);
      return report && { rank, step, ...report };
    },
    async inFull({ rank, step }, options) {
      const report = await checkStep(rank.step(step), watchpoints, options);
      if (report.hits.length + report.unchecked.length === 0) screen?.learn(rank, step, () => report.readings, report);
      return { rank, step, ...report };
    },
  };
  return eachStep(places, work, { signal, onProgress });
}
