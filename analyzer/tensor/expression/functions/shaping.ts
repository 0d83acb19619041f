/** Functions that rearrange elements, or pick some. */
import { UserError } from '../../../common/errors';
import { cast, checkResultSize, counting, fromBlock, type LazyArray, scalar } from '../../arrays/array';
import { binary, compare, where } from '../../arrays/elementwise';
import { type Index, indexArray, truePositions } from '../../arrays/indexing';
import { concatenate } from '../../arrays/joining';
import { reduce } from '../../arrays/reductions';
import { axesOf, broadcastShape, broadcastTo, flatten, normalizeAxes, reshape } from '../../arrays/views';
import { transpose, view } from '../../arrays/views';
import { formatShape } from '../../format';
import { elementCount, sameShape, type Shape } from '../../types';
import { iterate } from '../iteration';
import { toArray, toInteger, toIntegers, toOperand, toShape, truth } from '../operands';
import { type Builtins, type Call, define } from './builtin';

const ALL: Index = { kind: 'slice' };

const along = (array: LazyArray, axis: number, index: Index, signal?: AbortSignal): Promise<LazyArray> =>
  indexArray(array, [...Array<Index>(axis).fill(ALL), index], signal);

function squeeze(call: Call): LazyArray {
  const { shape } = call.x;
  const axes = call.optional('axis', (axis) => normalizeAxes(toIntegers(axis), shape.length));
  if (axes?.some((axis) => shape[axis] !== 1)) throw new UserError('Only an axis of size 1 can be squeezed out.');
  const kept = shape.filter((size, i) => (axes ? !axes.includes(i) : size !== 1));
  return reshape(call.x, kept);
}

function expand(array: LazyArray, axes: readonly number[]): LazyArray {
  const added = normalizeAxes(axes, array.shape.length + axes.length).sort((a, b) => a - b);
  return reshape(
    array,
    added.reduce((shape, axis) => shape.toSpliced(axis, 0, 1), array.shape),
  );
}

function flip(call: Call): Promise<LazyArray> {
  const axes = call.optional('axis', (axis) => normalizeAxes(toIntegers(axis), call.x.shape.length));
  const indices = call.x.shape.map((_, i): Index => ({ kind: 'slice', step: axes?.includes(i) === false ? 1 : -1 }));
  return indexArray(call.x, indices);
}

function broadcast(call: Call): LazyArray {
  const shape = toShape(call.operand('shape'));
  if (sameShape(broadcastShape([call.x.shape, shape]), shape)) return broadcastTo(call.x, shape);
  throw new UserError(`The shape ${formatShape(call.x.shape)} does not broadcast to ${formatShape(shape)}.`);
}

/** Of the first two axes. It becomes the last. */
function diagonal(array: LazyArray): LazyArray {
  const [rows, columns, ...rest] = axesOf(array.shape);
  if (!rows || !columns) throw new UserError('A diagonal needs two dimensions.');
  return view(array, 0, [...rest, { size: Math.min(rows.size, columns.size), stride: rows.stride + columns.stride }]);
}

/** For each place of a matrix, how far it lies above the diagonal. */
export const aboveDiagonal = (rows: number, columns: number): LazyArray =>
  binary('subtract', counting([columns]), counting([rows, 1]));

function triangle(test: '<=' | '>=', call: Call): LazyArray {
  const { shape, dtype } = call.x;
  if (shape.length === 0) throw new UserError('A single number has no triangle.');
  const offsets = aboveDiagonal(shape.at(-2) ?? shape[0]!, shape.at(-1)!);
  return where(compare(test, offsets, scalar(call.optional('k', toInteger) ?? 0)), call.x, scalar(0, dtype));
}

async function partsOf(call: Call): Promise<LazyArray[]> {
  const items = await iterate(call.operand('x'), call.signal);
  return items.map((item, i) => toArray(toOperand(item, `Item ${i}`)));
}

/** One array of indices for each axis. */
const unravel = (positions: LazyArray, shape: Shape): LazyArray[] =>
  axesOf(shape).map(({ size, stride }) =>
    cast(binary('mod', binary('floor_divide', positions, scalar(stride)), scalar(size)), 'int64'),
  );

async function flatNonzero(array: LazyArray, signal?: AbortSignal): Promise<LazyArray> {
  const positions = await truePositions(cast(array, 'bool'), signal);
  return fromBlock(positions, 'float64', [positions.length]);
}

async function nonzero(array: LazyArray, call: Call) {
  if (array.shape.length === 0) throw new UserError('A single number has no indices.');
  return call.sequence('tuple', unravel(await flatNonzero(array, call.signal), array.shape));
}

async function argwhere({ x, signal }: Call): Promise<LazyArray> {
  const positions = await flatNonzero(x, signal);
  const shape = [positions.shape[0]!, x.shape.length];
  checkResultSize(shape, 8);
  const columns = unravel(reshape(positions, [shape[0]!, 1]), x.shape);
  return columns.length > 0 ? concatenate(columns, 1, signal) : broadcastTo(scalar(0, 'int64'), shape);
}

async function unravelIndex(call: Call) {
  const shape = toShape(call.operand('shape'));
  const positions = await indexArray(counting([elementCount(shape)]), [call.x], call.signal);
  if (truth(await reduce('any', compare('<', call.x, scalar(0)), {}))) throw new UserError('An index is negative.');
  return call.sequence('tuple', unravel(positions, shape));
}

function takeAlongAxis(call: Call): Promise<LazyArray> {
  const [axis, indices] = [call.axis(), call.array('indices')];
  const x = axis === undefined ? flatten(call.x) : call.x;
  if (indices.shape.length !== x.shape.length) throw new UserError('The indices need as many dimensions as x.');
  const others = x.shape.map((size, i) => cast(counting(x.shape.map((_, k) => (k === i ? size : 1))), 'int64'));
  return indexArray(x, others.with(axis ?? 0, indices), call.signal);
}

async function difference(call: Call): Promise<LazyArray> {
  const [axis, order] = [call.axis(-1) ?? 0, call.optional('n', toInteger) ?? 1];
  if (order < 0 || order > 8) throw new UserError('n must lie between 0 and 8.');
  let array = call.x;
  for (let i = 0; i < order; i++) {
    const later = await along(array, axis, { kind: 'slice', start: 1 });
    const earlier = await along(array, axis, { kind: 'slice', stop: -1 });
    array = array.dtype === 'bool' ? compare('!=', later, earlier) : binary('subtract', later, earlier);
  }
  return array;
}

/** Each element of the result is one of `x`, whatever their values are. */
export const REARRANGEMENTS: Builtins = {
  reshape: define('x *shape', (call) => reshape(call.x, toIntegers(call.operand('shape')))),
  transpose: define('x *axes?', (call) => transpose(call.x, call.optional('axes', toIntegers))),
  swapaxes: define('x axis1 axis2', (call) => {
    const [a = 0, b = 0] = [call.axis(0, 'axis1'), call.axis(0, 'axis2')];
    return transpose(call.x, [...call.x.shape.keys()].with(a, b).with(b, a));
  }),
  moveaxis: define('x source destination', (call) => {
    const [from = 0, to = 0] = [call.axis(0, 'source'), call.axis(0, 'destination')];
    return transpose(call.x, [...call.x.shape.keys()].toSpliced(from, 1).toSpliced(to, 0, from));
  }),
  flatten: define('x', ({ x }) => flatten(x)),
  squeeze: define('x axis?', squeeze),
  expand_dims: define('x axis', (call) => expand(call.x, toIntegers(call.operand('axis')))),
  broadcast_to: define('x shape', broadcast),
  flip: define('x axis?', flip),
  diagonal: define('x', ({ x }) => diagonal(x)),
  take: define('x indices axis?', (call) => {
    const axis = call.axis();
    return along(axis === undefined ? flatten(call.x) : call.x, axis ?? 0, call.array('indices'), call.signal);
  }),
  take_along_axis: define('x indices axis', takeAlongAxis),
  copy: define('x', ({ x }) => x),
};

/** The same for several tensors. */
export const JOINS: Builtins = {
  concatenate: define('x axis?', async (call) => {
    const parts = await partsOf(call);
    const axis = call.has('axis') ? call.optional('axis', toInteger) : 0;
    return concatenate(axis === undefined ? parts.map(flatten) : parts, axis ?? 0, call.signal);
  }),
  stack: define('x axis?', async (call) => {
    const axis = call.optional('axis', toInteger) ?? 0;
    const parts = (await partsOf(call)).map((part) => expand(part, [axis]));
    return concatenate(parts, axis, call.signal);
  }),
};

export const SHAPING: Builtins = {
  ...REARRANGEMENTS,
  ...JOINS,
  diag: define('x', ({ x }) => {
    if (x.shape.length === 2) return diagonal(x);
    if (x.shape.length !== 1) throw new UserError('diag needs one or two dimensions.');
    return where(aboveDiagonal(x.shape[0]!, x.shape[0]!), scalar(0, x.dtype), x);
  }),
  trace: define('x', ({ x, signal }) => reduce('sum', diagonal(x), { axes: [-1], signal })),
  tril: define('x k?', (call) => triangle('<=', call)),
  triu: define('x k?', (call) => triangle('>=', call)),
  diff: define('x n? axis?', difference),
  where: define('condition x? y?', (call) => {
    if (call.has('x') !== call.has('y')) throw new UserError('where() takes a condition alone, or with two values.');
    const condition = call.array('condition');
    return call.has('x') ? where(condition, call.x, call.array('y')) : nonzero(condition, call);
  }),
  nonzero: define('x', (call) => nonzero(call.x, call)),
  flatnonzero: define('x', async ({ x, signal }) => cast(await flatNonzero(x, signal), 'int64')),
  argwhere: define('x', argwhere),
  unravel_index: define('x shape', unravelIndex),
};
