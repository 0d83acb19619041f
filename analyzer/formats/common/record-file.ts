/** Reads a stream of checksummed records, the framing that TensorFlow's event files and MindSpore's summaries share. */
import crc32c from 'crc-32/crc32c.js';
import { type RangeReader, withFile } from '../../common/read-file';

/** The payload's length and its checksum come before the payload, and the payload's checksum after it. */
const HEADER = 12;
const FOOTER = 4;
const CHUNK = 1 << 20;
const HEAD = 1 << 14;

export interface RecordVisitor {
  /** A longer record is not read whole, and its payload is not checked. */
  readonly longest: number;
  /** `offset` is that of the payload in the file. `bytes` is only its head if it is shorter than `length`. */
  readonly record: (bytes: Buffer, offset: number, length: number) => void;
  /** Is first offered each checked payload, at `start` in `view`. True if it took it, which spares making `bytes`. */
  readonly skim?: (view: DataView, start: number, offset: number, length: number) => boolean;
  damaged(offset: number, cause: string): void;
}

const masked = (crc: number): number => (((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0;

export const maskedChecksum = (bytes: Uint8Array): number => masked(crc32c.buf(bytes));

/** Checks a payload that a scan passed over for its length. `offset` is the payload's. */
export function isIntact(file: string, offset: number): boolean {
  return withFile(file, (read) => {
    const end = offset + read(offset - HEADER, HEADER).readUIntLE(0, 6);
    let crc = 0;
    for (let at = offset; at < end; at += CHUNK) crc = crc32c.buf(read(at, Math.min(CHUNK, end - at)), crc);
    const footer = read(end, FOOTER);
    return footer.length === FOOTER && footer.readUInt32LE() === masked(crc);
  });
}

export const viewOf = (bytes: Buffer): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** Whether `length` bytes are followed by their checksum. */
const isChecked = (view: DataView, at: number, length: number): boolean =>
  maskedChecksum(new Uint8Array(view.buffer, view.byteOffset + at, length)) === view.getUint32(at + length, true);

/** The checksums of the short lengths met so far. Most records share a few lengths. */
const lengthChecksums = new Float64Array(HEAD).fill(NaN);

function isHeader(view: DataView, at: number): boolean {
  const length = view.getUint32(at, true);
  const checksum = view.getUint32(at + 8, true);
  const isShort = length < HEAD && view.getUint32(at + 4, true) === 0;
  if (isShort && lengthChecksums[length] === checksum) return true;
  if (!isChecked(view, at, 8)) return false;
  if (isShort) lengthChecksums[length] = checksum;
  return true;
}

/** It stays a small integer where it can, and so do the positions that it is added to. */
function lengthAt(view: DataView, at: number): number {
  const high = view.getUint32(at + 4, true);
  return high === 0 ? view.getUint32(at, true) : view.getUint32(at, true) + high * 2 ** 32;
}

/** Where a record next begins after a broken header, or else the end of the file. */
function nextHeader(read: RangeReader, from: number, size: number): number {
  for (let start = from; start + HEADER <= size; start += CHUNK) {
    const view = viewOf(read(start, CHUNK + HEADER - 1));
    for (let at = 0; at + HEADER <= view.byteLength; at++) {
      if (view.getUint32(at + 4) === 0 && view.getUint32(at) > 0 && isHeader(view, at)) return start + at;
    }
  }
  return size;
}

/** Visits the whole records from an offset on. `end` is where they stop: before `size`, if the last is unfinished. */
export function scanRecords(file: string, from: number, visitor: RecordVisitor): { end: number; size: number } {
  return withFile(file, (read, size) => {
    let [position, start, chunk] = [from, from, read(from, HEAD)];
    let view = viewOf(chunk);
    const load = (length: number, ahead: number): void => {
      if (position + length <= start + chunk.length) return;
      [start, chunk] = [position, read(position, Math.max(length, ahead))];
      view = viewOf(chunk);
    };
    while (position + HEADER <= size) {
      load(HEADER, HEAD);
      if (position - start + HEADER > chunk.length) break;
      if (!isHeader(view, position - start)) {
        visitor.damaged(position, 'its length fails the checksum');
        position = nextHeader(read, position + 1, size);
        continue;
      }
      const length = lengthAt(view, position - start);
      const total = HEADER + length + FOOTER;
      if (position + total > size) break;
      const isWhole = length <= visitor.longest;
      load(isWhole ? total : Math.min(total, HEAD), isWhole ? CHUNK : 0);
      const at = position - start + HEADER;
      if (isWhole && at + length + FOOTER > chunk.length) break;
      if (isWhole && !isChecked(view, at, length)) visitor.damaged(position, 'its content fails the checksum');
      else if (!isWhole || !visitor.skim?.(view, at, position + HEADER, length)) {
        visitor.record(chunk.subarray(at, at + length), position + HEADER, length);
      }
      position += total;
    }
    return { end: position, size };
  });
}
