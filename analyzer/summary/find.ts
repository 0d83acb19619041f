/** Finds the folders that hold summary, lineage or event files. Each is one training run. */
import path from 'node:path';
import type { LogProblem } from '../formats/summary/log-file';
import { logKind } from '../formats/summary/names';
import { dumpFormatOf, walkFolders } from '../open/find';

const MOST_FOLDERS = 20_000;
const PART_OF_DUMP = /^((rank|step)_?\d+|run_\d+_\d+|_tfdbg_.*)$/;

export interface Found {
  /** In the order of their names. */
  readonly summaries: string[];
  readonly dumps: string[];
  readonly problems: LogProblem[];
}

export const byName = new Intl.Collator('en', { numeric: true }).compare;

/** Looks in and under the folders. */
export function findTraining(roots: readonly string[]): Found {
  const [summaries, dumps] = [new Set<string>(), new Set<string>()];
  const problems = roots.flatMap((root) => {
    const isWhole = walkFolders(root, MOST_FOLDERS, (folder, children, files) => {
      if (files.some(logKind)) summaries.add(folder);
      if (!dumpFormatOf(folder, children, files)) return children;
      dumps.add(folder);
      // A dump's own folders can be vast, but summaries may lie beside them.
      return PART_OF_DUMP.test(path.basename(folder)) ? [] : children.filter((name) => !PART_OF_DUMP.test(name));
    });
    const cause = `only its first ${MOST_FOLDERS} folders were searched`;
    return isWhole ? [] : [{ file: root, cause }];
  });
  return { summaries: [...summaries].sort(byName), dumps: [...dumps].sort(byName), problems };
}
