import fs from 'node:fs';
import path from 'node:path';
import type { ArrayHeaderReader } from '../common/array-header';
import type { PackWriters } from '../common/packs';
import type { ProblemLog } from '../common/problem-log';
import type { IndexPlan, Measure, Rank, Run } from '../../run/run';
import { mindsporeDialect } from './dialect';
import { fileOf } from './files/entry';
import { RankIndexer } from './indexer';
import { type RankFolder, rankFolders } from './layout';
import { packStep } from './packing';
import { DumpRank } from './rank';
import { Shared } from './shared';
import { summariseStep } from './summarise';

/** A dump's root or one rank folder. Opening it reads no more than the first rank's settings. */
export class MindSporeDump {
  readonly run: Omit<Run, 'otherDumps'>;
  private readonly ranks: readonly DumpRank[];

  /** Steps after `lastStep` are still being written. */
  constructor(
    private readonly dump: string,
    log: ProblemLog,
    lastStep: number,
    private readonly readHeader: ArrayHeaderReader,
    private readonly measure: Measure,
    locate: (dump: string, log: ProblemLog) => RankFolder[] = rankFolders,
  ) {
    const folders = locate(dump, log);
    const shared = new Shared(folders.length);
    this.ranks = folders.map((folder) => new DumpRank(folder, log, readHeader, lastStep, shared));
    const settings = this.ranks[0]?.settings();
    this.run = {
      root: folders[0]?.folder === dump && !folders[0].steps ? path.dirname(dump) : dump,
      framework: 'MindSpore',
      version: settings?.version,
      device: settings?.device,
      dialect: mindsporeDialect,
      ranks: this.ranks,
      problems: log.problems,
    };
  }

  reveal(last: number): boolean {
    if (this.ranks.some((rank) => !rank.index().expectsGraphs)) return false;
    return rankFolders(this.dump).length === this.ranks.length && this.ranks.every((rank) => rank.index().reveal(last));
  }

  bytesOf(step: number): number {
    const files = new Set(this.ranks.flatMap((rank) => rank.entriesOf(step).map(fileOf)));
    // Most files are far smaller than the block that each takes up.
    const sizes = [...files].map((file) => (fs.statSync(file, { throwIfNoEntry: false })?.blocks ?? 0) * 512);
    return sizes.reduce((sum, size) => sum + size, 0);
  }

  readonly indexer = (rank: Rank, plan: IndexPlan): RankIndexer => {
    if (!(rank instanceof DumpRank) || !rank.index().expectsGraphs) throw new Error('the dump has no rank folders');
    return new RankIndexer(rank, plan, this.measure);
  };

  async pack(step: number, writers: PackWriters): Promise<void> {
    for (const rank of this.ranks) await packStep(rank, step, writers, this.readHeader);
  }

  async summarise(step: number, writers: PackWriters): Promise<void> {
    for (const rank of this.ranks) await summariseStep(rank, step, this.measure, writers);
  }
}
