/** The texts by which measurements are kept in the cache. Changing one calls for a new format version. */
import type { Measure, Sums } from '../kernels/measures';
import { storageType } from '../storage';
import { elementCount, type StoredTensor } from '../types';

export function measureKey(measure: Measure): string {
  if ('low' in measure) return `${measure.name} ${measure.low} ${measure.high}`;
  return 'rtol' in measure ? `${measure.name} ${measure.rtol} ${measure.atol}` : measure.name;
}

/** The keys of the results that answer a measure. The statistics begin with the counts of NaN and infinity. */
export const answeringKeys = (measure: Measure): string[] =>
  measure.name === 'nonFinite' ? ['statistics', measure.name] : [measureKey(measure)];

/** Which of its file's elements a tensor has, and how they are read. */
export const extentKey = (tensor: StoredTensor): string =>
  [tensor.offset, elementCount(tensor.shape), tensor.dtype, storageType(tensor), JSON.stringify(tensor.tiling)].join();

/** Exact, also for the NaN and infinities that JSON lacks. */
export const encodeSums = (sums: Sums): string => sums.map((sum) => (Object.is(sum, -0) ? '-0' : sum)).join();

export const decodeSums = (text: string): Sums => text.split(',').map(Number);
