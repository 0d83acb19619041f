/** Arrays that are put together from several. */
import { UserError } from '../../common/errors';
import { allocate, placesPerElement } from '../blocks';
import { promote } from '../dtype';
import { formatShape } from '../format';
import { elementCount, sameShape } from '../types';
import { cast, checkResultSize, fromBlock, type LazyArray, toBlock } from './array';
import { normalizeAxis } from './views';

export async function concatenate(arrays: readonly LazyArray[], along: number, signal?: AbortSignal) {
  const [first] = arrays;
  if (!first) throw new UserError('There is nothing to join.');
  const axis = normalizeAxis(along, first.shape.length);
  const misfit = arrays.find(
    ({ shape }) => shape.length !== first.shape.length || !sameShape(shape.with(axis, 0), first.shape.with(axis, 0)),
  );
  if (misfit) {
    throw new UserError(`The shapes ${formatShape(first.shape)} and ${formatShape(misfit.shape)} cannot be joined.`);
  }
  const dtype = arrays.map((array) => array.dtype).reduce(promote);
  const shape = first.shape.with(
    axis,
    arrays.reduce((size, array) => size + array.shape[axis]!, 0),
  );
  checkResultSize(shape, 8 * placesPerElement(dtype));
  const joined = allocate(dtype, elementCount(shape)) as Float64Array;
  const rows = elementCount(shape.slice(0, axis));
  let column = 0;
  for (const array of arrays) {
    const block = (await toBlock(cast(array, dtype), signal)) as Float64Array;
    const width = block.length / rows;
    for (let row = 0; row < rows; row++) {
      joined.set(block.subarray(row * width, (row + 1) * width), (row * joined.length) / rows + column);
    }
    column += width;
  }
  return fromBlock(joined, dtype, shape);
}
