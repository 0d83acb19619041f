/** Lists the tensors of one folder from names and tables, without opening a file of one tensor. */
import fs from 'node:fs';
import path from 'node:path';
import { readWhole } from '../../../common/read-file';
import { requireInside } from '../../../common/boundary';
import { Pack } from '../../common/packs';
import type { ProblemLog } from '../../common/problem-log';
import { type PackedTensor, readPackedHeader } from '../ascend/packed-file';
import { encodeName } from '../graph/names';
import { fileOf, PACKED_FORMAT, parseFileName, seriesOf, type Entry } from './entry';
import { withOverflows } from './overflow';
import { fullNameOf } from './pack';
import { readStatistics, STATISTICS_FILE } from './statistics';

export const MAPPING_FILE = 'mapping.csv';
const REPLACED_NAME = /^\d+(\.npy)?$/;

/** Maps each replaced name to the original. The file has no quoting, and the original can hold commas. */
export function readMapping(folder: string, log: ProblemLog): Map<string, string> {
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

/**
 * Only names that the folder or its pack really has become entries, so no table can lead outside it. The pack is
 * looked for second, since it is written before the first file is deleted.
 */
export function listEntries(folder: string, log: ProblemLog, packFile?: string): Entry[] {
  const list = (): string[] => {
    requireInside(folder);
    return fs.readdirSync(folder);
  };
  const listed = packFile && log.optional(folder, list);
  if (!packFile || !fs.existsSync(packFile))
    return looseEntries(folder, listed || (log.attempt(folder, list) ?? []), log, packFile);
  const pack = Pack.open(packFile, log);
  const members = pack?.members ?? new Map<string, never>();
  const packed = [...members.values()].flatMap((one) => parseFileName(folder, one.key, fullNameOf(one), pack) ?? []);
  const names = (listed || []).filter((name) => !members.has(name));
  const isRestLoose = names.some((name) => name !== MAPPING_FILE);
  return isRestLoose ? looseEntries(folder, names, log, undefined, packed) : packed;
}

function looseEntries(folder: string, names: string[], log: ProblemLog, pack?: string, entries: Entry[] = []): Entry[] {
  const originals = names.includes(MAPPING_FILE) ? readMapping(folder, log) : undefined;
  for (const name of names) {
    const entry = parseFileName(folder, name, originals?.get(name) ?? name, pack);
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
