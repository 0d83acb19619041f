/** Keeps a handle good while its recording runs: packing deletes the file that a tensor was in. */
import fs from 'node:fs';
import path from 'node:path';
import type { StoredTensor } from '../types';
import { type Member, readList } from './list';

export const placeOf = (pack: string, { key, content }: Member) => ({
  file: path.dirname(pack) + path.sep + content.file,
  offset: content.offset,
  member: { pack, key, start: content.offset, seal: content },
});

/** Undefined unless the tensor's pack has it in another file. */
function moved(tensor: StoredTensor): StoredTensor | undefined {
  const { member, tiling } = tensor;
  const found = member && fs.existsSync(member.pack) && readList(member.pack).members().get(member.key);
  // Another recording may have taken the folder.
  if (!found || (member.seal && member.seal.digests !== found.content.digests)) return undefined;
  const place = placeOf(member.pack, found);
  const shift = place.offset - member.start;
  const layout = {
    offset: tensor.offset + shift,
    ...(tiling && { tiling: { ...tiling, start: tiling.start + shift } }),
  };
  return place.file === tensor.file ? undefined : { ...tensor, ...place, ...layout };
}

/** Gives `use` the tensor where it is now. It is called again if it finds the file gone. */
export function following<T>(tensor: StoredTensor, use: (current: StoredTensor) => T): T {
  try {
    return use(tensor);
  } catch (error) {
    const next = (error as NodeJS.ErrnoException).code === 'ENOENT' && moved(tensor);
    if (!next) throw error;
    return following(next, use);
  }
}
