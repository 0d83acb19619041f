/** Opens the files that `tf.debugging.experimental.enable_dump_debug_info` writes. */
import fs from 'node:fs';
import path from 'node:path';
import type { ArrayHeaderReader } from '../../common/array-header';
import type { PackWriters } from '../../common/packs';
import { ProblemLog } from '../../common/problem-log';
import type { Measure, Run } from '../../../run/run';
import { tensorflowDialect } from '../dialect';
import { FileSetReader } from './files/file-set-reader';
import { fileSetsIn, isMetadataFile } from './files/file-sets';
import { EventsRank } from './rank';
import { packStep, summariseStep } from './files/step-files';

export const holdsEvents = (files: readonly string[]): boolean => files.some(isMetadataFile);

export function lastEventsWritten(folder: string): number {
  return 1000 * (fileSetsIn(folder, new ProblemLog()).at(-1)?.started ?? 0);
}

export class EventsDump {
  readonly run: Omit<Run, 'otherDumps'>;
  /** The other runs that were dumped into the same folder, newest first, each by a file that opens it. */
  readonly otherRuns: readonly string[];
  private readonly ranks: readonly EventsRank[];

  /** `dump` is a folder, whose newest run is opened, or any file of one run. */
  constructor(
    dump: string,
    log: ProblemLog,
    lastStep: number,
    readHeader: ArrayHeaderReader,
    private readonly measure?: Measure,
  ) {
    const root = fs.statSync(dump).isDirectory() ? dump : path.dirname(dump);
    const sets = fileSetsIn(root, log);
    const chosen = sets.find(({ prefix }) => prefix === dump.replace(/\.\w+$/, '')) ?? sets.at(-1);
    const hosts = sets.filter((set) => set === chosen || (set.runId && set.runId === chosen?.runId));
    this.otherRuns =
      root === dump ? sets.flatMap((set) => (hosts.includes(set) ? [] : `${set.prefix}.metadata`)).reverse() : [];
    this.ranks = hosts.map((set, id) => new EventsRank(id, new FileSetReader(set, hosts[0]!, log, readHeader), log));
    const { problems } = log;
    this.run = {
      root,
      framework: 'TensorFlow',
      version: chosen?.version,
      dialect: tensorflowDialect,
      ranks: this.ranks,
      problems,
    };
    this.reveal(lastStep);
  }

  /** A step is finished once the next has begun. */
  static follow(dump: string, readHeader: ArrayHeaderReader): { lastFinished(): number } {
    const growing = new EventsDump(dump, new ProblemLog(), 0, readHeader);
    const lastFinished = (): number => {
      growing.reveal(Number.MAX_SAFE_INTEGER);
      return Math.max(-1, Math.min(...growing.ranks.map((rank) => rank.stepNumbers().at(-2) ?? -1)));
    };
    return { lastFinished };
  }

  reveal(last: number): boolean {
    return !this.ranks.map((rank) => rank.reveal(last)).includes(false);
  }

  bytesOf(step: number): number {
    return this.ranks.reduce((sum, rank) => sum + rank.bytesOf(step), 0);
  }

  async pack(step: number, writers: PackWriters): Promise<void> {
    for (const { reader } of this.ranks) await packStep(reader.traces, this.run.root, step, writers);
  }

  async summarise(step: number, writers: PackWriters): Promise<void> {
    const { measure, ranks, run } = this;
    if (measure) for (const { reader } of ranks) await summariseStep(reader.traces, run.root, step, measure, writers);
  }
}
