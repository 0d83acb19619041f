/** Python's own functions, and conversions to its numbers and lists. */
import { UserError } from '../../../common/errors';
import { cast, fromBlock, type LazyArray, toBlock, toTensor } from '../../arrays/array';
import { reshape } from '../../arrays/views';
import { placesPerElement } from '../../blocks';
import { describeResult } from '../../describe';
import { isInexact } from '../../dtype';
import { preview } from '../../preview';
import { elementCount } from '../../types';
import type { SequenceValue, Value } from '../../value';
import { checkItemCount, dictionaryOf, itemsOfObject, iterate } from '../iteration';
import { constant, kindOf, labelled, type Operand, sequenceOf, toConstant, toInteger, toNumber } from '../operands';
import { toOperand, toSingle, toText, toValue, truth } from '../operands';
import { compareOperands } from '../operators';
import { type Builtins, type Call, define } from './builtin';
import { arange } from './making';

const single = (call: Call): LazyArray => reshape(toSingle(call.operand('x')), []);
const itemsIn = (call: Call): Promise<readonly Value[]> =>
  call.has('x') ? iterate(call.operand('x'), call.signal) : Promise.resolve([]);

function length(operand: Operand): number {
  if (operand.kind === 'sequence') return operand.items.length;
  if (operand.kind === 'array' && operand.shape.length > 0) return operand.shape[0]!;
  if (operand.kind === 'constant' && typeof operand.value === 'string') return [...operand.value].length;
  const items = operand.kind === 'object' ? itemsOfObject(operand) : undefined;
  if (items) return items.length;
  throw new UserError(`len() is not defined for ${kindOf(operand)}.`);
}

function toInt(call: Call): Operand {
  if (!isInexact(call.x.dtype)) return toConstant(call.x.dtype === 'bool' ? cast(single(call), 'int64') : single(call));
  const value = toNumber(call.operand('x'));
  if (!Number.isFinite(value)) throw new UserError('NaN and infinity cannot be converted to an integer.');
  return constant(Math.trunc(value) + 0);
}

function toFloat(call: Call): Operand {
  const operand = call.operand('x');
  if (operand.kind !== 'constant' || typeof operand.value !== 'string')
    return toConstant(cast(single(call), 'float64'));
  const text = operand.value.trim().toLowerCase();
  const value = Number(text.replace(/inf(inity)?$/, 'Infinity'));
  if (!text || (Number.isNaN(value) && text !== 'nan')) throw new UserError(`'${operand.value}' is not a number.`);
  return constant(value, true);
}

async function toList(array: LazyArray, signal?: AbortSignal): Promise<Operand> {
  const { dtype, shape } = array;
  checkItemCount(elementCount(shape.map((size) => Math.max(size, 1))));
  const [block, places] = [await toBlock(array, signal), placesPerElement(dtype)];
  let items: Value[] = [];
  for (let i = 0; i < block.length; i += places) {
    items.push(await toValue(toConstant(fromBlock(block.subarray(i, i + places), dtype, []))));
  }
  for (const [axis, size] of [...shape.entries()].reverse()) {
    const count = elementCount(shape.slice(0, axis));
    items = Array.from({ length: count }, (_, i) => sequenceOf('list', items.slice(i * size, (i + 1) * size)));
  }
  return toOperand(items[0]!, 'The list');
}

async function zip({ rest, signal }: Call): Promise<SequenceValue> {
  const columns: (readonly Value[])[] = [];
  for (const operand of rest) columns.push(await iterate(operand, signal));
  const length = columns.length > 0 ? Math.min(...columns.map((items) => items.length)) : 0;
  const row = (i: number) => columns.map((items) => items[i]!);
  return sequenceOf(
    'list',
    Array.from({ length }, (_, i) => sequenceOf('tuple', row(i))),
  );
}

async function sorted(call: Call): Promise<SequenceValue> {
  const isLess = (a: Value, b: Value) => truth(compareOperands('<', toOperand(a, 'An item'), toOperand(b, 'An item')));
  const sign = call.flag('reverse') ? -1 : 1;
  const items = (await itemsIn(call)).toSorted((a, b) => sign * (isLess(a, b) ? -1 : Number(isLess(b, a))));
  return sequenceOf('list', items);
}

/** As Python's `str`, so a tensor gives its elements. */
async function textOf(operand: Operand, signal?: AbortSignal): Promise<string> {
  if (operand.kind === 'constant' && typeof operand.value === 'string') return operand.value;
  if (operand.kind !== 'array') return describeResult(operand, signal);
  const tensor = await toTensor(operand, signal);
  return tensor.kind === 'summary' ? describeResult(await toValue(operand), signal) : preview(tensor);
}

async function print(call: Call): Promise<Operand> {
  const texts = [];
  for (const operand of call.rest) texts.push(await textOf(operand, call.signal));
  return labelled(texts.join(call.optional('sep', toText) ?? ' '));
}

export const PYTHON: Builtins = {
  item: define('x', (call) => toConstant(single(call))),
  tolist: define('x', ({ x, signal }) => toList(x, signal)),
  float: define('x', toFloat),
  int: define('x', toInt),
  bool: define('x', (call) => constant(truth(call.operand('x')))),
  str: define('x', async (call) => constant(await textOf(call.operand('x'), call.signal))),
  print: define('...values sep?', print),
  len: define('x', (call) => constant(length(call.operand('x')))),
  list: define('x?', async (call) => sequenceOf('list', await itemsIn(call))),
  tuple: define('x?', async (call) => sequenceOf('tuple', await itemsIn(call))),
  dict: define('x?', async (call) => {
    const operand = call.operand('x');
    return operand.kind === 'object' && operand.label === 'dict' ? operand : dictionaryOf(await itemsIn(call));
  }),
  range: define('start stop? step?', (call) => {
    for (const name of ['start', 'stop', 'step']) call.optional(name, toInteger);
    return toList(arange(call), call.signal);
  }),
  enumerate: define('x start?', async (call) => {
    const start = call.optional('start', toInteger) ?? 0;
    const pairs = (await itemsIn(call)).map((item, i) => sequenceOf('tuple', [constant(start + i), item]));
    return sequenceOf('list', pairs);
  }),
  zip: define('...iterables', zip),
  reversed: define('x', async (call) => sequenceOf('list', (await itemsIn(call)).toReversed())),
  sorted: define('x * reverse?', sorted),
  hasattr: define('x name', (call) => {
    const owner = call.operand('x');
    if (owner.kind !== 'object')
      throw new UserError(`hasattr() is for layers and other objects, not ${kindOf(owner)}.`);
    return constant(owner.member(toText(call.operand('name'))) !== undefined);
  }),
};
