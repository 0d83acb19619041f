/** Reads a stream of checksummed records, the framing that TensorFlow's event files and MindSpore's summaries share. */
import crc32c from 'crc-32/crc32c.js';
import { type RangeReader, withFile } from './array-file';

/** The payload's length and its checksum come before the payload, and the payload's checksum after it. */
const HEADER = 12;
const FOOTER = 4;
const CHUNK = 1 << 20;
const HEAD = 1 << 14;

export interface RecordVisitor {
  /** A longer record is not read whole, and its payload is not checked. */
  readonly longest: number;
  /** `offset` is that of the payload in the file. `bytes` is only its head if it is shorter than `length`. */
  record(bytes: Buffer, offset: number, length: number): void;
  damaged(offset: number, cause: string): void;
}

export function maskedChecksum(bytes: Uint8Array): number {
  const crc = crc32c.buf(bytes);
  return (((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0;
}

const isHeader = (bytes: Buffer, at: number): boolean =>
  maskedChecksum(bytes.subarray(at, at + 8)) === bytes.readUInt32LE(at + 8);

/** Where a record next begins after a broken header, or else the end of the file. */
function nextHeader(read: RangeReader, from: number, size: number): number {
  for (let start = from; start + HEADER <= size; start += CHUNK) {
    const bytes = read(start, CHUNK + HEADER - 1);
    for (let at = 0; at + HEADER <= bytes.length; at++) {
      if (bytes.readUInt32LE(at + 4) === 0 && bytes.readUInt32LE(at) > 0 && isHeader(bytes, at)) return start + at;
    }
  }
  return size;
}

/** Visits the whole records from an offset on. `end` is where they stop: before `size`, if the last is unfinished. */
export function scanRecords(file: string, from: number, visitor: RecordVisitor): { end: number; size: number } {
  return withFile(file, (read, size) => {
    let [position, start, chunk] = [from, from, read(from, HEAD)];
    const load = (length: number, ahead: number): void => {
      if (position + length > start + chunk.length)
        [start, chunk] = [position, read(position, Math.max(length, ahead))];
    };
    while (position + HEADER <= size) {
      load(HEADER, HEAD);
      if (position - start + HEADER > chunk.length) break;
      if (!isHeader(chunk, position - start)) {
        visitor.damaged(position, 'its length fails the checksum');
        position = nextHeader(read, position + 1, size);
        continue;
      }
      const length = chunk.readUInt32LE(position - start) + chunk.readUInt32LE(position - start + 4) * 2 ** 32;
      const total = HEADER + length + FOOTER;
      if (position + total > size) break;
      const isWhole = length <= visitor.longest;
      load(isWhole ? total : Math.min(total, HEAD), isWhole ? CHUNK : 0);
      const at = position - start + HEADER;
      if (isWhole && at + length + FOOTER > chunk.length) break;
      const payload = chunk.subarray(at, at + length);
      if (!isWhole || maskedChecksum(payload) === chunk.readUInt32LE(at + length)) {
        visitor.record(payload, position + HEADER, length);
      } else visitor.damaged(position, 'its content fails the checksum');
      position += total;
    }
    return { end: position, size };
  });
}
