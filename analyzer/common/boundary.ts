/** Keeps the symbolic links in a dump from leading a reader to files elsewhere. */
import fs from 'node:fs';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import { isWithin } from './paths';

const boundaries = new Set<string>();
const checkedFolders = new LRUCache<string, true>({ max: 64 });

/** From now on, a path under this absolute one is read only if it really lies there. The folder itself may be a link. */
export function confineTo(folder: string): void {
  if (!boundaries.has(folder)) checkedFolders.clear();
  boundaries.add(folder);
}

/** Throws the cause if the path leaves every boundary around it. */
export function requireInside(place: string): void {
  const around = [];
  for (let [folder, inner] = [place, '']; folder !== inner; [folder, inner] = [path.dirname(folder), folder]) {
    if (boundaries.has(folder)) around.push(folder);
  }
  if (around.length === 0) return;
  const real = fs.realpathSync.native(place);
  if (!around.some((folder) => isWithin(fs.realpathSync.native(folder), real))) {
    throw new Error('a symbolic link leads out of the dump; copy the dump with cp -L, or use hard links');
  }
}

/** Resolves a folder once for all its files, and a file only if it is itself a link. */
export function openInside(file: string, flags: number): number {
  const folder = path.dirname(file);
  if (!checkedFolders.get(folder)) requireInside(folder);
  checkedFolders.set(folder, true);
  try {
    return fs.openSync(file, flags | fs.constants.O_NOFOLLOW);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ELOOP') throw error;
    requireInside(file);
    return fs.openSync(file, flags);
  }
}
