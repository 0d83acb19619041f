/** Ascend's overflow markers, which name an operator by the task and stream numbers in its files' names. */
import { namesIn } from '../../../run/array-file';
import { type Entry, isParameterEntry } from './entry';

const MARKER = /^Opdebug\.Node_OpDebug\.(\d+\.\d+)\./;

export const markerNames = (folders: readonly string[]): string[] =>
  folders.flatMap(namesIn).filter((name) => MARKER.test(name));

/** The results among `entries` that have a marker beside them or in `debugFolder`. */
export function overflowedEntries(entries: readonly Entry[], debugFolder: string): Entry[] {
  const folders = [...new Set(entries.map(({ folder }) => folder)), debugFolder];
  const marked = new Set(markerNames(folders).map((name) => MARKER.exec(name)?.[1]));
  return entries.filter((entry) => entry.side === 'output' && !isParameterEntry(entry) && marked.has(entry.task ?? ''));
}
