/** The attributes that classes and objects hold. */
import { memoised } from '../../common/collections';
import { resolutionOrder } from '../../python/classes';
import type { Abstract, Instance, Machine, Mapping, UserClass } from './model';
import { addOwner, constant, equal, keyText, leaves, mapping, unknown } from './values';

/** A class and its bases, nearest first. */
export const lineage = memoised((of: UserClass): Abstract[] =>
  resolutionOrder<Abstract>(of, (entry) => (entry.kind === 'class' ? entry.bases : [])),
);

export function classMember(classes: readonly Abstract[], name: string): Abstract | undefined {
  for (const entry of classes)
    if (entry.kind === 'class' && entry.attributes.has(name)) return entry.attributes.get(name);
  return undefined;
}

/** A constant that changes after compiled code first ran may or may not be the one that the compiler saw. */
export const settled = (machine: Machine, old: Abstract | undefined, value: Abstract): Abstract =>
  machine.inventory?.started && old?.kind === 'constant' && !equal(old, value) ? unknown() : value;

export function setAttribute(owner: Abstract, name: string, value: Abstract, machine: Machine): void {
  const table = attributesOf(owner);
  if (!table) return;
  const stored = value.kind === 'unknown' ? { ...value, owners: [...value.owners] } : value;
  if ('owners' in owner) addOwner(stored, owner, name);
  machine.journal.set(table, name, settled(machine, table.get(name), stored));
}

export function setEntry(table: Mapping, key: Abstract, value: Abstract, machine: Machine): void {
  const text = keyText(key);
  if (text === undefined) return forgetData(table, machine);
  addOwner(value, table, text);
  machine.journal.set(table.keys, text, key);
  machine.journal.set(table.entries, text, value);
}

const attributesOf = (owner: Abstract): Map<string, Abstract> | undefined =>
  owner.kind === 'module' ? owner.variables?.() : 'attributes' in owner ? owner.attributes : undefined;

/** After code that we cannot follow may have written to an object, none of the plain data in it is known. */
export function forgetData(owner: Abstract, machine: Machine): void {
  if (owner.kind === 'instance') owner.vague = true;
  if (owner.kind === 'mapping') owner.open = true;
  const table = owner.kind === 'mapping' ? owner.entries : attributesOf(owner);
  const isData = (leaf: Abstract): boolean => leaf.kind === 'constant' || leaf.kind === 'mapping';
  for (const [name, value] of table ?? [])
    if (table && !name.startsWith('__') && leaves(value).every(isData)) machine.journal.set(table, name, unknown());
}

/** What `__dict__` and `vars` give. Writing to it writes to the object, whose class's defaults may then not hold. */
export function dictionaryOf(owner: Instance): Abstract {
  owner.vague = true;
  const keys = new Map([...owner.attributes.keys()].map((name) => [name, constant(name)]));
  return { ...mapping(), entries: owner.attributes, keys, open: true };
}
