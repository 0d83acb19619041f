/** The options by which nodes and tensors are chosen. */
import { UserError } from '../analyzer/common/errors';
import type { Rank } from '../analyzer/run/run';
import type { StackFrame } from './stack-frame';

/** One number or several. Leaving it out means all. */
export type Numbers = number | readonly number[];

export interface SelectNodesOptions {
  /** Search for the query as a regular expression. By default it is plain text, found anywhere. */
  readonly useRegex?: boolean;
  /** The default is `node_name`. */
  readonly selectBy?: 'node_name' | 'code_stack';
  readonly ranks?: Numbers;
  /** The default is true. */
  readonly caseSensitive?: boolean;
}

export interface TensorsOptions {
  readonly iterations?: Numbers;
  /** A slot that a node lacks is dropped. */
  readonly slots?: Numbers;
}

export interface SelectTensorsOptions extends SelectNodesOptions, TensorsOptions {}

function requirePresent(what: string, wanted: Numbers, present: readonly number[]): Set<number> {
  const numbers = [wanted].flat();
  const absent = numbers.filter((number) => !present.includes(number));
  if (absent.length === 0) return new Set(numbers);
  const listed = present.length > 12 ? [...present.slice(0, 10), '...', present.at(-1)] : present;
  throw new UserError(`${what} ${JSON.stringify(absent[0])} is not in the dump. It has: ${listed.join(', ')}.`);
}

/** @internal */
export function chooseRanks(ranks: readonly Rank[], wanted: Numbers | undefined): readonly Rank[] {
  if (wanted === undefined) return ranks;
  const ids = requirePresent(
    'Rank',
    wanted,
    ranks.map(({ id }) => id),
  );
  return ranks.filter(({ id }) => ids.has(id));
}

/** @internal */
export const iterationsOf = (ranks: readonly Rank[]): number[] =>
  [...new Set(ranks.flatMap((rank) => rank.stepNumbers()))].sort((a, b) => a - b);

/** @internal */
export const chooseIterations = (ranks: readonly Rank[], wanted: Numbers | undefined): Set<number> | undefined =>
  wanted === undefined ? undefined : requirePresent('Iteration', wanted, iterationsOf(ranks));

/** @internal */
export function chooseSlots<T>(all: readonly T[], wanted: Numbers | undefined): readonly T[] {
  if (wanted === undefined) return all;
  const slots = [wanted].flat();
  if (!slots.every(Number.isInteger)) throw new UserError('slots takes whole numbers.');
  return slots.flatMap((slot) => all[slot] ?? []);
}

/** @internal */
export function matcher(
  query: string,
  options: SelectNodesOptions,
): (node: { name: string; stack: StackFrame[] }) => boolean {
  const { useRegex = false, selectBy = 'node_name', caseSensitive = true } = options;
  if (typeof query !== 'string') throw new UserError('The query must be a string.');
  if (!['node_name', 'code_stack'].includes(selectBy)) throw new UserError("selectBy is 'node_name' or 'code_stack'.");
  const pattern = new RegExp(useRegex ? query : query.replace(/[^\w\s]/g, '\\$&'), caseSensitive ? '' : 'i');
  if (selectBy === 'node_name') return ({ name }) => pattern.test(name);
  return ({ stack }) => stack.some((frame) => pattern.test(frame.toString()));
}
