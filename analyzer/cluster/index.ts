/** Builds one task's share of an index. Tasks write files of their own, so they need no word from each other. */
import fs from 'node:fs';
import path from 'node:path';
import { causeOf, UserError } from '../common/errors';
import { openForIndex, readShares, type Share, SHARES_FOLDER, writeShare } from '../open';
import { isWithin } from '../common/paths';
import { ProblemLog } from '../formats/common/problem-log';
import type { Rank } from '../run/run';
import { measuringFor } from '../watch/measuring';
import type { Watchpoint } from '../watch/watchpoint';
import { launchIn, type TaskShare, placesIn } from './launcher';

export interface IndexOptions {
  /** The folder differs from host to host, and holds the ranks that ran there. */
  readonly local?: boolean;
  /** Those that the index must answer, besides the ones that it always does. */
  readonly watchpoints?: readonly Watchpoint[];
  readonly onProgress?: (fraction: number) => void;
}

export interface IndexResult extends Share {
  /** Steps, counting each rank: those that were read now, and those that an earlier run had done. */
  readonly indexed: number;
  readonly resumed: number;
}

/** Whole ranks where there are enough, since a task then lists only its own. */
function shareOf(ranks: readonly Rank[], { task, tasks }: TaskShare): { rank: Rank; steps: number[] }[] {
  const own = ranks.filter((_, i) => (tasks <= ranks.length ? i % tasks === task : i === task % ranks.length));
  const sharers = Math.max(1, Math.ceil((tasks - (task % ranks.length)) / ranks.length));
  const turn = Math.floor(task / ranks.length);
  return own.map((rank) => ({ rank, steps: rank.stepNumbers().filter((step) => step % sharers === turn) }));
}

function claim(out: string, dump: string): void {
  if (isWithin(dump, out)) throw new Error('it lies inside the dump, which is only read');
  fs.mkdirSync(out, { recursive: true });
  const names = fs.readdirSync(out);
  if (names.length > 0 && !names.includes(SHARES_FOLDER)) throw new Error('it is neither empty nor an index');
  fs.mkdirSync(path.join(out, SHARES_FOLDER), { recursive: true });
}

/** Unlike the time of writing, no copy keeps this one. */
function changeTimeOf(ranks: readonly Rank[], step: number): string | undefined {
  const file = ranks.find((rank) => rank.stepNumbers().includes(step))?.recordings(step)[0]?.file;
  return file && fs.statSync(file, { throwIfNoEntry: false })?.ctime.toISOString();
}

export async function buildIndex(
  folder: string,
  out: string,
  { local, watchpoints = [], onProgress }: IndexOptions,
): Promise<IndexResult> {
  const { all, onHost } = placesIn(process.env);
  const { run, indexer } = openForIndex(folder);
  const share = { ...all, dump: run.root, launch: launchIn(process.env), startedAt: new Date().toISOString() };
  const counts = { indexed: 0, resumed: 0 };
  try {
    claim(out, run.root);
    // Hosts with folders of their own may have them at different paths, but each task has the same one every time.
    const other = readShares(out, new ProblemLog()).find(
      ({ task, tasks, dump }) => dump !== run.root && (!local || (task === all.task && tasks === all.tasks)),
    );
    if (other) throw new Error(`it is the index of ${other.dump}`);
    writeShare(out, { ...share, isFinished: false, problems: [] });
    const work = shareOf(run.ranks, local ? onHost : all);
    const total = work.reduce((sum, { steps }) => sum + steps.length, 0);
    const plan = { out, ...measuringFor(watchpoints) };
    for (const { rank, steps } of work) {
      const writer = indexer(rank, plan);
      for (const step of steps) {
        onProgress?.((counts.indexed + counts.resumed) / total);
        counts[(await writer.add(step)) ? 'indexed' : 'resumed']++;
      }
    }
    const lastStep = Math.max(-1, ...work.map(({ rank }) => rank.stepNumbers().at(-1) ?? -1));
    const grewAt = changeTimeOf(
      work.map(({ rank }) => rank),
      lastStep,
    );
    const finished = { ...share, lastStep, grewAt, isFinished: true, problems: run.problems };
    writeShare(out, { ...finished, recording: run.recording });
    return { ...finished, ...counts };
  } catch (error) {
    throw new UserError(`Cannot write the index ${out}: ${causeOf(error)}.`);
  }
}
