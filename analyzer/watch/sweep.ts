/** Tests watchpoints on a whole run, step by step. */
import type { Rank, Run } from '../run/run';
import { pace } from '../tensor/pacing';
import { checkStep, type Report } from './check';
import type { JudgeOptions } from './judge';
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
export async function* checkRun(
  run: Run,
  watchpoints: readonly Watchpoint[],
  { steps, ranks, signal, onProgress }: RunOptions = {},
): AsyncGenerator<StepReport> {
  const places = run.ranks
    .filter(({ id }) => ranks?.(id) ?? true)
    .flatMap((rank) => rank.stepNumbers().map((step) => ({ rank, step })))
    .filter(({ step }) => steps?.(step) ?? true)
    .sort((a, b) => a.step - b.step);
  for (const [done, { rank, step }] of places.entries()) {
    await pace(signal);
    const progress = (fraction: number) => onProgress?.((done + fraction) / places.length);
    const report = await checkStep(rank.step(step), watchpoints, { signal, onProgress: progress });
    progress(1);
    yield { rank, step, ...report };
  }
}
