/** Walks a parsed expression. */
import { UserError } from '../../common/errors';
import { fromBlock, type LazyArray } from '../arrays/array';
import { type Index, indexArray, resolveIndex, resolveSlice, type Slice } from '../arrays/indexing';
import { contract, matmulOf } from '../arrays/products';
import { pace } from '../pacing';
import { missing } from '../types';
import type { ObjectValue, Scope, Value } from '../value';
import { bindArguments, callPythons } from './calls';
import { ATTRIBUTES, CONSTANTS, FUNCTIONS, MODULES, RELATIVES } from './functions';
import { callMethod, checkItemCount, dictionaryOf, isObjectMethod, itemsOfObject, iterate } from './iteration';
import { propertyOf } from './iteration';
import { constant, isNone, kindOf, type Operand, sequenceOf, toArray, toInteger, toOperand } from './operands';
import { toValue, truth } from './operands';
import { applyBinary, applyComparison, applyUnary } from './operators';
import { refusePlaceholders, type Use } from './placeholders';
import type { Clause, Expression, Node, Pattern } from './syntax';

type NodeOf<Type extends Node['type']> = Extract<Node, { type: Type }>;

/** Whether a dotted name is NumPy. A program's own `import numpy as np` does not hide it, but its data does. */
export function isModule(text: string, scope: Scope): boolean {
  if (!MODULES.has(text)) return false;
  const kind = scope.lookup(text.split('.')[0]!)?.kind;
  return kind === undefined || kind === 'missing' || kind === 'object';
}

function wideInteger(value: bigint): LazyArray | Value {
  if (BigInt.asIntN(64, value) === value) return { ...fromBlock(BigInt64Array.of(value), 'int64', []), weak: true };
  if (BigInt.asUintN(64, value) === value) return { ...fromBlock(BigUint64Array.of(value), 'uint64', []), weak: true };
  return constant(Number(value), true);
}

function member(target: ObjectValue, name: string, owner: Node): Value {
  const value = target.member(name);
  if (value) return value;
  throw new UserError(`${owner.text} has no member '${name}'.`);
}

function builtinConstant(name: string, text: string): Value {
  const value = CONSTANTS.get(name);
  if (value) return value;
  const isFunction = FUNCTIONS.has(name) || RELATIVES.has(name);
  throw new UserError(`${text} is not defined here${isFunction ? `, except as the function ${text}(x)` : ''}.`);
}

function relative(value: Value, name: string): Value {
  const { hook, absence } = RELATIVES.get(name)!;
  if (value.kind === 'sequence') return { ...value, items: value.items.map((item) => relative(item, name)) };
  if (value.kind === 'missing') return value;
  const found = value.kind === 'tensor' ? value[hook]?.() : undefined;
  return found ?? missing(absence);
}

export const withNames = (scope: Scope, names: ReadonlyMap<string, Value>): Scope => ({
  names: () => scope.names(),
  lookup: (name) => names.get(name) ?? scope.lookup(name),
});

class Evaluator {
  constructor(
    private readonly scope: Scope,
    private readonly signal?: AbortSignal,
    /** The turns that the expression's loops have made. */
    private readonly turns = { count: 0 },
  ) {}

  /** The node's value for the caller. A variable comes back as the scope gave it, with its hooks. */
  async value(node: Node): Promise<Value> {
    const result = await this.resolve(node);
    toOperand(result, node.text);
    return toValue(result, this.signal);
  }

  private async operand(node: Node, use?: Use): Promise<Operand> {
    return refusePlaceholders(toOperand(await this.resolve(node), node.text), use);
  }

  private async resolve(node: Node): Promise<Value | LazyArray> {
    this.signal?.throwIfAborted();
    switch (node.type) {
      case 'constant':
        return node.value;
      case 'wide':
        return wideInteger(node.value);
      case 'name':
        return this.scope.lookup(node.name) ?? builtinConstant(node.name, node.name);
      case 'ellipsis':
      case 'slice':
        throw new UserError(`${node.text} can only be used as an index of a tensor.`);
      case 'tuple':
      case 'list': {
        const items = [];
        for (const item of node.items) items.push(await this.value(item));
        return { kind: 'sequence', type: node.type, items };
      }
      case 'dict':
        return dictionaryOf(await iterate(await this.operand(node.pairs)));
      case 'comprehension':
        return sequenceOf('list', await this.comprehend(node.element, node.clauses));
      case 'attribute':
        return this.attribute(node);
      case 'subscript':
        return this.subscript(node);
      case 'call':
        return this.call(node);
      case 'unary':
        return applyUnary(node.operator, await this.operand(node.operand));
      case 'binary': {
        const [left, right] = [await this.operand(node.left), await this.operand(node.right)];
        if (node.operator !== '@') return applyBinary(node.operator, left, right);
        return contract(matmulOf(toArray(left), toArray(right)), this.signal);
      }
      case 'logical': {
        const left = await this.operand(node.left);
        return truth(left) === (node.operator === 'or') ? left : this.operand(node.right);
      }
      case 'comparison':
        return this.comparison(node);
      case 'conditional':
        return this.operand(truth(await this.operand(node.test)) ? node.chosen : node.otherwise);
    }
  }

  private async comprehend(element: Node, [clause, ...rest]: readonly Clause[]): Promise<Value[]> {
    if (!clause) return [await this.value(element)];
    const source = await this.operand(clause.source);
    if (clause.pattern === undefined) return truth(source) ? this.comprehend(element, rest) : [];
    const items: Value[][] = [];
    for (const item of await iterate(source, this.signal)) {
      checkItemCount(++this.turns.count);
      await pace(this.signal);
      const scope = withNames(this.scope, new Map(await this.unpack(clause.pattern, item)));
      items.push(await new Evaluator(scope, this.signal, this.turns).comprehend(element, rest));
    }
    return items.flat();
  }

  private async unpack(pattern: Pattern, value: Value): Promise<(readonly [string, Value])[]> {
    if (typeof pattern === 'string') return [[pattern, value]];
    const items = await iterate(toOperand(value, 'An item'), this.signal);
    if (items.length !== pattern.length) {
      throw new UserError(`Cannot unpack ${items.length} values into ${pattern.length} names.`);
    }
    return (await Promise.all(pattern.map((part, i) => this.unpack(part, items[i]!)))).flat();
  }

  private async comparison({ first, links }: NodeOf<'comparison'>): Promise<Operand> {
    let left = await this.operand(first);
    let result: Operand = constant(true);
    for (const link of links) {
      // A chain over tensors, such as `0 < x < 1`, holds element by element where NumPy would refuse it.
      const elementwise: boolean = result.kind === 'array' && result.shape.length > 0;
      if (!elementwise && !truth(result)) break;
      const right = await this.operand(link.operand);
      const holds = await applyComparison(link.operator, left, right, this.signal);
      result = elementwise ? applyBinary('&', result, holds) : holds;
      left = right;
    }
    return result;
  }

  private async attribute({ target, name, text }: NodeOf<'attribute'>): Promise<Value | LazyArray> {
    if (isModule(target.text, this.scope)) return builtinConstant(name, text);
    const variable = await this.resolve(target);
    if (name === 'name' && variable.kind === 'tensor' && variable.name !== undefined) return constant(variable.name);
    const owner = refusePlaceholders(toOperand(variable, target.text), { attribute: name });
    if (owner.kind === 'object') return owner.member(name) ?? propertyOf(owner, name) ?? member(owner, name, target);
    const field = owner.kind === 'sequence' ? owner.items[owner.fields?.indexOf(name) ?? -1] : undefined;
    if (field) return field;
    const read = ATTRIBUTES.get(name);
    if (read && owner.kind !== 'sequence') return read(toArray(owner));
    if (FUNCTIONS.has(name)) throw new UserError(`${text} is a method. Call it: ${text}().`);
    throw new UserError(`${target.text} is ${kindOf(owner)}, which has no attribute '${name}'.`);
  }

  private async slice({ bounds }: NodeOf<'slice'>): Promise<Slice> {
    const numbers = [];
    for (const bound of bounds) {
      const operand = bound && (await this.operand(bound));
      numbers.push(operand && !isNone(operand) ? toInteger(operand) : undefined);
    }
    const [start, stop, step] = numbers;
    return { kind: 'slice', start, stop, step };
  }

  private async tensorIndices(node: Node): Promise<Index[]> {
    const toIndex = (operand: Operand): Index => (isNone(operand) ? { kind: 'newaxis' } : toArray(operand));
    const indices: Index[] = [];
    for (const item of node.type === 'tuple' ? node.items : [node]) {
      if (item.type === 'ellipsis') indices.push({ kind: 'ellipsis' });
      else if (item.type === 'slice') indices.push(await this.slice(item));
      else {
        const operand = await this.operand(item);
        const spreads = item === node && operand.kind === 'sequence' && operand.type === 'tuple';
        const parts = spreads ? operand.items.map((part) => toOperand(part, item.text)) : [operand];
        indices.push(...parts.map(toIndex));
      }
    }
    return indices;
  }

  private async subscript({ target, index }: NodeOf<'subscript'>): Promise<Value | LazyArray> {
    const owner = await this.operand(target);
    if (owner.kind === 'array') return indexArray(owner, await this.tensorIndices(index), this.signal);
    if (owner.kind === 'constant') throw new UserError(`${target.text} is ${kindOf(owner)}, which cannot be indexed.`);
    const items = owner.kind === 'sequence' ? owner.items : index.type === 'slice' && itemsOfObject(owner);
    if (items && index.type === 'slice') {
      const { first, step, size } = resolveSlice(await this.slice(index), items.length);
      const picked = Array.from({ length: size }, (_, i) => items[first + i * step]!);
      return sequenceOf(owner.kind === 'sequence' ? owner.type : 'list', picked);
    }
    const key = await this.operand(index);
    if (owner.kind === 'sequence') return owner.items[resolveIndex(toInteger(key), owner.items.length)]!;
    if (key.kind === 'constant' && typeof key.value === 'string') return member(owner, key.value, target);
    const position = toInteger(key);
    const numbered = owner.names().filter((name) => /^\d+$/.test(name)).length;
    const fromEnd = position < 0 && position >= -numbered && !owner.names().includes(String(position));
    return member(owner, String(fromEnd ? position + numbered : position), target);
  }

  private async relative(name: string, args: readonly Node[]): Promise<Value> {
    const [argument] = args;
    if (!argument || args.length > 1) throw new UserError(`${name}(x) takes one argument.`);
    const value = await this.resolve(argument);
    if (value.kind !== 'array' && value.kind !== 'constant') return relative(value, name);
    throw new UserError(`${name}() needs a tensor variable. Apply it first and compute afterwards: ${name}(x).mean().`);
  }

  private async call({ callee, args }: NodeOf<'call'>): Promise<Value | LazyArray> {
    const name = callee.type === 'name' || callee.type === 'attribute' ? callee.name : '';
    const isMethod = callee.type === 'attribute' && !isModule(callee.target.text, this.scope);
    const all = isMethod ? [{ value: callee.target, keyword: undefined }, ...args] : args;
    const nodes = all.map((argument) => argument.value);
    if (RELATIVES.has(name)) return this.relative(name, nodes);
    const owner = isMethod && args.length === 0 && isObjectMethod(name) ? await this.operand(callee.target) : undefined;
    const returned = owner?.kind === 'object' ? callMethod(owner, name) : undefined;
    if (returned) return returned;
    const builtin = FUNCTIONS.get(name);
    if (!builtin) throw new UserError(`${callee.text} is not a function that expressions can call.`);

    const positional: Operand[] = [];
    const keywords: [string, Operand][] = [];
    for (const { keyword, value } of all) {
      const operand = await this.operand(value, all.length === 1 ? { call: name } : undefined);
      if (keyword) keywords.push([keyword, operand]);
      else positional.push(operand);
    }
    const pythons = callee.type === 'name' && keywords.length === 0 ? callPythons(name, positional) : undefined;
    return pythons ?? builtin.run(bindArguments(name, builtin, positional, keywords, this.signal));
  }
}

/** Throws NotInDump for a value that the dump lacks, and a plain UserError for any other mistake. */
export const evaluate = (expression: Expression, scope: Scope, signal?: AbortSignal): Promise<Value> =>
  new Evaluator(scope, signal).value(expression.root);

/** Python's truth test. A tensor must have exactly one element. */
export const isTrue = (value: Value): Promise<boolean> =>
  Promise.resolve().then(() => truth(toOperand(value, 'The condition')));
