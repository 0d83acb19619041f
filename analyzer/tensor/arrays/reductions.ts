/** Reductions along any axes. They stream their operand once or twice, and hold only the result in memory. */
import { UserError } from '../../common/errors';
import { allocate, type Block, type Cells, placesPerElement, toDoubles } from '../blocks';
import { isComplex, isInexact, isInteger, isWide, promote } from '../dtype';
import { BYTES_PER_ELEMENT, type DType, elementCount, type Shape } from '../types';
import { cast, checkResultSize, chunks, fromBlock, type LazyArray, scalar, toBlock } from './array';
import { binary, compare, unary, where } from './elementwise';
import { accumulation, totalType } from './running';
import { fromStatistics } from './shortcuts';
import { axesOf, broadcastTo, normalizeAxes, reshape, sourcePositions } from './views';

/** A reduction's axes. Results have `shape`, in which the reduced axes are kept with size 1. */
interface Plan {
  readonly shape: Shape;
  /** The number of elements that go into each result. */
  readonly length: number;
  readonly ddof: number;
  readonly signal?: AbortSignal;
}

type Reduction = (array: LazyArray, plan: Plan) => Promise<LazyArray>;

/** Passes each chunk to `add`, with the result slot of each of its elements. */
async function fold(array: LazyArray, plan: Plan, add: (block: Block, slots: Float64Array) => void): Promise<void> {
  const axes = axesOf(plan.shape).map(({ size, stride }, i) => ({
    size: array.shape[i]!,
    stride: size === 1 ? 0 : stride,
  }));
  let zeros: Float64Array | undefined;
  for await (const { block, start } of chunks(array, plan.signal)) {
    const length = block.length / placesPerElement(array.dtype);
    if (elementCount(plan.shape) === 1) add(block, (zeros ??= new Float64Array(length)));
    else add(block, sourcePositions(axes, 0, { start, length }));
  }
}

function accumulator(dtype: DType, plan: Plan): Block {
  checkResultSize(plan.shape, 8 * placesPerElement(dtype));
  return allocate(dtype, elementCount(plan.shape));
}

const inDoubles = (array: LazyArray): LazyArray => cast(array, promote(array.dtype, 'float64'));

const sum: Reduction = async (array, plan) => {
  const dtype = isInexact(array.dtype) ? promote(array.dtype, 'float64') : totalType(array.dtype);
  if (isWide(array.dtype)) {
    // A total that would wrap around is given as a float.
    const rough = await sum(inDoubles(array), plan);
    const totals = toDoubles(rough.take({ start: 0, length: elementCount(plan.shape) }));
    if (totals.some((total) => Math.abs(total) >= 2 ** (dtype === 'int64' ? 63 : 64))) return rough;
  }
  // Doubles add narrow integers exactly, and much faster than bigints.
  const input = isInteger(array.dtype) && BYTES_PER_ELEMENT[array.dtype] >= 4 ? cast(array, dtype) : inDoubles(array);
  const totals = accumulator(input.dtype, plan);
  const shift = placesPerElement(dtype) - 1;
  await fold(input, plan, (block, slots) => {
    if (totals instanceof Float64Array && totals.length === 1) {
      // A subtotal for each chunk keeps the rounding error of a long sum small.
      let subtotal = 0;
      for (let i = 0; i < block.length; i++) subtotal += block[i] as number;
      totals[0]! += subtotal;
    } else if (totals instanceof Float64Array) {
      for (let i = 0; i < block.length; i++) totals[(slots[i >> shift]! << shift) + (i & shift)]! += block[i] as number;
    } else {
      for (let i = 0; i < block.length; i++) totals[slots[i]!]! += block[i] as bigint;
    }
  });
  return cast(fromBlock(totals, input.dtype, plan.shape), dtype);
};

/** As in NumPy, a product stays in the type of its floats, and so can overflow or vanish. */
const prod: Reduction = async (array, plan) => {
  const dtype = totalType(array.dtype);
  const totals = await toBlock(broadcastTo(scalar(1, dtype), plan.shape), plan.signal);
  const multiply = accumulation('multiply', dtype === 'float16' ? 'float32' : dtype);
  await fold(cast(array, dtype), plan, (block, slots) => {
    for (let i = 0; i < block.length / placesPerElement(dtype); i++) multiply(totals, slots[i]!, block, i);
  });
  return cast(fromBlock(totals, dtype === 'float16' ? 'float32' : dtype, plan.shape), dtype);
};

/** The first smallest or largest element, or its index. A NaN wins unless it is skipped. */
function extreme(largest: boolean, answer: 'value' | 'index', skipNaN = false): Reduction {
  return async (array, plan) => {
    if (isComplex(array.dtype)) throw new UserError('Complex numbers have no order. Take abs() first.');
    if (plan.length === 0) throw new UserError('An empty tensor has no smallest or largest element.');
    const best: Cells = accumulator(array.dtype, plan);
    const [seen, indices] = [new Float64Array(best.length), new Float64Array(answer === 'index' ? best.length : 0)];
    await fold(array, plan, (block, slots) => {
      for (let i = 0; i < block.length; i++) {
        const slot = slots[i]!;
        const value = block[i]!;
        const held = best[slot]!;
        const index = seen[slot]!++;
        const wins = Number.isNaN(held)
          ? skipNaN
          : Number.isNaN(value)
            ? !skipNaN
            : largest
              ? value > held
              : value < held;
        if (index > 0 && !wins) continue;
        best[slot] = value;
        if (answer === 'index') indices[slot] = index;
      }
    });
    if (answer === 'index') return cast(fromBlock(indices, 'float64', plan.shape), 'int64');
    return fromBlock(best as Block, array.dtype, plan.shape);
  };
}

const countNonzero: Reduction = (array, plan) => sum(cast(array, 'bool'), plan);
const zeroNaNs = (values: LazyArray, source: LazyArray) => where(unary('isnan', source), scalar(0), values);

async function counted(array: LazyArray, plan: Plan, skipNaN: boolean): Promise<LazyArray> {
  return skipNaN ? sum(unary('invert', unary('isnan', array)), plan) : scalar(plan.length);
}

function squared(array: LazyArray): LazyArray {
  const size = isComplex(array.dtype) ? unary('abs', array) : array;
  return binary('multiply', size, size);
}

function mean(skipNaN: boolean): Reduction {
  return async (array, plan) => {
    const total = await sum(skipNaN ? zeroNaNs(array, array) : inDoubles(array), plan);
    return binary('divide', total, await counted(array, plan, skipNaN));
  };
}

function variance(skipNaN: boolean): Reduction {
  return async (array, plan) => {
    const squares = squared(binary('subtract', inDoubles(array), await mean(skipNaN)(array, plan)));
    const total = await sum(skipNaN ? zeroNaNs(squares, array) : squares, plan);
    const freedom = binary('subtract', await counted(array, plan, skipNaN), scalar(plan.ddof));
    return binary('divide', total, binary('maximum', freedom, scalar(0)));
  };
}

function rootOf(reduction: Reduction): Reduction {
  return async (array, plan) => unary('sqrt', await reduction(array, plan));
}

/** A row added here becomes a function and a method of the expression language. */
export const REDUCTIONS = {
  sum,
  prod,
  mean: mean(false),
  var: variance(false),
  std: rootOf(variance(false)),
  min: extreme(false, 'value'),
  max: extreme(true, 'value'),
  argmin: extreme(false, 'index'),
  argmax: extreme(true, 'index'),
  any: async (array, plan) => compare('>', await countNonzero(array, plan), scalar(0)),
  all: async (array, plan) => compare('==', await countNonzero(array, plan), scalar(plan.length)),
  count_nonzero: countNonzero,
  norm: rootOf((array, plan) => sum(squared(inDoubles(array)), plan)),
  nansum: (array, plan) => sum(isInexact(array.dtype) ? zeroNaNs(array, array) : array, plan),
  nanmean: mean(true),
  nanvar: variance(true),
  nanstd: rootOf(variance(true)),
  nanmin: extreme(false, 'value', true),
  nanmax: extreme(true, 'value', true),
} satisfies Record<string, Reduction>;

export type ReductionName = keyof typeof REDUCTIONS;

export interface ReduceOptions {
  /** All axes when absent. */
  readonly axes?: readonly number[];
  readonly keepdims?: boolean;
  readonly ddof?: number;
  readonly signal?: AbortSignal;
}

export async function reduce(name: ReductionName, array: LazyArray, options: ReduceOptions): Promise<LazyArray> {
  const { keepdims, ddof = 0, signal } = options;
  const axes = options.axes ? normalizeAxes(options.axes, array.shape.length) : [...array.shape.keys()];
  const shape = array.shape.map((size, i) => (axes.includes(i) ? 1 : size));
  const length = elementCount(axes.map((axis) => array.shape[axis]!));
  const known = elementCount(shape) === 1 && ddof === 0 ? await fromStatistics(name, array, signal) : undefined;
  const result = known ?? (await REDUCTIONS[name](array, { shape, length, ddof, signal }));
  return reshape(result, keepdims ? shape : shape.filter((_, i) => !axes.includes(i)));
}
