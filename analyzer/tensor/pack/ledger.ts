/** Which packs have a use for each content of each data file. */
import { ensure } from '../../common/collections';
import { type Content, identityOf, type Member } from './list';

export interface Use {
  readonly content: Content;
  readonly packs: Set<string>;
}

export class Ledger {
  private readonly files = new Map<string, Map<string, Use>>();

  add(pack: string, members: Iterable<Member>): void {
    for (const { content } of members) {
      const uses = ensure(this.files, content.file, () => new Map<string, Use>());
      ensure(uses, identityOf(content), () => ({ content, packs: new Set<string>() })).packs.add(pack);
    }
  }

  remove(pack: string, members: Iterable<Member>): void {
    for (const { content } of members) {
      const uses = this.files.get(content.file);
      const packs = uses?.get(identityOf(content))?.packs;
      if (packs?.delete(pack) && packs.size === 0) uses?.delete(identityOf(content));
      if (uses?.size === 0) this.files.delete(content.file);
    }
  }

  usesOf(file: string): Use[] {
    return [...(this.files.get(file)?.values() ?? [])];
  }

  useOf(content: Content): Use | undefined {
    return this.files.get(content.file)?.get(identityOf(content));
  }
}
