/** Wraps `compute` so that it runs at most once, on first use. */
export function once<T>(compute: () => T): () => T {
  let result: { value: T } | undefined;
  return () => (result ??= { value: compute() }).value;
}

/** Wraps `compute` so that it runs once for each object, and keeps none of them alive. */
export function memoised<K extends object, V>(compute: (key: K) => V): (key: K) => V {
  const values = new WeakMap<K, V>();
  return (key) => {
    if (!values.has(key)) values.set(key, compute(key));
    return values.get(key) as V;
  };
}

/** The map's value for `key`, which is made and stored if the map has none. */
export function ensure<K, V>(map: Map<K, V>, key: K, make: () => V): V {
  if (!map.has(key)) map.set(key, make());
  return map.get(key) as V;
}

/** Groups items by key, keeping their order. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** Keeps the values of the last few keys asked for. `weigh` lets a large value count as several. */
export class RecentCache<K, V> {
  private readonly values = new Map<K, V>();

  private weight = 0;

  constructor(
    private readonly capacity: number,
    private readonly weigh: (value: V) => number = () => 1,
  ) {}

  get(key: K, make: () => V): V {
    const value = this.values.has(key) ? (this.values.get(key) as V) : make();
    this.delete(key);
    this.values.set(key, value);
    this.weight += this.weigh(value);
    for (const oldest of this.values.keys()) {
      if (this.weight <= this.capacity) break;
      this.delete(oldest);
    }
    return value;
  }

  delete(key: K): void {
    if (this.values.has(key)) this.weight -= this.weigh(this.values.get(key) as V);
    this.values.delete(key);
  }

  clear(): void {
    this.values.clear();
    this.weight = 0;
  }
}
