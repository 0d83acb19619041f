/** What the commonest kernels compute, so that a file which may mislead can be tested against their results. */
import type { GraphNode } from '../../../run/graph';
import type { Paged } from '../../common/paged';
import { elementCount, type Shape } from '../../../tensor/types';

/** The terms whose sum is the result's element at a position. Absent for a form of the kernel that is not covered. */
type Kernel = (
  node: GraphNode,
  position: number[],
  first: Paged,
  second?: Paged,
  third?: Paged,
) => number[] | undefined;

const range = (length: number): number[] => Array.from({ length }, (_, i) => i);

export const positionOf = (index: number, shape: Shape): number[] =>
  shape.map((size, axis) => Math.floor(index / elementCount(shape.slice(axis + 1))) % size);

/** The element at a position, after broadcasting. NaN if the shape does not fit, as where a graph omits a reshape. */
const pick = (tensor: Paged, position: readonly number[]): number =>
  tensor.at(
    tensor.shape.reduce((index, size, axis, { length }) => {
      const place = size === 1 ? 0 : (position.at(axis - length) ?? NaN);
      return place < size ? index * size + place : NaN;
    }, 0),
  );

/** Older versions keep a setting in an attribute, and newer ones in an operand. */
const setting = ({ attributes, operands }: GraphNode, name: string, position = Infinity): number[] =>
  [attributes[name] ?? operands[position]?.node.literal ?? NaN].flat().map(Number);

const elementwise =
  (terms: (a: number, b: number) => number[]): Kernel =>
  (_, position, a, b) =>
    terms(pick(a, position), b ? pick(b, position) : NaN);

const product: Kernel = (node, position, a, b, bias) => {
  const isFused = node.type.includes('Bias');
  const [turnsA, turnsB] = ['transpose_a', 'transpose_b'].map(
    (name, i) => setting(node, name, (isFused ? 3 : 2) + i)[0],
  );
  if (!b || Number.isNaN(turnsA) || Number.isNaN(turnsB)) return undefined;
  const [batch, [row = 0, column = 0]] = [position.slice(0, -2), position.slice(-2)];
  const terms = range(a.shape.at(turnsA ? -2 : -1) ?? 0).map(
    (i) =>
      pick(a, [...batch, ...(turnsA ? [i, row] : [row, i])]) *
      pick(b, [...batch, ...(turnsB ? [column, i] : [i, column])]),
  );
  if (isFused) terms.push(bias?.at(column) ?? NaN);
  return node.type.includes('Relu') && terms.reduce((sum, term) => sum + term) < 0 ? undefined : terms;
};

const convolution: Kernel = (node, [image = 0, filter = 0, y = 0, x = 0], input, weight) => {
  const [, channels = 0, height = 0, width = 0] = weight?.shape ?? [];
  const [, given, rows = 0, columns = 0] = input.shape;
  const [top = NaN, , left = NaN] = setting(node, 'pad_list');
  const [down = NaN, across = NaN] = setting(node, 'stride').slice(-2);
  const isPlain = node.attributes['format'] === 'NCHW' && setting(node, 'dilation').every((gap) => gap === 1);
  if (!weight || given !== channels || !isPlain) return undefined;
  return range(channels * height * width).map((index) => {
    const [channel = 0, i = 0, j = 0] = positionOf(index, [channels, height, width]);
    const [row, column] = [y * down + i - top, x * across + j - left];
    const isPadding = row < 0 || row >= rows || column < 0 || column >= columns;
    return isPadding ? 0 : pick(input, [image, channel, row, column]) * pick(weight, [filter, channel, i, j]);
  });
};

const reduction: Kernel = (node, position, a) => {
  const axes = setting(node, 'axis', 1).map((axis) => (axis < 0 ? axis + a.shape.length : axis));
  const sizes = a.shape.filter((_, axis) => axes.includes(axis));
  const kept = position.length === a.shape.length ? position.filter((_, axis) => !axes.includes(axis)) : position;
  if (kept.length === 0 || kept.length + sizes.length !== a.shape.length) return undefined;
  return range(elementCount(sizes)).map((index) => {
    const [inner, outer] = [positionOf(index, sizes), [...kept]];
    const place = a.shape.map((_, axis) => (axes.includes(axis) ? inner : outer).shift() ?? 0);
    return pick(a, place) / (node.type === 'ReduceMean' ? elementCount(sizes) : 1);
  });
};

const transpose: Kernel = (node, position, a) => {
  const order = setting(node, 'perm', 1).map((axis) => (axis < 0 ? axis + position.length : axis));
  return [
    pick(
      a,
      position.map((_, axis) => position[order.indexOf(axis)] ?? NaN),
    ),
  ];
};

const gather: Kernel = (node, position, table, indices) => {
  if (!indices || setting(node, 'axis', 2)[0] !== 0) return undefined;
  const rank = indices.shape.length;
  const row = pick(indices, position.slice(0, rank));
  return row >= 0 && row < (table.shape[0] ?? 0) ? [pick(table, [row, ...position.slice(rank)])] : undefined;
};

export const KERNELS = new Map(
  Object.entries<Kernel>({
    Add: elementwise((a, b) => [a, b]),
    Sub: elementwise((a, b) => [a, -b]),
    Mul: elementwise((a, b) => [a * b]),
    Div: elementwise((a, b) => [a / b]),
    RealDiv: elementwise((a, b) => [a / b]),
    Cast: elementwise((a) => [a]),
    Neg: elementwise((a) => [-a]),
    Square: elementwise((a) => [a * a]),
    Exp: elementwise((a) => [Math.exp(a)]),
    Tanh: elementwise((a) => [Math.tanh(a)]),
    ReLU: elementwise((a) => [Math.max(a, 0)]),
    MatMul: product,
    BatchMatMul: product,
    MatMulBiasAddFusion: product,
    MatMulBiasAddReluFusion: product,
    Conv2D: convolution,
    ReduceSum: reduction,
    ReduceMean: reduction,
    Transpose: transpose,
    Gather: gather,
  }),
);

/** From one element of each operand, the new values of those that the operator overwrites, in their order. */
type Update = (operands: readonly number[], node: GraphNode) => number[];

const isNesterov = ({ attributes }: GraphNode): boolean =>
  Boolean(attributes['use_nesterov'] ?? attributes['nesterov']);

const momentum: Update = ([weight = 0, velocity = 0, rate = 0, gradient = 0, decay = 0], node) => {
  const next = velocity * decay + gradient;
  return [weight - rate * (isNesterov(node) ? gradient + decay * next : next), next];
};

const sgd: Update = ([weight = 0, given = 0, rate = 0, velocity = 0, decay = 0, isFirst = 0], node) => {
  const gradient = given + weight * Number(node.attributes['weight_decay'] ?? 0);
  if (decay === 0) return [weight - rate * gradient, velocity, isFirst];
  const next = isFirst > 0 ? gradient : velocity * decay + (1 - Number(node.attributes['dampening'] ?? 0)) * gradient;
  return [weight - rate * (isNesterov(node) ? gradient + decay * next : next), next, 0];
};

const average = (old: number, value: number, decay: number): number => decay * old + (1 - decay) * value;

const adam: Update = ([
  weight = 0,
  m = 0,
  v = 0,
  p1 = 0,
  p2 = 0,
  rate = 0,
  b1 = 0,
  b2 = 0,
  epsilon = 0,
  gradient = 0,
]) => {
  const [mean, square] = [average(m, gradient, b1), average(v, gradient ** 2, b2)];
  return [weight - (((rate * Math.sqrt(1 - p2)) / (1 - p1)) * mean) / (Math.sqrt(square) + epsilon), mean, square];
};

const adamWeightDecay: Update = ([
  weight = 0,
  m = 0,
  v = 0,
  rate = 0,
  b1 = 0,
  b2 = 0,
  epsilon = 0,
  decay = 0,
  gradient = 0,
]) => {
  const [mean, square] = [average(m, gradient, b1), average(v, gradient ** 2, b2)];
  return [weight - rate * (mean / (Math.sqrt(square) + epsilon) + decay * weight), mean, square];
};

/** The mean and the unbiased variance of each channel, which are all that a batch adds to the moving statistics. */
export function channelStatistics(batch: Paged): Paged[] {
  const [, channels = 1, ...rest] = batch.shape;
  const [count, inner] = [elementCount(batch.shape) / channels, elementCount(rest)];
  const sums = (term: (value: number, channel: number) => number): Float64Array => {
    const totals = new Float64Array(channels);
    for (let start = 0, channel = 0; start < count * channels; start += inner, channel = (channel + 1) % channels) {
      let total = 0;
      for (let index = start; index < start + inner; index++) total += term(batch.at(index), channel);
      totals[channel]! += total;
    }
    return totals;
  };
  const means = sums((value) => value / count);
  const variances = sums((value, channel) => (value - means[channel]!) ** 2 / Math.max(count - 1, 1));
  return [means, variances].map((values) => ({ shape: [channels], at: (index) => values[index] ?? NaN }));
}

/** It takes the batch's statistics in place of its first two operands. */
const batchNorm: Update = ([mean = 0, variance = 0, , oldMean = 0, oldVariance = 0], node) => {
  const [share = NaN] = setting(node, 'momentum', 7);
  return [average(oldMean, mean, 1 - share), average(oldVariance, variance, 1 - share)];
};

export const UPDATES = new Map(
  Object.entries<Update>({
    AssignAdd: ([old = 0, value = 0]) => [old + value],
    AssignSub: ([old = 0, value = 0]) => [old - value],
    ApplyMomentum: momentum,
    BatchNorm: batchNorm,
    SGD: sgd,
    Adam: adam,
    AdamWeightDecay: adamWeightDecay,
  }),
);
