/** Attributes, items and method calls. */
import { ensure } from '../../../analyzer/common/collections';
import type { Node } from '../../../analyzer/python/tree';
import { bound, classMember, instanceMember } from '../model/classes';
import type { Frame } from '../model/frame';
import {
  ANY_ARGUMENTS,
  anyOf,
  argument,
  type Arguments,
  type Instance,
  literalOf,
  type Scope,
  type Sequence,
  type Tensor,
  UNKNOWN,
  type Value,
  type ValueOf,
} from '../model/values';
import { checkCellIndex } from '../rules/classes';
import { checkListMethod, checkTensorMethod } from '../rules/library';
import { checkPlainAttribute, checkUndefinedMember } from '../rules/members';
import { checkBatch } from '../rules/outside';
import { callValue } from './calls';
import { levelOf } from './definitions';
import { walkLoader } from './library';
import { moduleMember } from './modules';
import { methodResult, TENSOR_ONLY } from './tensors';

/** Notes that the compiler takes this attribute or global as a constant. */
export function bake(frame: Frame, owner: Instance | Scope, name: string): void {
  if (frame.inGraph) ensure(frame.analysis.baked, owner, () => new Set()).add(name);
}

export function attributeOf(frame: Frame, node: Node, object: Value): Value {
  const name = node.children[1]?.name ?? '';
  switch (object.kind) {
    case 'external':
      return { kind: 'external', name: `${object.name}.${name}` };
    case 'module':
      return moduleMember(frame.analysis, object.module, name) ?? UNKNOWN;
    case 'class': {
      const member = classMember(object, name);
      return member && member.kind !== 'scalar' ? bound(member, object) : UNKNOWN;
    }
    case 'super':
      return bound(classMember(object.self.of, name, object.after) ?? UNKNOWN, object.self);
    case 'instance': {
      if (name === '__dict__') object.of.altered = true;
      const member = instanceMember(object, name);
      bake(frame, object, name);
      if (member) checkPlainAttribute(frame, node, object);
      else checkUndefinedMember(frame, node, object, name);
      return member ?? UNKNOWN;
    }
    case 'tensor':
      if (name === 'shape') return { kind: 'made', by: 'shape', args: ANY_ARGUMENTS };
      if (name === 'dtype') return { kind: 'scalar', type: 'dtype' };
      return name === 'ndim' ? { kind: 'scalar', type: 'int' } : UNKNOWN;
    default:
      return UNKNOWN;
  }
}

export function evaluateSubscript(frame: Frame, node: Node): Value {
  const [object = UNKNOWN, ...indices] = node.children.map((child) => frame.evaluate(child));
  const isSlice = node.children.some(({ type }) => type === 'slice');
  if (object.kind === 'tensor') return { kind: 'tensor', variable: object.variable, dtype: object.dtype };
  if (object.kind === 'made' && object.by === 'shape' && !isSlice) return { kind: 'scalar', type: 'int' };
  if (object.kind !== 'sequence' || isSlice) return UNKNOWN;
  checkCellIndex(frame, node, object, indices[0] ?? UNKNOWN);
  const position = literalOf(indices[0]);
  const isFixed = object.exact && object.type !== 'list' && object.type !== 'dict' && typeof position === 'number';
  return isFixed ? (object.items.at(position) ?? UNKNOWN) : anyOf(object.items);
}

function callSequenceMethod(frame: Frame, call: Node, list: Sequence, name: string, args: Arguments): Value {
  checkListMethod(frame, call, list, name, args);
  const added = args.positional.at(-1) ?? UNKNOWN;
  if (list.type !== 'tuple') list.exact = false;
  if (name === 'append' || name === 'insert') list.items.push(added);
  if (name === 'extend' && added.kind === 'sequence') list.items.push(...added.items.slice(0, 64));
  return UNKNOWN;
}

function callTensorMethod(frame: Frame, call: Node, target: Node, tensor: Tensor, args: Arguments): Value {
  const [object, { name } = { name: '' }] = target.children;
  checkTensorMethod(frame, call, tensor, name);
  const [holder, attribute] = name === 'set_data' && !frame.treatment ? (object?.children ?? []) : [];
  const owner = holder?.name ? frame.evaluate(holder) : UNKNOWN;
  if (owner.kind === 'instance')
    frame.events.push({ kind: 'set_data', node: call, owner, name: attribute?.name ?? '' });
  return methodResult(tensor, name, args);
}

/** A method of a dataset or of a NumPy array. */
function callMadeMethod(frame: Frame, call: Node, target: Node, made: ValueOf<'made'>, args: Arguments): Value {
  const name = target.children[1]?.name ?? '';
  if (/^mindspore\.dataset\..*Dataset$/.test(made.by)) {
    if (name === 'map') walkLoader(frame, call, argument(args, 0, 'operations') ?? UNKNOWN);
    if (name === 'batch') checkBatch(frame, target, args);
    return /^(map|batch|shuffle|repeat|take|skip)$/.test(name) ? made : UNKNOWN;
  }
  if (name !== 'astype' || !made.by.startsWith('numpy.')) return UNKNOWN;
  return { ...made, args: { ...made.args, keywords: new Map([['dtype', args.positional[0] ?? UNKNOWN]]) } };
}

export function callMethod(frame: Frame, call: Node, target: Node, receiver: Value, args: Arguments): Value {
  const [object, { name } = { name: '' }] = target.children;
  if (receiver.kind === 'unknown' && receiver.input && TENSOR_ONLY.has(name)) {
    receiver = { kind: 'tensor', variable: true };
    if (object?.name && frame.scope.variables.has(object.name)) frame.scope.variables.set(object.name, receiver);
  }
  if (receiver.kind === 'tensor') return callTensorMethod(frame, call, target, receiver, args);
  if (receiver.kind === 'sequence') return callSequenceMethod(frame, call, receiver, name, args);
  if (receiver.kind === 'made') return callMadeMethod(frame, call, target, receiver, args);
  if (receiver.kind === 'instance' && !classMember(receiver.of, name)) {
    if (name === 'set_jit_config') receiver.level = levelOf(args.positional[0]);
    if (/^(set_train|set_grad|to_float)$/.test(name)) return receiver;
  }
  return callValue(frame, call, attributeOf(frame, target, receiver), args);
}
