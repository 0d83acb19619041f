/** Tests many small files for NaN and infinity, with one read of each. It runs on any thread. */
import fs from 'node:fs';
import { BYTES_PER_ELEMENT, type DType } from '../types';
import { measureSync } from './measures';

export const SMALL_FILE_BYTES = 2 ** 16;

/** What a list of files should look like, packed so that it is cheap to send to a worker again and again. */
export interface Layouts {
  /** The bytes before the elements, of one file after another. */
  readonly headers: Uint8Array;
  readonly headerSizes: Uint32Array;
  readonly fileSizes: Uint32Array;
  readonly dtypes: readonly DType[];
}

export interface SmallFiles {
  readonly files: readonly string[];
  readonly layouts: Layouts;
}

const scratch = Buffer.allocUnsafeSlow(SMALL_FILE_BYTES + 1);

/** Asks for one byte more than is expected, to notice a longer file. A pipe must not block, and a link is left to the full check. */
function readsAs(file: string, size: number): boolean {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK | fs.constants.O_NOFOLLOW);
    return fs.readSync(descriptor, scratch, 0, size + 1, 0) === size;
  } catch {
    return false;
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
}

/** Whether every file can be read, has its layout, and holds only finite elements. */
export function areFinite({ files, layouts: { headers, headerSizes, fileSizes, dtypes } }: SmallFiles): boolean {
  let headerStart = 0;
  return files.every((file, i) => {
    const [offset, size, dtype] = [headerSizes[i]!, fileSizes[i]!, dtypes[i]!];
    headerStart += offset;
    if (!readsAs(file, size) || scratch.compare(headers, headerStart - offset, headerStart, 0, offset) !== 0)
      return false;
    const bytes = new Uint8Array(scratch.buffer, offset, size - offset);
    const shape = [bytes.length / BYTES_PER_ELEMENT[dtype]];
    const counts = measureSync({ name: 'nonFinite' }, { tensor: { kind: 'inline', dtype, shape, bytes } });
    return counts[0]! + counts[1]! + counts[2]! === 0;
  });
}
