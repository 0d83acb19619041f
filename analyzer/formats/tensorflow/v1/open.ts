/** Opens the folders that `DumpingDebugWrapperSession` writes. */
import fs from 'node:fs';
import type { ProblemLog } from '../../../run/problems';
import type { Run } from '../../../run/run';
import { tensorflowDialect } from '../dialect';
import { runFolders } from './layout';
import { SessionRank } from './rank';

export const lastSessionWritten = (dump: string): number => fs.statSync(dump).mtimeMs;

/** A run is finished once the next has begun. */
export const followSessions = (dump: string): { lastFinished(): number } => ({
  lastFinished: () => [...runFolders(dump).keys()].at(-2) ?? -1,
});

export class SessionDump {
  readonly run: Omit<Run, 'otherDumps'>;
  private readonly rank: SessionRank;

  constructor(root: string, log: ProblemLog, lastStep: number) {
    this.rank = new SessionRank(root, log);
    this.run = {
      root,
      framework: 'TensorFlow',
      dialect: tensorflowDialect,
      ranks: [this.rank],
      problems: log.problems,
    };
    this.reveal(lastStep);
  }

  reveal(last: number): boolean {
    this.rank.reveal(last);
    return true;
  }
}
