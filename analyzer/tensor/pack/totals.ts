/** The statistics that a pack stores beside each tensor. */
import { decodeSums } from '../cache/keys';
import { isFloat } from '../dtype';
import type { Measure, Sums } from '../kernels/measures';
import type { Totals } from '../kernels/simd';
import { type DenseTensor, storageType } from '../storage';
import { BYTES_PER_ELEMENT, elementCount, type Seal } from '../types';

/** The totals begin with the counts of NaN and of the two infinities. */
export const showsFinite = ({ totals }: Seal): boolean => totals?.startsWith('0,0,0,') === true;

/** Undefined unless they are of exactly the elements that the tensor has. */
function totalsOf(tensor: DenseTensor): Totals | undefined {
  if (tensor.kind !== 'stored' || tensor.tiling) return undefined;
  const { length, dtype, totals } = tensor.member?.seal ?? {};
  if (!totals || dtype !== storageType(tensor)) return undefined;
  const keepsValues = dtype === tensor.dtype || (isFloat(dtype) && isFloat(tensor.dtype));
  const isWhole = elementCount(tensor.shape) * BYTES_PER_ELEMENT[dtype] === length;
  return keepsValues && isWhole ? (decodeSums(totals) as Totals) : undefined;
}

/** Undefined unless the stored totals answer the measure. */
export function storedSums(measure: Measure, tensor: DenseTensor): Sums | undefined {
  const totals = 'rtol' in measure ? undefined : totalsOf(tensor);
  if (!totals || measure.name !== 'range') return totals;
  const [nans, positives, negatives, , , , , min, max] = totals;
  if (nans + positives + negatives > 0) return undefined;
  if (max < measure.low || min > measure.high) return [0];
  return measure.low <= min && max <= measure.high ? [elementCount(tensor.shape)] : undefined;
}
