/** Python's operators, on values known at compile time or handed on to the graph. */
import { ARITHMETIC } from '../../python/constants';
import type { Abstract, Constant, Site } from './model';
import {
  constant,
  equal,
  isNone,
  keyText,
  leaves,
  numberOf,
  positional,
  sequence,
  unknown,
  weightList,
  weightsIn,
} from './values';

const DUNDERS: Readonly<Record<string, string>> = {
  '+': '__add__',
  '-': '__sub__',
  '*': '__mul__',
  '/': '__truediv__',
  '//': '__floordiv__',
  '%': '__mod__',
  '**': '__pow__',
  '@': '__matmul__',
  '&': '__and__',
  '|': '__or__',
  '^': '__xor__',
  '<<': '__lshift__',
  '>>': '__rshift__',
  '<': '__lt__',
  '<=': '__le__',
  '>': '__gt__',
  '>=': '__ge__',
  '==': '__eq__',
  '!=': '__ne__',
};

/** Lists longer than this are data, not the structure of a network. */
export const LONGEST_LIST = 10_000;

export const known = (fact: boolean | undefined): Abstract => (fact === undefined ? unknown() : constant(fact));

const not = (fact: boolean | undefined): boolean | undefined => (fact === undefined ? undefined : !fact);

export function truth(value: Abstract, site: Site): boolean | undefined {
  switch (value.kind) {
    case 'constant':
      return Boolean(value.value);
    case 'sequence':
      return value.open ? undefined : value.items.length > 0;
    case 'mapping':
      return value.open ? undefined : value.entries.size > 0;
    case 'traced':
      return site.frame.machine.tracer?.truth(value);
    case 'object':
      return ['weight', 'tensor'].includes(site.frame.machine.dialect.role(value.path) ?? '') ? undefined : true;
    case 'instance':
    case 'function':
    case 'class':
      return true;
    default:
      return undefined;
  }
}

/** Hands an operator to the graph if one of its operands is a tensor. */
export function onTensors(name: string, operands: readonly Abstract[], site: Site): Abstract | undefined {
  const { tracer } = site.frame.machine;
  const args = operands.map((operand) => tracer?.lift(operand) ?? operand);
  const involved = args.flatMap(leaves).some((leaf) => leaf.kind === 'traced');
  return involved ? tracer?.apply({ name, ...positional(...args), site }) : undefined;
}

export function unary(operator: string, operand: Abstract, site: Site): Abstract {
  if (operator === 'not') return known(not(truth(operand, site)));
  if (operator === '+') return operand;
  const number = numberOf(operand);
  if (number !== undefined) return constant(operator === '-' ? -number : -number - 1, isFloat(operand));
  return onTensors(operator === '-' ? '__neg__' : '__invert__', [operand], site) ?? unknown();
}

export function binary(operator: string, left: Abstract, right: Abstract, site: Site): Abstract {
  if (operator === 'is' || operator === 'is not') return known((operator === 'is' ? same : differs)(left, right));
  if (operator === 'in') return known(contains(right, left));
  if (operator === 'not in') return known(not(contains(right, left)));
  const joined = onLists(operator, left, right);
  if (joined) return joined;
  const traced = onTensors(DUNDERS[operator] ?? operator, [left, right], site);
  if (traced) return traced;
  if (operator === '==' || operator === '!=') {
    const fact = isNone(left) || isNone(right) ? same(left, right) : equal(left, right);
    return known(operator === '==' ? fact : not(fact));
  }
  return left.kind === 'constant' && right.kind === 'constant' ? onConstants(operator, left, right) : unknown();
}

const isFloat = (value: Abstract): boolean => value.kind === 'constant' && Boolean(value.float);

function onConstants(operator: string, left: Constant, right: Constant): Abstract {
  if (operator === '+' && typeof left.value === 'string' && typeof right.value === 'string') {
    return left.value.length + right.value.length > LONGEST_LIST ? unknown() : constant(left.value + right.value);
  }
  const [a, b] = [numberOf(left), numberOf(right)];
  const result = a === undefined || b === undefined ? undefined : ARITHMETIC[operator]?.(a, b);
  if (result === undefined) return unknown();
  if (typeof result === 'boolean') return constant(result);
  return constant(result, isFloat(left) || isFloat(right) || operator === '/' || !Number.isInteger(result));
}

function onLists(operator: string, left: Abstract, right: Abstract): Abstract | undefined {
  const [head, tail] = [weightsIn(left), weightsIn(right)];
  if (operator === '+' && head && tail && !head.groups && !tail.groups)
    return weightList({ cells: [...head.cells, ...tail.cells] });
  return onSequences(operator, left, right) ?? (operator === '*' ? onSequences('*', right, left) : undefined);
}

function onSequences(operator: string, left: Abstract, right: Abstract): Abstract | undefined {
  if (left.kind !== 'sequence' || right.kind === 'traced' || (operator !== '+' && operator !== '*')) return undefined;
  const times = numberOf(right);
  const more = right.kind === 'sequence' ? right : undefined;
  const length =
    operator === '+' ? left.items.length + (more?.items.length ?? NaN) : left.items.length * (times ?? NaN);
  if (!(length <= LONGEST_LIST))
    return sequence(left.type, operator === '+' ? [...left.items, unknown()] : left.items, true);
  if (more) return sequence(left.type, [...left.items, ...more.items], left.open || more.open);
  return sequence(left.type, Array.from({ length: times ?? 0 }, () => left.items).flat(), left.open);
}

function same(a: Abstract, b: Abstract): boolean | undefined {
  if (a.kind === 'constant' && b.kind === 'constant') return a.value === b.value;
  if (a === b) return true;
  const other = a.kind === 'constant' ? b : b.kind === 'constant' ? a : undefined;
  if (!other) return equal(a, b);
  return other.kind === 'unknown' || (other.kind === 'traced' && other.mayBeConstant) ? undefined : false;
}

const differs = (a: Abstract, b: Abstract): boolean | undefined => not(same(a, b));

function contains(container: Abstract, item: Abstract): boolean | undefined {
  if (container.kind === 'mapping') {
    const key = keyText(item);
    return key === undefined || container.open ? undefined : container.entries.has(key);
  }
  if (container.kind === 'constant' && item.kind === 'constant')
    return String(container.value).includes(String(item.value));
  if (container.kind !== 'sequence' || container.open) return undefined;
  const each = container.items.map((candidate) => equal(candidate, item));
  return each.includes(true) || (each.includes(undefined) ? undefined : false);
}
