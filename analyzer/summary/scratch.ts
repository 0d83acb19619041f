/** Files made for the tensor viewer and the graph viewer, which open only whole files. */
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';

/** They outlive the window, so that its tabs can be restored, but not for long. */
const KEPT_MILLISECONDS = 24 * 3600 * 1000;

/** A path that ends in `title` and `extension`, and is the same each time that `origin` is. */
export function scratchFile(scratch: string, origin: unknown, title: string, extension: string): string {
  const folder = path.join(scratch, createHash('sha256').update(JSON.stringify(origin)).digest('hex').slice(0, 16));
  fs.mkdirSync(scratch, { recursive: true });
  for (const old of fs.readdirSync(scratch).map((name) => path.join(scratch, name))) {
    const age = Date.now() - (fs.statSync(old, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    if (age > KEPT_MILLISECONDS) fs.rmSync(old, { recursive: true, force: true });
  }
  fs.mkdirSync(folder, { recursive: true });
  return path.join(folder, title.replace(/[^\p{L}\p{N} ._-]+/gu, '_').slice(-80) + extension);
}
