/** Finds dumps on disk. */
import fs from 'node:fs';
import path from 'node:path';
import { causeOf } from '../errors';
import { FORMATS, type DumpFormat } from './formats';

export interface FoundDump {
  readonly folder: string;
  readonly format: DumpFormat;
}

const MAX_DEPTH = 5;
const MAX_FOLDERS = 2000;
const SKIPPED_FOLDER = /^(node_modules|site-packages|dist-packages|__pycache__|\.(git|hg|svn|cache|tox))$/;
const ENVIRONMENT_MARKERS = ['pyvenv.cfg', 'conda-meta'];

/** The folder's entries and real path, or undefined for what is not a readable folder. */
function look(folder: string): { real: string; entries: fs.Dirent[] } | undefined {
  try {
    return { real: fs.realpathSync.native(folder), entries: fs.readdirSync(folder, { withFileTypes: true }) };
  } catch {
    return undefined;
  }
}

/** Newest first. The search is breadth first and bounded, and passes over whatever it cannot read. */
export function searchDumps(folder: string): FoundDump[] {
  // Where several runs share a folder, one of its files names a run.
  const named = FORMATS.find((format) => format.holds(path.dirname(folder), [], [path.basename(folder)]));
  if (named && fs.existsSync(folder)) return [{ folder: path.resolve(folder), format: named }];
  const dumps: FoundDump[] = [];
  const visited = new Set<string>();
  const queue = [{ folder: path.resolve(folder), depth: 0 }];
  for (const { folder, depth } of queue) {
    const found = look(folder);
    if (!found || visited.has(found.real)) continue;
    visited.add(found.real);
    const children = found.entries.filter((entry) => !entry.isFile()).map((entry) => entry.name);
    const files = found.entries.filter((entry) => !entry.isDirectory()).map((entry) => entry.name);
    const format = FORMATS.find((candidate) => candidate.holds(folder, children, files));
    if (format) {
      dumps.push({ folder, format });
    } else if (depth === 0 || !found.entries.some((entry) => ENVIRONMENT_MARKERS.includes(entry.name))) {
      for (const child of children) {
        if (depth === MAX_DEPTH || queue.length === MAX_FOLDERS) break;
        if (!SKIPPED_FOLDER.test(child)) queue.push({ folder: path.join(folder, child), depth: depth + 1 });
      }
    }
  }
  if (dumps.length < 2) return dumps;
  return dumps
    .map((dump) => ({ dump, time: dump.format.lastWritten(dump.folder) }))
    .sort((a, b) => b.time - a.time)
    .map(({ dump }) => dump);
}

export function whyNoDump(folder: string): string {
  try {
    if (fs.readdirSync(folder).length === 0) return 'the folder is empty';
  } catch (error) {
    return causeOf(error);
  }
  return `no rank folder, such as rank_0, with graphs or tensors, and no TensorFlow dump lies within ${MAX_DEPTH} levels of it`;
}
