/** Some devices give the largest value of a float type where others give an infinity. */
import type { DType, Reading } from './types';

// A table of statistics has six digits, so the bounds of the wide types are rounded down to as many.
const LIMITS: Partial<Record<DType, number>> = { float16: 65504, bfloat16: 3.38953e38, float32: 3.40282e38 };

export const PERHAPS_CLAMPED =
  'it holds the largest number of its type, which is an overflow on Ascend, and the dump does not name its device';

export const surelySaturates = (reading: Reading): boolean => 'saturates' in reading && reading.saturates === true;

/** The magnitude from which an element is or may be an overflow. Absent where only an infinity does. */
export const saturationOf = (reading: Reading): number | undefined =>
  'saturates' in reading && reading.saturates ? LIMITS[reading.dtype] : undefined;
