/** Where things lie in an msprobe dump: `stepS/rankR/`, with three JSON files and a folder of tensors. */
import fs from 'node:fs';
import path from 'node:path';
import { namesIn } from '../../common/read-file';
import { ensure } from '../../common/collections';
import type { ProblemLog } from '../common/problem-log';

const STEP = /^step(\d{1,9})$/;
/** A process that belongs to no job has `rank` alone, or `proc` and its id. */
const RANK = /^(?:rank(\d{0,9})|proc\d+)$/;
export const RECORDS_FILE = 'dump.json';
export const TENSOR_FOLDER = 'dump_tensor_data';

const ascending = <T>(map: Map<number, T>): Map<number, T> => new Map([...map].sort(([a], [b]) => a - b));

export function holdsProbe(folder: string, folders: readonly string[]): boolean {
  const holdsRank = (step: string): boolean =>
    namesIn(step).some((name) => RANK.test(name) && fs.existsSync(path.join(step, name, RECORDS_FILE)));
  return folders.some((name) => STEP.test(name) && holdsRank(path.join(folder, name)));
}

/** Each rank's folders, by step. */
export function rankFolders(root: string, log: ProblemLog): Map<number, Map<number, string>> {
  const list = (folder: string): string[] => log.attempt(folder, () => fs.readdirSync(folder)) ?? [];
  const ranks = new Map<number, Map<number, string>>();
  for (const name of list(root).filter((candidate) => STEP.test(candidate))) {
    const step = Number(STEP.exec(name)?.[1]);
    for (const rank of list(path.join(root, name)).filter((candidate) => RANK.test(candidate))) {
      const steps = ensure(ranks, Number(RANK.exec(rank)?.[1] ?? 0), () => new Map<number, string>());
      const folder = path.join(root, name, rank);
      if (steps.has(step)) log.report(folder, 'another process wrote the same step: give each run a folder of its own');
      else steps.set(step, folder);
    }
  }
  return ascending(new Map([...ranks].map(([rank, steps]) => [rank, ascending(steps)])));
}
