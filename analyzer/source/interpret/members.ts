/** Reading attributes and items. */
import { rangeOf } from '../match/indexing';
import { call } from './frame';
import type { Abstract, Instance, LibraryObject, Sequence, Site, UserClass } from './model';
import { classMember, dictionaryOf, forgetData, lineage } from './objects';
import { onTensors } from './operators';
import { optimizedWeights } from './training';
import { addOwner, constant, keyText, libraryObject, NONE, numberOf, positional, sequence, unknown } from './values';

const MATH: Readonly<Record<string, number>> = { pi: Math.PI, e: Math.E, inf: Infinity };
const CONTAINER_METHODS = /^(get|items|keys|values|copy|pop|append|extend|insert)$/;
const UNKNOWN_FIELD = 'no operator shows which tensor of the argument this field is';

export function attribute(object: Abstract, name: string, site: Site): Abstract {
  const { tracer, dialect } = site.frame.machine;
  const isMethod = dialect.returnsSelf(name) || name === dialect.training?.listMethod || dialect.hookMethods?.has(name);
  const mayBeTensor =
    object.kind === 'unknown' || object.kind === 'object' || (object.kind === 'library' && dialect.owns(object.path));
  if (!tracer && mayBeTensor && dialect.transposing?.test(name)) return { ...unknown(), isTransposed: true };
  if (name === '__dict__' && object.kind === 'instance') return dictionaryOf(object);
  if (name === '__dict__' || name === '__setattr__')
    forgetData(object.kind === 'super' ? object.self : object, site.frame.machine);
  switch (object.kind) {
    case 'module':
      return object.member(name) ?? unknown();
    case 'library': {
      const number = ['math', 'numpy'].includes(object.path) ? MATH[name] : undefined;
      if (name === 'newaxis') return NONE;
      return number ? constant(number, true) : { kind: 'library', path: `${object.path}.${name}` };
    }
    case 'function':
      return name === '__name__' ? constant(object.definition.name) : method(object, name);
    case 'class':
      if (name === '__name__') return constant(object.name);
      return bind(classMember(lineage(object), name), object, site) ?? unknown();
    case 'super': {
      const classes = lineage(object.self.class);
      const found = classMember(classes.slice(classes.indexOf(object.after) + 1), name);
      return bind(found, object.self, site) ?? { kind: 'method', receiver: object, name };
    }
    case 'instance': {
      const inherited = classMember(lineage(object.class), name);
      const trusted = object.vague && inherited?.kind !== 'function' ? undefined : inherited;
      const own = object.attributes.get(name) ?? bind(trusted, object, site);
      if (own) return own;
      if (dialect.memberPath?.(name)) return standard(name, site);
      return object.base?.kind === 'sequence' || isMethod ? method(object, name) : unseen(object, name);
    }
    case 'unknown': {
      if (object.unlessNone) return attribute(object.unlessNone, name, site);
      const lifted = tracer?.lift(object);
      if (lifted?.kind === 'traced') return attribute(lifted, name, site);
      if (isMethod) return method(object, name);
      if (dialect.memberPath?.(name)) return standard(name, site);
      const part = unknown(object.reason);
      addOwner(part, object, name);
      return part;
    }
    case 'object': {
      const lifted = tracer?.lift(object);
      if (lifted?.kind === 'traced') return attribute(lifted, name, site);
      if (dialect.memberPath?.(name)) return standard(name, site);
      const weights = name === dialect.training?.optimized.attribute && optimizedWeights(object, site.frame.machine);
      if (weights) return weights;
      return object.attributes.get(name) ?? (isMethod ? method(object, name) : unseen(object, name));
    }
    case 'traced':
      return tracer?.property(object, name, site) ?? method(object, name);
    case 'sequence':
      // It may be a named tuple.
      if (object.isFlattened && tracer && !CONTAINER_METHODS.test(name))
        return tracer.either(object.items, UNKNOWN_FIELD);
      return object.items[object.names?.indexOf(name) ?? -1] ?? method(object, name);
    default:
      return method(object, name);
  }
}

const method = (receiver: Abstract, name: string): Abstract => ({ kind: 'method', receiver, name });

/** An attribute that the framework's objects have in common. */
function standard(name: string, { frame }: Site): Abstract {
  const { dialect } = frame.machine;
  const path = dialect.memberPath?.(name) ?? name;
  const isList = dialect.role(path) === 'weight-list';
  return isList ? sequence('list', [libraryObject(path, positional())], true) : { kind: 'library', path };
}

/** An attribute that library code set. It keeps its place, since that may name a weight. */
function unseen(owner: Instance | LibraryObject, name: string): Abstract {
  const value = unknown();
  addOwner(value, owner, name);
  return value;
}

function bind(member: Abstract | undefined, receiver: Instance | UserClass, site: Site): Abstract | undefined {
  if (member?.kind !== 'function' || member.binding === 'staticmethod') return member;
  if (member.binding === 'classmethod')
    return { ...member, self: receiver.kind === 'class' ? receiver : receiver.class };
  if (receiver.kind === 'class') return member;
  const bound = { ...member, self: receiver };
  return member.binding === 'property' ? call(bound, positional(), site) : bound;
}

export function item(object: Abstract, index: Abstract, site: Site): Abstract {
  const { tracer } = site.frame.machine;
  if (object.kind === 'instance') {
    const getter = bind(classMember(lineage(object.class), '__getitem__'), object, site);
    if (getter) return call(getter, positional(index), site);
    if (object.base) return item(object.base, index, site);
  }
  if (object.kind === 'unknown' && object.unlessNone) return item(object.unlessNone, index, site);
  const listed = object.kind === 'unknown' && object.weights && tracer?.listed(object.weights);
  if (listed) return item(listed, index, site);
  if (object.kind === 'sequence' || object.kind === 'mapping') {
    const found = object.kind === 'sequence' ? sequenceItem(object, index) : object.entries.get(keyText(index) ?? '');
    if (found) return found;
    const choices = object.kind === 'sequence' ? object.items : [...object.entries.values()];
    return tracer?.either(choices, 'the index that picked it is not known') ?? unknown();
  }
  const traced = onTensors('__getitem__', [object, index], site);
  if (traced) return traced;
  const part = unknown();
  if (object.kind === 'unknown') addOwner(part, object, keyText(index) ?? '*');
  return part;
}

function sequenceItem(from: Sequence, index: Abstract): Abstract | undefined {
  if (from.open) {
    if (index.kind === 'slice') return { ...sequence(from.type, from.items, true), chain: from.chain };
    // Only an example of the items is known, which is enough to call a cell but not to name a value.
    const [example] = from.items;
    return from.items.length === 1 && (example?.kind === 'instance' || example?.kind === 'object')
      ? example
      : undefined;
  }
  if (index.kind !== 'slice') return from.items.at(numberOf(index) ?? Infinity);
  const range = rangeOf(index.bounds, from.items.length);
  if (!range) return sequence(from.type, from.items, true);
  const items = Array.from({ length: range.count }, (_, i) => from.items[range.start + i * range.step] ?? NONE);
  return { ...sequence(from.type, items), chain: from.chain };
}

/** What a loop over a value would see. Where the length is unknown, the result is open. */
export function itemsOf(value: Abstract, site: Site, count?: number): Sequence {
  const { tracer } = site.frame.machine;
  if (value.kind === 'sequence') return value;
  if (value.kind === 'mapping') return sequence('list', [...value.keys.values()], value.open);
  const listed = value.kind === 'unknown' && value.weights && tracer?.listed(value.weights);
  if (listed) return listed;
  const inner = value.kind === 'instance' ? value.base : value.kind === 'unknown' ? value.unlessNone : undefined;
  if (inner) return itemsOf(inner, site, count);
  const lifted = tracer?.lift(value) ?? value;
  const items = lifted.kind === 'traced' ? tracer?.unpack(lifted, site, count) : undefined;
  if (items) return sequence('tuple', items);
  return sequence('list', [item(lifted, unknown(), site)], true);
}
