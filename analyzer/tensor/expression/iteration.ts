/** Going through lists, tensors, dicts and layers. */
import { UserError } from '../../common/errors';
import { scalar } from '../arrays/array';
import { indexArray } from '../arrays/indexing';
import { pace } from '../pacing';
import { missing } from '../types';
import type { LayerWeight, ObjectValue, Value } from '../value';
import { constant, kindOf, type Operand, sequenceOf, toConstant, toOperand, toValue } from './operands';

const MAX_ITEMS = 100_000;

export function checkItemCount(count: number): void {
  if (count > MAX_ITEMS) throw new UserError(`A list or a loop is limited to ${MAX_ITEMS} items. Take a slice.`);
}

const keysOf = (dict: ObjectValue): readonly Value[] => dict.keys ?? dict.names().map((name) => constant(name));
const valuesOf = (dict: ObjectValue): Value[] => dict.names().map((name) => dict.member(name)!);

/** A dict's keys, or the layers of a container such as a `CellList`. Undefined for any other object. */
export function itemsOfObject(object: ObjectValue): readonly Value[] | undefined {
  if (object.label === 'dict') return keysOf(object);
  const count = object.names().filter((name) => /^\d+$/.test(name)).length;
  const items = Array.from({ length: count }, (_, i) => object.member(String(i)));
  return count > 0 && items.every((item) => item !== undefined) ? items : undefined;
}

/** The items keep what a variable knows, so that `grad(w)` works on them. */
export async function iterate(operand: Operand, signal?: AbortSignal): Promise<readonly Value[]> {
  if (operand.kind === 'sequence') return operand.items;
  if (operand.kind === 'array' && operand.shape.length > 0) {
    checkItemCount(operand.shape[0]!);
    const rows = [];
    for (let i = 0; i < operand.shape[0]!; i++) {
      await pace(signal);
      rows.push(await toValue(await indexArray(operand, [scalar(i, 'int64')]), signal));
    }
    return rows;
  }
  const items = operand.kind === 'object' ? itemsOfObject(operand) : undefined;
  if (items) return items;
  throw new UserError(`Cannot loop over ${kindOf(operand)}.`);
}

/** Each pair is a sequence of a key and its value. */
export function dictionaryOf(pairs: readonly Value[]): ObjectValue {
  const entries = new Map<string, readonly [Value, Value]>();
  for (const pair of pairs) {
    if (pair.kind !== 'sequence' || pair.items.length !== 2) throw new UserError('A dict is made from pairs.');
    const given = toOperand(pair.items[0]!, 'A key');
    const key = given.kind === 'array' && given.shape.length === 0 ? toConstant(given) : given;
    if (key.kind !== 'constant') throw new UserError(`A key must be a string or a number, not ${kindOf(key)}.`);
    entries.set(String(key.value), [key, pair.items[1]!]);
  }
  const keys = [...entries.values()].map(([key]) => key);
  const member = (name: string) => entries.get(name)?.[1];
  return { kind: 'object', label: 'dict', keys, names: () => [...entries.keys()], member };
}

const DICT_METHODS = new Map<string, (dict: ObjectValue) => readonly Value[]>([
  ['keys', keysOf],
  ['values', valuesOf],
  [
    'items',
    (dict) => {
      const values = valuesOf(dict);
      return keysOf(dict).map((key, i) => sequenceOf('tuple', [key, values[i]!]));
    },
  ],
]);

const UNLISTED = missing('only a new recording lists the weights of a layer. Name them, as in self.fc.weight');

function weightList(keeps: (weight: LayerWeight) => boolean, isNamed = false): (layer: ObjectValue) => Value {
  const itemOf = ({ name, value }: LayerWeight) => (isNamed ? sequenceOf('tuple', [constant(name), value]) : value);
  return (layer) => {
    const weights = layer.weights?.();
    return weights ? sequenceOf('list', weights.filter(keeps).map(itemOf)) : UNLISTED;
  };
}

const [every, named] = [weightList(() => true), weightList(() => true, true)];
const [trained, untrained] = [true, false].map((wanted) => weightList(({ trainable }) => trainable === wanted));

/** As MindSpore and PyTorch call them. */
const LAYER_METHODS = new Map([
  ['get_parameters', every],
  ['parameters', every],
  ['trainable_params', trained],
  ['untrainable_params', untrained],
  ['parameters_and_names', named],
  ['named_parameters', named],
]);

/** As Keras calls them. */
const LAYER_PROPERTIES = new Map([
  ['weights', every],
  ['trainable_weights', trained],
  ['trainable_variables', trained],
  ['non_trainable_weights', untrained],
]);

export const isObjectMethod = (name: string): boolean => DICT_METHODS.has(name) || LAYER_METHODS.has(name);

/** What a method without arguments returns, if the object has it. */
export function callMethod(object: ObjectValue, name: string): Value | undefined {
  if (object.label !== 'dict') return LAYER_METHODS.get(name)?.(object);
  const items = DICT_METHODS.get(name)?.(object);
  return items && sequenceOf('list', items);
}

export const propertyOf = (object: ObjectValue, name: string): Value | undefined =>
  object.label === 'dict' ? undefined : LAYER_PROPERTIES.get(name)?.(object);
