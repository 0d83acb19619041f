/** Sums of products. `matmul`, `dot` and their kin are all written as `einsum`. */
import { UserError } from '../../common/errors';
import { isComplex, isFloat, isInexact, promote } from '../dtype';
import { formatShape } from '../format';
import { pace } from '../pacing';
import { elementCount } from '../types';
import { cast, checkResultSize, fromBlock, inMemory, type LazyArray, MAX_HELD } from './array';
import { binary } from './elementwise';
import { reduce } from './reductions';
import { axesOf, broadcastShape, reshape, view } from './views';

/** A letter of the subscripts, or for an axis that is broadcast, its distance from the last such axis. */
type Label = string | number;

interface Factor {
  readonly array: LazyArray;
  readonly labels: readonly Label[];
}

/** The factors, and the axes that the result keeps. All others are summed over. */
export interface Contraction {
  readonly factors: readonly Factor[];
  readonly kept: readonly Label[];
}

const MAX_MULTIPLICATIONS = 2 ** 33;
/** Elements of each factor that are multiplied without a pause. */
const TILE = 2 ** 16;

const batchLabels = (count: number): number[] => Array.from({ length: count }, (_, i) => count - i);
const labelsOf = (factors: readonly Factor[]): Label[] => factors.flatMap(({ labels }) => labels);

/** Reads subscripts such as `bij,bjk->bik`. */
export function parseSubscripts(subscripts: string, arrays: readonly LazyArray[]): Contraction {
  const misuse = (cause: string) => new UserError(`The subscripts '${subscripts}' ${cause}.`);
  const [inputs = '', output, extra] = subscripts.replaceAll(' ', '').split('->');
  const terms = inputs.split(',');
  if (extra !== undefined || [...terms, output ?? ''].some((term) => !/^[a-z]*(\.\.\.)?[a-z]*$/i.test(term))) {
    throw misuse("are not of the form 'ij,jk->ik'");
  }
  if (terms.length !== arrays.length) throw misuse(`are for ${terms.length} operands, not ${arrays.length}`);
  const spell = (term: string, batch: readonly Label[]): Label[] =>
    [...term.replace('...', '.')].flatMap((letter) => (letter === '.' ? batch : letter));
  const factors = arrays.map((array, i) => {
    const labels = spell(terms[i]!, batchLabels(Math.max(0, array.shape.length - spell(terms[i]!, []).length)));
    if (labels.length !== array.shape.length) throw misuse(`do not fit the shape ${formatShape(array.shape)}`);
    return { array, labels };
  });
  const all = labelsOf(factors);
  const batch = batchLabels(Math.max(0, ...all.filter((label) => typeof label === 'number')));
  const single = all.filter((label) => typeof label === 'string' && all.indexOf(label) === all.lastIndexOf(label));
  const kept = output === undefined ? [...batch, ...single.sort()] : spell(output, batch);
  if (kept.some((label, i) => !all.includes(label) || kept.indexOf(label) < i)) {
    throw misuse('have a letter in the result that is repeated, or in no operand');
  }
  if (batch.some((label) => !kept.includes(label))) throw misuse("need '...' in the result");
  return { factors, kept };
}

function checkInner(a: LazyArray, b: LazyArray, first: number, second: number): void {
  const [left, right] = [a.shape.at(first), b.shape.at(second)];
  if (left !== undefined && left === right) return;
  const cause = left === undefined || right === undefined ? 'a single number is no matrix' : `${left} is not ${right}`;
  throw new UserError(`The shapes ${formatShape(a.shape)} and ${formatShape(b.shape)} cannot be multiplied: ${cause}.`);
}

export function matmulOf(a: LazyArray, b: LazyArray): Contraction {
  checkInner(a, b, -1, b.shape.length > 1 ? -2 : -1);
  const [left, right] = [a.shape.length > 1 ? '...i' : '', b.shape.length > 1 ? 'k' : ''];
  const result = `...${left.slice(3)}${right}`;
  return parseSubscripts(`${left}j,${right && '...'}j${right}->${result}`, [a, b]);
}

/** Sums over each pair of an axis of `a` and one of `b`. Axes count from 0. */
export function tensordotOf(a: LazyArray, b: LazyArray, pairs: readonly (readonly [number, number])[]): Contraction {
  for (const [first, second] of pairs) checkInner(a, b, first, second);
  const factors = [a, b].map((array, side) => ({
    array,
    labels: array.shape.map((_, axis) => {
      const pair = pairs.findIndex((each) => each[side] === axis);
      return pair < 0 ? `${side}:${axis}` : `${pair}`;
    }),
  }));
  return { factors, kept: labelsOf(factors).filter((label) => String(label).includes(':')) };
}

/** The factor with its axes in that order, and size 1 for those that it lacks. A repeated label takes a diagonal. */
function arrange({ array, labels }: Factor, order: readonly Label[]): LazyArray {
  const own = axesOf(array.shape);
  const axes = order.map((label) => {
    const same = own.filter((_, i) => labels[i] === label);
    if (same.some(({ size }) => size !== same[0]!.size)) {
      throw new UserError(`The axes '${label}' of ${formatShape(array.shape)} differ in size.`);
    }
    return { size: same[0]?.size ?? 1, stride: same.reduce((total, { stride }) => total + stride, 0) };
  });
  return view(array, 0, axes);
}

/** The factors, ready to be multiplied by broadcasting. The axes that the result keeps come first. */
export function lineUp({ factors, kept }: Contraction): LazyArray[] {
  const order = [...new Set([...kept, ...labelsOf(factors)])];
  return factors.map((factor) => arrange(factor, order));
}

/** `a` has shape (batches, rows, length) and `b` (batches, columns, length). */
async function multiplyRows(a: LazyArray, b: LazyArray, signal?: AbortSignal): Promise<Float64Array> {
  const [[batches, rows, length], [, columns]] = [a.shape as [number, number, number], b.shape as [number, number]];
  const result = new Float64Array(batches * rows * columns);
  const span = Math.min(length, TILE);
  const count = Math.floor(TILE / Math.max(span, 256));
  const tile = (array: LazyArray, row: number, end: number, from: number, width: number) =>
    array.take({
      start: row * length + from,
      length: (Math.min(count, end - row) - 1) * length + width,
    }) as Float64Array;
  for (let batch = 0; batch < batches; batch++) {
    for (let from = 0; from < length; from += span) {
      const width = Math.min(span, length - from);
      for (let row = batch * rows; row < (batch + 1) * rows; row += count) {
        const x = tile(a, row, (batch + 1) * rows, from, width);
        for (let column = 0; column < columns; column += count) {
          await pace(signal);
          const y = tile(b, batch * columns + column, (batch + 1) * columns, from, width);
          addProducts(x, y, width, result.subarray(row * columns + column), columns);
        }
      }
    }
  }
  return result;
}

function addProducts(x: Float64Array, y: Float64Array, width: number, totals: Float64Array, stride: number): void {
  for (let i = 0, row = 0; i < x.length; i += width, row += stride) {
    for (let j = 0, at = row; j < y.length; j += width, at++) {
      let total = 0;
      for (let k = 0; k < width; k++) total += x[i + k]! * y[j + k]!;
      totals[at]! += total;
    }
  }
}

/** Of one or two factors of one type. */
async function contractPair(contraction: Contraction, signal?: AbortSignal): Promise<Factor> {
  const { factors, kept } = contraction;
  const lined = lineUp(contraction);
  const shape = broadcastShape(lined.map((array) => array.shape));
  checkResultSize(shape.slice(0, kept.length), 8);
  if (elementCount(shape) > MAX_MULTIPLICATIONS) {
    throw new UserError(`A product is limited to ${MAX_MULTIPLICATIONS} multiplications. Slice its operands.`);
  }
  const [a, b] = lined as [LazyArray, LazyArray?];
  const summed = [...shape.keys()].slice(kept.length);
  if (!b || !isFloat(a.dtype) || summed.some((axis) => a.shape[axis] !== b.shape[axis])) {
    const total = await reduce('sum', b ? binary('multiply', a, b) : a, { axes: summed, signal });
    return { array: cast(total, a.dtype), labels: kept };
  }
  const sizeOf = (labels: readonly Label[]) => labels.map((label) => shape[kept.indexOf(label)]!);
  const shared = kept.filter((_, i) => a.shape[i] === b.shape[i]);
  const own = [a, b].map((array) => kept.filter((label, i) => !shared.includes(label) && array.shape[i] !== 1));
  const inner = [...new Set(labelsOf(factors))].filter((label) => !kept.includes(label));
  const matrices = [];
  for (const [i, factor] of factors.entries()) {
    const sizes = [sizeOf(shared), sizeOf(own[i]!), shape.slice(kept.length)].map(elementCount);
    matrices.push(await held(reshape(arrange(factor, [...shared, ...own[i]!, ...inner]), sizes), signal));
  }
  const labels = [...shared, ...own.flat()];
  return { array: fromBlock(await multiplyRows(matrices[0]!, matrices[1]!, signal), a.dtype, sizeOf(labels)), labels };
}

/** A factor is read many times, so it is computed once if it fits into memory. */
const held = async (array: LazyArray, signal?: AbortSignal): Promise<LazyArray> =>
  elementCount(array.shape) * (isComplex(array.dtype) ? 2 : 1) <= MAX_HELD ? inMemory(array, signal) : array;

/** Floats are added up in float64, and rounded to their type at the end. */
export async function contract({ factors, kept }: Contraction, signal?: AbortSignal): Promise<LazyArray> {
  const dtype = factors.map(({ array }) => array.dtype).reduce(promote);
  const wide = isInexact(dtype) ? promote(dtype, 'float64') : dtype;
  const rest: Factor[] = [];
  for (const { array, labels } of factors) rest.push({ array: await held(cast(array, wide), signal), labels });
  let product = rest.shift()!;
  do {
    const pair = [product, ...rest.splice(0, 1)];
    const needed = new Set([...kept, ...labelsOf(rest)].filter((label) => labelsOf(pair).includes(label)));
    product = await contractPair({ factors: pair, kept: [...needed] }, signal);
  } while (rest.length > 0);
  return cast(arrange(product, kept), dtype);
}
