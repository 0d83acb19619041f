/** Moves a step's tensors from their files into packs, one for each graph folder. */
import fs from 'node:fs';
import path from 'node:path';
import type { ArrayHeaderReader } from '../common/array-header';
import { likenessOf, type Loose, type Member, pace, type PackWriters } from '../common/packs';
import { ProblemLog } from '../common/problem-log';
import { BYTES_PER_ELEMENT, elementCount } from '../../tensor/types';
import { type Entry, fileOf, seriesOf } from './files/entry';
import { MAPPING_FILE, readMapping } from './files/listing';
import type { About, Note } from './files/pack';
import { payloadType } from './files/tensor-files';
import type { DumpRank } from './rank';

/** Undefined for a file that is cut off, or holds no single array. It stays as it is. */
function looseOf(entry: Entry, fullName: string | undefined, readHeader: ArrayHeaderReader): Loose | undefined {
  const [file, log] = [fileOf(entry), new ProblemLog()];
  const header = entry.fileName.endsWith('.npy') ? log.attempt(file, () => readHeader(file)) : undefined;
  if (!header) return undefined;
  const { dtype, shape, offset, payloadBytes: length } = header;
  const width = BYTES_PER_ELEMENT[dtype];
  if (length < elementCount(shape) * width || length % width !== 0) return undefined;
  const about: About = fullName ? [dtype, shape, fullName] : [dtype, shape];
  // The file of a view holds more than its shape says.
  return {
    key: entry.fileName,
    about,
    file,
    offset,
    length,
    dtype: log.attempt(file, () => payloadType(header)) ?? dtype,
  };
}

/** What the framework has added meanwhile stays, and so then does the folder. */
function removeIfEmpty(folder: string): void {
  const names = fs.readdirSync(folder);
  if (names.some((name) => name !== MAPPING_FILE)) return;
  fs.rmSync(path.join(folder, MAPPING_FILE), { force: true });
  fs.rmdirSync(folder);
}

export async function packStep(
  rank: DumpRank,
  step: number,
  writers: PackWriters,
  readHeader: ArrayHeaderReader,
): Promise<void> {
  const [index, catalogue, folders] = [rank.index(), rank.catalogue(), rank.foldersOf(step)];
  for (const folder of folders) {
    const [pack, directory] = [index.packFile(folder, step), index.stepFolder(folder, step)];
    if (!pack || fs.existsSync(pack)) continue;
    const hasMapping = fs.existsSync(path.join(directory, MAPPING_FILE));
    const fullNames = hasMapping ? readMapping(directory, rank.log) : undefined;
    const [entries, tensors] = [[] as Entry[], [] as Loose[]];
    for (const entry of catalogue.entries(folder, step).toSorted((a, b) => a.time - b.time)) {
      await pace();
      const tensor = looseOf(entry, fullNames?.get(entry.fileName), readHeader);
      if (tensor && tensors.push(tensor)) entries.push(entry);
    }
    if (tensors.length === 0) continue;
    const kindOf = ({ about: [dtype, shape] }: Member, i: number): string =>
      [seriesOf(entries[i]!), entries[i]!.format, dtype, shape].join(' ');
    await writers.for(pack).add(pack, tensors, (members): Note => ({ folders, likeness: likenessOf(members, kindOf) }));
    catalogue.forget(folder, step);
    for (const { file } of tensors) {
      await pace();
      fs.unlinkSync(file);
    }
    removeIfEmpty(directory);
  }
}
