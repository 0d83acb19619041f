/** Reads the bytes that go into a pack. */
import fs from 'node:fs';
import { pace } from '../pacing';
import { BLOCK_BYTES } from './seal';

export interface Extent {
  readonly file: string;
  readonly offset: number;
  readonly length: number;
}

const CHUNK_BYTES = 16 * BLOCK_BYTES;

export class ExtentReader {
  private readonly buffer = Buffer.allocUnsafeSlow(CHUNK_BYTES);
  /** A second pass over an extent that fits the buffer reads nothing. */
  private held?: Extent;

  /** Gives `use` one chunk after another, of whole blocks. An empty extent is one empty chunk. */
  async read(extent: Extent, use: (chunk: Buffer) => void): Promise<void> {
    const { file, offset, length } = extent;
    if (extent === this.held) return use(this.buffer.subarray(0, length));
    this.held = undefined;
    const descriptor = fs.openSync(file, 'r');
    try {
      for (let start = 0; start === 0 || start < length; start += CHUNK_BYTES) {
        await pace();
        const chunk = this.buffer.subarray(0, Math.min(CHUNK_BYTES, length - start));
        if (fs.readSync(descriptor, chunk, 0, chunk.length, offset + start) < chunk.length) {
          throw new Error(`${file} is cut off`);
        }
        use(chunk);
      }
    } finally {
      fs.closeSync(descriptor);
    }
    if (length <= CHUNK_BYTES) this.held = extent;
  }
}
