/** What a file's name says. The name alone tells which schema its records have. */
import path from 'node:path';

export type LogKind = 'summary' | 'lineage' | 'tensorboard';

const startOf = (name: string): string | undefined => /(?:summary|tfevents)\.(\d+)/.exec(name)?.[1];

/** Undefined for any other file, such as `summary.1.json` or a packed copy of a log. */
export function logKind(file: string): LogKind | undefined {
  const name = path.basename(file);
  const isOther =
    name.startsWith('._') || /\.(json|csv|txt|log|md|html|py|png|npy|pb|gz|zip|tar|profile-empty)$/i.test(name);
  if (startOf(name) === undefined || isOther) return undefined;
  if (name.includes('tfevents.')) return 'tensorboard';
  return name.endsWith('_lineage') ? 'lineage' : 'summary';
}

/** Files of one second are numbered. */
const byNumbers = new Intl.Collator('en', { numeric: true }).compare;

/** The logs among the names, in the order that they were begun. */
export const logsAmong = (names: readonly string[]): string[] =>
  names.filter(logKind).sort((a, b) => Number(startOf(a)) - Number(startOf(b)) || byNumbers(a, b));
