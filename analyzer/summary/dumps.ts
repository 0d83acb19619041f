/** Finds the dump that goes with a summary. Neither names the other, so only nearness relates them. */
import path from 'node:path';
import { findDumps, openRun } from '../open';

/** The dumps under the folder or, failing that, under its nearest ancestor within the roots that has any. */
function nearestDumps(start: string, roots: readonly string[]): string[] {
  for (let folder = start; ; folder = path.dirname(folder)) {
    const dumps = findDumps(folder);
    const canRise = roots.some((root) => folder !== root && folder.startsWith(path.join(root, path.sep)));
    if (dumps.length > 0 || !canRise) return dumps;
  }
}

function holds(dump: string, step: number): boolean {
  try {
    return openRun(dump).ranks[0]?.stepNumbers().includes(step) ?? false;
  } catch {
    return false;
  }
}

export function dumpsWith(folder: string, roots: readonly string[], step: number): { dumps: string[]; nearby: number } {
  const nearby = nearestDumps(folder, roots);
  return { dumps: nearby.filter((dump) => holds(dump, step)), nearby: nearby.length };
}
