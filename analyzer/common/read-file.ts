/** Access to the files of a dump, which may be anything but what their names promise. */
import fs from 'node:fs';
import { openInside } from './boundary';

/** Reads up to `length` bytes from `position`. */
export type RangeReader = (position: number, length: number) => Buffer;

/** Opens a regular file for the length of `use`. A pipe or device is refused, since reading it could block for ever. */
export function withFile<T>(file: string, use: (read: RangeReader, size: number) => T): T {
  const descriptor = openInside(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  try {
    const status = fs.fstatSync(descriptor);
    if (!status.isFile()) throw new Error('it is not a regular file');
    return use((position, length) => {
      const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(length, status.size - position)));
      return buffer.subarray(0, fs.readSync(descriptor, buffer, 0, buffer.length, position));
    }, status.size);
  } finally {
    fs.closeSync(descriptor);
  }
}

const MAX_WHOLE_FILE_MIB = 500;

/** Reads a graph, table or settings file whole. */
export function readWhole(file: string): Buffer {
  return withFile(file, (read, size) => {
    if (size > MAX_WHOLE_FILE_MIB * 2 ** 20) throw new Error(`it is larger than ${MAX_WHOLE_FILE_MIB} MiB`);
    return read(0, size);
  });
}

/** For probing, where a folder that is absent and one that is unreadable both hold nothing. */
export function namesIn(folder: string): string[] {
  try {
    return fs.readdirSync(folder);
  } catch {
    return [];
  }
}
