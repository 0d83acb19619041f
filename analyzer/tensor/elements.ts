/** Access to a few elements of a tensor of any size. Elements that were not dumped give a UserError. */
import { UserError } from '../common/errors';
import { fromTensor } from './arrays/array';
import { resolveIndex } from './arrays/indexing';
import { type Block, mapComplex, toDoubles } from './blocks';
import { isComplex } from './dtype';
import { formatBlock } from './format';
import { type DenseTensor, requireElements, subTensor } from './storage';
import { elementCount, type Tensor } from './types';

const MAX_PAGE = 2 ** 20;

function readPage(tensor: Tensor, start: number, count: number): Block {
  if (![start, count].every((value) => Number.isInteger(value) && value >= 0)) {
    throw new UserError(`Cannot read ${count} elements from position ${start}.`);
  }
  const length = Math.max(0, Math.min(count, elementCount(tensor.shape) - start));
  if (length > MAX_PAGE) throw new UserError(`At most ${MAX_PAGE} elements can be read at a time, not ${length}.`);
  return fromTensor(tensor).take({ start, length });
}

/** Up to `count` elements in C order, fewer at the end. 64-bit integers are rounded; complex ones give magnitudes. */
export function readElements(tensor: Tensor, start: number, count: number): Float64Array {
  const block = readPage(tensor, start, count);
  return isComplex(tensor.dtype) ? mapComplex(block, Math.hypot) : toDoubles(block);
}

/** The same elements as text, exact in every type. */
export const formatElements = (tensor: Tensor, start: number, count: number): string[] =>
  formatBlock(readPage(tensor, start, count), tensor.dtype);

/** `tensor[index]`. Nothing is read or copied. */
export function sliceFirstAxis(tensor: Tensor, index: number): DenseTensor {
  const [size, ...shape] = tensor.shape;
  if (size === undefined) throw new UserError('A tensor without dimensions cannot be indexed.');
  return subTensor(requireElements(tensor), resolveIndex(index, size) * elementCount(shape), shape);
}
