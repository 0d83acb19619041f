/** The checksums of packed bytes. They go by block, so that a look at a few elements reads little. */
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { LRUCache } from 'lru-cache';
import type { StoredTensor } from '../types';

export const BLOCK_BYTES = 2 ** 20;
const DIGEST_LENGTH = 28;

export const digestOf = (block: Uint8Array): string => createHash('sha1').update(block).digest('base64');

const intact = new LRUCache<string, true>({ max: 2 ** 14 });
let scratch: Buffer | undefined;

/** Gives a test of some bytes of the tensor's open file. It throws the cause unless their blocks are as they were packed. */
export function sealCheck({ member }: StoredTensor, descriptor: number): (from: number, length: number) => void {
  if (!member?.seal) return () => undefined;
  const { start, seal } = member;
  // Another recording may take the file's name.
  const { dev, ino, ctimeMs } = fs.fstatSync(descriptor);
  return (from, length) => {
    for (let block = Math.floor((from - start) / BLOCK_BYTES); start + block * BLOCK_BYTES < from + length; block++) {
      const expected = seal.digests.slice(block * DIGEST_LENGTH, (block + 1) * DIGEST_LENGTH);
      const position = start + block * BLOCK_BYTES;
      const key = [expected, position, dev, ino, ctimeMs].join();
      if (intact.get(key)) continue;
      scratch ??= Buffer.allocUnsafeSlow(BLOCK_BYTES);
      const size = Math.max(0, Math.min(BLOCK_BYTES, start + seal.length - position));
      const bytes = scratch.subarray(0, fs.readSync(descriptor, scratch, 0, size, position));
      if (digestOf(bytes) !== expected) throw new Error(`the tensor at byte ${start} fails its checksum`);
      intact.set(key, true);
    }
  };
}
