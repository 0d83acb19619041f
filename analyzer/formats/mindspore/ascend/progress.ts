/** How far a job has got whose dump has no graphs to tell by. */
import path from 'node:path';
import { namesIn } from '../../../common/read-file';
import { ProblemLog } from '../../common/problem-log';
import type { RankFolder } from '../layout';
import { Quiet, QUIET_MS } from '../quiet';

/** A step is finished once every device has begun a later one, or has long written nothing. */
export function followFolders(root: string, ranksIn: (root: string, log: ProblemLog) => RankFolder[]) {
  const quiet = new Quiet();
  const lastFinishedBy = ({ id, steps = new Map() }: RankFolder): number => {
    const models: ReadonlyMap<number, string>[] = [...steps.values()];
    const newest = models.flatMap((folders) => [...folders.keys()]).reduce((a, b) => Math.max(a, b), 0);
    const folders = models.flatMap((byStep) => byStep.get(newest) ?? []);
    const files = folders.flatMap((folder) => namesIn(folder).map((name) => path.join(folder, name)));
    return quiet.timeOf(id, newest, files) >= QUIET_MS.otherwise ? newest : newest - 1;
  };
  return {
    lastFinished(): number {
      const finished = ranksIn(root, new ProblemLog()).map(lastFinishedBy);
      return finished.length > 0 ? Math.min(...finished) : -1;
    },
  };
}
