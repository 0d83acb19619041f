/** The user's source files: those that the recorded stacks name, and those that they import. */
import { basename, dirname, join, resolve } from 'node:path';
import type { Graph, RecordedFrame } from '../../run/graph';
import type { Run } from '../../run/run';
import type { SourceFile, SourceOptions } from '../program';
import type { ParsePython } from '../python/parse';
import { Copies } from './copies';
import { entriesOf, isSource, SourceLocator } from './locate';
import { PythonFile, readLines } from './python-file';

const MOST_SCRIPTS = 12;

export class Sources {
  readonly copies: Copies;
  private readonly locator: SourceLocator;
  private readonly noted = new WeakSet<Graph>();
  private readonly recorded = new Map<string, PythonFile | undefined>();
  /** The files that were searched for lines that the dump does not name. */
  private readonly nameless = new Map<string, PythonFile>();
  private readonly parsed = new Map<string, PythonFile | undefined>();

  constructor(
    private readonly run: Run,
    private readonly options: SourceOptions,
    private readonly parse: ParsePython,
  ) {
    this.locator = new SourceLocator(run.root, options);
    this.copies = new Copies(run.sourceCopies ?? [], this.locator);
  }

  /** Finds the files that these graphs name, and compares them with the recorded text. */
  note(graphs: readonly Graph[]): void {
    const files = new Map<string, Map<number, string>>();
    for (const graph of graphs.filter((candidate) => !this.noted.has(candidate))) {
      this.noted.add(graph);
      for (const { file, line, code, definition, library } of graph.nodes.flatMap((node) => node.stacks.flat())) {
        if (library) continue;
        const lines = files.get(file) ?? new Map<number, string>();
        files.set(file, lines);
        if (code !== undefined) lines.set(line, code);
        if (definition?.code !== undefined) lines.set(definition.line, definition.code);
      }
    }
    for (const [path, lines] of files) {
      if (!this.recorded.has(path))
        this.recorded.set(
          path,
          this.nameless.get(path) ?? this.open(this.copies.forRecorded(path) ?? this.locator.locate(path, lines)),
        );
      this.recorded.get(path)?.compare(lines);
    }
  }

  /** The file for a path in a recording's trace. Only its copy shows what the file held. */
  traced(path: string): PythonFile | undefined {
    if (!this.recorded.has(path)) this.recorded.set(path, this.open(this.copies.forRecorded(path)));
    return this.recorded.get(path);
  }

  list(): SourceFile[] {
    return [...this.recorded].map(([recordedPath, file]) => ({
      recordedPath,
      localPath: file?.path,
      changedLines: [...(file?.changedLines ?? [])].sort((a, b) => a - b),
    }));
  }

  of(frame: RecordedFrame): PythonFile | undefined {
    return frame.library ? undefined : this.recorded.get(frame.file);
  }

  open(path: string | undefined): PythonFile | undefined {
    if (path === undefined) return undefined;
    const full = this.copies.shown(resolve(path));
    if (!this.parsed.has(full)) this.parsed.set(full, this.read(full));
    return this.parsed.get(full);
  }

  /** The files under the source root that hold a word. */
  mentioning(word: string): PythonFile[] {
    const holds = (path: string): boolean =>
      this.attempt(() => readLines(path).some((line) => line.includes(word))) ?? false;
    const files = this.locator
      .searchRoot()
      .filter((path) => isSource(path) && holds(path))
      .flatMap((path) => this.open(path) ?? []);
    for (const file of files) this.nameless.set(file.path, file);
    return files;
  }

  /** A module or package of the user's. A package may have no file of its own. */
  module(name: string, importer: PythonFile, script: PythonFile): { file?: PythonFile } | undefined {
    const dots = /^\.*/.exec(name)?.[0].length ?? 0;
    const parts = name.slice(dots).split('.').filter(Boolean);
    const here = dirname(this.copies.kept(importer.path));
    const above = (levels: number): string => resolve(here, '../'.repeat(levels));
    const roots = dots
      ? [above(dots - 1)]
      : [dirname(this.copies.kept(script.path)), here, this.options.sourceRoot ?? here, above(1), above(2)];
    for (const root of roots) {
      const path = join(root, ...parts);
      const file = [`${path}.py`, join(path, '__init__.py')].find(isSource);
      if (file) return { file: this.open(file) };
      if (entriesOf(path).some((entry) => entry.name.endsWith('.py'))) return {};
    }
    return undefined;
  }

  /** The files that may have been the training script for code in `file`, likeliest first. */
  scripts(file: PythonFile): PythonFile[] {
    const program = this.run.recording && this.open(this.copies.forRecorded(this.run.recording.program));
    if (program) return [...new Set([program, file])];
    const names = [basename(file.path, '.py'), basename(dirname(file.path))];
    const imports = (path: string): boolean =>
      this.attempt(() =>
        readLines(path).some((line) => /^\s*(from|import)\s/.test(line) && names.some((name) => line.includes(name))),
      ) ?? false;
    const folders = new Set([dirname(file.path), this.options.sourceRoot ?? resolve(file.path, '../..')]);
    const beside = [...folders].flatMap((folder) => entriesOf(folder).map(({ name }) => join(folder, name)));
    const importers = beside.filter((path) => isSource(path) && imports(path)).slice(0, MOST_SCRIPTS);
    const all = [file, ...this.recorded.values(), ...importers.map((path) => this.open(path))];
    return [...new Set(all)].filter((script) => script !== undefined);
  }

  private read(path: string): PythonFile | undefined {
    return isSource(path) ? this.attempt(() => new PythonFile(path, this.parse)) : undefined;
  }

  /** A source that cannot be read is reported as not found. */
  private attempt<T>(read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (error instanceof RangeError || (error instanceof Error && 'code' in error)) return undefined;
      throw error;
    }
  }
}
