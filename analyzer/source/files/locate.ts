/** Finds the local file for a path that was recorded on another machine, or before the project moved. */
import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { ensure } from '../../common/collections';
import { asQuoted, EncodingError } from '../../python/encoding';
import { codeOf, comparable, readLines, type RecordedLines } from './lines';

export interface SearchOptions {
  /** A folder in which to look for sources that have moved. */
  readonly sourceRoot?: string;
  /** Prefixes of recorded paths, and the local folders that stand for them. */
  readonly pathMappings?: readonly { readonly remoteRoot: string; readonly localRoot: string }[];
  /** More places to look, such as the files that the user has set breakpoints in. */
  readonly knownFiles?: readonly string[];
  /** Keeps each file as it was first read, so that a later program of the same run does not take an edit for what ran. */
  readonly firstRead?: Map<string, readonly string[]>;
}

const LARGEST_SOURCE = 4 << 20;
const MOST_FOLDERS_SEARCHED = 5000;
const SKIPPED_FOLDERS = /^(\..*|node_modules|__pycache__|site-packages|rank_\d+)$/;

/** The shares of the recorded lines that a file must still hold to be that file at all, and to be preferred. */
const RELATED = 0.3;
const CLOSE = 0.6;
/** So many different lines of a file are not known by chance. */
const TELLING_LINES = 5;

const segments = (path: string): string[] =>
  path.split(/[\\/]+/).filter((part) => part && part !== '.' && part !== '..');

/** A dump names its sources, so only Python files of a sane size are ever opened on its word. */
export function isSource(path: string): boolean {
  try {
    const stats = statSync(path);
    return path.endsWith('.py') && stats.isFile() && stats.size <= LARGEST_SOURCE;
  } catch {
    return false;
  }
}

/** Nothing for a source that cannot be read. */
export function attemptRead<T>(read: () => T, onEncodingError?: (error: EncodingError) => void): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof EncodingError) onEncodingError?.(error);
    else if (!(error instanceof RangeError || (error instanceof Error && 'code' in error))) throw error;
    return undefined;
  }
}

export function entriesOf(folder: string): { name: string; isFolder: boolean }[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).map((entry) => ({
      name: entry.name,
      isFolder: entry.isDirectory(),
    }));
  } catch {
    return [];
  }
}

export class SourceLocator {
  /** By recorded path: a file that may be the source but cannot be decoded, with the cause. */
  readonly unreadable = new Map<string, string>();
  private underRoot?: string[];

  constructor(
    private readonly dump: string,
    private readonly options: SearchOptions,
  ) {}

  locate(
    recordedPath: string,
    lines: RecordedLines,
    isFree: (path: string) => boolean = () => true,
  ): string | undefined {
    const recorded = new Map([...lines].filter(([, text]) => codeOf(text)));
    const fitOf = (path: string): Fit => {
      const note = ({ message }: Error) =>
        ensure(this.unreadable, recordedPath, () => `${path} cannot be read: ${message}`);
      return attemptRead(() => fit(path, recorded, this.options), note) ?? { path, inPlace: 0, anywhere: 0, count: 0 };
    };
    const isKnown = ({ inPlace, count }: Fit): boolean => inPlace > 0 || count >= TELLING_LINES;
    const { sourceRoot, knownFiles = [] } = this.options;
    const parts = segments(recordedPath);
    const under = (folder: string): string[] => parts.map((_, i) => join(folder, ...parts.slice(i)));
    const sameName = (files: readonly string[]): string[] => files.filter((file) => basename(file) === parts.at(-1));
    const nearDump = [this.dump, dirname(this.dump), resolve(this.dump, '../..'), resolve(this.dump, '../../..')];
    const places: (() => string[])[] = [
      () => this.mapped(parts),
      () => [...(sourceRoot ? under(sourceRoot) : []), ...sameName(knownFiles)],
      // This path can lead anywhere, so the dump must also know where in the file a line stands, or many of its lines.
      () => [recordedPath].filter((path) => isSource(path) && isKnown(fitOf(path))),
      () => sameName(this.searchRoot()),
      () => nearDump.flatMap(under),
    ];
    let best: Fit | undefined;
    for (const [rank, place] of places.entries()) {
      // With no recorded text to compare, only a place that the user named can be trusted.
      if (recorded.size === 0 && rank > 1) break;
      const fits = place()
        .map((path) => resolve(path))
        .filter((path) => isSource(path) && isFree(path))
        .map(fitOf);
      const [top] = fits.sort((a, b) => b.inPlace - a.inPlace || b.anywhere - a.anywhere);
      if (top && top.anywhere >= CLOSE) return top.path;
      if (top && top.anywhere >= RELATED && top.anywhere > (best?.anywhere ?? 0)) best = top;
    }
    return best?.path;
  }

  private mapped(parts: readonly string[]): string[] {
    return (this.options.pathMappings ?? []).flatMap(({ remoteRoot, localRoot }) => {
      const prefix = segments(remoteRoot);
      const matches = prefix.every((part, i) => part.toLowerCase() === parts[i]?.toLowerCase());
      return matches ? [join(localRoot, ...parts.slice(prefix.length))] : [];
    });
  }

  /** The Python files under the source root. */
  searchRoot(): string[] {
    if (this.underRoot) return this.underRoot;
    const files: string[] = [];
    const folders = this.options.sourceRoot ? [this.options.sourceRoot] : [];
    for (const folder of folders) {
      for (const { name, isFolder } of entriesOf(folder)) {
        if (!isFolder && name.endsWith('.py')) files.push(join(folder, name));
        if (isFolder && !SKIPPED_FOLDERS.test(name) && folders.length < MOST_FOLDERS_SEARCHED)
          folders.push(join(folder, name));
      }
    }
    return (this.underRoot = files);
  }
}

interface Fit {
  readonly path: string;
  /** The shares of the recorded lines that the file has on the same line, and on any line. */
  readonly inPlace: number;
  readonly anywhere: number;
  /** How many different ones it has. */
  readonly count: number;
}

function fit(path: string, recorded: RecordedLines, { firstRead }: SearchOptions): Fit {
  const own = firstRead?.get(path) ?? readLines(path);
  if (recorded.size === 0) return { path, inPlace: 1, anywhere: 1, count: 0 };
  const quotes = [...recorded.values()];
  const keyOf = comparable(quotes);
  const lines = asQuoted(own, quotes).map(keyOf);
  const present = new Set(lines.map((line) => line.trimStart()));
  const held = quotes.map((text) => keyOf(text).trimStart()).filter((text) => present.has(text));
  return {
    path,
    inPlace: [...recorded].filter(([line, text]) => lines[line - 1] === keyOf(text)).length / recorded.size,
    anywhere: held.length / recorded.size,
    count: new Set(held).size,
  };
}
