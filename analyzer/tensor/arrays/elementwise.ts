/** Applies the operations of operations.ts to lazy arrays, with NumPy's broadcasting and type promotion. */
import { UserError } from '../../common/errors';
import { allocate, type Block, type Cells, mapComplex, narrow, placesPerElement } from '../blocks';
import { inexactType, isComplex, isFloat, isInexact, isInteger, partType, promote, roundingTo } from '../dtype';
import type { DType } from '../types';
import { cast, firstElement, lazy, type LazyArray } from './array';
import { BINARY, type BinaryName, type BinaryOperation, COMPARISONS, type ComparisonName } from './operations';
import { UNARY, type UnaryName, type UnaryOperation } from './operations';
import { broadcastShape, broadcastTo } from './views';

const unsupported = (name: string, dtype: DType) => new UserError(`${name} is not defined for ${dtype}.`);

/** The type of a result. A Python number adopts the array's type unless it is of a higher kind. */
function commonType(a: LazyArray, b: LazyArray): DType {
  if (Boolean(a.weak) === Boolean(b.weak)) return promote(a.dtype, b.dtype);
  const [number, array] = a.weak ? [a, b] : [b, a];
  const adopts = isInexact(array.dtype) || (isInteger(array.dtype) && !isFloat(number.dtype));
  return adopts ? array.dtype : promote(a.dtype, b.dtype);
}

/** Casts and broadcasts operands to one type and shape. */
function align(operands: readonly LazyArray[], dtype: DType, shape = broadcastShape(operands.map((x) => x.shape))) {
  const aligned = operands.map((operand) => {
    const converted = cast(operand, dtype);
    if (operand.weak && isInteger(dtype) && BigInt(firstElement(converted)) !== BigInt(firstElement(operand))) {
      throw new UserError(`${firstElement(operand)} is out of range for ${dtype}.`);
    }
    return broadcastTo(converted, shape);
  });
  return { shape, left: aligned[0]!, right: aligned[1]! };
}

function mapNumbers(values: Float64Array, apply: (value: number) => number): Float64Array {
  const result = new Float64Array(values.length);
  for (let i = 0; i < values.length; i++) result[i] = apply(values[i]!);
  return result;
}

export function unary(name: UnaryName, operand: LazyArray): LazyArray {
  const operation: UnaryOperation = UNARY[name];
  const input = operation.result === 'inexact' ? cast(operand, inexactType(operand.dtype)) : operand;
  const { dtype, shape } = input;
  if (operation.rejects?.(dtype) || (isComplex(dtype) && !operation.complex)) throw unsupported(name, dtype);
  const output = operation.result === 'bool' ? 'bool' : operation.result === 'real' ? partType(dtype) : dtype;
  const compute = (block: Block): Block => {
    if (isComplex(output)) return (block as Float64Array).map(operation.real);
    if (isComplex(dtype))
      return narrow(mapComplex(block, operation.complex as (re: number, im: number) => number), output);
    if (block instanceof Float64Array) {
      return narrow(mapNumbers(block, (dtype === 'bool' && operation.bool) || operation.real), output);
    }
    // No integer is NaN or infinite, so a test gives the same answer for all of them.
    if (output === 'bool') return new Float64Array(block.length).fill(operation.real(0));
    return operation.wide ? block.map(operation.wide) : block;
  };
  const origin = operand.origin && !operand.origin.through ? { ...operand.origin, through: name } : undefined;
  return { ...lazy(output, shape, (selection) => compute(input.take(selection))), origin };
}

/** A call that the compiler cannot inline boxes every number, so the commonest operations have loops of their own. */
function combineReals(apply: BinaryOperation['real'], a: Float64Array, b: Float64Array, result: Float64Array): void {
  const { length } = result;
  if (apply === BINARY.add.real) for (let i = 0; i < length; i++) result[i] = a[i]! + b[i]!;
  else if (apply === BINARY.subtract.real) for (let i = 0; i < length; i++) result[i] = a[i]! - b[i]!;
  else if (apply === BINARY.multiply.real) for (let i = 0; i < length; i++) result[i] = a[i]! * b[i]!;
  else if (apply === BINARY.divide.real) for (let i = 0; i < length; i++) result[i] = a[i]! / b[i]!;
  else for (let i = 0; i < length; i++) result[i] = apply(a[i]!, b[i]!);
}

function combine(operation: BinaryOperation, dtype: DType, a: Block, b: Block): Block {
  if (!(a instanceof Float64Array)) return a.map((value, i) => operation.wide!(value, b[i] as bigint));
  const other = b as Float64Array;
  const result = new Float64Array(a.length);
  if (isComplex(dtype)) {
    for (let i = 0; i < a.length; i += 2) result.set(operation.complex!(a[i]!, a[i + 1]!, other[i]!, other[i + 1]!), i);
  } else {
    const apply = (isInteger(dtype) && operation.integer) || operation.real;
    combineReals(apply, a, other, result);
  }
  return narrow(result, dtype);
}

export function binary(name: BinaryName, a: LazyArray, b: LazyArray): LazyArray {
  const operation: BinaryOperation = BINARY[name];
  const common = commonType(a, b);
  const dtype = operation.computesIn?.(common) ?? common;
  if (operation.rejects?.(dtype) || (isComplex(dtype) && !operation.complex)) throw unsupported(name, dtype);
  const { shape, left, right } = align([a, b], dtype);
  return lazy(dtype, shape, (selection) => combine(operation, dtype, left.take(selection), right.take(selection)));
}

/** Whether rounding to `dtype` would turn a Python number into zero or infinity, and so change what a test means. */
function isLostIn(operand: LazyArray, dtype: DType): boolean {
  if (!operand.weak) return false;
  const value = Number(firstElement(operand));
  const rounded = roundingTo(dtype)(value);
  return rounded !== value && (rounded === 0 || !Number.isFinite(rounded));
}

export function compare(name: ComparisonName, a: LazyArray, b: LazyArray): LazyArray {
  const common = commonType(a, b);
  if (isComplex(common) && name !== '==' && name !== '!=') throw unsupported(name, common);
  const shape = broadcastShape([a.shape, b.shape]);
  const dtype = isLostIn(a, common) || isLostIn(b, common) ? promote(common, 'float64') : common;
  // Integers of any two types compare exactly as they are.
  const exact = !isInexact(a.dtype) && !isInexact(b.dtype);
  const [left, right] = [a, b].map((operand) => broadcastTo(exact ? operand : cast(operand, dtype), shape));
  // Two elements are unordered, less, greater or equal, and the comparison is asked once about each case.
  const answers = Float64Array.of(NaN, -1, 1, 0).map((difference) => Number(COMPARISONS[name](difference, 0)));
  return lazy('bool', shape, (selection) => {
    const [x, y] = [left!.take(selection), right!.take(selection)];
    const result = new Float64Array(x.length);
    for (let i = 0; i < x.length; i++) result[i] = answers[Number(x[i]! <= y[i]!) + 2 * Number(x[i]! >= y[i]!)]!;
    return isComplex(common) ? mapComplex(result, name === '==' ? Math.min : Math.max) : result;
  });
}

export function where(condition: LazyArray, a: LazyArray, b: LazyArray): LazyArray {
  const dtype = commonType(a, b);
  const { shape, left, right } = align([a, b], dtype, broadcastShape([condition.shape, a.shape, b.shape]));
  const mask = broadcastTo(cast(condition, 'bool'), shape);
  const shift = placesPerElement(dtype) - 1;
  return lazy(dtype, shape, (selection) => {
    const [chosen, x, y] = [mask.take(selection), left.take(selection), right.take(selection)];
    const result: Cells = allocate(dtype, selection.length);
    for (let i = 0; i < result.length; i++) result[i] = chosen[i >> shift] ? x[i]! : y[i]!;
    return result as Block;
  });
}
