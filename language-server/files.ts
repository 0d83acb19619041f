/** Reading and finding the files that the language features work on. */
import fs from 'node:fs';
import path from 'node:path';
import { causeOf, UserError } from '../analyzer/common/errors';
import { isWithin } from '../analyzer/common/paths';

const MOST_FOLDERS = 20_000;
const SKIPPED_FOLDERS = /^(\..*|node_modules|__pycache__|(site|dist)-packages)$/;
/** A Python environment has one of these, and so has a recording, with its copies of the sources. */
const FOREIGN_FOLDER_MARK = /^(pyvenv\.cfg|conda-meta|graphstep-recording\.json)$/;

/** A file that could not be read or understood. */
export interface Problem {
  readonly file: string;
  readonly cause: string;
}

export function statOf(file: string): fs.Stats {
  try {
    return fs.statSync(file);
  } catch (error) {
    throw new UserError(`${file} cannot be read: ${causeOf(error)}`);
  }
}

/** Throws the cause alone, as `causeOf` expects. */
export function readText(file: string, limitInMiB: number, decode: (bytes: Buffer) => string = textOf): string {
  if (fs.statSync(file).size > limitInMiB << 20) throw new Error(`it is larger than ${limitInMiB} MiB`);
  return decode(fs.readFileSync(file));
}

export function textOf(bytes: Uint8Array): string {
  if (bytes.subarray(0, 64).includes(0)) throw new Error('it is not UTF-8 text');
  return new TextDecoder().decode(bytes);
}

/** The files below `root` whose names match, outside hidden folders and installed packages. */
export function findFiles(root: string, name: RegExp, problems: Problem[] = []): string[] {
  const files: string[] = [];
  const folders = [root];
  for (const folder of folders) {
    if (folders.length > MOST_FOLDERS) {
      problems.push({ file: root, cause: `it has more than ${MOST_FOLDERS} folders` });
      break;
    }
    try {
      const entries = fs.readdirSync(folder, { withFileTypes: true });
      if (folder !== root && entries.some((entry) => FOREIGN_FOLDER_MARK.test(entry.name))) continue;
      for (const entry of entries) {
        if (!entry.isDirectory() && name.test(entry.name)) files.push(path.join(folder, entry.name));
        if (entry.isDirectory() && !SKIPPED_FOLDERS.test(entry.name)) folders.push(path.join(folder, entry.name));
      }
    } catch (error) {
      problems.push({ file: folder, cause: causeOf(error) });
    }
  }
  return files.sort();
}

/** The files given, and the matching files in the folders given. */
export function expandPaths(paths: readonly string[], name: RegExp, problems: Problem[]): string[] {
  const files = paths
    .map((given) => path.resolve(given))
    .flatMap((given) => (statOf(given).isDirectory() ? findFiles(given, name, problems) : [given]));
  return [...new Set(files)];
}

/** The one spelling by which a file is known. Editors, logs and Node.js differ in the case of a drive's letter. */
export const normalPath = (file: string, system: path.PlatformPath = path): string =>
  system.resolve(file).replace(/^[A-Z]:/, (drive) => drive.toLowerCase());

/** Relative to `base` where it lies inside, with forward slashes. */
export const displayPath = (file: string, base: string): string =>
  isWithin(base, file) ? path.relative(base, file).replaceAll(path.sep, '/') : file;

/** The folder and those above it, nearest first. */
export function foldersUpFrom(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...foldersUpFrom(parent)];
}
