import path from 'node:path';
import type { ArrayHeaderReader } from '../../run/array-file';
import { mindsporeDialect } from './dialect';
import { ProblemLog } from '../../run/problems';
import type { Run } from '../../run/run';
import { rankFolders } from './layout';
import { DumpRank } from './rank';

/** Opens a dump's root or one rank folder, reading no more than the first rank's settings. */
export function openMindSporeDump(dump: string, readHeader: ArrayHeaderReader): Omit<Run, 'otherDumps'> {
  const log = new ProblemLog();
  const folders = rankFolders(dump);
  const ranks = folders.map((folder) => new DumpRank(folder, log, readHeader));
  const settings = ranks[0]?.settings();
  return {
    root: folders[0]?.folder === dump ? path.dirname(dump) : dump,
    framework: 'MindSpore',
    version: settings?.version,
    device: settings?.device,
    dialect: mindsporeDialect,
    ranks,
    problems: log.problems,
  };
}
