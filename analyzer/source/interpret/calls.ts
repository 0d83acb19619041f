/** Calls. The user's functions and cells are entered, and everything else is one step. */
import { ensure } from '../../common/collections';
import { bindArguments } from '../../python/parameters';
import type { Dialect } from '../../run/dialect';
import { replaceEverywhere } from './assignment';
import { attempt, merge, repeat } from './branches';
import { callBuiltin } from './builtins';
import { callContainerMethod } from './containers';
import { withHooks } from './hooks';
import { callLibrary, callLibraryObject } from './library';
import {
  type Abstract,
  type Arguments,
  Environment,
  type Frame,
  type Instance,
  type Sequence,
  type Site,
  type UserClass,
  type UserFunction,
} from './model';
import { classMember, lineage } from './objects';
import { runBlock } from './statements';
import { keepCalls, noteCall } from './training';
import { callUnseen, startCompiled } from './unseen';
import {
  argumentLeaves,
  constant,
  lastName,
  mapping,
  NONE,
  numberOf,
  positional,
  sequence,
  unknown,
  weightList,
} from './values';

const DEEPEST_CALL = 60;

export function callValue(callee: Abstract, given: Arguments, site: Site): Abstract {
  const { tracer, inventory, dialect } = site.frame.machine;
  switch (callee.kind) {
    case 'function':
      if (tracer || !(callee.compiled || callee.definition.name === dialect.callMethod))
        return callFunction(callee, given, site);
      if (inventory) ensure(inventory.calls, callee.definition, (): Arguments[] => []).push(given);
      break;
    case 'class':
      return instantiate(callee, given, site);
    case 'instance':
      return callInstance(callee, given, site);
    case 'sequence':
      if (!tracer) break;
      return callChain(callee, given, site);
    case 'partial': {
      const keywords = new Map([...callee.given.keywords, ...given.keywords]);
      return callValue(callee.callee, { ...given, args: [...callee.given.args, ...given.args], keywords }, site);
    }
    case 'library':
      return callBuiltin(callee.path, given, site) ?? callLibrary(callee.path, given, site);
    case 'object':
      return withHooks(callee, given, site, (passed) => callLibraryObject(callee, passed, site));
    case 'method':
      return callMethod(callee.receiver, callee.name, given, site);
    case 'unknown':
      if (callee.isTransposed && !tracer) return { ...unknown(), isTransposed: true };
      return callee.unlessNone ? callValue(callee.unlessNone, given, site) : callUnseen(callee, '', given, site);
    default:
      return callUnseen(callee, '', given, site);
  }
  return startCompiled(given, site);
}

function callInstance(instance: Instance, given: Arguments, site: Site): Abstract {
  const classes = lineage(instance.class);
  const method = classMember(classes, '__call__') ?? classMember(classes, site.frame.machine.dialect.callMethod);
  const result = withHooks(instance, given, site, (passed) =>
    method?.kind === 'function'
      ? callCell({ ...method, self: instance }, withImplied(method, passed, site), site)
      : callValue(instance.base ?? unknown(), passed, site),
  );
  return method?.kind === 'function' ? noteCall(instance, given, result, site) : result;
}

/** A script can replace a cell out of our sight. The one that we know then finds no nodes, and the stacks show another. */
function callCell(method: UserFunction, given: Arguments, site: Site): Abstract {
  const { tracer } = site.frame.machine;
  const other = tracer?.calledAt(site, given, method.definition);
  if (!other) return callValue(method, given, site);
  const { value, support, undo } = attempt(site.frame, () => callValue(method, given, site));
  if (support.failed === 0 || support.exact > 0) return value;
  undo();
  return callValue(other.callee(), given, site);
}

/** What the framework passes to a cell by itself is not known, and the parameter's default need not hold. */
function withImplied({ definition }: UserFunction, given: Arguments, { frame }: Site): Arguments {
  const { callMethod, impliedArguments = [] } = frame.machine.dialect;
  const implied = definition.parameters.filter(
    ({ name }) => definition.name === callMethod && impliedArguments.includes(name),
  );
  return { ...given, keywords: new Map([...implied.map(({ name }) => [name, unknown()] as const), ...given.keywords]) };
}

function callChain(chain: Sequence, given: Arguments, site: Site): Abstract {
  const state = new Map([['value', given.args[0] ?? NONE]]);
  repeat(site.frame, chain, (cell) => {
    site.frame.machine.journal.set(state, 'value', callValue(cell, positional(state.get('value') ?? NONE), site));
    return undefined;
  });
  return state.get('value') ?? NONE;
}

function callMethod(receiver: Abstract, name: string, given: Arguments, site: Site): Abstract {
  const { dialect, tracer } = site.frame.machine;
  if (receiver.kind === 'traced') {
    const result = tracer?.apply({ name, ...given, args: [receiver, ...given.args], site }) ?? unknown();
    if (dialect.inPlaceMethods?.test(name)) replaceEverywhere(site.frame, receiver, result);
    return result;
  }
  if (receiver.kind === 'super') {
    if (name === '__init__') initialiseBase(receiver.self, given, site);
    else return callValue((name === dialect.callMethod && receiver.self.base) || unknown(), given, site);
    return NONE;
  }
  const container = receiver.kind === 'instance' ? (receiver.base ?? receiver) : receiver;
  return (
    callCellMethod(receiver, name, given, dialect) ??
    callContainerMethod(container, name, given, site) ??
    callUnseen(unknown(), '', given, site)
  );
}

/** The methods that the framework gives every cell. Absent where the result is not known. */
function callCellMethod(receiver: Abstract, name: string, given: Arguments, dialect: Dialect): Abstract | undefined {
  if (name === dialect.training?.listMethod) {
    const isPlain = given.args.length + given.keywords.size === 0;
    return isPlain ? weightList({ cells: [receiver] }) : unknown();
  }
  if (name === dialect.training?.keepMethod) {
    const [setting = constant(true)] = argumentLeaves(given);
    keepCalls(receiver, numberOf(setting) === 1);
  }
  const [when, [hook]] = [dialect.hookMethods?.get(name), argumentLeaves(given)];
  if (when && hook && (receiver.kind === 'instance' || receiver.kind === 'object'))
    (receiver.hooks ??= []).push({ when, function: hook });
  return dialect.returnsSelf(name) ? receiver : undefined;
}

function initialiseBase(self: Instance, given: Arguments, site: Site): void {
  const { dialect, journal } = site.frame.machine;
  const base = lineage(self.class).find((entry) => entry.kind === 'library' && dialect.owns(entry.path));
  if (base?.kind !== 'library' || !/^_*[A-Z]/.test(lastName(base.path))) return;
  const made = callLibrary(base.path, given, site);
  // The base stands where the instance does, so that the names of its weights are found.
  self.base = 'owners' in made ? Object.assign(made, { owners: self.owners }) : made;
  if (made.kind === 'object') for (const [name, value] of made.attributes) journal.set(self.attributes, name, value);
}

export function instantiate(of: UserClass, given: Arguments, site: Site): Instance {
  const { inventory, journal, dialect } = site.frame.machine;
  const instance: Instance = { kind: 'instance', class: of, attributes: new Map(), owners: [] };
  inventory?.instances.push(instance);
  // A constructor is set-up code even where a compiled call reaches it.
  const setUp = (name: string | undefined, args: Arguments): boolean => {
    const method = name === undefined ? undefined : classMember(lineage(of), name);
    if (method?.kind !== 'function') return false;
    const machine = { ...site.frame.machine, tracer: undefined, observer: undefined };
    callFunction({ ...method, self: instance }, args, { ...site, frame: { ...site.frame, machine } });
    site.frame.machine.fuel = machine.fuel;
    return true;
  };
  if (!setUp('__init__', given)) {
    initialiseBase(instance, given, site);
    instance.vague = given.args.length > 0 || given.incomplete;
    for (const [name, value] of given.keywords) journal.set(instance.attributes, name, value);
  }
  setUp(dialect.buildMethod, positional(unknown()));
  return instance;
}

/** A function that calls itself in a branch which is only being tried would be tried again at every depth. */
function isEndless({ definition, self }: UserFunction, caller: Frame): boolean {
  for (let frame: Frame | undefined = caller; frame?.function; frame = frame.calledAt?.frame) {
    const isSame = frame.function.definition === definition && (frame.function.self === self || !caller.machine.tracer);
    if (isSame) return frame.trials < caller.machine.trials;
  }
  return false;
}

export function callFunction(callee: UserFunction, given: Arguments, site: Site): Abstract {
  const { machine, depth } = site.frame;
  const { definition, closure } = callee;
  if (depth >= DEEPEST_CALL || definition.generator || isEndless(callee, site.frame)) {
    return machine.tracer?.derived(given.args, `Graphstep does not follow ${definition.name}`, site) ?? unknown();
  }
  const environment = new Environment(closure.file, closure);
  const frame: Frame = {
    machine,
    environment,
    function: callee,
    calledAt: site,
    depth: depth + 1,
    trials: machine.trials,
    earlyReturns: [],
  };
  const args = given.args.map((arg) => machine.tracer?.received(arg, definition) ?? arg);
  bindParameters(callee, { ...given, args }, environment.variables);
  machine.observer?.enter(frame);
  const exit = runBlock(definition.body, frame);
  return frame.earlyReturns.reduce((a, b) => merge(frame, a, b), exit?.kind === 'return' ? exit.value : NONE);
}

function bindParameters(
  { definition, defaults, self }: UserFunction,
  given: Arguments,
  into: Map<string, Abstract>,
): void {
  const args = self ? [self, ...given.args] : given.args;
  const { named, rest, otherKeywords } = bindArguments(definition.parameters, args, given.keywords);
  for (const { name, form } of definition.parameters) {
    let value = named.get(name);
    if (form === 'rest') value = given.rest ?? sequence('tuple', rest, given.incomplete);
    if (form === 'keywords') {
      value = mapping([...otherKeywords].map(([key, entry]) => [constant(key), entry]));
      value.open = Boolean(given.incomplete);
    }
    value ??= (given.incomplete ? undefined : defaults.get(name)) ?? unknown();
    if (value.kind === 'traced') value.names.add(name);
    into.set(name, value);
  }
}
