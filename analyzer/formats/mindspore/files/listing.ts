/** Lists the tensors of one folder from names and tables, without opening a file of one tensor. */
import fs from 'node:fs';
import path from 'node:path';
import { readWhole } from '../../../common/read-file';
import { requireInside } from '../../../common/boundary';
import type { ProblemLog } from '../../common/problem-log';
import { type PackedTensor, readPackedHeader } from '../ascend/packed-file';
import { encodeName } from '../graph/names';
import { fileOf, PACKED_FORMAT, parseFileName, seriesOf, type Entry } from './entry';
import { withOverflows } from './overflow';
import { readStatistics, STATISTICS_FILE } from './statistics';

const MAPPING_FILE = 'mapping.csv';
const REPLACED_NAME = /^\d+(\.npy)?$/;

/** Maps each replaced name to the original. The file has no quoting, and the original can hold commas. */
function readMapping(folder: string, log: ProblemLog): Map<string, string> {
  const file = path.join(folder, MAPPING_FILE);
  const text = log.attempt(file, () => new TextDecoder().decode(readWhole(file))) ?? '';
  return new Map(Array.from(text.matchAll(/^([^,\n]+),(.+)$/gm), ([, short = '', original = '']) => [short, original]));
}

/** A file without a readable header keeps its one entry, so that its operator is known to have run. */
function unpack(entry: Entry, log: ProblemLog): Entry[] {
  const tensors = log.attempt(fileOf(entry), () => readPackedHeader(fileOf(entry)));
  const entryOf = (packed: PackedTensor): Entry => {
    const { side, slot, format, dtype } = packed;
    return { ...entry, side, slot, format, dtype, packed };
  };
  return tensors?.map(entryOf) ?? [entry];
}

/** Only names that the folder really has become entries, so no table can lead outside it. */
export function listEntries(folder: string, log: ProblemLog): Entry[] {
  const list = (): string[] => {
    requireInside(folder);
    return fs.readdirSync(folder);
  };
  const names = log.attempt(folder, list) ?? [];
  const originals = names.includes(MAPPING_FILE) ? readMapping(folder, log) : undefined;
  const entries: Entry[] = [];
  for (const name of names) {
    const entry = parseFileName(folder, name, originals?.get(name) ?? name);
    if (entry?.format === PACKED_FORMAT) entries.push(...unpack(entry, log));
    else if (entry) entries.push(entry);
    else if (REPLACED_NAME.test(name)) log.report(path.join(folder, name), `${MAPPING_FILE} does not give its name`);
  }
  if (!names.includes(STATISTICS_FILE)) return withOverflows(entries, names);
  const key = (entry: Entry) => encodeName(seriesOf(entry));
  const stored = new Set(entries.map(key));
  const rows = readStatistics(folder, log).filter((row) => !stored.has(key(row)));
  return withOverflows(entries.concat(rows), names);
}
