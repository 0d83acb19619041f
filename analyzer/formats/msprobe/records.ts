/** What one rank recorded in one step: a call of an API or of a cell each, in the order in which they returned. */
import fs from 'node:fs';
import path from 'node:path';
import type { Literal, RecordedStack } from '../../run/graph';
import type { ArrayHeaderReader } from '../common/array-header';
import type { ProblemLog } from '../common/problem-log';
import { type Fields, fieldsOf, readJson } from './json';
import { RECORDS_FILE } from './layout';
import { recordsOfLooseFiles } from './loose-files';
import { type CallName, makerOfGradients, parseName } from './names';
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

const isTensor = (fields: Fields): boolean => 'data_name' in fields || ('shape' in fields && 'dtype' in fields);

function literalOf(value: unknown): Literal {
  if (Array.isArray(value)) return value.map(literalOf);
  const { type, value: plain } = fieldsOf(value);
  if (type === 'float') return Number(plain);
  return Array.isArray(plain) || !(plain instanceof Object) ? ((plain ?? null) as Literal) : null;
}

export function readRecords(folder: string, readHeader: ArrayHeaderReader, log: ProblemLog): CallRecord[] {
  const optional = (name: string): Fields =>
    fs.existsSync(path.join(folder, name)) ? readJson(path.join(folder, name), 1, log) : {};
  const file = path.join(folder, RECORDS_FILE);
  const described = fieldsOf(readJson(file, 2, log)['data']);
  const [parents, stacks] = [optional('construct.json'), readStacks(optional('stack.json'))];
  const tensorsIn = (value: unknown, series: string): ProbedTensor[] =>
    isTensor(fieldsOf(value))
      ? [new ProbedTensor(series, fieldsOf(value), folder, readHeader, log)]
      : Object.entries(fieldsOf(value)).flatMap(([key, part]) => tensorsIn(part, `${series}.${key}`));

  const all = new Map([...Object.entries(described), ...recordsOfLooseFiles(folder, described, log)]);
  if (all.size === 0 && log.problems.every((problem) => problem.file !== file)) {
    log.report(file, 'it holds no call, as when the job ends before msprobe has written any');
  }
  // The gradients of a cell's weights have a record of their own, and the cell's backward call may have none.
  const gradients = new Map<string, ProbedTensor[]>();
  const calls = [...all].flatMap(([name, value]): [string, unknown][] => {
    const maker = makerOfGradients(name);
    if (!maker) return [[name, value]];
    gradients.set(maker, tensorsIn(value, name));
    return all.has(maker) ? [] : [[maker, {}]];
  });
  const unknown = calls.find(([name, value]) => !parseName(name) && tensorsIn(value, name).length > 0);
  if (unknown) log.report(file, `records such as ${JSON.stringify(unknown[0])} are of a kind that is not read`);

  return calls.flatMap(([name, value]): CallRecord | [] => {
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
    const [parent] = [parents[name]].flat();
    return {
      ...call,
      name,
      inputs: [...(call.isReflected ? positional.reverse() : positional), ...tensorsIn(input_kwargs, `${name}.kwargs`)],
      attributes: Object.fromEntries(plain.map(([key, part]) => [key, literalOf(part)])),
      outputs: [...tensorsIn(output, `${name}.output`), ...(gradients.get(name) ?? [])],
      isIrregular: !Object.values(fieldsOf(output)).every((item) => isTensor(fieldsOf(item))),
      weights: new Map(weights),
      parent: typeof parent === 'string' ? parent : undefined,
      stack: stacks.get(name),
    };
  });
}
