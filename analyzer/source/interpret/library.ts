/** Calls of the framework's classes and functions. */
import { callUnseen, callValue } from './calls';
import type { Site } from './frame';
import { callBranch, callLoop } from './graph-control';
import { itemsOf } from './members';
import type { Abstract, Arguments, LibraryObject } from './values';
import { argumentLeaves, house, isNone, keyText, lastName, libraryObject, mapping, NONE, positional } from './values';
import { sequence, unknown } from './values';

const CLASS_NAME = /^_*[A-Z]/;

export function callLibrary(path: string, given: Arguments, site: Site): Abstract {
  const { dialect, tracer } = site.frame.machine;
  const [first] = given.args;
  const name = lastName(path);
  const hasTensors = argumentLeaves(given).some((leaf) => (tracer?.lift(leaf) ?? leaf).kind === 'traced');
  const role = dialect.role(path);
  switch (role) {
    case 'compile':
      if (!first) return { kind: 'library', path };
      return first.kind === 'function' ? { ...first, compiled: true } : first;
    case 'chain':
    case 'list':
      return cellList(given, role === 'chain', site);
    case 'mapping':
      return first?.kind === 'mapping' ? first : first ? unknown() : mapping();
    case 'map':
      return CLASS_NAME.test(name) ? libraryObject(path, given) : mapOver(given, site);
    case 'branch':
    case 'loop':
      return tracer ? (role === 'branch' ? callBranch : callLoop)(given, site) : unknown();
    case 'gradient-of':
      return gradientsOf(given, site);
    case 'tensor':
      if (tracer && hasTensors) return tracer.apply({ name, ...given, site });
      break;
    default:
  }
  if (role || (dialect.owns(path) && CLASS_NAME.test(name))) {
    const made = libraryObject(path, given);
    dialect.keptArguments(path).forEach((attribute, i) => {
      const value = given.args[i] ?? given.keywords.get(attribute);
      if (!value) return;
      made.attributes.set(attribute, value);
      house(value, made, attribute);
    });
    return made;
  }
  return tracer && (hasTensors || dialect.owns(path)) ? tracer.apply({ name, path, ...given, site }) : unknown();
}

/** The gradients come in the structure of what they are taken with respect to. */
function gradientsOf({ args, keywords }: Arguments, { frame }: Site): Abstract {
  const [result = NONE, sources = keywords.get('sources')] = args;
  const one = (source: Abstract | undefined): Abstract => frame.machine.tracer?.gradients(source, result) ?? unknown();
  return sources?.kind === 'sequence' ? sequence('list', sources.items.map(one), sources.open) : one(sources);
}

function cellList({ args, incomplete }: Arguments, chain: boolean, site: Site): Abstract {
  const [first] = args;
  if (first?.kind === 'mapping' && !first.open) {
    return { ...sequence('list', [...first.entries.values()]), chain, names: [...first.entries.keys()] };
  }
  const listed = args.length === 1 && (first?.kind === 'unknown' || (first?.kind === 'sequence' && !first.chain));
  const { items, open } = listed ? itemsOf(first, site) : sequence('list', args, incomplete);
  const made = { ...sequence('list', items, open), chain };
  items.forEach((item, i) => house(item, made, open ? '*' : String(i)));
  return made;
}

export function mapOver({ args: [callee, ...lists] }: Arguments, site: Site): Abstract {
  const columns = lists.map((list) => itemsOf(list, site));
  const [first] = columns;
  if (!callee || !first || columns.some((column) => column.open))
    return callUnseen(unknown(), '', positional(...lists), site);
  const row = (i: number): Arguments => positional(...columns.map((column) => column.items[i] ?? unknown()));
  return sequence(
    'tuple',
    first.items.map((_, i) => callValue(callee, row(i), site)),
  );
}

export function callLibraryObject(object: LibraryObject, given: Arguments, site: Site): Abstract {
  const { dialect, tracer, inventory } = site.frame.machine;
  const role = dialect.role(object.path);
  if (role === 'gradient-maker') {
    return { ...libraryObject(object.path, given), path: `${object.path}.__call__`, keywords: object.keywords };
  }
  if (!tracer) {
    if (inventory && role) inventory.started = true;
    return unknown();
  }
  const [inner = [...object.keywords.values()][0] ?? unknown(), second] = object.args;
  switch (role) {
    case 'wrapper':
      return callValue(inner, given, site);
    case 'with-loss': {
      const [data = NONE, label = NONE] = given.args;
      const loss = second ?? [...object.keywords.values()].at(-1) ?? unknown();
      return callValue(loss, positional(callValue(inner, positional(data), site), label), site);
    }
    case 'gradient':
    case 'value-and-gradient':
      return differentiate(object, role === 'value-and-gradient', callValue(inner, given, site), given, site);
    case 'map':
      return mapOver({ ...given, args: [...object.args, ...given.args] }, site);
    default:
      return callUnseen(object, lastName(object.path), given, site);
  }
}

/** What a differentiated function returns, given what the function itself returned. */
function differentiate(
  object: LibraryObject,
  withValue: boolean,
  value: Abstract,
  given: Arguments,
  site: Site,
): Abstract {
  const option = (position: number, name: string): Abstract | undefined =>
    object.keywords.get(name) ?? object.args[position];
  const [position, weights, hasAux] = [option(1, 'grad_position'), option(2, 'weights'), option(3, 'has_aux')];
  const ofOneInput =
    (!weights || isNone(weights)) && !object.keywords.has('get_by_list') && !object.keywords.has('get_all');
  const input = ofOneInput ? given.args[position ? Number(keyText(position)) : 0] : undefined;
  const gradients = site.frame.machine.tracer?.gradients(input, value) ?? unknown();
  if (withValue) return sequence('tuple', [value, gradients]);
  if (hasAux?.kind !== 'constant' || !hasAux.value) return gradients;
  return sequence('tuple', [
    gradients,
    value.kind === 'sequence' ? sequence('tuple', value.items.slice(1)) : unknown(),
  ]);
}
