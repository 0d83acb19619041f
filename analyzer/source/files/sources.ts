/** The user's source files: those that the recorded stacks name, and those that they import. */
import { statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { ensure } from '../../common/collections';
import { type FileSystem, findModules } from '../../python/modules';
import type { ParsePython } from '../../python/parse';
import type { Graph, RecordedFrame } from '../../run/graph';
import type { Run } from '../../run/run';
import type { SourceFile, SourceOptions } from '../program';
import { Copies } from './copies';
import { readLines } from './lines';
import { attemptRead, entriesOf, isSource, SourceLocator } from './locate';
import { PythonFile } from './python-file';

const MOST_SCRIPTS = 12;

const DISK: FileSystem = {
  isFile: isSource,
  isFolder: (path) => attemptRead(() => statSync(path).isDirectory()) ?? false,
};

const timeOf = (path: string): number => attemptRead(() => statSync(path).mtimeMs) ?? NaN;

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
    readonly parse: ParsePython,
  ) {
    this.locator = new SourceLocator(run.root, options);
    this.copies = new Copies(run.sourceCopies ?? new Map(), this.locator, options.knownFiles);
  }

  /** Finds the files that these graphs name, and compares them with the recorded text. */
  note(graphs: readonly Graph[]): void {
    const files = new Map<string, { lines: Map<number, string>; ends: Map<number, number> }>();
    for (const graph of graphs.filter((candidate) => !this.noted.has(candidate))) {
      this.noted.add(graph);
      for (const { file, line, code, definition, library } of graph.nodes.flatMap((node) => node.stacks.flat())) {
        if (library) continue;
        const { lines, ends } = ensure(files, file, () => ({ lines: new Map(), ends: new Map() }));
        if (code !== undefined) lines.set(line, code);
        if (definition?.code !== undefined) lines.set(definition.line, definition.code);
        if (definition?.name && definition.endLine) ends.set(definition.line, definition.endLine);
      }
    }
    for (const [path, { lines, ends }] of files) {
      if (!this.recorded.has(path))
        this.recorded.set(
          path,
          this.nameless.get(path) ?? this.open(this.copies.forRecorded(path) ?? this.locator.locate(path, lines)),
        );
      this.recorded.get(path)?.compare(lines, ends);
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
      changedLines: [...(file?.changedLines.keys() ?? [])].sort((a, b) => a - b),
      isPartlyChecked: file && this.isPartlyChecked(recordedPath, file),
      unreadable: file && !this.isCopy(file.path) ? undefined : this.locator.unreadable.get(recordedPath),
    }));
  }

  /** Why the replay does not stand in a file that has the place of one of its sources. */
  whyNotShown(path: string): string | undefined {
    const [copy, own] = [this.copies.replacing(path), this.copies.shown(path)];
    if (own !== path) return `The replay shows ${own} in place of this copy. Set the breakpoint there.`;
    const unreadable = [...this.locator.unreadable.values()].find((text) => text.startsWith(`${path} `));
    if (unreadable) return `${unreadable}.`;
    return copy && `The replay shows the recording's copy of this file. Set the breakpoint there: ${copy}`;
  }

  anyDiffers(): boolean {
    return [...this.recorded.values()].some((file) => file?.differs);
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

  /** A file that has been opened under this very path. */
  opened(path: string): PythonFile | undefined {
    return this.parsed.get(path);
  }

  /** The files under the source root that hold a word. */
  mentioning(word: string): PythonFile[] {
    const holds = (path: string): boolean =>
      attemptRead(() => readLines(path).some((line) => line.includes(word))) ?? false;
    const files = this.locator
      .searchRoot()
      .filter((path) => isSource(path) && holds(path))
      .flatMap((path) => this.open(path) ?? []);
    for (const file of files) this.nameless.set(file.path, file);
    return files;
  }

  /** A module or package of the user's. A package may have no file of its own. */
  module(name: string, importer: PythonFile, script: PythonFile): { file?: PythonFile } | undefined {
    const here = dirname(this.copies.kept(importer.path));
    const above = [resolve(here, '..'), resolve(here, '../..')];
    const roots = [dirname(this.copies.kept(script.path)), here, this.options.sourceRoot ?? here, ...above];
    // A folder of data may have the name of an installed package.
    const holdsCode = (folder = ''): boolean => entriesOf(folder).some((entry) => entry.name.endsWith('.py'));
    const found = findModules(name, here, roots, DISK).find(({ file, folder }) => file ?? holdsCode(folder));
    return found && { file: this.open(found.file) };
  }

  /** The files that may have been the training script for code in `file`, likeliest first. */
  scripts(file: PythonFile): PythonFile[] {
    const program = this.run.recording && this.open(this.copies.forRecorded(this.run.recording.program));
    if (program) return [...new Set([program, file])];
    const names = [basename(file.path, '.py'), basename(dirname(file.path))];
    const imports = (path: string): boolean =>
      attemptRead(() =>
        readLines(path).some((line) => /^\s*(from|import)\s/.test(line) && names.some((name) => line.includes(name))),
      ) ?? false;
    const folders = new Set([dirname(file.path), this.options.sourceRoot ?? resolve(file.path, '../..')]);
    const beside = [...folders].flatMap((folder) => entriesOf(folder).map(({ name }) => join(folder, name)));
    const importers = beside.filter((path) => isSource(path) && imports(path)).slice(0, MOST_SCRIPTS);
    const all = [file, ...this.recorded.values(), ...importers.map((path) => this.open(path))];
    return [...new Set(all)].filter((script) => script !== undefined);
  }

  private isCopy(path: string): boolean {
    return [...(this.run.sourceCopies?.values() ?? [])].some((copy) => resolve(copy) === path);
  }

  /** A file's time says something only where the dump was made, since copying changes it. */
  private isPartlyChecked(recordedPath: string, { path, differs }: PythonFile): boolean {
    if (this.copies.forRecorded(recordedPath)) return false;
    return differs || (path === recordedPath && timeOf(path) > timeOf(this.run.root));
  }

  /** The text is that of the recording's copy, if there is one. */
  private read(path: string): PythonFile | undefined {
    const kept = this.copies.kept(path);
    const { firstRead = new Map<string, readonly string[]>() } = this.options;
    const read = (): readonly string[] =>
      kept === path && !this.isCopy(path) ? ensure(firstRead, path, () => readLines(path)) : readLines(kept);
    const rows = isSource(kept) ? attemptRead(read) : undefined;
    return rows && new PythonFile(path, rows, this.parse);
  }
}
