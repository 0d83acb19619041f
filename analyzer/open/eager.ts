/** Opens the eager code of a recording: a whole run of it, or what lies between the compiled calls of a dump. */
import fs from 'node:fs';
import path from 'node:path';
import type { ProblemLog } from '../formats/common/problem-log';
import { EagerFolder } from '../formats/eager/folder';
import { EagerRank } from '../formats/eager/rank';
import { EAGER_FOLDER, stepsIn } from '../formats/eager/step-files';
import { mindsporeDialect } from '../formats/mindspore/dialect';
import { rankFolders } from '../formats/mindspore/layout';
import { readNpyHeader } from '../formats/npy/header';
import { MANIFEST_FILE, readManifest } from '../formats/recording/manifest';
import { tensorflowDialect } from '../formats/tensorflow/dialect';
import { torchDialect } from '../formats/torch/dialect';
import { sweepStatistics } from '../tensor/statistics';
import type { OpenDump } from './dump';

const DIALECTS = new Map([
  ['MindSpore', mindsporeDialect],
  ['TensorFlow', tensorflowDialect],
  ['PyTorch', torchDialect],
]);

const eagerFolders = (root: string) =>
  rankFolders(root)
    .filter(({ folder }) => folder !== root)
    .map(({ id, folder }) => ({ id, folder: path.join(folder, EAGER_FOLDER) }));

/** Whether the folder is a recording in which nothing was compiled. */
export function holdsEagerRun(folder: string, _folders: readonly string[], files: readonly string[]): boolean {
  const isEager = ({ folder }: { folder: string }) =>
    fs.existsSync(folder) && !fs.existsSync(path.join(folder, '../graphs'));
  return files.includes(MANIFEST_FILE) && eagerFolders(folder).some(isEager);
}

/** The last step that every rank has written. */
export const lastEagerStep = (root: string, log: ProblemLog): number =>
  Math.min(...eagerFolders(root).map(({ folder }) => (stepsIn(folder, log).at(-1) ?? 0) - 1));

export function openEagerRun(root: string, log: ProblemLog, lastStep: number): OpenDump {
  const { name = 'PyTorch' } = log.attempt(path.join(root, MANIFEST_FILE), () => readManifest(root))?.framework ?? {};
  const dialect = DIALECTS.get(name) ?? torchDialect;
  const run = { root, framework: name, dialect, ranks: [], problems: log.problems };
  return withEagerCode(root, { run, reveal: () => true }, log, lastStep);
}

export function withEagerCode(root: string, dump: OpenDump, log: ProblemLog, lastStep: number): OpenDump {
  const { dialect } = dump.run;
  const hasSteps = (last: number) =>
    fs.existsSync(path.join(root, MANIFEST_FILE)) &&
    eagerFolders(root).some(({ folder }) => Number(stepsIn(folder, log)[0]) <= last);
  if (!hasSteps(lastStep))
    return Object.assign(Object.create(dump) as OpenDump, {
      reveal: (last: number) => !hasSteps(last) && dump.reveal(last),
    });

  const ranks = eagerFolders(root).map(({ id, folder }) => {
    const compiled = dump.run.ranks.find((rank) => rank.id === id);
    return new EagerRank(id, dialect, new EagerFolder(folder, dialect, log, readNpyHeader), compiled);
  });
  const bytesOf = (step: number): number => ranks.reduce((sum, { folder }) => sum + folder.filesOf(step).bytes, 0);
  let shown = { step: lastStep, bytes: bytesOf(lastStep) };
  for (const rank of ranks) rank.show(lastStep);
  return {
    run: { ...dump.run, ranks },
    reveal(last) {
      const hasGrown = bytesOf(shown.step) > shown.bytes;
      if (hasGrown || eagerFolders(root).length !== ranks.length || !dump.reveal(last)) return false;
      shown = { step: last, bytes: bytesOf(last) };
      for (const rank of ranks) rank.show(last);
      return true;
    },
    revisionOf: bytesOf,
    bytesOf: (step) => (dump.bytesOf?.(step) ?? 0) + bytesOf(step),
    async summarise(step, writers) {
      await dump.summarise?.(step, writers);
      for (const rank of ranks) {
        await rank.folder.summarise(rank.step(step), sweepStatistics);
        rank.forget(step);
      }
    },
    async pack(step, writers) {
      await dump.pack?.(step, writers);
      for (const rank of ranks) rank.forget(step);
    },
  };
}
