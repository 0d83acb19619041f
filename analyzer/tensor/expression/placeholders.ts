/**
 * A summary may carry a made-up type and shape. Only the few uses that are known not to depend on those are let
 * through, since nearly every operation would pass them on into its result.
 */
import type { LazyArray } from '../arrays/array';
import { REDUCTIONS } from '../arrays/reductions';
import { type Fact, lacks, onlyStatistics } from '../summary';
import type { Value } from '../value';

/** An attribute of the operand, or a function of which it is the only argument. */
export type Use = { readonly attribute: string } | { readonly call: string };

const NEEDED_BY = new Map<string, Fact>([
  ['dtype', 'dtype'],
  ['shape', 'shape'],
  ['ndim', 'shape'],
  ['size', 'size'],
]);
const KEEPS_ORIGIN = /^(abs|is(nan|finite|(pos|neg)?inf))$/;

const isSafeCall = (name: string, { origin }: LazyArray): boolean =>
  (Object.hasOwn(REDUCTIONS, name) && name !== 'prod') ||
  name === 'print' ||
  (KEEPS_ORIGIN.test(name) && !origin?.through);

export function refusePlaceholders<T extends LazyArray | Value>(operand: T, use?: Use): T {
  const given: LazyArray | Value = operand;
  const array = given.kind === 'array' ? given : undefined;
  const tensor = array?.origin?.tensor;
  if (!array || tensor?.kind !== 'summary' || !tensor.lacks?.length) return operand;
  const fact = use && 'attribute' in use ? NEEDED_BY.get(use.attribute) : undefined;
  if (fact ? !lacks(tensor, fact) : use && 'call' in use && isSafeCall(use.call, array)) return operand;
  throw onlyStatistics(tensor, fact ? `, and not its ${fact}` : ', and this needs its elements');
}
