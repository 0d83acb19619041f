/**
 * Writes the packs of one folder, and stores the bytes that they share once. A kill at any moment leaves them readable:
 * data is written before a list names it, and is deleted only after no list does.
 */
import fs from 'node:fs';
import path from 'node:path';
import { LRUCache } from 'lru-cache';
import { encodeSums } from '../cache/keys';
import { measureSync, merge, type Sums } from '../kernels/measures';
import { BYTES_PER_ELEMENT, type DType } from '../types';
import { ALIGNMENT, DataFile } from './data-file';
import { type Extent, ExtentReader } from './extent';
import { Ledger, type Use } from './ledger';
import { type Content, identityOf, type Member, readList, writeList } from './list';
import { BLOCK_BYTES, digestOf } from './seal';
import { areEqual, glanceAt } from './twins';

export const PACK_ENDING = '.pack';

/** A tensor that comes again after so many others is stored again. */
const REMEMBERED = 2 ** 17;

export interface Loose extends Extent, Omit<Member, 'content'> {
  /** The type of the elements as they are stored, if they are numbers. */
  readonly dtype?: DType;
}

function totalsOf(bytes: Uint8Array, dtype: DType): Sums {
  const shape = [bytes.length / BYTES_PER_ELEMENT[dtype]];
  return measureSync({ name: 'statistics' }, { tensor: { kind: 'inline', dtype, shape, bytes } });
}

/** One call at a time. */
export class PackWriter {
  private readonly known = new LRUCache<string, Content>({ max: REMEMBERED });
  /** The digests of the last tensor that looked so. */
  private readonly glances = new LRUCache<string, string>({ max: REMEMBERED });
  private readonly reader = new ExtentReader();
  /** It is kept only once a pack is removed, since it would otherwise grow with the run. */
  private ledger?: Ledger;
  private remainders = 0;

  constructor(private readonly folder: string) {}

  /** The caller may delete the loose tensors afterwards. */
  async add(pack: string, tensors: readonly Loose[], noteOn: (members: readonly Member[]) => unknown): Promise<void> {
    fs.mkdirSync(this.folder, { recursive: true });
    const data = new DataFile(this.folder, `${path.basename(pack, PACK_ENDING)}.tensors`);
    const [members, fresh] = [[] as Member[], new Map<string, Content>()];
    await data.fill(async () => {
      for (const tensor of tensors) {
        const content = await this.contentOf(tensor, data, (identity) => fresh.get(identity) ?? this.recall(identity));
        fresh.set(identityOf(content), content);
        members.push({ key: tensor.key, about: tensor.about, content });
      }
    });
    writeList(pack, noteOn(members), members);
    for (const [identity, content] of fresh) this.known.set(identity, content);
    this.ledger?.add(pack, members);
  }

  /** Frees the space of the pack's tensors, but for those that other packs have too. */
  async remove(pack: string): Promise<void> {
    if (!fs.existsSync(pack)) return;
    const ledger = (this.ledger ??= this.readLedger());
    const list = readList(pack);
    const members = list.members();
    fs.rmSync(pack);
    ledger.remove(pack, members.values());
    for (const name of list.sizes.keys()) {
      const [file, uses] = [path.join(this.folder, name), ledger.usesOf(name)];
      const used = uses.reduce((sum, { content }) => sum + content.length + ALIGNMENT, 0);
      if (uses.length > 0 && 2 * used > fs.statSync(file).size) continue;
      await this.moveOut(name, uses, ledger);
      fs.rmSync(file);
    }
  }

  private async contentOf(
    tensor: Loose,
    data: DataFile,
    find: (identity: string) => Content | undefined,
  ): Promise<Content> {
    const [{ dtype }, glance] = [tensor, glanceAt(tensor)];
    const twin = glance && find(identityOf({ dtype, digests: this.glances.get(glance) ?? '?' }));
    if (twin && (await areEqual(tensor, { ...twin, file: path.join(this.folder, twin.file) }))) return twin;
    const digests = await this.digestsOf(tensor);
    if (glance) this.glances.set(glance, digests);
    return find(identityOf({ dtype, digests })) ?? this.store(tensor, digests, data);
  }

  private recall(identity: string): Content | undefined {
    const content = this.known.get(identity);
    return content && (!this.ledger || this.ledger.useOf(content)) ? content : undefined;
  }

  private async digestsOf(tensor: Loose): Promise<string> {
    const digests: string[] = [];
    await this.reader.read(tensor, (chunk) => {
      for (let at = 0; at < chunk.length; at += BLOCK_BYTES)
        digests.push(digestOf(chunk.subarray(at, at + BLOCK_BYTES)));
    });
    return digests.join('');
  }

  private async store(tensor: Loose, digests: string, data: DataFile): Promise<Content> {
    const [{ length, dtype }, offset] = [tensor, data.align()];
    const parts: Sums[] = [];
    await this.reader.read(tensor, (chunk) => {
      data.append(chunk);
      if (dtype) parts.push(totalsOf(chunk, dtype));
    });
    return {
      file: data.name,
      offset,
      length,
      digests,
      ...(dtype && { dtype, totals: encodeSums(parts.reduce(merge)) }),
    };
  }

  /** Copies what is still in use into a smaller file, and points the lists there. */
  private async moveOut(name: string, uses: readonly Use[], ledger: Ledger): Promise<void> {
    const data = new DataFile(this.folder, name.replace(/\..*/, `.${++this.remainders}.tensors`));
    const moved = new Map<string, Content>();
    await data.fill(async () => {
      for (const { content } of uses) {
        moved.set(identityOf(content), { ...content, file: data.name, offset: data.align() });
        await this.reader.read({ ...content, file: path.join(this.folder, name) }, (chunk) => data.append(chunk));
      }
    });
    for (const pack of new Set(uses.flatMap(({ packs }) => [...packs]))) {
      const list = readList(pack);
      const before = [...list.members().values()];
      const after = before.map((one) =>
        one.content.file === name ? { ...one, content: moved.get(identityOf(one.content))! } : one,
      );
      writeList(pack, list.note, after);
      ledger.remove(pack, before);
      ledger.add(pack, after);
    }
    for (const [identity, content] of moved) this.known.set(identity, content);
  }

  private readLedger(): Ledger {
    const ledger = new Ledger();
    for (const name of fs.readdirSync(this.folder).filter((one) => one.endsWith(PACK_ENDING))) {
      const pack = path.join(this.folder, name);
      ledger.add(pack, readList(pack).members().values());
    }
    return ledger;
  }
}
