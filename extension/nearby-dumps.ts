import path from 'node:path';
import { isWithin } from '../analyzer/common/paths';

/** The readers of every format come with this, so it is loaded only when a dump is looked for. */
export const loadFormats = () => import('../analyzer/open');

/** The dumps under `start` or, failing that, under its nearest ancestor within `limit` that has any. Newest first. */
export async function nearbyDumps(start: string, limit: string): Promise<string[]> {
  const { findDumps } = await loadFormats();
  for (let folder = start; ; folder = path.dirname(folder)) {
    const dumps = findDumps(folder);
    const parent = path.dirname(folder);
    if (dumps.length > 0 || parent === folder || !isWithin(limit, parent)) return dumps;
  }
}
