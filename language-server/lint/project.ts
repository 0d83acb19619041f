/**
 * What the checks must know about the whole project. It is read from the text with patterns, so that a large project
 * need not be parsed. A pattern that matches too much here only makes a check quieter.
 */
import { basename, dirname } from 'node:path';
import { ensure, groupBy, memoised } from '../../analyzer/common/collections';
import { joinModule } from '../../analyzer/python/imports';
import type { SourceFile } from '../../analyzer/python/source-file';
import type { Workspace } from '../workspace';
import { type Switch, switchesIn } from './switches';

// Python's names may hold any letter, which `\w` does not cover.
const IMPORT = /^[ \t]*(?:from[ \t]+(\S+)[ \t]+import[ \t]*(\([^()]*\)|(?:\\\r?\n|.)*)|import[ \t]+(.*))/gm;
const BASES = /^[ \t]*class[ \t]+[^\s(:]+[ \t]*\(([^:]{0,500})/gm;
const FOREIGN_STORE =
  /(?<!\bself)\.([\w\x80-\uffff]+)(?=(?:[ \t]*,[\w\x80-\uffff., \t]{0,200})?[)\]]?[ \t]*(?::[^=\n]{1,200})?=(?!=))/g;
const BY_NAME = /(?:[gs]etattr|hasattr|_to_cell|register_buffer|add_flags\w*)\(([^()]{0,200})/g;

const wordsIn = (text: string | undefined): string[] => text?.match(/[\w\x80-\uffff]+/g) ?? [];
const unique = (items: string[]): string[] => [...new Set(items)];

const matches = (file: SourceFile, pattern: RegExp) => [...file.text.matchAll(pattern)];

const modulesOf = memoised((file: SourceFile): string[] => {
  const modules = matches(file, IMPORT).flatMap(([, from, members, plain]) =>
    from
      ? [from, ...wordsIn(members).map((member) => joinModule(from, member))]
      : (plain?.match(/[\w\x80-\uffff][\w\x80-\uffff.]*/g) ?? []),
  );
  // Importing `a.b` also runs `a`.
  return unique(modules.flatMap((module) => [module, module.replace(/(?<=[^.])\..*/, '')]));
});
const namesOf = (...patterns: RegExp[]) =>
  memoised((file: SourceFile) =>
    unique(patterns.flatMap((pattern) => matches(file, pattern)).flatMap(([, text]) => wordsIn(text))),
  );
const basesOf = namesOf(BASES);
const foreignMembersOf = namesOf(FOREIGN_STORE, BY_NAME);
const switchesOf = memoised(switchesIn);

const factsOf = (file: SourceFile) => [modulesOf, basesOf, foreignMembersOf, switchesOf].map((read) => read(file));

/** Whether an edit leaves a `Project` true. */
export const sameFacts = (a: SourceFile, b: SourceFile): boolean =>
  a === b || JSON.stringify(factsOf(a)) === JSON.stringify(factsOf(b));

function closure(starts: Iterable<string>, edges: (path: string) => readonly string[]): Set<string> {
  const reached = new Set(starts);
  for (const file of reached) for (const next of edges(file)) reached.add(next);
  return reached;
}

/** Only import lines are read ahead. Where they lead is worked out for the files that a check comes to. */
export class Project {
  readonly files = new Map<string, SourceFile>();
  /** Each import, by the last name of its module. That is empty for one of dots alone. */
  private readonly mentions = new Map<string, { module: string; importer: string }[]>();
  /** Those of a name, by the file that they lead to. */
  private readonly targets = new Map<string, Map<string | undefined, { importer: string }[]>>();
  private readonly imports = new Map<string, string[]>();
  private readonly importers = new Map<string, string[]>();
  private readonly names = new Map<typeof basesOf, Set<string>>();

  constructor(
    private readonly workspace: Workspace,
    paths: Iterable<string>,
  ) {
    for (const importer of paths) {
      const file = workspace.file(importer);
      if (!file) continue;
      this.files.set(importer, file);
      for (const module of modulesOf(file))
        ensure(this.mentions, module.slice(module.lastIndexOf('.') + 1), () => []).push({ module, importer });
    }
  }

  /** The names of the classes that have a subclass. */
  get extended(): ReadonlySet<string> {
    return this.all(basesOf);
  }

  /** Attributes that are set or tested for other than as `self.name`. */
  get foreignMembers(): ReadonlySet<string> {
    return this.all(foreignMembersOf);
  }

  /** The files, and all that import them however indirectly, the nearest first. */
  withImporters(paths: Iterable<string>): Set<string> {
    return closure(paths, (path) => this.importersOf(path));
  }

  /** The switches that hold for a file: its own, or else those of the programs that it is part of. */
  switchesFor(path: string): Switch[] {
    const of = (other: string) => {
      const file = this.files.get(other);
      return file ? switchesOf(file) : [];
    };
    const own = of(path);
    const programs = this.withImporters([path]);
    const others = [...closure(programs, (other) => this.importsOf(other))].flatMap((other) =>
      of(other).filter(({ mainOnly }) => !mainOnly || programs.has(other)),
    );
    return [...own, ...others.filter((one) => !own.some(({ name }) => name === one.name))];
  }

  private all(read: typeof basesOf): Set<string> {
    return ensure(this.names, read, () => new Set([...this.files.values()].flatMap((file) => read(file))));
  }

  private fileOf(module: string, importer: string): string | undefined {
    const location = this.workspace.locate(module, importer);
    return 'file' in location ? location.file : undefined;
  }

  private importsOf(path: string): string[] {
    return ensure(this.imports, path, () => {
      const file = this.files.get(path);
      return unique((file ? modulesOf(file) : []).flatMap((module) => this.fileOf(module, path) ?? []));
    });
  }

  private importersOf(path: string): string[] {
    return ensure(this.importers, path, () => {
      const stem = basename(path, '.py');
      const names = stem === '__init__' ? [stem, basename(dirname(path)), ''] : [stem];
      const found = names.flatMap(
        (name) =>
          ensure(this.targets, name, () =>
            groupBy(this.mentions.get(name) ?? [], ({ module, importer }) => this.fileOf(module, importer)),
          ).get(path) ?? [],
      );
      return unique(found.map(({ importer }) => importer)).sort();
    });
  }
}
