/** Calls of the framework's classes and functions. */
import type { Role } from '../../run/dialect';
import { call } from './frame';
import { callBranch, callLoop } from './graph-control';
import { item, itemsOf } from './items';
import type { Abstract, Arguments, LibraryObject, Machine, Sequence, Site } from './model';
import { chooseOverload } from './overloads';
import { differentiate, equipWrapper, gradientsOf, lossIn, noteCall, notePipeline, wrapped } from './training';
import { callUnseen, escape, startCompiled } from './unseen';
import {
  addOwner,
  argumentLeaves,
  constant,
  isNone,
  lastName,
  libraryObject,
  mapping,
  NONE,
  positional,
  sequence,
  unknown,
  weightsIn,
} from './values';

const CLASS_NAME = /^_*[A-Z]/;

export function callLibrary(path: string, given: Arguments, site: Site): Abstract {
  const { machine } = site.frame;
  const { dialect, tracer } = machine;
  const [name, role] = [lastName(path), dialect.role(path)];
  const hasTensors = argumentLeaves(given).some((leaf) => (tracer?.lift(leaf) ?? leaf).kind === 'traced');
  notePipeline(path, given, machine);
  const result = containerOf(role, given, site) ?? callByRole(role, path, given, site);
  if (result) return result;
  if (role === 'tensor' && tracer && hasTensors) return tracer.apply({ name, ...given, site });
  if (role || (dialect.owns(path) && CLASS_NAME.test(name))) return construct(path, given, machine);
  if (tracer && (hasTensors || dialect.owns(path))) return tracer.apply({ name, path, ...given, site });
  return dialect.owns(path) || name.endsWith('copy') ? unknown() : escape(given, site);
}

function containerOf(role: Role | undefined, given: Arguments, site: Site): Abstract | undefined {
  const [first] = given.args;
  if (role === 'mapping') return first?.kind === 'mapping' ? first : first ? unknown() : mapping();
  if (role !== 'chain' && role !== 'list') return undefined;
  if (first && weightsIn(first)) return first;
  const cells = cellList(given, role === 'chain', site);
  if (cells.chain) site.frame.machine.inventory?.pipelines.push({ network: cells });
  return cells;
}

/** Absent unless the role is that of a function which works on other functions, or on a batch. */
function callByRole(role: Role | undefined, path: string, given: Arguments, site: Site): Abstract | undefined {
  const { tracer } = site.frame.machine;
  const [name, [first]] = [lastName(path), given.args];
  switch (role) {
    case 'compile':
      if (!first) return { kind: 'library', path };
      return first.kind === 'function' ? { ...first, compiled: true } : first;
    case 'map':
      return CLASS_NAME.test(name) ? libraryObject(path, given) : mapOver(given, site);
    case 'branch':
    case 'loop':
      return tracer ? (role === 'branch' ? callBranch : callLoop)(given, site) : unknown();
    case 'rewriter':
      return tracer?.derived(given.args, `Graphstep does not follow ${name}`, site) ?? unknown();
    case 'gradient-of':
      return gradientsOf(given, site);
    case 'batch-parts': {
      const choices = [...argumentLeaves(given), NONE];
      const part = (): Abstract =>
        tracer?.either(choices, 'no operator shows which part of the batch it is') ?? unknown();
      return sequence('tuple', [part(), part(), part()]);
    }
    default:
      return undefined;
  }
}

function construct(path: string, given: Arguments, machine: Machine): LibraryObject {
  const made = libraryObject(path, given);
  machine.dialect.keptArguments(path).forEach((attribute, i) => {
    const value = given.args[i] ?? given.keywords.get(attribute.replace(/^_/, ''));
    // A class may put a default in place of None.
    if (!value || isNone(value)) return;
    made.attributes.set(attribute, value);
    addOwner(value, made, attribute);
  });
  if (machine.dialect.role(path) === 'wrapper') equipWrapper(made, machine);
  return made;
}

function cellList({ args, incomplete }: Arguments, chain: boolean, site: Site): Sequence {
  const [first] = args;
  if (first?.kind === 'mapping' && !first.open) {
    const named = { ...sequence('list', [...first.entries.values()]), chain, names: [...first.entries.keys()] };
    for (const [name, cell] of first.entries) addOwner(cell, named, name);
    return named;
  }
  const listed = args.length === 1 && (first?.kind === 'unknown' || (first?.kind === 'sequence' && !first.chain));
  const { items, open } = listed ? itemsOf(first, site) : sequence('list', args, incomplete);
  const made = { ...sequence('list', items, open), chain };
  items.forEach((cell, i) => addOwner(cell, made, open ? '*' : String(i)));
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
    first.items.map((_, i) => call(callee, row(i), site)),
  );
}

export function callLibraryObject(object: LibraryObject, given: Arguments, site: Site): Abstract {
  const { dialect, tracer } = site.frame.machine;
  const role = dialect.role(object.path);
  if (role === 'gradient-maker') {
    return { ...libraryObject(object.path, given), path: `${object.path}.__call__`, keywords: object.keywords };
  }
  if (!tracer) return role ? startCompiled(given, site) : unknown();
  const inner = wrapped(object, dialect) ?? unknown();
  switch (role) {
    case 'wrapper':
      return call(inner, given, site);
    case 'with-loss': {
      const [data = NONE, label = NONE] = given.args;
      const loss = lossIn(object.path, object, dialect) ?? unknown();
      const result = call(loss, positional(call(inner, positional(data), site), label), site);
      return noteCall(object, given, result, site);
    }
    case 'own-gradient':
      return item(call(inner, given, site), constant(0), site);
    case 'gradient':
    case 'value-and-gradient':
      return differentiate(object, role === 'value-and-gradient', given, site);
    case 'overloads':
      return call(chooseOverload(object, given, site) ?? unknown(), given, site);
    case 'map':
      return mapOver({ ...given, args: [...object.args, ...given.args] }, site);
    default:
      return callUnseen(object, lastName(object.path), given, site);
  }
}
