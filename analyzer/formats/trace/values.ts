/** Decodes the values in a trace's records. What is malformed throws. */
import { once } from '../../common/collections';
import type { TracedObject, TracedValue, Variables } from '../../run/trace';
import { missing, type Reading } from '../../tensor/types';

export type Fields = Readonly<Record<string, unknown>>;

/** What a value can refer to. */
export interface Referents {
  object(id: unknown): TracedObject | undefined;
  weightName(key: string): string;
  array(name: string): Reading;
}

export function fieldsOf(value: unknown): Fields {
  if (!(value instanceof Object) || Array.isArray(value)) throw new Error('an object is missing');
  return value as Fields;
}

export function listOf(value: unknown): readonly unknown[] {
  if (!Array.isArray(value)) throw new Error('a list is missing');
  return value;
}

export function textOf(value: unknown): string {
  if (typeof value !== 'string') throw new Error('a text is missing');
  return value;
}

export const decodeVariables = (value: unknown, referents: Referents): Variables =>
  new Map(Object.entries(fieldsOf(value)).map(([name, item]) => [name, decodeValue(item, referents)]));

/** Undefined unless the record lists the weights, and names every one. */
export function decodeWeights(value: unknown, referents: Referents): ReturnType<Required<TracedObject>['weights']> {
  if (value === undefined) return undefined;
  const weights = listOf(value).flatMap((pair) => {
    const [weight, trainable] = listOf(pair);
    const decoded = decodeValue(weight, referents);
    return decoded.kind === 'weight' ? { name: decoded.name(), trainable: trainable === true } : [];
  });
  return weights.length === listOf(value).length ? weights : undefined;
}

export function decodeValue(value: unknown, referents: Referents): TracedValue {
  if (!(value instanceof Object)) return { kind: 'constant', value: value as number | boolean | string | null };
  const fields = fieldsOf(value);
  const [[form = '', content] = []] = Object.entries(fields);
  switch (form) {
    case 'float':
      return { kind: 'constant', value: Number(textOf(content).replace('inf', 'Infinity')), float: true };
    case 'tensor':
      return { kind: 'tensor', key: String(content) };
    case 'weight':
      return { kind: 'weight', name: () => referents.weightName(String(content)) };
    case 'array':
      return { kind: 'array', read: once(() => referents.array(String(content))) };
    case 'object':
      return referents.object(content) ?? missing('the trace has no record of that object');
    case 'text':
      return { kind: 'label', text: textOf(content) };
    case 'unknown':
      return missing(textOf(content));
    case 'dict': {
      const entries = listOf(content).map(listOf);
      return {
        kind: 'mapping',
        entries: new Map(entries.map(([key, item = null]) => [textOf(key), decodeValue(item, referents)])),
      };
    }
    case 'tuple':
    case 'list':
      return {
        kind: 'sequence',
        type: form,
        items: listOf(content).map((item) => decodeValue(item, referents)),
        kept: Number(fields.kept ?? 0),
        fields: fields.fields === undefined ? undefined : listOf(fields.fields).map(textOf),
      };
    default:
      return missing('a newer Graphstep recorded it');
  }
}
