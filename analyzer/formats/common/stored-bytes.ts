import { withReader } from '../../tensor/storage';
import type { StoredTensor } from '../../tensor/types';

/** The first bytes of a tensor. Throws a `UserError` that names the file. */
export function bytesOf(tensor: StoredTensor, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  withReader(tensor, (read) => read(bytes, 0));
  return bytes;
}
