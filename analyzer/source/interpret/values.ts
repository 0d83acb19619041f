/** What the interpreter knows of a Python value without running anything. */
import type { Traced } from '../match/traced';
import type { FunctionDefinition } from '../../python/ast';
import type { Environment } from './environment';

export interface Constant {
  readonly kind: 'constant';
  readonly value: number | boolean | string | null;
  readonly float?: boolean;
}

/** The attribute or item under which an object was stored. The names of weights are made of these. */
export interface Ownership {
  readonly owner: Owned;
  readonly name: string;
}

export interface Sequence {
  readonly kind: 'sequence';
  readonly type: 'tuple' | 'list';
  items: readonly Abstract[];
  /** The length is unknown, and the items are only examples of what it holds. */
  open: boolean;
  /** Its structure is unknown, but the items are all the tensors that it holds, in order. */
  readonly isFlattened?: boolean;
  /** Calling it calls the items in turn. */
  readonly chain?: boolean;
  /** The names of the items, where they are not their positions. */
  readonly names?: readonly string[];
  readonly owners: Ownership[];
  /** Orders sequences by creation, so that undoing a branch leaves alone those made inside it. */
  readonly serial: number;
}

export interface Mapping {
  readonly kind: 'mapping';
  readonly entries: Map<string, Abstract>;
  /** The keys as values, under the same text as in `entries`. */
  readonly keys: Map<string, Abstract>;
  /** It may hold more than `entries`. */
  open: boolean;
  readonly owners: Ownership[];
}

export interface UserFunction {
  readonly kind: 'function';
  readonly definition: FunctionDefinition;
  readonly closure: Environment;
  readonly defaults: ReadonlyMap<string, Abstract>;
  readonly binding?: 'staticmethod' | 'classmethod' | 'property';
  readonly compiled?: boolean;
  readonly self?: Abstract;
}

export interface UserClass {
  readonly kind: 'class';
  readonly name: string;
  readonly bases: readonly Abstract[];
  readonly attributes: Map<string, Abstract>;
}

export interface Hook {
  readonly when: 'before' | 'after';
  readonly function: Abstract;
}

export interface Instance {
  readonly kind: 'instance';
  readonly class: UserClass;
  readonly attributes: Map<string, Abstract>;
  readonly owners: Ownership[];
  /** What the constructor of a library base class made. */
  base?: Abstract;
  /** Its fields were given in a way that we do not follow, so the class's defaults may not hold. */
  vague?: boolean;
  /** Only the stacks showed that it is called, so its owners may be those of a container around it. */
  isDiscovered?: boolean;
  /** Its last call, where differentiating it would reuse that. */
  lastCall?: Map<string, Abstract>;
  hooks?: Hook[];
}

/** An instance of a library class, such as a layer, a weight or a differentiated function. */
export interface LibraryObject {
  readonly kind: 'object';
  readonly path: string;
  readonly args: readonly Abstract[];
  readonly keywords: ReadonlyMap<string, Abstract>;
  readonly attributes: Map<string, Abstract>;
  readonly owners: Ownership[];
  lastCall?: Instance['lastCall'];
  hooks?: Hook[];
}

/** The trained weights of some cells. Layers make theirs out of sight, so only the graph can list them. */
export interface WeightList {
  readonly cells: readonly Abstract[];
  /** It is an optimizer's own list, so a weight that is not updated is not on it. */
  readonly isOptimized?: boolean;
  /** It is made of this many groups, each picked from the cells' weights in their order. */
  readonly groups?: number;
}

/** A value that does not depend on the graph's inputs, and of which nothing else is known. */
export interface Unknown {
  readonly kind: 'unknown';
  readonly owners: Ownership[];
  /** What the value is if it is not None. */
  readonly unlessNone?: Abstract;
  /** Why it is unknown, where there is more to say than that it was computed outside the graph. */
  readonly reason?: string;
  /** Eager code transposed it, or it is the method that does so. */
  readonly isTransposed?: boolean;
  /** Set where it is a list of weights. */
  readonly weights?: WeightList;
}

export type Owned = Sequence | Mapping | Instance | LibraryObject | Unknown;

export type Abstract =
  | Constant
  | Owned
  | UserFunction
  | UserClass
  | Traced
  | { readonly kind: 'slice'; readonly bounds: readonly Abstract[] }
  | { readonly kind: 'ellipsis' }
  | {
      readonly kind: 'module';
      readonly member: (name: string) => Abstract | undefined;
      readonly variables?: () => Map<string, Abstract>;
    }
  | { readonly kind: 'import'; readonly load: () => Abstract }
  | { readonly kind: 'library'; readonly path: string }
  | { readonly kind: 'method'; readonly receiver: Abstract; readonly name: string }
  | { readonly kind: 'partial'; readonly callee: Abstract; readonly given: Arguments }
  | { readonly kind: 'super'; readonly self: Instance; readonly after: UserClass };

export interface Arguments {
  readonly args: readonly Abstract[];
  readonly keywords: ReadonlyMap<string, Abstract>;
  /** Something of unknown length was unpacked into the call. */
  readonly incomplete?: boolean;
  /** What `*args` receives, where only that as a whole is known. */
  readonly rest?: Abstract;
}

const DEEPEST_COMPARISON = 4;

let sequencesMade = 0;

export const nextSerial = (): number => sequencesMade;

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
  serial: sequencesMade++,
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
