/** Which variable of which line a value was looked up as. Two variables can hold one tensor here, and two in another run. */
import type { TracedObject } from '../run/trace';
import type { Scope, Value } from '../tensor/value';

export interface Holder {
  /** The `identity.line` of the visit. */
  readonly line: object;
  readonly isAfter: boolean;
  /** The variable, and the indexes or keys that lead into it. */
  readonly path: readonly string[];
}

const holders = new WeakMap<Value, Holder>();
const objects = new WeakMap<Value, TracedObject>();

export const holderOf = (value: Value): Holder | undefined => holders.get(value);

/** What a recording wrote down of a cell, a layer or a settings object. */
export const tracedObjectOf = (value: Value): TracedObject | undefined => objects.get(value);

export function standingFor(object: TracedObject, value: Value): Value {
  objects.set(value, object);
  return value;
}

function held(value: Value | undefined, holder: Holder): Value | undefined {
  const part = (item: Value | undefined, key: string) => held(item, { ...holder, path: [...holder.path, key] });
  if (value?.kind === 'tensor') holders.set(value, holder);
  if (value?.kind === 'sequence') return { ...value, items: value.items.map((item, i) => part(item, `${i}`)!) };
  if (value?.kind !== 'object' || value.label !== 'dict') return value;
  return { ...value, member: (name) => part(value.member(name), name) };
}

export const withHolders = (scope: Scope, line: object, isAfter: boolean): Scope => ({
  names: () => scope.names(),
  lookup: (name) => held(scope.lookup(name), { line, isAfter, path: [name] }),
});
