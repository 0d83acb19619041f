/** Tells from the files alone how far a job has got that gives no word of it. */
import { isWithin } from '../../common/paths';
import type { ArrayHeaderReader } from '../common/array-header';
import { ProblemLog } from '../common/problem-log';
import { fileOf, isParameterEntry, seriesOf } from './files/entry';
import { rankFolders, type RankFolder } from './layout';
import { DumpRank } from './rank';
import { Quiet, QUIET_MS } from './quiet';

export class Progress {
  private readonly quiet = new Quiet();

  constructor(
    private readonly dump: string,
    private readonly readHeader: ArrayHeaderReader,
  ) {}

  /** The last step that every rank has finished, or -1. A step is finished at the latest when the next one begins. */
  lastFinished(): number {
    return Math.min(...rankFolders(this.dump).map((location) => this.lastFinishedBy(location)));
  }

  private lastFinishedBy(location: RankFolder): number {
    // Whatever cannot be read yet is pending, so these problems are shown to nobody.
    const rank = new DumpRank(location, new ProblemLog(), this.readHeader);
    const [newest, previous] = rank.stepNumbers().slice(-2).reverse();
    if (newest === undefined) return -1;
    return this.looksFinished(rank, newest, previous) ? newest : newest - 1;
  }

  private looksFinished(rank: DumpRank, step: number, previous: number | undefined): boolean {
    if (rank.foldersOf(step).some((folder) => rank.index().isPacked(folder, step))) return true;
    const entries = rank.entriesOf(step);
    const quiet = this.quiet.timeOf(rank.id, step, entries.map(fileOf));
    if (quiet < QUIET_MS.likeTheLast) return false;

    for (const entry of entries) rank.files().asRecorded(entry);
    const folders = rank.foldersOf(step).map((folder) => rank.index().stepFolder(folder, step));
    if (rank.log.problems.some(({ file }) => folders.some((folder) => isWithin(folder, file)))) return false;

    const present = new Set(entries.map(seriesOf));
    if (previous !== undefined && rank.entriesOf(previous).every((entry) => present.has(seriesOf(entry)))) return true;

    // A call ends by writing its parameters, unless the dump leaves those out, as Ascend's do.
    const { everyKernel, outputs } = rank.settings();
    const last = entries.reduce((a, b) => (b.time > a.time ? b : a));
    const callEnded = isParameterEntry(last) || everyKernel === false || outputs === false || rank.maySaturate;
    return callEnded && quiet >= QUIET_MS.otherwise;
  }
}
