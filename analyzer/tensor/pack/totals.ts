/** The statistics that a pack stores beside each tensor. */
import { decodeSums } from '../cache/keys';
import { isFloat } from '../dtype';
import type { Measure, Sums } from '../kernels/measures';
import { type DenseTensor, storageType } from '../storage';
import { BYTES_PER_ELEMENT, elementCount, type Seal } from '../types';

/** The totals begin with the counts of NaN and of the two infinities. */
export const showsFinite = ({ totals }: Seal): boolean => totals?.startsWith('0,0,0,') === true;

/** Undefined unless the stored totals answer the measure, for exactly the elements that the tensor has. */
export function storedSums({ name }: Measure, tensor: DenseTensor): Sums | undefined {
  if (tensor.kind !== 'stored' || tensor.tiling || (name !== 'statistics' && name !== 'nonFinite')) return undefined;
  const { length, dtype, totals } = tensor.member?.seal ?? {};
  if (!totals || dtype !== storageType(tensor)) return undefined;
  const keepsValues = dtype === tensor.dtype || (isFloat(dtype) && isFloat(tensor.dtype));
  const isWhole = elementCount(tensor.shape) * BYTES_PER_ELEMENT[dtype] === length;
  return keepsValues && isWhole ? decodeSums(totals) : undefined;
}
