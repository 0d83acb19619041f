/** What may be said of a tensor whose elements were not recorded, and perhaps not its type or shape either. */
import { UserError } from '../common/errors';
import { counted } from '../common/text';
import { formatShape } from './format';
import { type DType, elementCount, type Shape, type SummaryTensor, type Tensor } from './types';

export type Fact = NonNullable<SummaryTensor['lacks']>[number];

export const lacks = (tensor: Tensor, fact: Fact): boolean =>
  tensor.kind === 'summary' && (tensor.lacks?.includes(fact) ?? false);

/** The tensor's type, shape and number of elements, without the placeholders for those that were not recorded. */
export const knownFacts = (tensor: Tensor): { dtype?: DType; shape?: Shape; count?: number } => ({
  ...(!lacks(tensor, 'dtype') && { dtype: tensor.dtype }),
  ...(!lacks(tensor, 'shape') && { shape: tensor.shape }),
  ...(!lacks(tensor, 'size') && { count: elementCount(tensor.shape) }),
});

/** Such as `float32 (4, 8)`, `float32 32 elements` or, where nothing is known, `tensor`. */
export function headingOf(tensor: Tensor): string {
  const { dtype, shape, count } = knownFacts(tensor);
  const size = count === undefined ? undefined : counted(count, 'element');
  return [dtype, shape ? formatShape(shape) : size].filter(Boolean).join(' ') || 'tensor';
}

/** Adds to a clause how to get the elements, where the dump's format says so. */
export const withRemedy = (clause: string, { remedy }: SummaryTensor): string =>
  remedy ? `${clause}: ${remedy}` : clause;

/** `rest` goes on from "Only statistics were dumped for this tensor". */
export const onlyStatistics = (tensor: SummaryTensor, rest = ''): UserError =>
  new UserError(`${withRemedy(`Only statistics were dumped for this tensor${rest}`, tensor)}.`);
