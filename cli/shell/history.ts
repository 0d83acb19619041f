/** The lines typed in earlier shells, newest first. A home folder that cannot be written only loses them. */
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const HEADER = '# Graphstep shell history, format 1';
const file = (): string =>
  path.join(process.env.XDG_STATE_HOME || path.join(os.homedir(), '.local', 'state'), 'graphstep', 'history');

export function readHistory(): string[] {
  try {
    const [header, ...lines] = fs.readFileSync(file(), 'utf8').split(/\r?\n/);
    return header === HEADER ? lines.filter(Boolean).reverse() : [];
  } catch {
    return [];
  }
}

export function writeHistory(lines: readonly string[]): void {
  try {
    fs.mkdirSync(path.dirname(file()), { recursive: true });
    fs.writeFileSync(file(), [HEADER, ...lines.toReversed(), ''].join('\n'), { mode: 0o600 });
  } catch {
    // Clusters often mount the home folder read-only.
  }
}
