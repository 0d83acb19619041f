/** Finds dumps on disk. */
import fs from 'node:fs';
import path from 'node:path';
import { causeOf } from '../common/errors';
import { ISOLATED_FOLDER, MANIFEST_FILE } from '../formats/recording/manifest';
import { FORMATS, type DumpFormat } from './formats';

export interface FoundDump {
  readonly folder: string;
  readonly format: DumpFormat;
}

const MAX_DEPTH = 5;
const MAX_FOLDERS = 2000;
/** In `.pending`, a process writes until it is known to be the one that a recording is of. */
const SKIPPED_FOLDER = /^(node_modules|site-packages|dist-packages|__pycache__|\.(git|hg|svn|cache|tox|pending))$/;
const ENVIRONMENT_MARKERS = ['pyvenv.cfg', 'conda-meta'];

/** The folder's entries and real path, or undefined for what is not a readable folder. */
function look(folder: string): { real: string; entries: fs.Dirent[] } | undefined {
  try {
    return { real: fs.realpathSync.native(folder), entries: fs.readdirSync(folder, { withFileTypes: true }) };
  } catch {
    return undefined;
  }
}

/**
 * Visits a folder and those under it, breadth first, and passes over whatever it cannot read. `visit` gives the
 * children to enter. False if it stopped at `mostFolders`.
 */
export function walkFolders(
  root: string,
  mostFolders: number,
  visit: (folder: string, children: string[], files: string[]) => readonly string[],
): boolean {
  const visited = new Set<string>();
  const queue = [{ folder: path.resolve(root), depth: 0 }];
  let isWhole = true;
  for (const { folder, depth } of queue) {
    const found = look(folder);
    if (!found || visited.has(found.real)) continue;
    visited.add(found.real);
    const children = found.entries.filter((entry) => !entry.isFile()).map((entry) => entry.name);
    const files = found.entries.filter((entry) => !entry.isDirectory()).map((entry) => entry.name);
    const entered = visit(folder, children, files);
    const isEnvironment = depth > 0 && found.entries.some((entry) => ENVIRONMENT_MARKERS.includes(entry.name));
    if (depth === MAX_DEPTH || isEnvironment) continue;
    for (const child of entered.filter((name) => !SKIPPED_FOLDER.test(name))) {
      if (queue.length === mostFolders) isWhole = false;
      else queue.push({ folder: path.join(folder, child), depth: depth + 1 });
    }
  }
  return isWhole;
}

export const dumpFormatOf = (folder: string, children: string[], files: string[]): DumpFormat | undefined =>
  FORMATS.find((format) => format.holds(folder, children, files));

/** Newest first. */
export function searchDumps(root: string): FoundDump[] {
  // Where several runs share a folder, one of its files names a run.
  const named = dumpFormatOf(path.dirname(root), [], [path.basename(root)]);
  if (named && fs.existsSync(root)) return [{ folder: path.resolve(root), format: named }];
  const dumps: FoundDump[] = [];
  walkFolders(root, MAX_FOLDERS, (folder, children, files) => {
    const format = dumpFormatOf(folder, children, files);
    if (format) dumps.push({ folder, format });
    return format ? [] : children.filter((name) => name !== ISOLATED_FOLDER || !files.includes(MANIFEST_FILE));
  });
  if (dumps.length < 2) return dumps;
  return dumps
    .map((dump) => ({ dump, time: dump.format.lastWritten?.(dump.folder) ?? fs.statSync(dump.folder).mtimeMs }))
    .sort((a, b) => b.time - a.time)
    .map(({ dump }) => dump);
}

export function whyNoDump(folder: string): string {
  try {
    if (fs.readdirSync(folder).length === 0) return 'the folder is empty';
  } catch (error) {
    return causeOf(error);
  }
  return `no rank folder, such as rank_0, with graphs or tensors, and no TensorFlow or msprobe dump lies within ${MAX_DEPTH} levels of it`;
}
