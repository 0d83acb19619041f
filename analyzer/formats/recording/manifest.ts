/** The file in which Graphstep describes a recording that it made. It lies beside the dump's ranks. */
import fs from 'node:fs';
import path from 'node:path';
import { readWhole } from '../../common/read-file';
import { writeWhole } from '../../common/write-whole';
import type { Manifest } from './fields';
import { withJournals } from './journals';
import { isRewind } from './rewind';

export const MANIFEST_FILE = 'graphstep-recording.json';

/** Where a fed recording keeps the run in which each layer was given the reference's values. */
export const ISOLATED_FOLDER = 'isolated';

/** Raised when an older reader would misread the recording. A new field alone does not raise it. */
export const FORMAT_VERSION = 2;

export const isRecording = (folder: string): boolean => fs.existsSync(path.join(folder, MANIFEST_FILE));

const isText = (value: unknown) => typeof value === 'string';

export function isWellFormed(manifest: Partial<Manifest>): boolean {
  const { program, os, python, mode, eager, sources, framework, brokenWeights = [], unrecorded = [] } = manifest;
  if (!(sources instanceof Object) || ![brokenWeights, unrecorded].every(Array.isArray)) return false;
  if (manifest.rewind !== undefined && !isRewind(manifest.rewind)) return false;
  const { weights = {} } = manifest.fed ?? {};
  if (!(weights instanceof Object) || !Object.values(weights).every(isText)) return false;
  const platform = framework ? [framework.version, framework.device] : [];
  const texts = [program, os, python ?? '', mode ?? '', eager ?? '', ...platform, ...Object.values(sources)];
  const numbers = [manifest.stoppedAfter, manifest.steps, manifest.exitCode];
  return (
    [...texts, ...brokenWeights, ...unrecorded].every(isText) && numbers.every((one) => Number.isInteger(one ?? 0))
  );
}

/** Undefined if the folder has none. Throws the cause if it has one that cannot be used. */
export function readManifest(folder: string): Manifest | undefined {
  if (!isRecording(folder)) return undefined;
  const file = path.join(folder, MANIFEST_FILE);
  const stored = JSON.parse(new TextDecoder().decode(readWhole(file))) as Partial<Manifest> | null;
  const manifest = stored?.hasJournals ? withJournals(folder, stored as Manifest) : stored;
  const { formatVersion } = manifest ?? {};
  if (typeof formatVersion === 'number' && formatVersion > FORMAT_VERSION) {
    throw new Error(`it has format version ${formatVersion}, which needs a newer Graphstep`);
  }
  if ((formatVersion !== 1 && formatVersion !== FORMAT_VERSION) || !isWellFormed(manifest ?? {}))
    throw new Error('it is not the manifest of a recording');
  return manifest as Manifest;
}

export function writeManifest(folder: string, manifest: Manifest): void {
  writeWhole(path.join(folder, MANIFEST_FILE), `${JSON.stringify(manifest, null, 2)}\n`);
}

/** The absolute path of a source's copy. Throws the cause unless it lies within the recording, links followed. */
export function locateCopy(folder: string, copy: string): string {
  const file = path.resolve(folder, copy);
  if (!fs.realpathSync(file).startsWith(fs.realpathSync(folder) + path.sep)) {
    throw new Error('it lies outside the recording');
  }
  return file;
}
