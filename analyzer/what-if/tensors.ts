/** Comparing and reshaping what-if values. */
import { chunks, fromTensor, scalar, type LazyArray } from '../tensor/arrays/array';
import { broadcastTo } from '../tensor/arrays/views';
import { toDoubles } from '../tensor/blocks';
import { elementCount, statistics } from '../tensor';
import type { DenseTensor, DType, Missing, Reading, Shape, StoredTensor } from '../tensor';

/** What stands in a recorded value's place: another tensor, or why none could be computed. Undefined is no change. */
export type Change = StoredTensor | Missing | undefined;

export const isDense = (reading: Reading | undefined): reading is DenseTensor =>
  reading?.kind === 'stored' || reading?.kind === 'inline';

export const filled = (value: number, dtype: DType, shape: Shape): LazyArray =>
  broadcastTo(scalar(value, dtype), shape);

export const inShape = <T extends Reading | undefined>(reading: T, shape: Shape | undefined): T =>
  isDense(reading) && shape && elementCount(shape) === elementCount(reading.shape) ? { ...reading, shape } : reading;

async function everyPair(a: DenseTensor, b: DenseTensor, holds: (x: number, y: number) => boolean): Promise<boolean> {
  if (elementCount(a.shape) !== elementCount(b.shape)) return false;
  const other = fromTensor(b);
  const places = a.dtype.startsWith('complex') ? 2 : 1;
  for await (const { block, start } of chunks(fromTensor(a))) {
    const theirs = toDoubles(other.take({ start, length: block.length / places }));
    if (!toDoubles(block).every((x, i) => x === theirs[i] || Object.is(x, theirs[i]) || holds(x, theirs[i]!)))
      return false;
  }
  return true;
}

export const areEqual = async (a: Reading, b: Reading): Promise<boolean> =>
  isDense(a) && isDense(b) && a.dtype === b.dtype && (await everyPair(a, b, () => false));

/** Another device, or another number of threads, adds up in another order. */
const TOLERANCES: Partial<Record<DType, number>> = {
  float16: 4e-3,
  bfloat16: 3e-2,
  float32: 1e-5,
  complex64: 1e-5,
  float64: 1e-12,
  complex128: 1e-12,
};

/** Whether a rerun differs by rounding alone, measured against the largest recorded element. */
export async function reproduces(rerun: DenseTensor, recorded: DenseTensor): Promise<boolean> {
  const { min = 0, max = 0 } = await statistics(recorded);
  const allowed = (TOLERANCES[recorded.dtype] ?? 0) * Math.max(Math.abs(min), Math.abs(max));
  return everyPair(rerun, recorded, (x, y) => Number.isFinite(y) && Math.abs(x - y) <= allowed);
}

export async function isFiniteTensor(tensor: DenseTensor): Promise<boolean> {
  const { nanCount, positiveInfCount, negativeInfCount } = await statistics(tensor);
  return !nanCount && !positiveInfCount && !negativeInfCount;
}
