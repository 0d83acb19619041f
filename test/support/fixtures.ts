/** Access to the recorded dumps in test/fixtures. A name without a folder is one of MindSpore's. Tests run from the project's root. */
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

export interface RecordedDump {
  name: string;
  /** The framework's version, then the variant if any: `2.10`, `2.10-debug`, `2.0`. */
  version: string;
  hasTruth: boolean;
}

const FIXTURES = path.resolve('test/fixtures/mindspore');
const unpacked: string[] = [];

process.on('exit', () => {
  for (const folder of unpacked) fs.rmSync(folder, { recursive: true, force: true });
});

/** The absolute folder of a fixture's scripts, archives and `truth.json`. */
export function sampleFolder(name: string): string {
  return name.includes('/') ? path.join(FIXTURES, '..', name) : path.join(FIXTURES, name);
}

/** Unpacks a dump into a fresh folder that is removed when the process exits. */
export function unpackDump(name: string, version: string): string {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), `graphstep-${path.basename(name)}-`));
  unpacked.push(folder);
  execFileSync('tar', ['-xzf', path.join(sampleFolder(name), `dump-${version}.tar.gz`), '-C', folder]);
  return folder;
}

/** Every recorded dump, ordered by fixture and then by archive name. */
export function listDumps(): RecordedDump[] {
  return fs
    .readdirSync(FIXTURES)
    .sort()
    .flatMap((name) => {
      const files = fs.readdirSync(sampleFolder(name)).sort();
      const hasTruth = files.includes('truth.json');
      return files.flatMap((file) => {
        const version = /^dump-(.+)\.tar\.gz$/.exec(file)?.[1];
        return version ? [{ name, version, hasTruth }] : [];
      });
    });
}
