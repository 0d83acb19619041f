/** Where an import leads. */
import { join, resolve } from 'node:path';

/** A package has a folder, and a file unless it lacks `__init__.py`. Any other module has only a file. */
export interface Module {
  readonly file?: string;
  readonly folder?: string;
}

export interface FileSystem {
  isFile(path: string): boolean;
  isFolder(path: string): boolean;
}

function packageIn(folder: string, files: FileSystem): Module {
  const file = join(folder, '__init__.py');
  return files.isFile(file) ? { file, folder } : { folder };
}

/** A folder with `__init__.py` comes before a file of the same name, and one without it comes after. */
export function submodule(parent: Module, name: string, files: FileSystem): Module | undefined {
  if (parent.folder === undefined) return undefined;
  const path = join(parent.folder, name);
  const asPackage = packageIn(path, files);
  if (asPackage.file) return asPackage;
  if (files.isFile(`${path}.py`)) return { file: `${path}.py` };
  return files.isFolder(path) ? asPackage : undefined;
}

/**
 * What a file in `folder` gets for a dotted name, which has a leading dot for each level of a relative import. The
 * source does not tell `sys.path`, so this gives the module for each of the `roots` that has one, in their order.
 */
export function findModules(name: string, folder: string, roots: readonly string[], files: FileSystem): Module[] {
  const levels = name.search(/[^.]|$/);
  const parts = name.split('.').filter(Boolean);
  const starts = levels > 0 ? [resolve(folder, '../'.repeat(levels - 1))] : roots;
  const step = (parent: Module | undefined, part: string) => parent && submodule(parent, part, files);
  return starts.flatMap((start) => parts.reduce(step, packageIn(start, files)) ?? []);
}
