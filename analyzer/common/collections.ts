import type { LRUCache } from 'lru-cache';

type Defined = NonNullable<unknown>;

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

/** The value for `key` in a map or an LRU cache, which is made and stored if there is none. */
export function ensure<K, V>(map: Map<K, V>, key: K, make: () => V): V;
export function ensure<K extends Defined, V extends Defined>(
  map: LRUCache<K, V>,
  key: NoInfer<K>,
  make: () => NoInfer<V>,
): V;
export function ensure<K, V>(map: unknown, key: K, make: () => V): V {
  const store = map as Map<K, V>;
  if (store.has(key)) return store.get(key) as V;
  const value = make();
  store.set(key, value);
  return value;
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

/** The same numbers, with room for as many again. */
export function doubled(list: Float64Array): Float64Array<ArrayBuffer> {
  const longer = new Float64Array(2 * list.length);
  longer.set(list);
  return longer;
}
