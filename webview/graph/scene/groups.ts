import type { ItemPath } from '../../../protocol/pages/addresses';
import type { Arrangement } from '../host';
import type { GroupContents, GroupItem } from '../../../protocol/pages/graph';
import type { SceneSource } from './scene';

const isWithin = (id: string, group: string): boolean => id === group || id.startsWith(`${group}.`);

/** The groups of one graph: their contents, fetched once each, and which of them are open. */
export class Groups implements SceneSource {
  private readonly fetched = new Map<string, Promise<GroupContents>>();
  /** Every group that the contents fetched so far hold. */
  readonly known = new Map<string, GroupItem>();
  private followed = new Set<string>();

  /** `arrangement` is updated in place. */
  constructor(
    private readonly fetch: (id: string) => Promise<GroupContents>,
    private readonly arrangement: Arrangement,
  ) {}

  contents(id: string): Promise<GroupContents> {
    let contents = this.fetched.get(id);
    if (!contents) {
      contents = this.fetch(id);
      this.fetched.set(id, contents);
      contents.then(
        ({ items }) => items.forEach((item) => item.kind === 'group' && this.known.set(item.id, item)),
        // A group that cannot be fetched stays closed, so that the rest can still be drawn, and may be tried again.
        () => {
          this.fetched.delete(id);
          this.arrangement.chosen[id] = false;
        },
      );
    }
    return contents;
  }

  isOpen({ id, startsOpen }: GroupItem): boolean {
    const { chosen, unpacked } = this.arrangement;
    return chosen[id] ?? (startsOpen || this.followed.has(id) || unpacked.some((group) => isWithin(id, group)));
  }

  /** Opens or closes the last group of the path. Those around it then stay open when the replay moves on. */
  choose(path: ItemPath, open: boolean): void {
    path.forEach((id, depth) => (this.arrangement.chosen[id] = open || depth < path.length - 1));
  }

  /** Opens a group and every group inside it. */
  unpack(group: string): void {
    const { chosen, unpacked } = this.arrangement;
    for (const id of Object.keys(chosen)) if (isWithin(id, group)) delete chosen[id];
    unpacked.push(group);
  }

  /** Opens the groups around the paths until the next call. */
  follow(paths: readonly ItemPath[]): void {
    const { chosen } = this.arrangement;
    this.followed = new Set(paths.flat());
    for (const id of this.followed) if (chosen[id] === false) delete chosen[id];
  }

  /** Returns to the groups that were open at first. */
  reset(): void {
    this.followed.clear();
    Object.assign(this.arrangement, { chosen: {}, unpacked: [] });
  }
}
