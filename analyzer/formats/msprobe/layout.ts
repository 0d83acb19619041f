/** Where things lie in an msprobe dump: `stepS/rankR/`, with three JSON files and a folder of tensors. */
import fs from 'node:fs';
import path from 'node:path';
import { namesIn, withFile } from '../../common/read-file';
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

function holdsCalls(folder: string): boolean {
  return !/"data":\s*\{\s*\}/.test(headOf(folder));
}

/** The settings stand before the records. */
function headOf(folder: string): string {
  const file = path.join(folder, RECORDS_FILE);
  return fs.existsSync(file) ? withFile(file, (read) => read(0, 4096).toString()) : '"data": {}';
}

/** msprobe serves PyTorch too, in the same layout. */
export function frameworkOf(folder: string): 'MindSpore' | 'PyTorch' {
  return /"framework":\s*"pytorch"|"type":\s*"torch\.Tensor"/i.test(headOf(folder)) ? 'PyTorch' : 'MindSpore';
}

/** Each rank's folders, by step. */
export function rankFolders(root: string, log: ProblemLog): Map<number, Map<number, string>> {
  const list = (folder: string): string[] => log.attempt(folder, () => fs.readdirSync(folder)) ?? [];
  const ranks = new Map<number, Map<number, string>>();
  for (const name of list(root).filter((candidate) => STEP.test(candidate))) {
    const step = Number(STEP.exec(name)?.[1]);
    const folders = list(path.join(root, name)).filter((candidate) => RANK.test(candidate));
    // A process dumps under its id until it has joined its job, and that is no part of rank 0.
    const ofJob = folders.filter((folder) => /^rank\d/.test(folder));
    const own = ofJob.length > 0 ? ofJob : folders;
    for (const stray of folders.filter(
      (folder) => !own.includes(folder) && log.attempt(folder, () => holdsCalls(path.join(root, name, folder))),
    )) {
      log.report(path.join(root, name, stray), 'it belongs to no rank of the job, and is not read');
    }
    for (const rank of own) {
      const steps = ensure(ranks, Number(RANK.exec(rank)?.[1] ?? 0), () => new Map<number, string>());
      const folder = path.join(root, name, rank);
      if (steps.has(step)) log.report(folder, 'another process wrote the same step: give each run a folder of its own');
      else steps.set(step, folder);
    }
  }
  return ascending(new Map([...ranks].map(([rank, steps]) => [rank, ascending(steps)])));
}
