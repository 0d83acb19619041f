/** Tells from the files alone how far a job has got that gives no word of it. */
import fs from 'node:fs';
import { isWithin } from '../../common/paths';
import type { ArrayHeaderReader } from '../common/array-header';
import { ProblemLog } from '../common/problem-log';
import { fileOf, isParameterEntry, seriesOf } from './files/entry';
import { rankFolders, type RankFolder } from './layout';
import { DumpRank } from './rank';

/** How long a step must stay unchanged if it has all the files of the step before, and if it has not. */
const QUIET_MS = { likeTheLast: 500, otherwise: 5000 };

export class Progress {
  private readonly unchanged = new Map<string, { readonly state: string; readonly since: number }>();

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
    return this.looksFinished(rank, location.folder, newest, previous) ? newest : newest - 1;
  }

  private looksFinished(rank: DumpRank, key: string, step: number, previous: number | undefined): boolean {
    const entries = rank.entriesOf(step);
    const times = entries.map((entry) => fs.statSync(fileOf(entry), { throwIfNoEntry: false })?.mtimeMs ?? 0);
    const written = times.reduce((a, b) => Math.max(a, b), 0);
    const quiet = this.quietTime(key, `${step} ${entries.length} ${written}`, written);
    if (entries.length === 0 || quiet < QUIET_MS.likeTheLast) return false;

    for (const entry of entries) rank.files().asRecorded(entry);
    const folders = rank.foldersOf(step).map((folder) => rank.index().stepFolder(folder, step));
    if (rank.log.problems.some(({ file }) => folders.some((folder) => isWithin(folder, file)))) return false;

    const present = new Set(entries.map(seriesOf));
    if (previous !== undefined && rank.entriesOf(previous).every((entry) => present.has(seriesOf(entry)))) return true;

    // A call ends by writing its parameters, unless the dump leaves those out.
    const { everyKernel, outputs } = rank.settings();
    const last = entries.reduce((a, b) => (b.time > a.time ? b : a));
    const callEnded = isParameterEntry(last) || everyKernel === false || outputs === false;
    return callEnded && quiet >= QUIET_MS.otherwise;
  }

  /** The writer's clock may be ahead of ours, so the time for which we have seen no change counts too. */
  private quietTime(key: string, state: string, written: number): number {
    const known = this.unchanged.get(key);
    const since = known?.state === state ? known.since : Date.now();
    this.unchanged.set(key, { state, since });
    return Date.now() - Math.min(since, written);
  }
}
