/** What the interpreter knows of a Python value without running anything. */
import { newSerial } from './journal';
import type {
  Abstract,
  Arguments,
  Constant,
  LibraryObject,
  Mapping,
  Owned,
  Ownership,
  Sequence,
  Unknown,
  WeightList,
} from './model';

const DEEPEST_COMPARISON = 4;

export const constant = (value: Constant['value'], float?: boolean): Constant => ({ kind: 'constant', value, float });

export const NONE = constant(null);

export const unknown = (reason?: string): Unknown => ({ kind: 'unknown', owners: [], reason });

export const weightList = (weights: WeightList): Unknown => ({ ...unknown(), weights });

export const weightsIn = (value: Abstract | undefined): WeightList | undefined =>
  value?.kind === 'unknown' ? value.weights : undefined;

export const sequence = (type: Sequence['type'], items: readonly Abstract[], open = false): Sequence => ({
  kind: 'sequence',
  type,
  items,
  open,
  owners: [],
  serial: newSerial(),
});

export const mapping = (pairs: Iterable<readonly [Abstract, Abstract]> = []): Mapping => {
  const made: Mapping = { kind: 'mapping', entries: new Map(), keys: new Map(), open: false, owners: [] };
  for (const [key, value] of pairs) {
    const text = keyText(key);
    if (text === undefined) made.open = true;
    else {
      made.entries.set(text, value);
      made.keys.set(text, key);
    }
  }
  return made;
};

export const libraryObject = (path: string, { args, keywords }: Arguments): LibraryObject => ({
  kind: 'object',
  path,
  args,
  keywords,
  attributes: new Map(),
  owners: [],
});

export const positional = (...args: Abstract[]): Arguments => ({ args, keywords: new Map() });

export const keyText = (key: Abstract | undefined): string | undefined =>
  key?.kind === 'constant' ? String(key.value) : undefined;

export const isNone = (value: Abstract | undefined): boolean => value?.kind === 'constant' && value.value === null;

export const numberOf = (value: Abstract | undefined): number | undefined =>
  value?.kind === 'constant' && (typeof value.value === 'number' || typeof value.value === 'boolean')
    ? Number(value.value)
    : undefined;

export const lastName = (path: string): string => path.slice(path.lastIndexOf('.') + 1);

/** The value itself, or all that it holds if it is a sequence or a slice. */
export const leaves = (value: Abstract): Abstract[] => {
  if (value.kind === 'slice') return value.bounds.flatMap(leaves);
  return value.kind === 'sequence' && !value.chain ? value.items.flatMap(leaves) : [value];
};

export const argumentLeaves = ({ args, keywords }: Arguments): Abstract[] =>
  [...args, ...keywords.values()].flatMap(leaves);

/** The name under which an owner holds something. An example of a list's items may stand at any place in it. */
export const nameIn = ({ owner, name }: Ownership): string => (owner.kind === 'sequence' && owner.open ? '*' : name);

export function addOwner(value: Abstract, owner: Owned, name: string): void {
  if (value.kind === 'unknown' && value.unlessNone) addOwner(value.unlessNone, owner, name);
  if ('owners' in value && !value.owners.some((held) => held.owner === owner && held.name === name)) {
    value.owners.push({ owner, name });
  }
}

/** Whether two values are known to be equal or known to differ. */
export function equal(a: Abstract, b: Abstract): boolean | undefined {
  if (a.kind === 'constant' && b.kind === 'constant') return (numberOf(a) ?? a.value) === (numberOf(b) ?? b.value);
  if (a.kind === 'sequence' && b.kind === 'sequence' && !a.open && !b.open) {
    if (a.type !== b.type || a.items.length !== b.items.length) return false;
    const each = a.items.map((item, i) => equal(item, b.items[i] ?? NONE));
    return each.includes(false) ? false : each.includes(undefined) ? undefined : true;
  }
  if (a === b) return true;
  return a.kind === 'library' && b.kind === 'library' && a.path === b.path ? true : undefined;
}

/** The first value without the plain data in which the second differs. It is that very value if there is none. */
export function inCommon(a: Abstract, b: Abstract | undefined, depth = 0): Abstract {
  if (a === b || a.kind === 'unknown' || depth > DEEPEST_COMPARISON) return a;
  if (a.kind !== b?.kind || (a.kind === 'constant' && !equal(a, b))) return unknown();
  if (a.kind === 'sequence' && b.kind === 'sequence') {
    const items = a.items.map((item, i) => inCommon(item, b.items[i], depth + 1));
    const open = a.open || items.length !== b.items.length;
    return open === a.open && items.every((item, i) => item === a.items[i]) ? a : { ...a, items, open };
  }
  if (a.kind !== 'instance' || b.kind !== 'instance') return a;
  const attributes = new Map(
    [...a.attributes].map(([name, value]) => [name, inCommon(value, b.attributes.get(name), depth + 1)]),
  );
  return [...attributes].every(([name, value]) => value === a.attributes.get(name)) ? a : { ...a, attributes };
}
