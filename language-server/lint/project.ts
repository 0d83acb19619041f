/**
 * What the checks must know about the whole project. It is read from the text with patterns, so that a large project
 * need not be parsed. A pattern that matches too much here only makes a check quieter.
 */
import { ensure, memoised } from '../../analyzer/common/collections';
import { joinModule } from '../../analyzer/python/imports';
import type { SourceFile } from '../../analyzer/python/source-file';
import type { Workspace } from '../workspace';
import { type Switch, switchesIn } from './switches';

interface Facts {
  readonly modules: readonly string[];
  readonly bases: readonly string[];
  readonly foreignMembers: readonly string[];
  readonly switches: readonly Switch[];
}

// Python's names may hold any letter, which `\w` does not cover.
const IMPORT = /^[ \t]*(?:from[ \t]+(\S+)[ \t]+import[ \t]*(\([^()]*\)|(?:\\\r?\n|.)*)|import[ \t]+(.*))/gm;
const BASES = /^[ \t]*class[ \t]+[^\s(:]+[ \t]*\(([^:]{0,500})/gm;
const FOREIGN_STORE =
  /(?<!\bself)\.([\w\x80-\uffff]+)(?=(?:[ \t]*,[\w\x80-\uffff., \t]{0,200})?[)\]]?[ \t]*(?::[^=\n]{1,200})?=(?!=))/g;
const BY_NAME = /(?:[gs]etattr|hasattr|_to_cell|register_buffer|add_flags\w*)\(([^()]{0,200})/g;

const wordsIn = (text: string | undefined): string[] => text?.match(/[\w\x80-\uffff]+/g) ?? [];
const unique = (items: string[]): string[] => [...new Set(items)];

function readFacts(file: SourceFile): Facts {
  const matches = (pattern: RegExp) => [...file.text.matchAll(pattern)];
  const modules = matches(IMPORT).flatMap(([, from, members, plain]) =>
    from
      ? [from, ...wordsIn(members).map((member) => joinModule(from, member))]
      : (plain?.match(/[\w\x80-\uffff][\w\x80-\uffff.]*/g) ?? []),
  );
  return {
    // Importing `a.b` also runs `a`.
    modules: unique(modules.flatMap((module) => [module, module.replace(/(?<=[^.])\..*/, '')])),
    bases: unique(matches(BASES).flatMap(([, list]) => wordsIn(list))),
    foreignMembers: unique([...matches(FOREIGN_STORE), ...matches(BY_NAME)].flatMap(([, text]) => wordsIn(text))),
    switches: switchesIn(file),
  };
}

const factsOf = memoised(readFacts);

/** Whether an edit leaves a `Project` true. */
export const sameFacts = (a: SourceFile, b: SourceFile): boolean =>
  a === b || JSON.stringify(factsOf(a)) === JSON.stringify(factsOf(b));

function closure(starts: Iterable<string>, edges: ReadonlyMap<string, readonly string[]>): Set<string> {
  const reached = new Set(starts);
  for (const file of reached) for (const next of edges.get(file) ?? []) reached.add(next);
  return reached;
}

export class Project {
  /** The names of the classes that have a subclass. */
  readonly extended = new Set<string>();
  /** Attributes that are set or tested for other than as `self.name`. */
  readonly foreignMembers = new Set<string>();
  readonly files = new Map<string, SourceFile>();
  private readonly imports = new Map<string, string[]>();
  private readonly importers = new Map<string, string[]>();

  constructor(workspace: Workspace, paths: Iterable<string>) {
    for (const path of paths) {
      const file = workspace.file(path);
      if (!file) continue;
      this.files.set(path, file);
      const { modules, bases, foreignMembers } = factsOf(file);
      for (const name of bases) this.extended.add(name);
      for (const name of foreignMembers) this.foreignMembers.add(name);
      const imported = modules.flatMap((module) => {
        const location = workspace.locate(module, path);
        return ('file' in location && location.file) || [];
      });
      this.imports.set(path, imported);
      for (const other of imported) ensure(this.importers, other, () => []).push(path);
    }
  }

  /** The files, and all that import them however indirectly, the nearest first. */
  withImporters(paths: Iterable<string>): Set<string> {
    return closure(paths, this.importers);
  }

  /** The switches that hold for a file: its own, or else those of the programs that it is part of. */
  switchesFor(path: string): Switch[] {
    const of = (other: string) => {
      const file = this.files.get(other);
      return file ? factsOf(file).switches : [];
    };
    const own = of(path);
    const programs = this.withImporters([path]);
    const others = [...closure(programs, this.imports)].flatMap((other) =>
      of(other).filter(({ mainOnly }) => !mainOnly || programs.has(other)),
    );
    return [...own, ...others.filter((one) => !own.some(({ name }) => name === one.name))];
  }
}
