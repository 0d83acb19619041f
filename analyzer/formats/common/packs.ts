/** The packs of a recording, as its format reads and writes them. */
import { createHash } from 'node:crypto';
import path from 'node:path';
import { ensure } from '../../common/collections';
import { causeOf } from '../../common/errors';
import { withFile } from '../../common/read-file';
import { placeOf } from '../../tensor/pack/follow';
import { type Member, type PackList, readList } from '../../tensor/pack/list';
import { showsFinite } from '../../tensor/pack/totals';
import { PackWriter } from '../../tensor/pack/writer';
import type { Missing, StoredTensor } from '../../tensor/types';
import type { ProblemLog } from './problem-log';

export { pace } from '../../tensor/pacing';
export { following } from '../../tensor/pack/follow';
export type { Member } from '../../tensor/pack/list';
export { type Loose, PACK_ENDING } from '../../tensor/pack/writer';

export type Place = Pick<StoredTensor, 'file' | 'offset' | 'member'>;

/** A data file that lacks some of its contents, and how much of it is there. */
interface Loss {
  readonly size: number;
  readonly cause: string;
}

function lossesIn(folder: string, { sizes }: PackList): Map<string, Loss> {
  const losses = new Map<string, Loss>();
  for (const [name, needed] of sizes) {
    try {
      const size = withFile(path.join(folder, name), (_, bytes) => bytes);
      if (size < needed) losses.set(name, { size, cause: `it is cut off after ${size} bytes` });
    } catch (error) {
      losses.set(name, { size: -1, cause: causeOf(error) });
    }
  }
  return losses;
}

export class Pack {
  /** Undefined if there is none, or if its list cannot be read. That and any loss of data are reported. */
  static open(file: string, log: ProblemLog): Pack | undefined {
    return log.optional(file, () => {
      for (;;) {
        const list = readList(file);
        const losses = lossesIn(path.dirname(file), list);
        // The recorder may have moved the contents just now.
        if (losses.size === 0 || readList(file) === list) return new Pack(file, list, losses, log);
      }
    });
  }

  private constructor(
    readonly file: string,
    private readonly list: PackList,
    private readonly losses: ReadonlyMap<string, Loss>,
    private readonly log: ProblemLog,
  ) {
    for (const [name, loss] of losses) this.report(name, loss);
  }

  get note(): unknown {
    return this.list.note;
  }

  get isWhole(): boolean {
    return this.losses.size === 0;
  }

  get members(): ReadonlyMap<string, Member> {
    return this.log.attempt(this.file, () => this.list.members()) ?? new Map();
  }

  placeOf(member: Member): Place | Missing {
    const { file, offset, length } = member.content;
    const loss = this.losses.get(file);
    return loss && offset + length > loss.size ? this.report(file, loss) : placeOf(this.file, member);
  }

  private report(name: string, { cause }: Loss): Missing {
    return this.log.report(path.join(path.dirname(this.file), name), cause);
  }
}

/** They remember what the earlier steps stored, and so outlive each opening of the dump. */
export class PackWriters {
  private readonly writers = new Map<string, PackWriter>();

  for(pack: string): PackWriter {
    const folder = path.dirname(pack);
    return ensure(this.writers, folder, () => new PackWriter(folder));
  }
}

/**
 * Equal for packs of the same tensors, of which the same are finite, whichever operator ran first. `kindOf` gives all
 * but the values of a member. The turns of a loop must be in the order in which they ran.
 */
export function likenessOf(members: readonly Member[], kindOf: (member: Member, index: number) => string): string {
  const turns = new Map<string, string>();
  for (const [i, member] of members.entries()) {
    const kind = `${kindOf(member, i)} ${member.content.length} `;
    turns.set(kind, (turns.get(kind) ?? kind) + Number(showsFinite(member.content)));
  }
  return createHash('sha1')
    .update([...turns.values()].sort().join('\n'))
    .digest('base64');
}
