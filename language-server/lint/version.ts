/** Which MindSpore release a project uses. */
import fs from 'node:fs';
import path from 'node:path';
import { UserError } from '../../analyzer/common/errors';
import { entriesOf } from '../../analyzer/source/files/locate';

export interface Version {
  /** A hundred times the major number plus the minor one, so 2.10 is 210. */
  readonly release: number;
  readonly text: string;
  /** Where it was read. */
  readonly origin: string;
}

const NEWEST = '2.10';
export const PIN_FILES = ['requirements.txt', 'pyproject.toml', 'setup.py', 'setup.cfg', 'environment.yml'];
/** `~=2.2.0` keeps to 2.2, but `~=2.2` allows every later 2.x. */
const PIN = /^[^#\n]*\bmindspore(?:[-_](?:gpu|ascend|cpu))?\s*(?:==?|~=(?=\s*\d+\.\d+\.))\s*["']?([12]\.\d\d?)(?!\d)/m;
const INSTALLED = /^mindspore(?:_(?:gpu|ascend|dev))?-([12]\.\d\d?)(?!\d).*\.dist-info$/;

export function parseVersion(text: string, origin: string): Version {
  const [, major, minor] = /^v?([12])\.(\d\d?)(?!\d)/.exec(text.trim()) ?? [];
  if (!minor) throw new UserError(`"${text}" is not a MindSpore version. Give one such as 2.10 or 2.0.0.`);
  const release = Number(major) * 100 + Number(minor);
  // 1.11 has the compiler of 2.0.
  return { release: release === 111 ? 200 : release, text: `${major}.${minor}`, origin };
}

const namesIn = (folder: string): string[] => entriesOf(folder).map(({ name }) => name);

function installedIn(environment: string): Version[] {
  const lib = path.join(environment, 'lib');
  const folders = namesIn(lib)
    .filter((name) => name.startsWith('python'))
    .map((name) => path.join(lib, name));
  return [...folders, path.join(environment, 'Lib')]
    .flatMap((folder) => namesIn(path.join(folder, 'site-packages')))
    .flatMap((name) => INSTALLED.exec(name)?.[1] ?? [])
    .map((text) => parseVersion(text, environment));
}

function pinnedIn(file: string): Version[] {
  const text = fs.statSync(file, { throwIfNoEntry: false })?.isFile() && PIN.exec(fs.readFileSync(file, 'utf8'))?.[1];
  return text ? [parseVersion(text, file)] : [];
}

/** Looks in the project's own environment, then at its pins, then in the active environment. */
export function detectVersion(roots: readonly string[]): Version {
  const within = (names: string[]) => roots.flatMap((root) => names.map((name) => path.join(root, name)));
  const active = [process.env.VIRTUAL_ENV, process.env.CONDA_PREFIX].flatMap((folder) => folder || []);
  const [found] = [
    ...within(['.venv', 'venv', '.conda']).flatMap(installedIn),
    ...within(PIN_FILES).flatMap(pinnedIn),
    ...active.flatMap(installedIn),
  ];
  return found ?? parseVersion(NEWEST, 'the default');
}
