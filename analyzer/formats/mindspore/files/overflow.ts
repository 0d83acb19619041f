/** Ascend's overflow markers, which name an operator by the task and stream numbers in its files' names. */
import fs from 'node:fs';
import { type Entry, isParameterEntry } from './entry';

const MARKER = /^Opdebug\.Node_OpDebug\.(\d+\.\d+)\./;

/** The results among `entries` that have a marker beside them or in `debugFolder`. */
export function overflowedEntries(entries: readonly Entry[], debugFolder: string): Entry[] {
  const folders = [...new Set(entries.map(({ folder }) => folder)), debugFolder].filter(fs.existsSync);
  const tasks = folders.flatMap((folder) => fs.readdirSync(folder)).flatMap((name) => MARKER.exec(name)?.[1] ?? []);
  const marked = new Set(tasks);
  return entries.filter((entry) => entry.side === 'output' && !isParameterEntry(entry) && marked.has(entry.task ?? ''));
}
