import { type Abstract, nextSerial, type Sequence } from './values';

type Table = Map<string, Abstract>;

export interface Mark {
  readonly length: number;
  readonly serial: number;
}

/** What an undone stretch of execution had left behind. */
export interface Changes {
  readonly tables: Map<Table, Map<string, Abstract | undefined>>;
  readonly sequences: Map<Sequence, readonly Abstract[]>;
}

/** Every change to interpreter state goes through here, so that a branch can be tried and taken back. */
export class Journal {
  private readonly entries: { target?: Table | Sequence; undo: (changes: Changes, mark: Mark) => unknown }[] = [];

  mark(): Mark {
    return { length: this.entries.length, serial: nextSerial() };
  }

  set(table: Table, name: string, value: Abstract | undefined): void {
    const old = table.get(name);
    const undo = ({ tables }: Changes): void => {
      const last = tables.get(table) ?? new Map<string, Abstract | undefined>();
      if (!last.has(name)) tables.set(table, last.set(name, table.get(name)));
      store(table, name, old);
    };
    this.entries.push({ target: table, undo });
    store(table, name, value);
  }

  refill(target: Sequence, items: readonly Abstract[], open = target.open): void {
    const old = { items: target.items, open: target.open };
    const undo = ({ sequences }: Changes, mark: Mark): void => {
      if (target.serial >= mark.serial) return;
      if (!sequences.has(target)) sequences.set(target, target.items);
      Object.assign(target, old);
    };
    this.entries.push({ target, undo });
    Object.assign(target, { items, open });
  }

  push<T>(list: T[], item: T): void {
    list.push(item);
    this.onUndo(() => list.pop());
  }

  onUndo(undo: () => unknown): void {
    this.entries.push({ undo });
  }

  undo(mark: Mark): Changes {
    const changes: Changes = { tables: new Map(), sequences: new Map() };
    while (this.entries.length > mark.length) this.entries.pop()?.undo(changes, mark);
    return changes;
  }

  /** Takes back only the changes to variables, attributes and lists, apart from the given tables. */
  restoreObjects(mark: Mark, kept: ReadonlySet<Table | Sequence>): void {
    const changes: Changes = { tables: new Map(), sequences: new Map() };
    for (const { target, undo } of this.entries.splice(mark.length).reverse())
      if (target && !kept.has(target)) undo(changes, mark);
  }
}

function store(table: Table, name: string, value: Abstract | undefined): void {
  if (value) table.set(name, value);
  else table.delete(name);
}
