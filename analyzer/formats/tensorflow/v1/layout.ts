/** The folders of a tfdbg v1 dump: one for each `Session.run`, and in it one file for each tensor. */
import fs from 'node:fs';
import path from 'node:path';
import { namesIn } from '../../../common/read-file';
import type { ProblemLog } from '../../common/problem-log';

const RUN_FOLDER = /^run_(\d+)_(\d+)$/;
export const DEVICE_FOLDER = '_tfdbg_device_';
export const GRAPH_FILE = '_tfdbg_graph_';
/** `graphstep listen` puts this empty file into a run, which it knows to be whole. */
export const WHOLE_RUN_FILE = '_tfdbg_graphstep_whole';
/** It begins the name of a run's folder while `graphstep listen` is still receiving that run. */
export const INCOMING = '.incoming-';
/** Names hold `_` and digits, so only the end is certain. */
const TENSOR_FILE = /^(.+)_(\d+)_(Debug[A-Za-z]+)_(\d+)(?:-(\d+))?$/;

export interface TensorFile {
  readonly file: string;
  readonly node: string;
  readonly slot: number;
  readonly debugOp: string;
  /** In microseconds. */
  readonly time: number;
}

export interface RunFiles {
  /** One for each device. */
  readonly graphs: readonly string[];
  /** In the order in which they were written. */
  readonly tensors: readonly TensorFile[];
}

const isRun = (folders: readonly string[]): boolean => folders.some((name) => name.startsWith(DEVICE_FOLDER));

export function holdsSessions(folder: string, folders: readonly string[]): boolean {
  const isRunFolder = (name: string): boolean => RUN_FOLDER.test(name) && isRun(namesIn(path.join(folder, name)));
  return (isRun(folders) && !path.basename(folder).startsWith(INCOMING)) || folders.some(isRunFolder);
}

/** The run folders by step. Each session counts from 0, so where several share a dump their runs are numbered afresh. */
export function runFolders(root: string): Map<number, string> {
  const names = fs.readdirSync(root);
  const counterOf = (name: string): number => Number(RUN_FOLDER.exec(name)?.[2] ?? 0);
  if (isRun(names)) return new Map([[counterOf(path.basename(root)), root]]);
  const runs = names
    .filter((name) => RUN_FOLDER.test(name))
    .sort((a, b) => parseInt(a.slice(4)) - parseInt(b.slice(4)));
  const isOneSession = runs.every((name, i) => i === 0 || counterOf(name) > counterOf(runs[i - 1]!));
  return new Map(runs.map((name, i) => [isOneSession ? counterOf(name) : i, path.join(root, name)]));
}

export function listRun(folder: string, log: ProblemLog): RunFiles {
  const graphs: string[] = [];
  const tensors: TensorFile[] = [];
  const entriesOf = (of: string): fs.Dirent[] =>
    log.attempt(of, () => fs.readdirSync(of, { withFileTypes: true })) ?? [];
  const devices = entriesOf(folder).filter((entry) => entry.isDirectory() && entry.name.startsWith(DEVICE_FOLDER));
  const scopes = devices.map(({ name }) => ({ folder: path.join(folder, name), prefix: '' }));
  for (const scope of scopes) {
    for (const entry of entriesOf(scope.folder)) {
      const file = path.join(scope.folder, entry.name);
      const [, leaf, slot, debugOp = '', time, tie = 0] = TENSOR_FILE.exec(entry.name) ?? [];
      if (entry.isDirectory()) scopes.push({ folder: file, prefix: `${scope.prefix}${entry.name}/` });
      else if (entry.name.startsWith(GRAPH_FILE)) graphs.push(file);
      else if (leaf)
        tensors.push({
          file,
          node: scope.prefix + leaf,
          slot: Number(slot),
          debugOp,
          time: Number(time) + Number(tie) / 4,
        });
    }
  }
  return { graphs, tensors: tensors.sort((a, b) => a.time - b.time) };
}
