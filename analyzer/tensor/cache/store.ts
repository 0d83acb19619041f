/**
 * Texts by key, in files that any number of processes append to without a lock. Each append is one line with a
 * checksum, so a torn or mixed one is only a miss. So is any failure of the disk.
 */
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import crc32c from 'crc-32/crc32c.js';
import type { CacheSettings } from './settings';

/** Raised when the files, or the meaning of what they hold, change. Each version has a folder of its own. */
const FORMAT_VERSION = 1;
const BUCKET_NAME = /^[0-9a-f]{40}$/;
/** Its length is the number of blocks in use, so that no process has to list the cache to know its size. */
const LEDGER = 'ledger';
const BLOCK = 4096;
/** A bucket that has grown past this, mostly with entries for files that were replaced, is begun again. */
const LARGEST_BUCKET = 2 ** 23;
const BUCKETS_IN_MEMORY = 16;

type Entry = readonly [key: string, value: string];

const blocksOf = (bytes: number): number => Math.ceil(bytes / BLOCK);
const sizeOf = (file: string): number => fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;

function ignoringFailure<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

function entriesIn(file: string): Entry[] {
  const size = sizeOf(file);
  if (size > LARGEST_BUCKET) fs.rmSync(file);
  if (size === 0 || size > LARGEST_BUCKET) return [];
  return fs
    .readFileSync(file, 'utf8')
    .split('\n')
    .flatMap((line) => {
      const text = line.slice(line.indexOf(' ') + 1);
      return line.startsWith(`${crc32c.str(text)} `) ? (JSON.parse(text) as Entry[]) : [];
    });
}

export class Store {
  private readonly folder: string;
  private readonly loaded = new Map<string, Map<string, string>>();

  constructor(readonly settings: CacheSettings) {
    this.folder = path.join(settings.folder, `statistics-${FORMAT_VERSION}`);
  }

  /** Entries that are used together share a bucket, which is read whole. */
  get(bucket: string, key: string): string | undefined {
    return this.load(bucket).get(key);
  }

  add(bucket: string, entries: readonly Entry[]): void {
    for (const [key, value] of entries) this.loaded.get(bucket)?.set(key, value);
    const text = JSON.stringify(entries);
    // The line break comes first, to end whatever a killed writer left.
    const line = Buffer.from(`\n${crc32c.str(text)} ${text}`);
    const [file, ledger] = [this.fileOf(bucket), path.join(this.folder, LEDGER)];
    ignoringFailure(() => {
      fs.mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      const size = sizeOf(file);
      fs.appendFileSync(ledger, Buffer.alloc(blocksOf(size + line.length) - blocksOf(size)));
      fs.appendFileSync(file, line);
      if ((sizeOf(ledger) + 1) * BLOCK > this.settings.limitBytes) fs.truncateSync(ledger, this.prune());
    });
  }

  private fileOf(bucket: string): string {
    return path.join(this.folder, createHash('sha1').update(bucket).digest('hex'));
  }

  private load(bucket: string): Map<string, string> {
    const entries = this.loaded.get(bucket) ?? new Map(ignoringFailure(() => entriesIn(this.fileOf(bucket))));
    this.loaded.set(bucket, entries);
    if (this.loaded.size > BUCKETS_IN_MEMORY) this.loaded.delete(this.loaded.keys().next().value!);
    return entries;
  }

  /** Deletes the oldest buckets until a quarter of the limit is free, and returns the blocks still in use. */
  private prune(): number {
    const buckets = fs.readdirSync(this.folder).flatMap((name) => {
      const file = path.join(this.folder, name);
      const status = BUCKET_NAME.test(name) && fs.statSync(file, { throwIfNoEntry: false });
      return status ? { file, blocks: blocksOf(status.size), time: status.mtimeMs } : [];
    });
    let blocks = buckets.reduce((sum, bucket) => sum + bucket.blocks, 0);
    for (const bucket of buckets.sort((a, b) => a.time - b.time)) {
      if (blocks * BLOCK <= 0.75 * this.settings.limitBytes) break;
      fs.rmSync(bucket.file, { force: true });
      blocks -= bucket.blocks;
    }
    return blocks;
  }
}
