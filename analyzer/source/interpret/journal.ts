type Table<Value> = Map<string, Value>;

export interface List<Value> {
  items: readonly Value[];
  /** The length is unknown, and the items are only examples of what it holds. */
  open: boolean;
  /** Orders lists by creation, so that undoing a branch leaves alone those made inside it. */
  readonly serial: number;
}

let listsMade = 0;

export const newSerial = (): number => listsMade++;

export interface Mark {
  readonly length: number;
  readonly serial: number;
}

/** What an undone stretch of execution had left behind. */
export interface Changes<Value> {
  readonly tables: Map<Table<Value>, Map<string, Value | undefined>>;
  readonly sequences: Map<List<Value>, readonly Value[]>;
}

/** Every change to interpreter state goes through here, so that a branch can be tried and taken back. */
export class Journal<Value = unknown> {
  private readonly entries: {
    target?: Table<Value> | List<Value>;
    undo(changes: Changes<Value>, mark: Mark): unknown;
  }[] = [];

  mark(): Mark {
    return { length: this.entries.length, serial: listsMade };
  }

  set(table: Table<Value>, name: string, value: Value | undefined): void {
    const old = table.get(name);
    const undo = ({ tables }: Changes<Value>): void => {
      const last = tables.get(table) ?? new Map<string, Value | undefined>();
      if (!last.has(name)) tables.set(table, last.set(name, table.get(name)));
      store(table, name, old);
    };
    this.entries.push({ target: table, undo });
    store(table, name, value);
  }

  refill(target: List<Value>, items: readonly Value[], open = target.open): void {
    const old = { items: target.items, open: target.open };
    const undo = ({ sequences }: Changes<Value>, mark: Mark): void => {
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

  undo(mark: Mark): Changes<Value> {
    const changes: Changes<Value> = { tables: new Map(), sequences: new Map() };
    while (this.entries.length > mark.length) this.entries.pop()?.undo(changes, mark);
    return changes;
  }

  /** Takes back only the changes to variables, attributes and lists, apart from the given tables. */
  restoreObjects(mark: Mark, kept: ReadonlySet<Table<Value> | List<Value>>): void {
    const changes: Changes<Value> = { tables: new Map(), sequences: new Map() };
    for (const entry of this.entries.splice(mark.length).reverse())
      if (entry.target && !kept.has(entry.target)) entry.undo(changes, mark);
  }
}

function store<Value>(table: Table<Value>, name: string, value: Value | undefined): void {
  if (value) table.set(name, value);
  else table.delete(name);
}
