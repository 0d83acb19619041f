/** The list of a pack: two lines of JSON, compressed. The first is enough to tell whether the pack is whole. */
import fs from 'node:fs';
import zlib from 'node:zlib';
import { LRUCache } from 'lru-cache';
import { ensure, once } from '../../common/collections';
import { readWhole } from '../../common/read-file';
import { writeWhole } from '../../common/write-whole';
import { BYTES_PER_ELEMENT, type DType, type Seal } from '../types';

const FORMAT_VERSION = 1;
const MAX_LIST_BYTES = 500 * 2 ** 20;
const DATA_FILE = /^[\w-]+(\.\d+)?\.tensors$/;
const MALFORMED = 'it is not the list of a pack';

/** Bytes that are stored once, however many members of however many packs have them. */
export interface Content extends Seal {
  /** The name of a file beside the list. */
  readonly file: string;
  readonly offset: number;
}

/** The statistics depend on the type, so equal bytes of another type are another content. */
export const identityOf = ({ dtype, digests }: Pick<Content, 'dtype' | 'digests'>): string => `${dtype} ${digests}`;

export interface Member {
  readonly key: string;
  readonly content: Content;
  /** Whatever the dump's format needs to know of the tensor. */
  readonly about: readonly unknown[];
}

export interface PackList {
  /** Whatever the dump's format needs to know of the whole pack. */
  readonly note: unknown;
  /** How long each file must be to hold its contents. */
  readonly sizes: ReadonlyMap<string, number>;
  /** By key, in the order in which they were packed. Throws the cause if they are malformed. */
  members(): ReadonlyMap<string, Member>;
}

type ContentRow = [file: number, offset: number, length: number, digests: string, dtype?: DType, totals?: string];
type MemberRow = [key: string, content: number, ...about: unknown[]];

export function writeList(file: string, note: unknown, members: readonly Member[]): void {
  const sizes = new Map<string, number>();
  for (const { file: name, offset, length } of members.map(({ content }) => content)) {
    sizes.set(name, Math.max(sizes.get(name) ?? 0, offset + length));
  }
  const [files, numbers] = [new Map([...sizes.keys()].map((name, i) => [name, i])), new Map<Content, number>()];
  const rows = members.map(({ key, content, about }): MemberRow => {
    return [key, ensure(numbers, content, () => numbers.size), ...about];
  });
  const contents = [...numbers.keys()].map(({ file: name, offset, length, digests, dtype, totals }): ContentRow => {
    return [files.get(name)!, offset, length, digests, dtype, totals];
  });
  const lines = [
    { formatVersion: FORMAT_VERSION, files: [...sizes], note },
    { contents, members: rows },
  ];
  writeWhole(file, zlib.gzipSync(lines.map((line) => `${JSON.stringify(line)}\n`).join(''), { level: 3 }));
}

const isCount = (value: unknown): boolean => Number.isSafeInteger(value) && Number(value) >= 0;

function parseMembers(text: string, files: readonly [string, number][]): Map<string, Member> {
  const body = JSON.parse(text) as { contents: ContentRow[]; members: MemberRow[] };
  const contents = body.contents.map(([number, offset, length, digests, dtype, totals]): Content => {
    const [file = '', size = -1] = files[number] ?? [];
    const isPlaced = isCount(offset) && isCount(length) && offset + length <= size && typeof digests === 'string';
    if (!isPlaced || (dtype && !(Object.hasOwn(BYTES_PER_ELEMENT, dtype) && typeof totals === 'string'))) {
      throw new Error(MALFORMED);
    }
    return { file, offset, length, digests, ...(dtype && { dtype, totals }) };
  });
  return new Map(
    body.members.map(([key, number, ...about]) => {
      const content = contents[number];
      if (!content || typeof key !== 'string') throw new Error(MALFORMED);
      return [key, { key, content, about }];
    }),
  );
}

function inflate(bytes: Buffer): Buffer {
  try {
    return zlib.gunzipSync(bytes, { maxOutputLength: MAX_LIST_BYTES, chunkSize: Math.max(2 ** 14, 4 * bytes.length) });
  } catch {
    throw new Error('it is cut off, or fails its checksum');
  }
}

function parseList(bytes: Buffer): PackList {
  const end = bytes.indexOf('\n');
  const head = JSON.parse(bytes.toString('utf8', 0, end)) as Record<string, unknown> | null;
  if (Number(head?.['formatVersion']) > FORMAT_VERSION) throw new Error('its format version needs a newer Graphstep');
  const isFile = (row: unknown): row is [string, number] =>
    Array.isArray(row) && DATA_FILE.test(String(row[0])) && isCount(row[1]);
  const files = head?.['files'];
  if (!Array.isArray(files) || !files.every(isFile)) throw new Error(MALFORMED);
  const members = once(() => parseMembers(bytes.toString('utf8', end), files));
  return { note: head?.['note'], sizes: new Map(files), members };
}

const lists = new LRUCache<string, PackList>({ max: 4 });

/** The same object until the list is written again, which it is when its contents move. Throws the cause. */
export function readList(file: string): PackList {
  const { ino, size, ctimeMs } = fs.statSync(file);
  return ensure(lists, [ino, size, ctimeMs, file].join(), () => parseList(inflate(readWhole(file))));
}
