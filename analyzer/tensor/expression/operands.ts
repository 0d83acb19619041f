/** What expressions compute with, and the conversions between its kinds. */
import { UserError } from '../../common/errors';
import {
  cast,
  checkResultSize,
  firstElement,
  fromBlock,
  fromTensor,
  type LazyArray,
  scalar,
  toTensor,
} from '../arrays/array';
import { allocate, type Block, type Cells, placesPerElement } from '../blocks';
import { isComplex, isDType, isFloat, isInexact, promote } from '../dtype';
import { formatShape } from '../format';
import { type DType, elementCount, type Missing, sameShape, type Shape, type Tensor } from '../types';
import type { ConstantValue, ObjectValue, SequenceValue, TensorValue, Value } from '../value';
import { refusePlaceholders } from './placeholders';

/** The expression is sound, but the dump does not hold a value that it needs. */
export class NotInDump extends UserError {
  constructor(
    subject: string,
    readonly missing: Missing,
  ) {
    super(`${subject} is not in the dump: ${missing.reason}`);
  }
}

export type Operand = LazyArray | ConstantValue | SequenceValue | ObjectValue;

export const constant = (value: ConstantValue['value'], float = false): ConstantValue => ({
  kind: 'constant',
  value,
  float,
});

export const tensorValue = (tensor: Tensor): TensorValue => ({ kind: 'tensor', read: () => tensor });

export const sequenceOf = (type: SequenceValue['type'], items: readonly Value[]): SequenceValue => ({
  kind: 'sequence',
  type,
  items,
});

/** A dtype, or anything else that is only shown. */
export const labelled = (label: string): ObjectValue => ({
  kind: 'object',
  label,
  names: () => [],
  member: () => undefined,
});

/** `subject` names the value if it turns out to be missing. */
export function toOperand(value: Value | LazyArray, subject: string): Operand {
  if (value.kind === 'missing') throw new NotInDump(subject, value);
  if (value.kind !== 'tensor') return value;
  const reading = value.read();
  if (reading.kind === 'missing') throw new NotInDump(subject, reading);
  return fromTensor(reading);
}

export async function toValue(result: Value | LazyArray, signal?: AbortSignal): Promise<Value> {
  return result.kind === 'array' ? tensorValue(await toTensor(result, signal)) : result;
}

export const itemsOf = (sequence: SequenceValue): Operand[] =>
  sequence.items.map((item, i) => refusePlaceholders(toOperand(item, `Item ${i} of the ${sequence.type}`)));

export const isNone = (operand: Operand): boolean => operand.kind === 'constant' && operand.value === null;

/** A phrase for messages. */
export function kindOf(operand: Operand): string {
  if (operand.kind === 'array') return `a tensor of ${operand.dtype} with shape ${formatShape(operand.shape)}`;
  if (operand.kind === 'sequence') return `a ${operand.type}`;
  if (operand.kind === 'object') return operand.label;
  if (typeof operand.value === 'number')
    return `the ${isFloatConstant(operand) ? 'float' : 'integer'} ${operand.value}`;
  return operand.value === null ? 'None' : `a ${typeof operand.value}`;
}

export const isFloatConstant = ({ value, float }: ConstantValue): boolean =>
  typeof value === 'number' && (float === true || !Number.isSafeInteger(value));

/** A list of numbers or of tensors, stacked in memory. */
function stack(sequence: SequenceValue): LazyArray {
  const rows = itemsOf(sequence).map(toArray);
  const rowShape = rows[0]?.shape ?? [];
  if (rows.some((row) => !sameShape(row.shape, rowShape))) {
    throw new UserError(`The items of the ${sequence.type} differ in shape, so it cannot be used as a tensor.`);
  }
  const dtype = rows.map((row) => row.dtype).reduce(promote, rows.length > 0 ? 'bool' : 'int64');
  const shape = [rows.length, ...rowShape];
  // The limit is on doubles, and this copy is made without pausing, so it is held to an eighth of the usual.
  checkResultSize(shape, 64 * placesPerElement(dtype));
  const cells: Cells = allocate(dtype, elementCount(shape));
  let filled = 0;
  for (const row of rows) {
    for (const value of cast(row, dtype).take({ start: 0, length: elementCount(rowShape) })) cells[filled++] = value;
  }
  return fromBlock(cells as Block, dtype, shape);
}

export function toArray(operand: Operand): LazyArray {
  if (operand.kind === 'array') return operand;
  if (operand.kind === 'sequence') return stack(operand);
  if (operand.kind === 'object' || operand.value === null || typeof operand.value === 'string') {
    throw new UserError(`Expected a tensor or a number, not ${kindOf(operand)}.`);
  }
  const dtype = typeof operand.value === 'boolean' ? 'bool' : isFloatConstant(operand) ? 'float64' : 'int64';
  return { ...scalar(Number(operand.value), dtype), weak: true };
}

/** The operand, which must hold exactly one element. */
export function toSingle(operand: Operand): LazyArray {
  const array = toArray(operand);
  if (elementCount(array.shape) !== 1) throw new UserError(`Expected a single number, not ${kindOf(array)}.`);
  return array;
}

/** A Python number, unless only a tensor can hold the one element of `array`. */
export function toConstant(array: LazyArray): Operand {
  const value = Number(firstElement(array));
  if (array.dtype === 'bool') return constant(value !== 0);
  if (isFloat(array.dtype)) return constant(value, true);
  return isComplex(array.dtype) || !Number.isSafeInteger(value) ? array : constant(value);
}

export const toNumber = (operand: Operand): number => Number(firstElement(toSingle(operand)));

export function toInteger(operand: Operand): number {
  if (isInexact(toSingle(operand).dtype)) throw new UserError(`Expected an integer, not ${kindOf(operand)}.`);
  return toNumber(operand);
}

export const toIntegers = (operand: Operand): number[] =>
  (operand.kind === 'sequence' ? itemsOf(operand) : [operand]).map(toInteger);

export function toShape(operand: Operand): Shape {
  const shape = toIntegers(operand);
  if (shape.some((size) => size < 0)) throw new UserError('A size cannot be negative.');
  return shape;
}

export function toText(operand: Operand): string {
  if (operand.kind === 'constant' && typeof operand.value === 'string') return operand.value;
  throw new UserError(`Expected a string, not ${kindOf(operand)}.`);
}

export function toDType(operand: Operand): DType {
  const name = operand.kind === 'object' ? operand.label : operand.kind === 'constant' ? operand.value : undefined;
  if (typeof name === 'string' && isDType(name)) return name;
  throw new UserError(`Expected a dtype such as float32, not ${typeof name === 'string' ? name : kindOf(operand)}.`);
}

/** Python's truth test. */
export function truth(operand: Operand): boolean {
  if (operand.kind === 'constant') return Boolean(operand.value) || Number.isNaN(operand.value);
  if (operand.kind === 'sequence') return operand.items.length > 0;
  if (operand.kind === 'object') return true;
  if (elementCount(operand.shape) === 1) return firstElement(cast(operand, 'bool')) !== 0;
  throw new UserError(
    `A tensor of shape ${formatShape(operand.shape)} is neither true nor false. Use .any() or .all().`,
  );
}
