import { ensure } from '../../analyzer/common/collections';
import { joinModule } from '../../analyzer/python/imports';
import { type Module, submodule } from '../../analyzer/python/modules';
import type { SourceFile } from '../../analyzer/python/source-file';
import type { Workspace } from '../workspace';
import { mayUseFramework } from './libraries';
import { canonical, isFrameworkModule, isListed, isNamespace } from './mapping';
import { type Meaning, OTHER } from './names';
import { type Modules, Reader, type Use } from './reader';

/** Reads each file of a workspace once, also when another imports from it. */
export class UseFinder implements Modules {
  private readonly readers = new Map<SourceFile, Reader>();

  constructor(private readonly workspace: Workspace) {}

  usesIn(file: SourceFile): Use[] {
    return this.readerOf(file).uses.toSorted((a, b) => a.line - b.line || a.column - b.column);
  }

  imported(module: string, member: string | undefined, importer: SourceFile): Meaning | undefined {
    if (isFrameworkModule(module)) return { kind: 'api', name: joinModule(module, member) };
    const location = this.workspace.locate(module, importer.path);
    if ('external' in location)
      return !module.startsWith('.') && mayUseFramework(module)
        ? { kind: 'library', name: joinModule(module, member) }
        : OTHER;
    return member ? this.memberOf(location, member) : { kind: 'module', module: location };
  }

  /** Of a framework's module, only the names that the tables list are known to come with a star. */
  starred(module: string, name: string, importer: SourceFile): Meaning | undefined {
    const meaning = this.imported(module, name, importer);
    if (meaning?.kind !== 'api' || !isFrameworkModule(module))
      return meaning === OTHER || meaning?.kind === 'library' ? undefined : meaning;
    const api = canonical(meaning.name);
    const isLayer = /\.(nn|layers)$/.test(module) && /^[A-Z]/.test(name) && !/(Error|Exception|Warning)$/.test(name);
    return isListed(api) || isNamespace(api) || isLayer ? meaning : undefined;
  }

  memberOf(module: Module, name: string): Meaning | undefined {
    const file = this.workspace.sourceOf(module);
    const inner = submodule(module, name, this.workspace);
    return (file && this.readerOf(file).globals.get(name)) ?? (inner && { kind: 'module', module: inner });
  }

  private readerOf(file: SourceFile): Reader {
    // The reader is stored before it reads, so that a circle of imports ends.
    const isNew = !this.readers.has(file);
    const reader = ensure(this.readers, file, () => new Reader(file, this));
    if (isNew) reader.read();
    return reader;
  }
}
