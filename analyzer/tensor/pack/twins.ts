/** Finds the stored twin of a large tensor by comparing the two, which is several times faster than a checksum of one. */
import fs from 'node:fs';
import { pace } from '../pacing';
import type { Extent } from './extent';
import { digestOf } from './seal';

/** A smaller tensor's checksum costs less than opening its twin. */
const FEWEST_BYTES = 2 ** 16;
const [SAMPLES, SAMPLE_BYTES] = [8, 64];
/** Two of these stay in the processor's cache. */
const CHUNK_BYTES = 2 ** 18;

/** Equal for equal bytes, and for few others. Undefined where no twin is worth looking for. */
export function glanceAt({ file, offset, length }: Extent): string | undefined {
  if (length < FEWEST_BYTES) return undefined;
  const [samples, descriptor] = [Buffer.alloc(SAMPLES * SAMPLE_BYTES), fs.openSync(file, 'r')];
  try {
    for (let i = 0; i < SAMPLES; i++) {
      const position = offset + Math.floor((i * (length - SAMPLE_BYTES)) / (SAMPLES - 1));
      fs.readSync(descriptor, samples, i * SAMPLE_BYTES, SAMPLE_BYTES, position);
    }
  } finally {
    fs.closeSync(descriptor);
  }
  return `${length} ${digestOf(samples)}`;
}

let buffers: Buffer[] | undefined;

/** The extents have one length. */
export async function areEqual(...extents: [Extent, Extent]): Promise<boolean> {
  const [{ length }] = extents;
  const chunks = (buffers ??= extents.map(() => Buffer.allocUnsafeSlow(CHUNK_BYTES)));
  const descriptors: number[] = [];
  try {
    for (const { file } of extents) descriptors.push(fs.openSync(file, 'r'));
    for (let start = 0; start < length; start += CHUNK_BYTES) {
      await pace();
      const size = Math.min(CHUNK_BYTES, length - start);
      const isRead = extents.every(
        ({ offset }, i) => fs.readSync(descriptors[i]!, chunks[i]!, 0, size, offset + start) === size,
      );
      if (!isRead || chunks[0]!.compare(chunks[1]!, 0, size, 0, size) !== 0) return false;
    }
    return true;
  } finally {
    for (const descriptor of descriptors) fs.closeSync(descriptor);
  }
}
