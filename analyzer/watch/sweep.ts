/** Tests watchpoints on a whole run, step by step. */
import type { Rank, Run } from '../run/run';
import { pace } from '../tensor/pacing';
import { checkStep, type Report } from './check';
import { isOverflow } from './conditions';
import type { JudgeOptions } from './judge';
import { FiniteScreen } from './screen';
import type { Watchpoint } from './watchpoint';

export interface RunOptions extends JudgeOptions {
  /** The steps and ranks to test. The default is all. */
  readonly steps?: (step: number) => boolean;
  readonly ranks?: (rank: number) => boolean;
  /** Promises that the run has no what-if values, which lets a search for NaN and infinity go by its files. */
  readonly asRecorded?: boolean;
}

export interface StepReport extends Report {
  readonly rank: Rank;
  readonly step: number;
}

/** How many steps are begun before the oldest is awaited, so that the workers do not wait while the next is listed. */
const AHEAD = { inFull: 2, screened: 64 };

/**
 * Yields a report for each step and rank, in step order. A hit keeps its whole step in memory, so copy what you need.
 * Damage that belongs to no tensor, such as an unreadable graph, is in `run.problems` afterwards.
 */
export async function* checkRun(
  run: Run,
  watchpoints: readonly Watchpoint[],
  { steps, ranks, asRecorded, signal, onProgress }: RunOptions = {},
): AsyncGenerator<StepReport> {
  const places = run.ranks
    .filter(({ id }) => ranks?.(id) ?? true)
    .flatMap((rank) => rank.stepNumbers().map((step) => ({ rank, step })))
    .filter(({ step }) => steps?.(step) ?? true)
    .sort((a, b) => a.step - b.step);
  const wantsFinite = asRecorded && watchpoints.every(({ condition }) => isOverflow(condition));
  const screen = wantsFinite ? new FiniteScreen<Report>() : undefined;
  let done = 0;

  async function inFull(index: number): Promise<Report> {
    const { rank, step } = places[index]!;
    const progress = (fraction: number) => index === done && onProgress?.((done + fraction) / places.length);
    const report = await checkStep(rank.step(step), watchpoints, { signal, onProgress: progress });
    if (report.hits.length + report.unchecked.length === 0) screen?.learn(rank, step, report.readings, report);
    return report;
  }

  const begun: Promise<Report | undefined>[] = [];
  for (const { rank, step } of places) {
    await pace(signal);
    while (begun.length < AHEAD[screen?.isEffective ? 'screened' : 'inFull'] && done + begun.length < places.length) {
      const index = done + begun.length;
      const next = screen?.isEffective ? screen.clear(places[index]!.rank, places[index]!.step, signal) : inFull(index);
      // Only the first failure is awaited, and the others must not count as unhandled.
      next.catch(() => undefined);
      begun.push(next);
    }
    const report = (await begun.shift()) ?? (await inFull(done));
    done++;
    onProgress?.(done / places.length);
    yield { rank, step, ...report };
  }
}
