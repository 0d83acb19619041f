/** Opens the folders that `DumpingDebugWrapperSession` writes. */
import fs from 'node:fs';
import path from 'node:path';
import type { ProblemLog } from '../../common/problem-log';
import type { Run } from '../../../run/run';
import { tensorflowDialect } from '../dialect';
import { runFolders, WHOLE_RUN_FILE } from './layout';
import { RUNS_WITH_GRAPHS, SessionRank } from './rank';

/** A run is finished once the next has begun, or if it says so. */
export const followSessions = (dump: string): { lastFinished(): number } => ({
  lastFinished() {
    const [newest, previous] = [...runFolders(dump)].reverse();
    return (newest && fs.existsSync(path.join(newest[1], WHOLE_RUN_FILE)) ? newest : previous)?.[0] ?? -1;
  },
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
    const known = this.rank.stepNumbers().length;
    this.rank.reveal(last);
    return known >= RUNS_WITH_GRAPHS || this.rank.stepNumbers().length === known;
  }
}
