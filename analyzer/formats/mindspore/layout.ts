/** Where things lie in a dump: `rank_R/graphs/` and `rank_R/NET/GRAPH/STEP/`. */
import fs from 'node:fs';
import path from 'node:path';
import { namesIn } from '../../common/read-file';

export interface RankFolder {
  /** The device, where something other than the dump names it. */
  readonly device?: string;
  readonly id: number;
  /** Whether Graphstep recorded it, so that its steps may be in packs, or be put there at any time. */
  readonly isRecorded?: boolean;
  readonly folder: string;
  /** Set where the folders of tensors lie elsewhere and have no graphs. They go by graph, and then by step. */
  readonly steps?: ReadonlyMap<number, ReadonlyMap<number, string>>;
}

const RANK_NAME = /^rank_(\d+)$/;
const GRAPH_FILE = /^ms_output_trace_code_graph_(\d+)\.pb$/;
/** Where a recording keeps the statistics of steps whose tensors it has deleted. */
export const STATISTICS_FOLDER = '.statistics';
const NOT_NETWORKS = new Set([STATISTICS_FOLDER, '.dump_metadata', 'graphs', 'execution_order', 'debug_files']);

function numbersIn(names: readonly string[], pattern: RegExp): number[] {
  return names
    .flatMap((name) => pattern.exec(name)?.[1] ?? [])
    .map(Number)
    .sort((a, b) => a - b);
}

/** The names that are numbers, in ascending order. */
export const numberedFolders = (names: readonly string[]): number[] => numbersIn(names, /^(0|[1-9]\d*)$/);

export const graphIds = (rank: string, list = namesIn): number[] =>
  numbersIn(list(path.join(rank, 'graphs')), GRAPH_FILE);

export const graphFile = (rank: string, id: number, extension: 'pb' | 'ir'): string =>
  path.join(rank, 'graphs', `ms_output_trace_code_graph_${id}.${extension}`);

function modified(file: string): number {
  try {
    return fs.statSync(file).mtimeMs;
  } catch {
    return 0;
  }
}

/** The rank's folders that are named after a network and hold its tensors, newest first. */
export function networkFolders(rank: string, list = namesIn): string[] {
  return list(rank)
    .filter((name) => !NOT_NETWORKS.has(name))
    .map((name) => path.join(rank, name))
    .filter((folder) => numberedFolders(list(folder)).length > 0)
    .sort((a, b) => modified(b) - modified(a));
}

function holdsRank(folder: string, children: readonly string[]): boolean {
  if (children.includes('.dump_metadata')) return true;
  if (children.includes('graphs') && graphIds(folder).length > 0) return true;
  return RANK_NAME.test(path.basename(folder)) && networkFolders(folder).length > 0;
}

/** Whether `folder`, whose subfolders are `children`, is a dump's root or one of its ranks. */
export function isMindSporeDump(folder: string, children: readonly string[]): boolean {
  const ranks = children.filter((name) => RANK_NAME.test(name)).map((name) => path.join(folder, name));
  return ranks.some((rank) => holdsRank(rank, namesIn(rank))) || holdsRank(folder, children);
}

/** The ranks of a dump's root in ascending order, or the one rank that `dump` is. */
export function rankFolders(dump: string): RankFolder[] {
  const rankAt = (folder: string) => ({ id: Number(RANK_NAME.exec(path.basename(folder))?.[1] ?? 0), folder });
  const names = namesIn(dump).filter((name) => RANK_NAME.test(name));
  if (names.length === 0) return [rankAt(dump)];
  return names.map((name) => rankAt(path.join(dump, name))).sort((a, b) => a.id - b.id);
}

/** When the dump's first rank last gained a graph or a step. */
export function lastWritten(dump: string): number {
  const rank = rankFolders(dump)[0]?.folder ?? dump;
  const graphFolders = networkFolders(rank).flatMap((net) => namesIn(net).map((name) => path.join(net, name)));
  return [path.join(rank, 'graphs'), ...graphFolders].reduce((time, folder) => Math.max(time, modified(folder)), 0);
}
