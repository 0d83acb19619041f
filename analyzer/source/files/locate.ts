/** Finds the local file for a path that was recorded on another machine, or before the project moved. */
import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { SourceOptions } from '../program';
import { readLines, type RecordedLines, sameLine } from './python-file';

const LARGEST_SOURCE = 4 << 20;
const MOST_FOLDERS_SEARCHED = 5000;
const SKIPPED_FOLDERS = /^(\..*|node_modules|__pycache__|site-packages|rank_\d+)$/;

/** The shares of the recorded lines that a file must still hold to be that file at all, and to be preferred. */
const RELATED = 0.3;
const CLOSE = 0.6;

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
  private underRoot?: string[];

  constructor(
    private readonly dump: string,
    private readonly options: SourceOptions,
  ) {}

  locate(recordedPath: string, lines: RecordedLines): string | undefined {
    const recorded = new Map([...lines].filter(([, text]) => text.trim()));
    const { sourceRoot, knownFiles = [] } = this.options;
    const parts = segments(recordedPath);
    const under = (folder: string): string[] => parts.map((_, i) => join(folder, ...parts.slice(i)));
    const sameName = (files: readonly string[]): string[] => files.filter((file) => basename(file) === parts.at(-1));
    const nearDump = [this.dump, dirname(this.dump), resolve(this.dump, '../..'), resolve(this.dump, '../../..')];
    const places: (() => string[])[] = [
      () => this.mapped(parts),
      () => [...(sourceRoot ? under(sourceRoot) : []), ...sameName(knownFiles)],
      // This path can lead anywhere, so the dump must also know where in the file a line stands.
      () => [recordedPath].filter((path) => isSource(path) && fit(path, recorded).inPlace > 0),
      () => sameName(this.searchRoot()),
      () => nearDump.flatMap(under),
    ];
    let best: Fit | undefined;
    for (const [rank, place] of places.entries()) {
      // With no recorded text to compare, only a place that the user named can be trusted.
      if (recorded.size === 0 && rank > 1) break;
      const fits = place()
        .filter(isSource)
        .map((path) => fit(resolve(path), recorded));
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
}

function fit(path: string, recorded: RecordedLines): Fit {
  if (recorded.size === 0) return { path, inPlace: 1, anywhere: 1 };
  try {
    const lines = readLines(path);
    const present = new Set(lines.map((line) => line.trim()));
    const share = (holds: (entry: [number, string]) => boolean): number =>
      [...recorded].filter(holds).length / recorded.size;
    return {
      path,
      inPlace: share(([line, text]) => sameLine(lines[line - 1], text)),
      anywhere: share(([, text]) => present.has(text.trim())),
    };
  } catch {
    return { path, inPlace: 0, anywhere: 0 };
  }
}
