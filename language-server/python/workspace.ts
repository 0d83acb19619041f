/** The Python files of a project, as on disk or in the editor, and where their imports lead. */
import fs from 'node:fs';
import path from 'node:path';
import type { Parser } from 'web-tree-sitter';
import { isWithin } from '../../analyzer/common/boundary';
import { causeOf, UserError } from '../../analyzer/common/errors';
import { ensure } from '../../analyzer/common/collections';
import { loadTreeSitter } from '../../analyzer/python/parse';
import { decodeSource } from '../../analyzer/python/encoding';
import { expandPaths, findFiles, foldersUpFrom, type Problem, readText, statOf } from '../files';
import { SourceFile } from './source-file';

export const PYTHON_FILE = /\.py$/;
const LARGEST_SOURCE_MIB = 4;
const PROJECT_MARKERS = ['.git', 'pyproject.toml', 'setup.py', 'requirements.txt'];
/** Never looked for in the project, where a module of the same name is far more likely to be something else. */
const WELL_KNOWN = /^(mindspore|numpy|scipy|math|random|time|datetime|uuid|os|sys|typing|functools|abc)(\.|$)/;

/** A module of the project, as its path without `.py` or `/__init__.py`, or the dotted name of any other. */
export type ModuleLocation = { readonly stem: string } | { readonly external: string };

/** The folder that a file's project most likely starts at. */
export function projectRootOf(folder: string): string {
  const folders = foldersUpFrom(folder);
  const has = (name: string) => (candidate: string) => fs.existsSync(path.join(candidate, name));
  return (
    folders.find((candidate) => PROJECT_MARKERS.some((marker) => has(marker)(candidate))) ??
    folders.findLast((_, i) => folders.slice(0, i).every(has('__init__.py'))) ??
    folder
  );
}

export class Workspace {
  /** Why each file that could not be read was not. */
  readonly unreadable = new Map<string, string>();
  private readonly files = new Map<string, SourceFile | undefined>();
  private readonly edited = new Map<string, SourceFile>();
  private readonly existing = new Map<string, boolean>();
  private readonly locations = new Map<string, ModuleLocation>();
  private listed?: string[];

  constructor(
    readonly roots: readonly string[],
    private readonly parser: Parser,
  ) {}

  list(): string[] {
    this.listed ??= this.roots.flatMap((root) => findFiles(root, PYTHON_FILE));
    return [...new Set([...this.listed, ...this.edited.keys()])];
  }

  file(file: string): SourceFile | undefined {
    return this.edited.get(file) ?? ensure(this.files, file, () => this.read(file));
  }

  /** Takes the editor's text for a file, or with undefined goes back to the disk's. */
  edit(file: string, text: string | undefined): void {
    const earlier = this.edited.get(file) ?? this.files.get(file);
    // Not every editor tells of new files, but a file that it opens or closes may be one.
    if (text === undefined || !this.edited.has(file)) this.forgetPaths();
    if (text === undefined) this.edited.delete(file);
    else this.edited.set(file, earlier?.text === text ? earlier : new SourceFile(file, text, this.parser, earlier));
    this.files.delete(file);
  }

  /** Forgets what was read from a file that has changed, appeared or gone. */
  forget(file: string): void {
    this.files.delete(file);
    this.unreadable.delete(file);
    this.forgetPaths();
    this.listed = undefined;
  }

  /** The file of a module. A folder without `__init__.py` has none. */
  moduleFile(stem: string): string | undefined {
    return [path.join(stem, '__init__.py'), `${stem}.py`].find((file) => this.exists(file));
  }

  isModule(stem: string): boolean {
    return this.exists(`${stem}.py`) || this.exists(stem);
  }

  locate(module: string, importer: string): ModuleLocation {
    const folder = path.dirname(importer);
    return ensure(this.locations, `${folder}\0${module}`, () =>
      module.startsWith('.') ? this.relative(module, folder) : this.absolute(module, folder),
    );
  }

  private forgetPaths(): void {
    this.existing.clear();
    this.locations.clear();
  }

  private relative(module: string, folder: string): ModuleLocation {
    const name = module.replace(/^\.+/, '');
    const stem = path.join(folder, '../'.repeat(module.length - name.length - 1), ...name.split('.'), '.');
    // The framework's own files name its classes by relative imports.
    const top = foldersUpFrom(folder).find((outer) => !this.isPackage(outer)) ?? folder;
    const dotted = path.relative(top, stem).replaceAll(path.sep, '.');
    return /^mindspore(\.|$)/.test(dotted) ? { external: dotted } : { stem };
  }

  private absolute(module: string, folder: string): ModuleLocation {
    if (WELL_KNOWN.test(module)) return { external: module };
    const parts = module.split('.');
    const above = foldersUpFrom(folder).filter((outer) => !this.isPackage(outer));
    const bases = [
      ...above.filter((outer, i) => i === 0 || this.roots.some((root) => isWithin(root, outer))),
      ...this.roots.flatMap((root) => [root, path.join(root, 'src')]),
      folder,
    ];
    const stems = bases.map((base) => path.join(base, ...parts));
    const stem = stems.find((candidate) => this.moduleFile(candidate)) ?? stems.find((other) => this.exists(other));
    return stem ? { stem } : { external: module };
  }

  private isPackage(folder: string): boolean {
    return this.exists(path.join(folder, '__init__.py'));
  }

  private exists(file: string): boolean {
    return this.edited.has(file) || ensure(this.existing, file, () => fs.existsSync(file));
  }

  private read(file: string): SourceFile | undefined {
    try {
      return new SourceFile(file, readText(file, LARGEST_SOURCE_MIB, decodeSource), this.parser);
    } catch (error) {
      this.unreadable.set(file, causeOf(error));
      return undefined;
    }
  }
}

/** The Python files among these files and folders, in a workspace that spans their projects. */
export async function openPaths(
  paths: readonly string[],
): Promise<{ workspace: Workspace; files: string[]; problems: Problem[] }> {
  const problems: Problem[] = [];
  const files = expandPaths(paths, PYTHON_FILE, problems);
  if (files.length === 0) throw new UserError(`There is no Python file in ${paths.join(', ')}.`);
  const folders = paths.map((given) => path.resolve(statOf(given).isDirectory() ? given : path.dirname(given)));
  return {
    workspace: new Workspace([...new Set(folders.map(projectRootOf))], await loadTreeSitter()),
    files,
    problems,
  };
}
