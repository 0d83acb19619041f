/** Walks the body of a function, once for each way in which it is called. */
import { ensure } from '../../../analyzer/common/collections';
import type { ParameterNode } from '../../../analyzer/python/parameters';
import { field, type Node } from '../../../analyzer/python/tree';
import { matchArguments } from '../model/arguments';
import { classMember } from '../model/classes';
import { type Call, Frame, NEVER, type Reach, SURELY, type Treatment } from '../model/frame';
import {
  type Arguments,
  type ClassValue,
  type FunctionValue,
  type Instance,
  join,
  NONE,
  Scope,
  UNKNOWN,
  type Value,
} from '../model/values';
import { checkReturns } from '../rules/branches';
import { checkRecursion, checkSignature } from '../rules/calls';
import { checkDefinition } from '../rules/definitions';
import { checkStaleState } from '../rules/outside';

const MOST_CONTEXTS = 16;
const MOST_INSTANCES = 8;
const DEEPEST_CALL = 40;
const TENSOR_ANNOTATION = /^(\w+\.)?Tensor$/;

const identities = new WeakMap<object, number>();
let identityCount = 0;

function identity(thing: object): number {
  if (!identities.has(thing)) identities.set(thing, identityCount++);
  return identities.get(thing)!;
}

function keyOf(value: Value | undefined, depth = 0): string {
  if (!value) return '';
  switch (value.kind) {
    case 'unknown':
    case 'scalar':
    case 'tensor':
    case 'external':
      return JSON.stringify(value);
    case 'function':
      return `${identity(value.node)}/${identity(value.scope)}/${keyOf(value.self)}/${value.jit?.capture}`;
    case 'sequence': {
      const items = depth < 2 ? value.items.slice(0, 8).map((item) => keyOf(item, depth + 1)) : [];
      return `${value.type}${value.exact}${value.madeInGraph}${value.items.length}(${items.join()})`;
    }
    default:
      return String(identity(value));
  }
}

/** Equal for calls that the checks cannot tell apart. */
function contextKey(callee: Value, { positional, keywords, open }: Arguments): string {
  const named = [...keywords].map(([name, value]) => `${name}=${keyOf(value)}`);
  return [keyOf(callee), open, ...positional.map((value) => keyOf(value)), ...named].join();
}

/** Newer compilers parse a callee only when they come to infer its call. */
function reachOfCallee(caller: Frame, callee: FunctionValue): Reach {
  const reach = caller.totalReach;
  const isParsedAlong = caller.inGraph && (caller.release <= 200 || callee.scope === caller.scope);
  return isParsedAlong ? reach : { ...reach, parsed: reach.inferred };
}

/** What a parameter holds when the call does not say. */
function assumed(frame: Frame, { node, optional }: ParameterNode): Value {
  if (!frame.inGraph || frame.call?.caller.inGraph || optional) return UNKNOWN;
  const isTensor = TENSOR_ANNOTATION.test(frame.file.textOf(field(node, 'type')));
  return isTensor ? { kind: 'tensor', variable: true } : { kind: 'unknown', input: true };
}

/** A tensor that plain Python passes to compiled code is a variable there. */
const entering = (value: Value): Value => (value.kind === 'tensor' ? { ...value, variable: true } : value);

function walkBody(call: Call, args: Arguments): Value {
  const { callee, caller } = call;
  const frame = new Frame(caller.analysis, new Scope(callee.scope.file, callee.scope), call);
  const isEntry = frame.inGraph && !caller.inGraph;
  const { parameters, given } = matchArguments(callee, args);
  for (const parameter of parameters) {
    const { name, form } = parameter;
    const value = form === 'rest' || form === 'keywords' ? UNKNOWN : given.get(name);
    const fallback = (!args.open && callee.defaults.get(name)) || assumed(frame, parameter);
    const isVague = !value || (isEntry && value === UNKNOWN);
    frame.scope.variables.set(
      name,
      isVague ? (value ? assumed(frame, parameter) : fallback) : isEntry ? entering(value) : value,
    );
  }
  if (frame.inGraph) checkDefinition(frame, callee, isEntry);
  const body = field(callee.node, 'body');
  if (body && callee.node.type === 'lambda') return frame.evaluate(body);
  const exit = frame.walkBlock(body);
  checkReturns(frame, isEntry);
  checkStaleState(frame);
  const values = [...frame.returns.map(({ value }) => value), ...(exit ? [] : [NONE])];
  const isLazy = /\byield\b|^async/.test(frame.file.textOf(callee.node));
  return isLazy || values.length === 0 ? UNKNOWN : values.reduce(join);
}

export function invoke(
  caller: Frame,
  site: Node,
  callee: FunctionValue,
  args: Arguments,
  treatment: Treatment | undefined,
): Value {
  const call: Call = { caller, site, callee, treatment, reach: reachOfCallee(caller, callee) };
  if (treatment && (call.reach.parsed === NEVER || !checkSignature(call, args))) return UNKNOWN;
  for (let active: Call | undefined = caller.call; active; active = active.caller.call) {
    if (active.callee.node !== callee.node || active.callee.self !== callee.self) continue;
    checkRecursion(call, active);
    return UNKNOWN;
  }
  const results = ensure(caller.analysis.results, callee.node, () => new Map<string, Value>());
  const key = `${contextKey(callee, args)}${call.reach.parsed}${call.reach.inferred}${JSON.stringify(treatment)}`;
  // A definition is always walked for its own sake, however often it has been called.
  const isOverused = results.size >= MOST_CONTEXTS && caller.call !== undefined;
  if (!results.has(key) && (isOverused || caller.depth >= DEEPEST_CALL)) return UNKNOWN;
  if (treatment && call.reach.inferred === SURELY) caller.analysis.compiled.add(callee.node);
  return ensure(results, key, () => walkBody(call, args));
}

/** Makes an instance and runs its `__init__`, which is plain Python even when graph code calls the class. */
export function instantiate(frame: Frame, type: ClassValue, args: Arguments, site?: Node): Value {
  const known = ensure(frame.analysis.instances, site ?? type.node, () => new Map<string, Instance>());
  const key = contextKey(type, args);
  if (known.has(key) || known.size >= MOST_INSTANCES || classMember(type, '__new__')) return known.get(key) ?? UNKNOWN;
  const instance: Instance = { kind: 'instance', of: type, attributes: new Map(), site };
  known.set(key, instance);
  const init = classMember(type, '__init__');
  if (init?.kind === 'function') invoke(frame, site ?? type.node, { ...init, self: instance }, args, undefined);
  return instance;
}
