/** The Python files of a project, as on disk or in the editor, and where their imports lead. */
import fs from 'node:fs';
import path from 'node:path';
import type { Parser } from 'web-tree-sitter';
import { isWithin } from '../analyzer/common/paths';
import { ensure } from '../analyzer/common/collections';
import { causeOf, UserError } from '../analyzer/common/errors';
import { decodeSource } from '../analyzer/python/encoding';
import { type FileSystem, findModules, type Module } from '../analyzer/python/modules';
import { loadTreeSitter } from '../analyzer/python/parse';
import { SourceFile } from '../analyzer/python/source-file';
import { expandPaths, findFiles, foldersUpFrom, type Problem, readText, statOf } from './files';

export const PYTHON_FILE = /\.py$/;
const LARGEST_SOURCE_MIB = 4;
const PROJECT_MARKERS = ['.git', 'pyproject.toml', 'setup.py', 'requirements.txt'];
/** Never looked for in the project, where a module of the same name is far more likely to be something else. */
const WELL_KNOWN = /^(mindspore|numpy|scipy|math|random|time|datetime|uuid|os|sys|typing|functools|abc)(\.|$)/;

/** A module of the project, or the dotted name of any other. */
export type ModuleLocation = Module | { readonly external: string };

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

export class Workspace implements FileSystem {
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

  /** The source of a module. A folder without `__init__.py` has none. */
  sourceOf({ file }: Module): SourceFile | undefined {
    return file === undefined ? undefined : this.file(file);
  }

  isFile(file: string): boolean {
    return this.edited.has(file) || this.exists(file);
  }

  isFolder(folder: string): boolean {
    return this.exists(folder + path.sep) || [...this.edited.keys()].some((file) => isWithin(folder, file));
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
    // The framework's own files name its classes by relative imports.
    const top = foldersUpFrom(folder).find((outer) => !this.isPackage(outer)) ?? folder;
    const inside = path.relative(top, folder).split(path.sep);
    const name = module.replace(/^\.+/, '');
    const dotted = [...inside.slice(0, inside.length + 1 - module.length + name.length), name]
      .filter(Boolean)
      .join('.');
    return /^mindspore(\.|$)/.test(dotted) ? { external: dotted } : (findModules(module, folder, [], this)[0] ?? {});
  }

  private absolute(module: string, folder: string): ModuleLocation {
    if (WELL_KNOWN.test(module)) return { external: module };
    const above = foldersUpFrom(folder).filter((outer) => !this.isPackage(outer));
    const bases = [
      ...above.filter((outer, i) => i === 0 || this.roots.some((root) => isWithin(root, outer))),
      ...this.roots.flatMap((root) => [root, path.join(root, 'src')]),
      folder,
    ];
    const found = findModules(module, folder, bases, this);
    return found.find(({ file }) => file) ?? found[0] ?? { external: module };
  }

  private isPackage(folder: string): boolean {
    return this.isFile(path.join(folder, '__init__.py'));
  }

  private exists(file: string): boolean {
    return ensure(this.existing, file, () => fs.existsSync(file));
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
