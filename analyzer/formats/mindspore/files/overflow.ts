/** Ascend's overflow markers, which name an operator by the task and stream numbers in its files' names. */
import { type Entry, isParameterEntry } from './entry';

const MARKER = /^Opdebug\.Node_OpDebug\.(\d+\.\d+)\./;

/** Marks the results that have a marker among the file `names`. */
export function withOverflows(entries: Entry[], names: readonly string[]): Entry[] {
  const marked = new Set(names.filter((name) => name.startsWith('Opdebug.')).map((name) => MARKER.exec(name)?.[1]));
  const isMarked = (entry: Entry): boolean =>
    entry.side === 'output' && !isParameterEntry(entry) && marked.has(entry.task ?? '');
  return marked.size > 0 ? entries.map((entry) => (isMarked(entry) ? { ...entry, overflowed: true } : entry)) : entries;
}
