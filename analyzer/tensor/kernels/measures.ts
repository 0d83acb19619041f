/** What one pass over a tensor can measure. Everything here is synchronous and runs on any thread. */
import { UserError } from '../../common/errors';
import { type Block, mapComplex, toDoubles } from '../blocks';
import { isComplex, isFloat, isInexact } from '../dtype';
import { type ByteReader, type DenseTensor, readBlock, storageType, withReader } from '../storage';
import { type DType, elementCount } from '../types';
import { SIMD_TYPES, simdChange, simdCountBetween, simdDifference, simdTotals, type Totals } from './simd';

export type Measure =
  | { readonly name: 'statistics' | 'nonFinite' }
  | { readonly name: 'range'; readonly low: number; readonly high: number }
  | { readonly name: 'change' | 'difference'; readonly rtol: number; readonly atol: number };

/** A tensor to measure. `change` and `difference` take a previous tensor, which has as many elements. */
export interface Subject {
  readonly tensor: DenseTensor;
  readonly previous?: DenseTensor;
}

/** Partial results that `merge` combines: `Totals`, a count in range, or the totals of a change or a difference. */
export type Sums = number[];

/** The message of a failure stands in for it, because an error's class does not cross threads. */
export type Outcome = Sums | string;

const CHUNK = 16384;
const [MIN, MAX] = [7, 8];

/** Adds `part` to `sums`, in place. */
export function merge(sums: Sums, part: Sums): Sums {
  part.forEach((value, i) => {
    const other = sums[i]!;
    sums[i] = i === MIN ? Math.min(other, value) : i === MAX ? Math.max(other, value) : other + value;
  });
  return sums;
}

const magnitude = (re: number, im: number): number => (Number.isNaN(re) || Number.isNaN(im) ? NaN : Math.hypot(re, im));

const reals = (block: Block, dtype: DType): Float64Array =>
  isComplex(dtype) ? mapComplex(block, magnitude) : toDoubles(block);

function plainTotals(values: Float64Array): Totals {
  let [nans, positives, negatives, zeros, sum, absSum, squareSum] = [0, 0, 0, 0, 0, 0, 0];
  let [min, max] = [Infinity, -Infinity];
  for (let i = 0; i < values.length; i++) {
    const value = values[i]!;
    if (Number.isFinite(value)) {
      if (value === 0) zeros++;
      if (value < min) min = value;
      if (value > max) max = value;
      sum += value;
      absSum += Math.abs(value);
      squareSum += value * value;
    } else if (value > 0) positives++;
    else if (value < 0) negatives++;
    else nans++;
  }
  return [nans, positives, negatives, zeros, sum, absSum, squareSum, min, max];
}

function countBetween(values: Float64Array, low: number, high: number): Sums {
  let count = 0;
  for (let i = 0; i < values.length; i++) count += Number(values[i]! >= low) & Number(values[i]! <= high);
  return [count];
}

/** NumPy's `isclose`, given the distance between the two. */
export const isClose = (distance: number, reference: number, rtol: number, atol: number): boolean =>
  distance <= atol + rtol * Math.abs(reference) && Number.isFinite(reference);

function changeSums(values: Float64Array, previous: Float64Array, rtol: number, atol: number): Sums {
  let [differenceSum, previousSum, farCount] = [0, 0, 0];
  for (let i = 0; i < values.length; i++) {
    const distance = Math.abs(values[i]! - previous[i]!);
    differenceSum += distance;
    previousSum += Math.abs(previous[i]!);
    if (!isClose(distance, previous[i]!, rtol, atol) && values[i] !== previous[i]) farCount++;
  }
  return [differenceSum, previousSum, farCount];
}

function differenceTotals(values: Float64Array, others: Float64Array, rtol: number, atol: number): Sums {
  let [products, squares, close, otherSquares, unlike, largestShare, largest] = [0, 0, 0, 0, 0, 0, 0];
  for (let i = 0; i < values.length; i++) {
    const [value, other] = [values[i]!, others[i]!];
    if (Number.isFinite(value) && Number.isFinite(other)) {
      const distance = Math.abs(value - other);
      products += value * other;
      squares += value * value;
      otherSquares += other * other;
      if (isClose(distance, other, rtol, atol)) close++;
      if (distance > largest) largest = distance;
      if (other !== 0) largestShare = Math.max(largestShare, distance / Math.abs(other));
    } else if (Object.is(value, other)) close++;
    else unlike++;
  }
  return [products, squares, close, otherSquares, unlike, 0, 0, -largestShare, largest];
}

function overChunks(count: number, scan: (start: number, length: number) => Sums): Sums {
  const sums = scan(0, Math.min(CHUNK, count));
  for (let start = CHUNK; start < count; start += CHUNK) merge(sums, scan(start, Math.min(CHUNK, count - start)));
  return sums;
}

const suitsSimd = (tensor: DenseTensor): boolean => SIMD_TYPES.includes(storageType(tensor)) && isFloat(tensor.dtype);

function measureWith(read: ByteReader, measure: Measure, { tensor, previous = tensor }: Subject): Sums {
  const count = elementCount(tensor.shape);
  const stored = storageType(tensor);
  const values = (start: number, length: number) => reals(readBlock(tensor, read, start, length), tensor.dtype);
  const elements = { readers: [read], dtype: stored, count };
  switch (measure.name) {
    case 'range':
      if (suitsSimd(tensor)) return [simdCountBetween(elements, measure.low, measure.high)];
      return overChunks(count, (start, length) => countBetween(values(start, length), measure.low, measure.high));
    case 'change':
    case 'difference':
      return withReader(previous, (readPrevious) => {
        const [simd, plain] = measure.name === 'change' ? [simdChange, changeSums] : [simdDifference, differenceTotals];
        if (suitsSimd(tensor) && suitsSimd(previous) && storageType(previous) === stored) {
          return simd({ ...elements, readers: [read, readPrevious] }, measure.rtol, measure.atol);
        }
        return overChunks(count, (start, length) => {
          const before = toDoubles(readBlock(previous, readPrevious, start, length));
          return plain(values(start, length), before, measure.rtol, measure.atol);
        });
      });
    default: {
      const countsOnly = measure.name === 'nonFinite';
      if (suitsSimd(tensor)) return simdTotals(elements, countsOnly);
      if (countsOnly && !isInexact(stored)) {
        // Integers are always finite, but a file that is cut off must not pass as clean.
        return plainTotals(count > 0 ? values(count - 1, 1) : new Float64Array());
      }
      return overChunks(count, (start, length) => plainTotals(values(start, length)));
    }
  }
}

/** Measures a whole subject, in constant memory. Throws a UserError when a file cannot be read. */
export const measureSync = (measure: Measure, subject: Subject): Sums =>
  withReader(subject.tensor, (read) => measureWith(read, measure, subject));

export function tryMeasure(measure: Measure, subject: Subject): Outcome {
  try {
    return measureSync(measure, subject);
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  }
}
