/** What one rank recorded in one step: a call of an API or of a cell each, in the order in which they returned. */
import fs from 'node:fs';
import path from 'node:path';
import type { ArrayHeaderReader } from '../../run/array-file';
import { ensure } from '../../run/cache';
import type { Literal, RecordedStack } from '../../run/graph';
import type { ProblemLog } from '../../run/problems';
import { type Fields, fieldsOf, readJson } from './json';
import { RECORDS_FILE, TENSOR_FOLDER } from './layout';
import { type CallName, parseName } from './names';
import { readStacks } from './stacks';
import { ProbedTensor } from './tensors';

export interface CallRecord extends CallName {
  readonly name: string;
  readonly inputs: readonly (ProbedTensor | { readonly literal: Literal })[];
  readonly attributes: Readonly<Record<string, Literal>>;
  readonly outputs: readonly ProbedTensor[];
  /** Not every item of its result is a tensor. */
  readonly isIrregular: boolean;
  /** A cell's own weights, by their full names. */
  readonly weights: ReadonlyMap<string, ProbedTensor>;
  /** The name of the cell call that it ran in. */
  readonly parent?: string;
  readonly stack?: RecordedStack;
}

interface LooseCall {
  time: number;
  readonly fields: Record<string, Fields[] | Record<string, Fields>>;
}

const TENSOR_FILE = /^(.+?\.(?:forward|backward)(?:\.\d+)?)\.(input|kwargs|output|parameters)\.(.+)\.npy$/;
const FIELD_OF = { input: 'input_args', kwargs: 'input_kwargs', output: 'output', parameters: 'parameters' };

const isTensor = (fields: Fields): boolean => 'data_name' in fields || ('shape' in fields && 'dtype' in fields);

function literalOf(value: unknown): Literal {
  if (Array.isArray(value)) return value.map(literalOf);
  const { type, value: plain } = fieldsOf(value);
  if (type === 'float') return Number(plain);
  return Array.isArray(plain) || !(plain instanceof Object) ? ((plain ?? null) as Literal) : null;
}

/** msprobe writes each tensor at once and its records in batches, so a crash leaves files that no record names. */
function recordsOfLooseFiles(folder: string, described: Fields, log: ProblemLog): [string, Fields][] {
  const tensors = path.join(folder, TENSOR_FOLDER);
  const names = (fs.existsSync(tensors) && log.attempt(tensors, () => fs.readdirSync(tensors))) || [];
  const found = new Map<string, LooseCall>();
  for (const fileName of names.sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))) {
    const [, name, side, place = ''] = TENSOR_FILE.exec(fileName) ?? [];
    if (!name || Object.hasOwn(described, name)) continue;
    const call = ensure(found, name, (): LooseCall => ({ time: 0, fields: {} }));
    const file = path.join(tensors, fileName);
    call.time = Math.max(call.time, log.attempt(file, () => fs.statSync(file).mtimeMs) ?? 0);
    const group = (call.fields[FIELD_OF[side as keyof typeof FIELD_OF]] ??= /^\d/.test(place) ? [] : {});
    if (Array.isArray(group)) group.push({ data_name: fileName });
    else Object.assign(group, Object.fromEntries([[place, { data_name: fileName }]]));
  }
  if (found.size > 0) log.report(path.join(folder, RECORDS_FILE), `it lacks ${found.size} calls, whose files are used`);
  // A cell's files can have the time of its last operator's, and it returns after that.
  const order = (name: string, time: number): number => time + (name.startsWith('Cell.') ? 1e-3 : 0);
  return [...found]
    .sort(([a, x], [b, y]) => order(a, x.time) - order(b, y.time))
    .map(([name, { fields }]) => [name, fields]);
}

export function readRecords(folder: string, readHeader: ArrayHeaderReader, log: ProblemLog): CallRecord[] {
  const optional = (name: string): Fields =>
    fs.existsSync(path.join(folder, name)) ? readJson(path.join(folder, name), 1, log) : {};
  const described = fieldsOf(readJson(path.join(folder, RECORDS_FILE), 2, log)['data']);
  const [parents, stacks] = [optional('construct.json'), readStacks(optional('stack.json'))];
  const tensorsIn = (value: unknown, series: string): ProbedTensor[] =>
    isTensor(fieldsOf(value))
      ? [new ProbedTensor(series, fieldsOf(value), folder, readHeader, log)]
      : Object.entries(fieldsOf(value)).flatMap(([key, part]) => tensorsIn(part, `${series}.${key}`));

  const all = new Map([...Object.entries(described), ...recordsOfLooseFiles(folder, described, log)]);
  return [...all].flatMap(([name, value]): CallRecord | [] => {
    const call = parseName(name);
    const { input, input_args = input, input_kwargs, output, parameters } = fieldsOf(value);
    if (!call) return [];
    const positional = Object.entries(fieldsOf(input_args)).flatMap(([key, part]): CallRecord['inputs'] => {
      const tensors = tensorsIn(part, `${name}.input.${key}`);
      return tensors.length > 0 || call.isBackward ? tensors : [{ literal: literalOf(part) }];
    });
    const plain = Object.entries(fieldsOf(input_kwargs)).filter(([, part]) => tensorsIn(part, '').length === 0);
    const weights = Object.entries(fieldsOf(parameters)).flatMap(([key, part]) =>
      tensorsIn(part, `${name}.parameters.${key}`).map((tensor) => [[...call.path, key].join('.'), tensor] as const),
    );
    // The gradients of a cell's weights have a record of their own, which names no input.
    const gradients = `Cell.${call.path.join('.')}.${call.callee}.parameters_grad.${call.number}`;
    const [parent] = [parents[name]].flat();
    return {
      ...call,
      name,
      inputs: [...(call.isReflected ? positional.reverse() : positional), ...tensorsIn(input_kwargs, `${name}.kwargs`)],
      attributes: Object.fromEntries(plain.map(([key, part]) => [key, literalOf(part)])),
      outputs: [
        ...tensorsIn(output, `${name}.output`),
        ...(call.isBackward ? tensorsIn(all.get(gradients), gradients) : []),
      ],
      isIrregular: !Object.values(fieldsOf(output)).every((item) => isTensor(fieldsOf(item))),
      weights: new Map(weights),
      parent: typeof parent === 'string' ? parent : undefined,
      stack: stacks.get(name),
    };
  });
}
