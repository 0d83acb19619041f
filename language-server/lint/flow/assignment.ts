import { field, type Node, unwrapped } from '../../../analyzer/python/tree';
import { type Frame, SURELY } from '../model/frame';
import { ANY_ARGUMENTS, type Instance, itemsOfTuple, join, UNKNOWN, type Value } from '../model/values';
import { checkListMethod } from '../rules/library';
import { checkMemberStore } from '../rules/members';
import { checkSyntax } from '../rules/syntax';
import { checkGeneratorReuse } from '../rules/values';
import { combine } from './operators';

function assignName(frame: Frame, target: Node, value: Value): void {
  const { scope } = frame;
  const { name } = target;
  const isGlobal = !scope.parent || scope.outerNames.has(name);
  if (isGlobal && !frame.treatment) frame.events.push({ kind: 'store', node: target, owner: scope.globals(), name });
  checkGeneratorReuse(frame, target, value);
  if (!scope.parent || !isGlobal) scope.variables.set(name, value);
}

function assignAttribute(frame: Frame, target: Node, owner: Instance, value: Value): void {
  const name = target.children[1]?.name ?? '';
  const isOwn = frame.call?.callee.self === owner;
  if (!isOwn) frame.events.push({ kind: 'store', node: target, owner, name });
  const before = owner.attributes.get(name);
  const replaces = frame.reach.inferred === SURELY && (isOwn || name === 'construct');
  owner.attributes.set(name, before && !replaces ? join(before, value) : value);
}

/** Returns the value, as an assignment expression does. */
export function assign(frame: Frame, given: Node | undefined, value: Value): Value {
  const target = given && unwrapped(given);
  if (!target) return value;
  if (target.name) assignName(frame, target, value);
  else if (target.type === 'attribute') {
    const owner = frame.evaluate(target.children[0]);
    checkMemberStore(frame, target, owner, value);
    if (owner.kind === 'tensor' && owner.parameter && target.children[1]?.name === 'name') delete owner.parameter.name;
    if (owner.kind === 'instance' && !frame.treatment) assignAttribute(frame, target, owner, value);
  } else if (target.type === 'subscript') {
    const [list] = target.children.map((child) => frame.evaluate(child));
    if (list?.kind !== 'sequence') return value;
    checkListMethod(frame, target, list, '__setitem__', ANY_ARGUMENTS);
    list.exact = false;
    list.items.push(value);
  } else if (target.type === 'as_pattern_target') assign(frame, target.children[0], value);
  else {
    const items = target.children.some(({ type }) => type.includes('splat')) ? [] : itemsOfTuple(value);
    target.children.forEach((part, i) =>
      assign(frame, part, (items.length === target.children.length && items[i]) || UNKNOWN),
    );
  }
  return value;
}

/** Walks the expression or assignment of a simple statement. */
export function walkSimple(frame: Frame, node: Node): Value {
  if (node.type !== 'assignment' && node.type !== 'augmented_assignment') return frame.evaluate(node);
  if (frame.inGraph) checkSyntax(frame, node);
  const [left, right] = [field(node, 'left'), field(node, 'right')];
  if (!left || !right) return UNKNOWN;
  if (node.type === 'assignment') return assign(frame, left, walkSimple(frame, right));
  const before = frame.evaluate(left);
  // `+=` changes a list in place, under every name that it has.
  if (before.kind === 'sequence' && before.type !== 'tuple') before.exact = false;
  const operator = frame.file.operatorBetween(left, right).slice(0, -1);
  const after = combine(before, operator, frame.evaluate(right));
  return assign(frame, left, before.kind === 'tensor' && before.parameter ? before : after);
}
