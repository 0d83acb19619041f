/** What a file's name says. The name alone tells which of the two schemas its records have. */
import path from 'node:path';

export type LogKind = 'summary' | 'lineage';

const startOf = (name: string): string | undefined => /summary\.(\d+)/.exec(name)?.[1];

/** Undefined for any other file, such as `summary.1.json` or a packed copy of a log. */
export function logKind(file: string): LogKind | undefined {
  const name = path.basename(file);
  const isOther = name.startsWith('._') || /\.(json|csv|txt|log|md|html|py|png|npy|pb|gz|zip|tar)$/i.test(name);
  if (startOf(name) === undefined || isOther) return undefined;
  return name.endsWith('_lineage') ? 'lineage' : 'summary';
}

/** The logs among the names, in the order that they were begun. */
export const logsAmong = (names: readonly string[]): string[] =>
  names.filter(logKind).sort((a, b) => Number(startOf(a)) - Number(startOf(b)) || (a < b ? -1 : 1));
