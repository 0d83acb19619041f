/** Python's operators: NumPy's rules where a tensor takes part, and Python's own elsewhere. */
import { UserError } from '../../common/errors';
import { cast, firstElement, type LazyArray } from '../arrays/array';
import { binary, compare, unary } from '../arrays/elementwise';
import { type BinaryName, COMPARISONS, type ComparisonName } from '../arrays/operations';
import { reduce } from '../arrays/reductions';
import { isDType } from '../dtype';
import {
  constant,
  isFloatConstant,
  isNone,
  itemsOf,
  kindOf,
  type Operand,
  toArray,
  toConstant,
  truth,
} from './operands';

const OPERATIONS: Readonly<Record<string, BinaryName>> = {
  '+': 'add',
  '-': 'subtract',
  '*': 'multiply',
  '/': 'divide',
  '//': 'floor_divide',
  '%': 'mod',
  '**': 'power',
  '&': 'bitwise_and',
  '|': 'bitwise_or',
  '^': 'bitwise_xor',
};

export function applyUnary(operator: string, operand: Operand): Operand {
  if (operator === 'not') return constant(!truth(operand));
  const array = toArray(operand);
  const input = array.weak && array.dtype === 'bool' ? cast(array, 'int64') : array;
  const result = operator === '+' ? input : unary(operator === '-' ? 'negative' : 'invert', input);
  return operand.kind === 'constant' ? toConstant(result) : result;
}

export function applyBinary(operator: string, left: Operand, right: Operand): Operand {
  const name = OPERATIONS[operator]!;
  if (left.kind !== 'array' && right.kind !== 'array' && (left.kind === 'sequence' || right.kind === 'sequence')) {
    if (operator === '+' && left.kind === 'sequence' && right.kind === 'sequence') {
      return { ...left, items: [...left.items, ...right.items] };
    }
    throw new UserError(`'${operator}' is not defined between ${kindOf(left)} and ${kindOf(right)}.`);
  }
  const texts = [textOf(left), textOf(right)];
  if (operator === '+' && !texts.includes(undefined)) return constant(texts.join(''));
  const [a, b] = [toArray(left), toArray(right)];
  if (left.kind !== 'constant' || right.kind !== 'constant') return binary(name, a, b);
  if (name.startsWith('bitwise')) return toConstant(binary(name, a, b));

  // Python's integers never wrap around, so they are computed as floats and stay integers while that is exact.
  const value = Number(firstElement(binary(name, cast(a, 'float64'), cast(b, 'float64'))));
  const float = operator === '/' || isFloatConstant(left) || isFloatConstant(right) || !Number.isSafeInteger(value);
  return constant(float ? value : value + 0, float);
}

/** The text of a string or of a dtype, which compare equal as in NumPy. */
function textOf(operand: Operand): string | undefined {
  if (operand.kind === 'object') return isDType(operand.label) ? operand.label : undefined;
  return operand.kind === 'constant' && typeof operand.value === 'string' ? operand.value : undefined;
}

const isNumeric = (operand: Operand): boolean =>
  operand.kind === 'array' || (operand.kind === 'constant' && !isNone(operand) && textOf(operand) === undefined);

const areEqual = (left: Operand, right: Operand): boolean => truth(compareOperands('==', left, right));

export function compareOperands(operator: ComparisonName, left: Operand, right: Operand): Operand {
  const holds = COMPARISONS[operator];
  if (left.kind === 'sequence' && right.kind === 'sequence') {
    const [a, b] = [itemsOf(left), itemsOf(right)];
    const differing = a.findIndex((item, i) => i < b.length && !areEqual(item, b[i]!));
    return differing < 0
      ? constant(holds(a.length, b.length))
      : compareOperands(operator, a[differing]!, b[differing]!);
  }
  const hasArray = left.kind === 'array' || right.kind === 'array';
  if ([left, right].every((operand) => isNumeric(operand) || (hasArray && operand.kind === 'sequence'))) {
    const result = compare(operator, toArray(left), toArray(right));
    return hasArray ? result : toConstant(result);
  }
  const [leftText, rightText] = [textOf(left), textOf(right)];
  if (leftText !== undefined && rightText !== undefined) return constant(holds(leftText, rightText));
  if (operator === '==' || operator === '!=') {
    return constant((left === right || (isNone(left) && isNone(right))) === (operator === '=='));
  }
  throw new UserError(`'${operator}' is not defined between ${kindOf(left)} and ${kindOf(right)}.`);
}

async function contains(container: Operand, item: Operand, signal?: AbortSignal): Promise<boolean> {
  if (container.kind === 'sequence') return itemsOf(container).some((candidate) => areEqual(candidate, item));
  if (container.kind === 'array') {
    const matches: LazyArray = compare('==', container, toArray(item));
    return truth(await reduce('any', matches, { signal }));
  }
  const [whole, part] = [textOf(container), textOf(item)];
  if (part !== undefined && whole !== undefined) return whole.includes(part);
  if (part !== undefined && container.kind === 'object') return container.names().includes(part);
  throw new UserError(`Cannot look for ${kindOf(item)} in ${kindOf(container)}.`);
}

/** A dump keeps no identities, so `is` works only with the three values that have one of their own. */
function isSame(left: Operand, right: Operand): boolean {
  const isSingleton = (x: Operand) => x.kind === 'constant' && (x.value === null || typeof x.value === 'boolean');
  if (!isSingleton(left) && !isSingleton(right)) throw new UserError("'is' works only with None, True and False.");
  return left.kind === 'constant' && right.kind === 'constant' && left.value === right.value;
}

export async function applyComparison(
  operator: string,
  left: Operand,
  right: Operand,
  signal?: AbortSignal,
): Promise<Operand> {
  if (operator.endsWith('in')) return constant((await contains(right, left, signal)) === (operator === 'in'));
  if (operator.startsWith('is')) return constant(isSame(left, right) === (operator === 'is'));
  return compareOperands(operator as ComparisonName, left, right);
}
