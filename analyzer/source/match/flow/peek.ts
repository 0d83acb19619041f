/** A look at the first few elements of a tensor: a constant, a condition, or enough to tell two values apart. */
import { UserError } from '../../../common/errors';
import { readElements } from '../../../tensor/elements';
import { elementCount, type Reading } from '../../../tensor/types';

const PEEKED = 64;

/** Absent when the elements cannot be read. The value's own reading reports why. */
export function peek(reading: Reading | undefined): number[] | undefined {
  if (!reading || reading.kind === 'missing') return undefined;
  if (reading.kind === 'summary') {
    const { min, max } = reading.statistics;
    return elementCount(reading.shape) === 1 && max !== undefined && min === max ? [max] : undefined;
  }
  try {
    return [...readElements(reading, 0, PEEKED)];
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

export function mayBeEqual(a: Reading | undefined, b: Reading | undefined): boolean {
  const left = peek(a);
  const right = left && peek(b);
  return !left || !right || left.every((element, i) => Object.is(element, right[i]));
}
