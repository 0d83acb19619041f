/** Work on whole lanes of an array: the runs of elements along an axis, held in memory. */
import { allocate, type Block, placesPerElement } from '../blocks';
import { pace } from '../pacing';
import { type DType, elementCount } from '../types';
import { checkResultSize, fromBlock, inMemory, type LazyArray, toBlock } from './array';
import { reshape, transpose } from './views';

export interface LaneWork {
  readonly dtype: DType;
  /** The number of results for each lane. */
  readonly size: number;
  /** `lane` is a copy, which may be changed. */
  fill(lane: Block, results: Block): void;
}

/** The result has the other axes, and then one for the results of each lane. */
export async function mapLanes(
  array: LazyArray,
  axes: readonly number[],
  work: LaneWork,
  signal?: AbortSignal,
): Promise<LazyArray> {
  const others = [...array.shape.keys()].filter((axis) => !axes.includes(axis));
  const shape = [...others.map((axis) => array.shape[axis]!), work.size];
  checkResultSize(shape, 8 * placesPerElement(work.dtype));
  const elements = await toBlock(transpose(await inMemory(array, signal), [...others, ...axes]), signal);
  const results = allocate(work.dtype, elementCount(shape));
  const count = elementCount(shape.slice(0, -1));
  const [length, size] = [elements.length / count, results.length / count];
  for (let i = 0; i < count; i++) {
    if (length > 256 || i % 256 === 0) await pace(signal);
    work.fill(elements.subarray(i * length, (i + 1) * length), results.subarray(i * size, (i + 1) * size));
  }
  return fromBlock(results, work.dtype, shape);
}

/** The same for one result in the place of each element. Without an axis, the array is flattened. */
export async function replaceLanes(
  array: LazyArray,
  axis: number | undefined,
  work: Omit<LaneWork, 'size'>,
  signal?: AbortSignal,
): Promise<LazyArray> {
  if (axis === undefined) return replaceLanes(reshape(array, [elementCount(array.shape)]), 0, work, signal);
  const mapped = await mapLanes(array, [axis], { ...work, size: array.shape[axis]! }, signal);
  const last = array.shape.length - 1;
  return transpose(mapped, [...Array(last).keys()].toSpliced(axis, 0, last));
}
