/** How far one tensor is from another of the same size. */
import { UserError } from '../common/errors';
import { isComplex } from './dtype';
import { sweep, type SweepOptions } from './kernels/sweep';
import type { DenseTensor } from './storage';
import { elementCount } from './types';

export interface Tolerance {
  readonly rtol: number;
  readonly atol: number;
}

/** A NaN equals a NaN, and an infinity the same infinity. */
export interface Difference {
  /** Over the places where both are finite. It is 1 for two tensors of zeros, and NaN if only one is. */
  readonly cosine: number;
  /** Infinite if a NaN or an infinity stands against something else. */
  readonly maxAbsError: number;
  /** As a share of the reference's element, where that is not 0. */
  readonly maxRelError: number;
  /** The share of elements with `abs(x - reference) <= atol + rtol * abs(reference)`. */
  readonly withinTolerance: number;
  /** The root mean square of the reference. */
  readonly scale: number;
}

/** A complex tensor counts as its real and imaginary parts. */
function asReal(tensor: DenseTensor): DenseTensor {
  if (!isComplex(tensor.dtype)) return tensor;
  return { ...tensor, dtype: tensor.dtype === 'complex64' ? 'float32' : 'float64', shape: [...tensor.shape, 2] };
}

/** In float64, and in constant memory. A pair that cannot be read gets an error in its place. */
export async function sweepDifferences(
  pairs: readonly (readonly [tensor: DenseTensor, reference: DenseTensor])[],
  { rtol, atol }: Tolerance,
  options?: SweepOptions,
): Promise<(Difference | UserError)[]> {
  const subjects = pairs.map(([tensor, reference]) => ({ tensor: asReal(tensor), previous: asReal(reference) }));
  const results = await sweep({ name: 'difference', rtol, atol }, subjects, options);
  return results.map((sums, i) => {
    if (sums instanceof UserError) return sums;
    const [products = 0, squares = 0, close = 0, otherSquares = 0, unlike, , , lowestShare = 0, largest = 0] = sums;
    const count = elementCount(subjects[i]!.tensor.shape);
    return {
      cosine: squares + otherSquares === 0 ? 1 : products / (Math.sqrt(squares) * Math.sqrt(otherSquares)),
      maxAbsError: unlike ? Infinity : Math.max(0, largest),
      maxRelError: unlike ? Infinity : Math.max(0, -lowestShare),
      withinTolerance: count ? close / count : 1,
      scale: count ? Math.sqrt(otherSquares / count) : 0,
    };
  });
}
