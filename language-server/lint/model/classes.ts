/** Classes, their instances and their members. */
import { memoised } from '../../../analyzer/common/collections';
import { attributeStores, resolutionOrder } from '../../../analyzer/python/classes';
import { ancestor, isFunction, nameOf, type Node } from '../../../analyzer/python/tree';
import { anyOf, type ClassValue, frameworkName, type Instance, UNKNOWN, type Value } from './values';

const HARMLESS_BASE = /^(builtins\.object|abc\.ABC|mindspore\.nn\.(cell\.)?Cell)$/;

/** The class and the project's classes that it derives from, in the order that Python searches them. */
export const lineage = memoised((type: ClassValue): ClassValue[] =>
  resolutionOrder(type, ({ bases }) => bases.filter((base) => base.kind === 'class')),
);

const outsideBases = (type: ClassValue): Value[] =>
  lineage(type).flatMap(({ bases }) => bases.filter((base) => base.kind !== 'class'));

export const derivesFrom = (type: ClassValue, name: RegExp): boolean =>
  outsideBases(type).some((base) => base.kind === 'external' && name.test(base.name));

export const isCell = (type: ClassValue): boolean =>
  derivesFrom(type, /^mindspore\.nn\.(cell\.)?Cell$/) ||
  (derivesFrom(type, /^mindspore\.(mint\.)?nn\.(?!.*Metric)/) && classMember(type, 'construct') !== undefined);

export const isJitClass = (type: ClassValue): boolean => lineage(type).some(({ jitClass }) => jitClass);

/** Whether all of the class can be read in the project's source. */
export const isFullyKnown = (type: ClassValue): boolean =>
  lineage(type).every(({ altered }) => !altered) &&
  outsideBases(type).every((base) => base.kind === 'external' && HARMLESS_BASE.test(base.name));

export const isPlain = (type: ClassValue): boolean => isFullyKnown(type) && !isCell(type) && !isJitClass(type);

/** With `after`, searches as `super()` does in that class. */
export function classMember(type: ClassValue, name: string, after?: ClassValue): Value | undefined {
  const order = lineage(type);
  for (const owner of order.slice(after ? order.indexOf(after) + 1 : 0)) {
    const member = owner.members.get(name);
    if (member) return member.kind === 'function' ? { ...member, owner } : member;
    // A base from elsewhere may define it first.
    const [first] = owner.bases;
    const isHarmless = first?.kind === 'class' || (first?.kind === 'external' && HARMLESS_BASE.test(first.name));
    if (owner.bases.length > 1 && !isHarmless) return undefined;
  }
  return undefined;
}

export function bound(member: Value, self: Instance | ClassValue): Value {
  if (member.kind !== 'function' || member.role === 'staticmethod' || member.self) return member;
  if (member.role === 'classmethod') return { ...member, self: self.kind === 'class' ? self : self.of };
  return self.kind === 'instance' ? { ...member, self } : member;
}

/** Where the class and its bases assign `self.name`. */
export const storesOf = (type: ClassValue, name: string): Node[] =>
  lineage(type).flatMap(({ node }) => attributeStores(node).get(name) ?? []);

/** Whether a store runs outside both `__init__` and `construct`, at a time that is not known. */
const isLate = (store: Node): boolean => !/^(__init__|construct)$/.test(nameOf(ancestor(store, isFunction) ?? store));

/** Any code may set an attribute later, so only its kind is relied on. */
export function instanceMember(instance: Instance, name: string): Value | undefined {
  const value = instance.attributes.get(name);
  if (!value) {
    const member = storesOf(instance.of, name).length > 0 ? UNKNOWN : classMember(instance.of, name);
    return member?.kind === 'scalar' ? UNKNOWN : member && bound(member, instance);
  }
  if (storesOf(instance.of, name).some(isLate)) return anyOf([value]);
  if (value.kind === 'scalar')
    return value.type === 'none' ? UNKNOWN : { ...value, literal: undefined, counter: false };
  return value;
}

export function isLazyInline(type: ClassValue): boolean {
  const init = classMember(type, '__init__');
  return init?.kind === 'function' && init.lazyInline === true;
}

export const isFrameworkName = (value: Value, ...names: string[]): boolean =>
  value.kind === 'external' && names.includes(frameworkName(value.name) ?? '');
