/** The layout in which msprobe dumps Ascend's whole graphs, which has no graphs: `rank_R/TIME/step_S/`. */
import path from 'node:path';
import { namesIn } from '../../../common/read-file';
import type { ProblemLog } from '../../common/problem-log';
import { rankFolders, type RankFolder } from '../layout';

const TIME = /^\d{10,}$/;
const STEP = /^step_(\d{1,9})$/;

/** The oldest first. */
function stepFolders(rank: string, list = namesIn): [number, string][] {
  const times = list(rank).filter((name) => TIME.test(name));
  return times.sort().flatMap((time) =>
    list(path.join(rank, time)).flatMap((name): [number, string][] => {
      const step = STEP.exec(name)?.[1];
      return step === undefined ? [] : [[Number(step), path.join(rank, time, name)]];
    }),
  );
}

/** The first rank tells, since a cluster's others take long to list. */
export function isProbeGraphDump(folder: string, children: readonly string[]): boolean {
  const [first] = children.some((name) => /^rank_\d+$/.test(name) || TIME.test(name)) ? rankFolders(folder) : [];
  return first !== undefined && stepFolders(first.folder).length > 0;
}

/** Of several folders for one step, the latest is read. */
export function probeGraphRanks(root: string, log: ProblemLog): RankFolder[] {
  return rankFolders(root).map((rank) => {
    const folders = new Map<number, string>();
    for (const [step, folder] of stepFolders(rank.folder, log.namesIn)) {
      const earlier = folders.get(step);
      if (earlier) log.report(earlier, 'a later folder holds the same step');
      folders.set(step, folder);
    }
    return { ...rank, steps: new Map([[0, folders]]) };
  });
}
