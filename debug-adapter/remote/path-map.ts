/** Translates paths between the editor's machine and the adapter's. Either may follow the other's rules. */
import fs from 'node:fs';
import { fileURLToPath, pathToFileURL } from 'node:url';
import type { LaunchAttributes } from '../../protocol/adapter';
import '../../protocol/adapter/remote';

type Mapping = NonNullable<LaunchAttributes['pathMappings']>[number];

const isWindows = (path: string): boolean => /^([a-z]:|\\\\)/i.test(path);
const partsOf = (path: string): string[] =>
  path.replace(/(?<=.)[\\/]+$|^\/$/, '').split(isWindows(path) ? /[\\/]/ : '/');

/** `path` under `to`, if it lies under `from`. */
function move(path: string, from: string, to: string): string | undefined {
  const [parts, prefix] = [partsOf(path), partsOf(from)];
  const fold = (part = '') => (isWindows(from) ? part.toLowerCase() : part);
  if (!prefix.every((part, i) => fold(part) === fold(parts[i]))) return undefined;
  return [...partsOf(to), ...parts.slice(prefix.length)].join(isWindows(to) ? '\\' : '/');
}

/** Nothing for a malformed one, which is left for the request to refuse. */
function pathOfUri(uri: string): string | undefined {
  try {
    return fileURLToPath(uri, { windows: /^file:\/\/\/[a-z](:|%3a)/i.test(uri) });
  } catch {
    return undefined;
  }
}

function translate(given: string, pairs: readonly (readonly [from: string, to: string])[]): string {
  // VS Code names the files of a remote window by their authority.
  const text = given.replace(/^vscode-remote:\/\/[^/]*/, 'file://');
  const isUri = text.startsWith('file:///');
  const path = isUri ? pathOfUri(text) : text;
  if (path === undefined) return given;
  const [moved] = pairs.toSorted(([a], [b]) => b.length - a.length).flatMap(([from, to]) => move(path, from, to) ?? []);
  if (moved === undefined) return given;
  return isUri ? pathToFileURL(moved, { windows: isWindows(moved) }).href : moved;
}

/** The fields of requests, responses and events that hold a path. */
const PATH_FIELDS = /^(path|file|dump|sourceRoot|baseline|baselineSourceRoot|program|cwd|folder|errorLog)$/;

function mapPaths(data: unknown, change: (path: string) => string): unknown {
  if (Array.isArray(data)) return data.map((item) => mapPaths(item, change));
  if (typeof data !== 'object' || data === null || Object.getPrototypeOf(data) !== Object.prototype) return data;
  return Object.fromEntries(
    Object.entries(data).map(([key, value]) => [
      key,
      typeof value === 'string' && PATH_FIELDS.test(key) ? change(value) : mapPaths(value, change),
    ]),
  );
}

export class PathMap {
  private mappings: readonly Mapping[] = [];

  /**
   * Takes from a launch the mappings that lead to another machine: all of them under `adapterCommand`, and otherwise
   * those whose `remoteRoot` exists here while their `localRoot` does not. Gives the launch as this machine sees it.
   */
  adopt(attributes: LaunchAttributes): LaunchAttributes {
    const given: unknown = attributes.pathMappings;
    const all = Array.isArray(given) ? (given as (Partial<Mapping> | null)[]) : [];
    this.mappings = all.filter((mapping): mapping is Mapping => {
      const { localRoot, remoteRoot } = mapping ?? {};
      if (typeof localRoot !== 'string' || typeof remoteRoot !== 'string') return false;
      return Boolean(attributes.adapterCommand) || (!fs.existsSync(localRoot) && fs.existsSync(remoteRoot));
    });
    const [first] = this.mappings;
    if (!first) return attributes;
    const pathMappings = attributes.pathMappings?.filter((mapping) => !this.mappings.includes(mapping));
    return this.toAdapter({ sourceRoot: first.remoteRoot, ...attributes, pathMappings });
  }

  toAdapter<T>(data: T): T {
    return this.map(data, ({ localRoot, remoteRoot }) => [localRoot, remoteRoot]);
  }

  toEditor<T>(data: T): T {
    return this.map(data, ({ localRoot, remoteRoot }) => [remoteRoot, localRoot]);
  }

  private map<T>(data: T, pairOf: (mapping: Mapping) => [string, string]): T {
    const pairs = this.mappings.map(pairOf);
    return pairs.length === 0 ? data : (mapPaths(data, (path) => translate(path, pairs)) as T);
  }
}
