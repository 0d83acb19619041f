/** Reading attributes. */
import type { Dialect } from '../../run/dialect';
import { call } from './frame';
import type { Abstract, Instance, LibraryObject, Sequence, Site, Unknown, UserClass } from './model';
import { classMember, dictionaryOf, forgetData, lineage } from './objects';
import { optimizedWeights } from './training';
import { addOwner, constant, libraryObject, NONE, positional, sequence, unknown } from './values';

const MATH: Readonly<Record<string, number>> = { pi: Math.PI, e: Math.E, inf: Infinity };
const CONTAINER_METHODS = /^(get|items|keys|values|copy|pop|append|extend|insert)$/;
const UNKNOWN_FIELD = 'no operator shows which tensor of the argument this field is';

export function attribute(object: Abstract, name: string, site: Site): Abstract {
  const { machine } = site.frame;
  if (!machine.tracer && transposes(object, name, machine.dialect)) return { ...unknown(), isTransposed: true };
  if (name === '__dict__' && object.kind === 'instance') return dictionaryOf(object);
  if (name === '__dict__' || name === '__setattr__')
    forgetData(object.kind === 'super' ? object.self : object, machine);
  return memberOf(object, name, site) ?? method(object, name);
}

function transposes(object: Abstract, name: string, dialect: Dialect): boolean | undefined {
  const mayBeTensor =
    object.kind === 'unknown' || object.kind === 'object' || (object.kind === 'library' && dialect.owns(object.path));
  return mayBeTensor && dialect.transposing?.test(name);
}

/** Absent for a method whose code we do not have. */
function memberOf(object: Abstract, name: string, site: Site): Abstract | undefined {
  switch (object.kind) {
    case 'module':
      return object.member(name) ?? unknown();
    case 'library':
      return libraryMember(object.path, name);
    case 'function':
      return name === '__name__' ? constant(object.definition.name) : undefined;
    case 'class':
      if (name === '__name__') return constant(object.name);
      return bind(classMember(lineage(object), name), object, site) ?? unknown();
    case 'super': {
      const classes = lineage(object.self.class);
      return bind(classMember(classes.slice(classes.indexOf(object.after) + 1), name), object.self, site);
    }
    case 'instance':
      return instanceMember(object, name, site);
    case 'unknown':
    case 'object':
      return foreignMember(object, name, site);
    case 'traced':
      return site.frame.machine.tracer?.property(object, name, site);
    case 'sequence':
      return fieldOf(object, name, site);
    default:
      return undefined;
  }
}

function libraryMember(path: string, name: string): Abstract {
  const number = ['math', 'numpy'].includes(path) ? MATH[name] : undefined;
  if (name === 'newaxis') return NONE;
  return number ? constant(number, true) : { kind: 'library', path: `${path}.${name}` };
}

const isCellMethod = (name: string, dialect: Dialect): boolean | undefined =>
  dialect.returnsSelf(name) || name === dialect.training?.listMethod || dialect.hookMethods?.has(name);

function instanceMember(object: Instance, name: string, site: Site): Abstract | undefined {
  const { dialect } = site.frame.machine;
  const inherited = classMember(lineage(object.class), name);
  const trusted = object.vague && inherited?.kind !== 'function' ? undefined : inherited;
  const own = object.attributes.get(name) ?? bind(trusted, object, site) ?? standard(name, dialect);
  return own ?? (object.base?.kind === 'sequence' || isCellMethod(name, dialect) ? undefined : unseen(object, name));
}

/** A member of an object whose class is not the user's. */
function foreignMember(object: Unknown | LibraryObject, name: string, site: Site): Abstract | undefined {
  const { machine } = site.frame;
  const { tracer, dialect } = machine;
  if (object.kind === 'unknown' && object.unlessNone) return attribute(object.unlessNone, name, site);
  const lifted = tracer?.lift(object);
  if (lifted?.kind === 'traced') return attribute(lifted, name, site);
  const weights =
    object.kind === 'object' && name === dialect.training?.optimized.attribute && optimizedWeights(object, machine);
  const known = standard(name, dialect) ?? (weights || (object.kind === 'object' && object.attributes.get(name)));
  return known || (isCellMethod(name, dialect) ? undefined : unseen(object, name));
}

/** A sequence may be a named tuple. */
function fieldOf({ items, names, isFlattened }: Sequence, name: string, site: Site): Abstract | undefined {
  const { tracer } = site.frame.machine;
  if (isFlattened && tracer && !CONTAINER_METHODS.test(name)) return tracer.either(items, UNKNOWN_FIELD);
  return items[names?.indexOf(name) ?? -1];
}

const method = (receiver: Abstract, name: string): Abstract => ({ kind: 'method', receiver, name });

/** An attribute that the framework's objects have in common. */
function standard(name: string, dialect: Dialect): Abstract | undefined {
  const path = dialect.memberPath?.(name);
  if (!path) return undefined;
  const isList = dialect.role(path) === 'weight-list';
  return isList ? sequence('list', [libraryObject(path, positional())], true) : { kind: 'library', path };
}

/** An attribute that library code set. It keeps its place, since that may name a weight. */
function unseen(owner: Instance | LibraryObject | Unknown, name: string): Abstract {
  const value = unknown(owner.kind === 'unknown' ? owner.reason : undefined);
  addOwner(value, owner, name);
  return value;
}

export function bind(member: Abstract | undefined, receiver: Instance | UserClass, site: Site): Abstract | undefined {
  if (member?.kind !== 'function' || member.binding === 'staticmethod') return member;
  if (member.binding === 'classmethod')
    return { ...member, self: receiver.kind === 'class' ? receiver : receiver.class };
  if (receiver.kind === 'class') return member;
  const bound = { ...member, self: receiver };
  return member.binding === 'property' ? call(bound, positional(), site) : bound;
}
