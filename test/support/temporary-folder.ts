import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

let root: string | undefined;

/** A new, empty folder outside the checkout, which is removed when the process exits. */
export function temporaryFolder(): string {
  if (!root) {
    const made = (root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'graphstep-'))));
    process.once('exit', () => fs.rmSync(made, { recursive: true, force: true, maxRetries: 3 }));
  }
  return fs.mkdtempSync(path.join(root, 't'));
}
