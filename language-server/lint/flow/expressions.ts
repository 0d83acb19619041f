import { constantOf } from '../../../analyzer/python/constants';
import { field, nameOf, type Node } from '../../../analyzer/python/tree';
import { type Frame, PERHAPS_INFERRED, REACHED } from '../model/frame';
import { type Arguments, itemsOfTuple, NONE, Scope, UNKNOWN, type Value } from '../model/values';
import { checkFlawedRead } from '../rules/branches';
import { checkUndefinedName } from '../rules/names';
import { checkSyntax } from '../rules/syntax';
import { assign } from './assignment';
import { evaluateConditional } from './branches';
import { callValue } from './calls';
import { defineFunction } from './definitions';
import { sequence } from './library';
import { itemOf } from './loops';
import { attributeOf, bake, callMethod, evaluateSubscript } from './methods';
import { resolve } from './modules';
import { evaluateBinary, evaluateComparison, evaluateLogical, evaluateNot, evaluateUnary } from './operators';

function lookUp(frame: Frame, node: Node): Value {
  const { name } = node;
  const holder = frame.scope.holder(name);
  const binding = holder?.variables.get(name);
  if (!holder || !binding) {
    const starred = frame.scope.starred(name);
    if (starred) return resolve(frame.analysis, frame.scope, starred);
    checkUndefinedName(frame, node);
    // A star import from elsewhere may replace a built-in.
    const mayBeStarred = frame.scope.globals().wildcards.length > 0 && name !== 'super';
    return mayBeStarred ? UNKNOWN : { kind: 'external', name: `builtins.${name}` };
  }
  if (binding.kind === 'flawed') checkFlawedRead(frame, node, binding, holder);
  if (!holder.parent) bake(frame, holder, name);
  return holder.outerNames.has(name) ? UNKNOWN : resolve(frame.analysis, holder, binding);
}

function evaluateComprehension(frame: Frame, node: Node): Value {
  const outer = frame.scope;
  frame.scope = new Scope(frame.file, outer);
  let reach = REACHED;
  for (const clause of node.children.slice(1)) {
    if (clause.type === 'for_in_clause') {
      assign(frame, field(clause, 'left'), itemOf(evaluate(frame, field(clause, 'right'))));
    } else {
      evaluate(frame, clause);
      reach = PERHAPS_INFERRED;
    }
  }
  const item = frame.within(reach, () => evaluate(frame, node.children[0]));
  frame.scope = outer;
  if (node.type === 'set_comprehension') return UNKNOWN;
  const type =
    node.type === 'list_comprehension' ? 'list' : node.type === 'generator_expression' ? 'generator' : 'dict';
  return sequence(frame, type, [item], false);
}

function evaluateDisplay(frame: Frame, node: Node): Value {
  const items = node.children.map((child) => evaluate(frame, child));
  const exact = !node.children.some(({ type }) => type.endsWith('_splat'));
  return sequence(frame, node.type === 'list' ? 'list' : node.type === 'dictionary' ? 'dict' : 'tuple', items, exact);
}

function argumentsOf(frame: Frame, call: Node): Arguments {
  const list = field(call, 'arguments');
  const positional: Value[] = [];
  const keywords = new Map<string, Value>();
  let open = false;
  for (const node of list?.type === 'generator_expression' ? [list] : (list?.children ?? [])) {
    const isKeyword = node.type === 'keyword_argument';
    const isUnpacked = node.type.endsWith('_splat');
    const value = evaluate(frame, isKeyword ? field(node, 'value') : isUnpacked ? node.children[0] : node);
    if (isKeyword) keywords.set(nameOf(node), value);
    else if (!open) positional.push(...(isUnpacked ? itemsOfTuple(value) : [value]));
    // A tuple may have been made from a list that code out of sight has added to.
    open ||= isUnpacked;
  }
  return { positional, keywords, open };
}

function evaluateCall(frame: Frame, node: Node): Value {
  const [target] = node.children;
  if (target?.type !== 'attribute') return callValue(frame, node, evaluate(frame, target), argumentsOf(frame, node));
  const receiver = evaluate(frame, target.children[0]);
  return callMethod(frame, node, target, receiver, argumentsOf(frame, node));
}

function evaluateLiteral(frame: Frame, node: Node): Value {
  for (const part of node.children) evaluate(frame, field(part, 'expression'));
  const { value: literal, float } = constantOf(frame.file, node) ?? {};
  if (node.type === 'string') return { kind: 'scalar', type: 'str', literal };
  if (typeof literal === 'number') return { kind: 'scalar', type: float ? 'float' : 'int', literal };
  return literal === undefined ? UNKNOWN : literal === null ? NONE : { kind: 'scalar', type: 'bool', literal };
}

/** Walks an expression, checking it on the way, and returns what is known of its value. */
export function evaluate(frame: Frame, node: Node | undefined): Value {
  if (!node) return UNKNOWN;
  if (node.name) return lookUp(frame, node);
  if (frame.inGraph) checkSyntax(frame, node);
  switch (node.type) {
    case 'attribute':
      return attributeOf(frame, node, evaluate(frame, node.children[0]));
    case 'call':
      return evaluateCall(frame, node);
    case 'subscript':
      return evaluateSubscript(frame, node);
    case 'integer':
    case 'float':
    case 'true':
    case 'false':
    case 'none':
    case 'string':
      return evaluateLiteral(frame, node);
    case 'parenthesized_expression':
    case 'pair':
      return node.children.map((child) => evaluate(frame, child)).at(-1) ?? UNKNOWN;
    case 'tuple':
    case 'expression_list':
    case 'list':
    case 'dictionary':
      return evaluateDisplay(frame, node);
    case 'list_comprehension':
    case 'set_comprehension':
    case 'dictionary_comprehension':
    case 'generator_expression':
      return evaluateComprehension(frame, node);
    case 'binary_operator':
      return evaluateBinary(frame, node);
    case 'comparison_operator':
      return evaluateComparison(frame, node);
    case 'unary_operator':
      return evaluateUnary(frame, node);
    case 'not_operator':
      return evaluateNot(frame, node);
    case 'boolean_operator':
      return evaluateLogical(frame, node);
    case 'conditional_expression':
      return evaluateConditional(frame, node);
    case 'lambda':
      return defineFunction(frame, node);
    case 'named_expression':
      return assign(frame, field(node, 'name'), evaluate(frame, field(node, 'value')));
    default:
      for (const child of node.children) evaluate(frame, child);
      return UNKNOWN;
  }
}
