/** Matches a call's arguments to a function's parameters. */
import { UserError } from '../../common/errors';
import { elementCount } from '../types';
import { type Builtin, Call } from './functions/builtin';
import { constant, itemsOf, type Operand, toInteger, truth } from './operands';
import { applyBinary, compareOperands } from './operators';

/** MindSpore and PyTorch spellings of NumPy's keywords. */
export const SYNONYMS = new Map([
  ['dim', 'axis'],
  ['keepdim', 'keepdims'],
  ['keep_dims', 'keepdims'],
  ['a_min', 'min'],
  ['a_max', 'max'],
]);

const bare = (parameter: string): string => parameter.replace(/[*?.]/g, '');

export function bindArguments(
  name: string,
  { parameters }: Builtin,
  positional: readonly Operand[],
  keywords: readonly (readonly [string, Operand])[],
  signal?: AbortSignal,
): Call {
  const misuse = (cause: string) => new UserError(`${name}(${parameters.join(', ')}) ${cause}.`);
  const values = new Map<string, Operand>();
  const restAt = parameters.findIndex((parameter) => parameter.startsWith('...'));
  for (const [i, operand] of positional.entries()) {
    if (i === restAt) break;
    const parameter = parameters[i];
    if (parameter === undefined || parameter === '*') throw misuse('got too many positional arguments');
    const collects = parameter.startsWith('*') && i < positional.length - 1;
    const items = collects ? positional.slice(i).map((item) => constant(toInteger(item))) : undefined;
    values.set(bare(parameter), items ? { kind: 'sequence', type: 'tuple', items } : operand);
    if (collects) break;
  }
  for (const [spelling, operand] of keywords) {
    const keyword = SYNONYMS.get(spelling) ?? spelling;
    if (!parameters.map(bare).includes(keyword)) throw misuse(`has no parameter '${spelling}'`);
    if (values.has(keyword)) throw misuse(`got '${keyword}' twice`);
    values.set(keyword, operand);
  }
  const absent = parameters.find((parameter) => /^[^.]*\w$/.test(parameter) && !values.has(bare(parameter)));
  if (absent) throw misuse(`needs '${bare(absent)}'`);
  return new Call(values, restAt < 0 ? [] : positional.slice(restAt), signal);
}

const isMany = (operand: Operand): boolean => operand.kind === 'array' && elementCount(operand.shape) !== 1;

function pickAmong(name: 'min' | 'max', candidates: readonly Operand[]): Operand {
  if (candidates.some(isMany)) {
    throw new UserError(`${name}(a, b) compares single numbers. Use ${name}imum(a, b) or ${name}(x, axis=...).`);
  }
  const wins = (candidate: Operand, best: Operand) =>
    truth(compareOperands(name === 'max' ? '>' : '<', candidate, best));
  return candidates.reduce((best, candidate) => (wins(candidate, best) ? candidate : best));
}

/** Python's own `min`, `max` and `sum`, where the arguments show that they are meant and not NumPy's. */
export function callPythons(name: string, positional: readonly Operand[]): Operand | undefined {
  const [first, second] = positional;
  const isExtreme = name === 'min' || name === 'max';
  if (isExtreme && second) return pickAmong(name, positional);
  if (first?.kind !== 'sequence' || !(isExtreme || name === 'sum') || positional.length > 2) return undefined;
  const items = itemsOf(first);
  if (!isExtreme) return items.reduce((total, item) => applyBinary('+', total, item), second ?? constant(0));
  // Python's passes over a NaN or not, by where it stands. NumPy's never hides one.
  const areNumbers = items.every((item) => item.kind === 'array' || (item.kind === 'constant' && item.float));
  return areNumbers ? undefined : pickAmong(name, items);
}
