/** Matches a call's arguments to a function's parameters. */
import { UserError } from '../../common/errors';
import { elementCount } from '../types';
import { type Builtin, Call } from './functions';
import { constant, type Operand, toArray, toInteger, truth } from './operands';
import { applyComparison } from './operators';

/** MindSpore and PyTorch spellings of NumPy's keywords. */
export const SYNONYMS = new Map([
  ['dim', 'axis'],
  ['keepdim', 'keepdims'],
  ['keep_dims', 'keepdims'],
  ['a_min', 'min'],
  ['a_max', 'max'],
]);

const bare = (parameter: string): string => parameter.replace(/[*?]/g, '');

export function bindArguments(
  name: string,
  { parameters }: Builtin,
  positional: readonly Operand[],
  keywords: readonly (readonly [string, Operand])[],
  signal?: AbortSignal,
): Call {
  const misuse = (cause: string) => new UserError(`${name}(${parameters.join(', ')}) ${cause}.`);
  const values = new Map<string, Operand>();
  for (const [i, operand] of positional.entries()) {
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
  const absent = parameters.find((parameter) => /\w$/.test(parameter) && !values.has(bare(parameter)));
  if (absent) throw misuse(`needs '${bare(absent)}'`);
  return new Call(values, signal);
}

/** Python's own `min(a, b)` and `max(a, b)`, whose second argument is not an axis. */
export async function pickAmong(name: 'min' | 'max', candidates: readonly Operand[]): Promise<Operand> {
  if (candidates.some((candidate) => elementCount(toArray(candidate).shape) !== 1)) {
    throw new UserError(`${name}(a, b) compares single numbers. Use ${name}imum(a, b) or ${name}(x, axis=...).`);
  }
  let best = candidates[0]!;
  for (const candidate of candidates) {
    if (truth(await applyComparison(name === 'max' ? '>' : '<', candidate, best))) best = candidate;
  }
  return best;
}
