import type { GroupContents, GroupItem, ItemPath } from './protocol';
import type { SceneSource } from './scene';

/** The groups of one graph: their contents, fetched once each, and which of them are open. */
export class Groups implements SceneSource {
  private readonly fetched = new Map<string, Promise<GroupContents>>();
  private followed = new Set<string>();

  /** `chosen` holds the groups that the user has opened or closed, and is updated in place. */
  constructor(
    private readonly fetch: (id: string) => Promise<GroupContents>,
    private readonly chosen: Record<string, boolean>,
  ) {}

  contents(id: string): Promise<GroupContents> {
    let contents = this.fetched.get(id);
    if (!contents) {
      contents = this.fetch(id);
      this.fetched.set(id, contents);
      // A group that cannot be fetched stays closed, so that the rest can still be drawn, and may be tried again.
      contents.catch(() => {
        this.fetched.delete(id);
        this.chosen[id] = false;
      });
    }
    return contents;
  }

  isOpen({ id, startsOpen }: GroupItem): boolean {
    return this.chosen[id] ?? (startsOpen || this.followed.has(id));
  }

  /** Opens or closes the last group of the path. Those around it then stay open when the replay moves on. */
  choose(path: ItemPath, open: boolean): void {
    path.forEach((id, depth) => (this.chosen[id] = open || depth < path.length - 1));
  }

  /** Opens the groups around the paths until the next call. */
  follow(paths: readonly ItemPath[]): void {
    this.followed = new Set(paths.flat());
    for (const id of this.followed) if (this.chosen[id] === false) delete this.chosen[id];
  }

  /** Returns to the groups that were open at first. */
  reset(): void {
    this.followed.clear();
    for (const id of Object.keys(this.chosen)) delete this.chosen[id];
  }
}
