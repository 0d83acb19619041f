/** The shapes and axes that the source gives to an operation, where it gives them. */
import type { ShapeRule } from '../../../run/dialect';
import { elementCount, type Shape } from '../../../tensor/types';
import type { Abstract, Operation } from '../../interpret/model';
import { isNone, leaves, NONE, numberOf } from '../../interpret/values';
import { shapeOf } from '../traced';
import { select } from './indexing';

/** A cell's settings are the arguments of its constructor. */
const settings = ({
  args,
  keywords,
  object,
}: Operation): { rest: readonly Abstract[]; named: Operation['keywords'] } =>
  object?.kind === 'object'
    ? { rest: [...args.slice(1), ...object.args], named: object.keywords }
    : { rest: args.slice(1), named: keywords };

function option(operation: Operation, position: number, ...names: string[]): Abstract | undefined {
  const { rest, named } = settings(operation);
  return names.map((name) => named.get(name)).find(Boolean) ?? rest[position];
}

/** NaN stands for an unknown number. */
const numbersIn = (values: readonly Abstract[]): number[] =>
  values.flatMap((value) =>
    value.kind === 'sequence' && value.open ? [NaN, NaN] : leaves(value).map((leaf) => numberOf(leaf) ?? NaN),
  );

function numbersOption(operation: Operation, ...names: string[]): number[] {
  const { rest, named } = settings(operation);
  const given = [...rest, ...names.flatMap((name) => named.get(name) ?? [])];
  // A lone unknown may be a whole tuple of numbers.
  return given.length === 1 && given[0]?.kind !== 'sequence' && numberOf(given[0]) === undefined
    ? [NaN, NaN]
    : numbersIn(given);
}

const wrap = (axis: number, rank: number): number => (axis < 0 ? axis + rank : axis);

/** The axes that a reduction runs over. */
export function reducedAxes(operation: Operation, rank: number): number[] | undefined {
  // A primitive takes its axes in the call, and keeps only `keep_dims` from its constructor.
  const given = operation.keywords.get('axis') ?? operation.keywords.get('dim') ?? operation.args[1] ?? NONE;
  const axes = isNone(given) ? [] : numbersIn([given]);
  if (axes.includes(NaN) || operation.incomplete) return undefined;
  return (axes.length ? axes.map((axis) => wrap(axis, rank)) : [...Array(rank).keys()]).sort((a, b) => a - b);
}

export function permutation(rule: ShapeRule | undefined, operation: Operation, rank: number): number[] | undefined {
  const axes = numbersOption(operation, 'input_perm', 'dims', 'axes', 'axis', 'dim0', 'dim1', 'axis0', 'axis1').map(
    (axis) => wrap(axis, rank),
  );
  const all = [...Array(rank).keys()];
  if (axes.includes(NaN)) return undefined;
  if (axes.length === 0) return all.reverse();
  const [a, b] = axes;
  // With two axes, `transpose` is PyTorch's swap. On a matrix the two meanings differ for (0, 1).
  if (rule === 'swapaxes' || (axes.length === 2 && rank > 2))
    return all.map((axis) => (axis === a ? b : axis === b ? a : axis) ?? axis);
  return axes.length === rank && !(rank === 2 && a === 0) ? axes : undefined;
}

function reshaped(shape: Shape, sizes: readonly number[]): Shape | undefined {
  const free = sizes.filter((size) => !(size >= 0));
  if (free.length > 1 || sizes.length === 0) return undefined;
  const left = elementCount(shape) / elementCount(sizes.filter((size) => size >= 0));
  const result = sizes.map((size) => (size >= 0 ? size : left));
  return Number.isInteger(left) && elementCount(result) === elementCount(shape) ? result : undefined;
}

function flattened(shape: Shape, operation: Operation, usualStart: number): Shape | undefined {
  const { rest, named } = settings(operation);
  const given = rest.filter((value) => value.kind !== 'constant' || typeof value.value !== 'string');
  const [start = usualStart, end = -1] = [named.get('start_dim') ?? given[0], named.get('end_dim') ?? given[1]].map(
    (value) => value && (numberOf(value) ?? NaN),
  );
  if (Number.isNaN(start + end) || given.length !== rest.length || named.has('order')) return undefined;
  const [from, to] = [wrap(start, shape.length), wrap(end, shape.length) + 1];
  return from >= shape.length
    ? undefined
    : [...shape.slice(0, from), elementCount(shape.slice(from, to)), ...shape.slice(to)];
}

function product(a: Shape, b: Shape | undefined): Shape | undefined {
  if (!b || a.length === 0 || b.length === 0) return undefined;
  const [left, right] = [a.slice(0, -2), b.slice(0, -2)];
  const rank = Math.max(left.length, right.length);
  const batch = Array.from({ length: rank }, (_, i) => Math.max(left.at(i - rank) ?? 1, right.at(i - rank) ?? 1));
  return [...batch, ...a.slice(-2, -1), ...(b.length > 1 ? b.slice(-1) : [])];
}

/**
 * The shape that Python sees, given that of the first argument and of the last node. The two results differ where the
 * compiler merged or dropped a reshape.
 */
export function resultShape(
  rule: ShapeRule | undefined,
  operation: Operation,
  shape?: Shape,
  made?: Shape,
): Shape | undefined {
  if (!shape) return undefined;
  const [, second = NONE] = operation.args;
  const other = second.kind === 'traced' ? shapeOf(second) : undefined;
  switch (rule) {
    case 'same':
      return shape;
    case 'reshape':
      return reshaped(shape, numbersOption(operation, 'shape'));
    case 'reshape-as':
      return other;
    case 'flatten':
    case 'flatten-batch':
      return flattened(shape, operation, rule === 'flatten' ? 0 : 1);
    case 'squeeze': {
      const given = option(operation, 0, 'axis', 'dim') ?? NONE;
      const axes = isNone(given) ? [] : numbersIn([given]).map((axis) => wrap(axis, shape.length));
      return axes.includes(NaN)
        ? undefined
        : shape.filter((size, axis) => size !== 1 || (axes.length > 0 && !axes.includes(axis)));
    }
    case 'expand-dims': {
      const axis = numberOf(option(operation, 0, 'axis', 'dim'));
      return axis === undefined ? undefined : shape.toSpliced(wrap(axis, shape.length + 1), 0, 1);
    }
    case 'transpose':
    case 'swapaxes':
      return permutation(rule, operation, shape.length)?.map((axis) => shape[axis] ?? 0);
    case 'index':
      return select(shape, second)?.shape;
    case 'matmul':
      return product(shape, other);
    case 'dense':
      return made && [...shape.slice(0, -1), ...made.slice(-1)];
    case 'embedding':
      return made && [...shape, ...made.slice(-1)];
    default:
      return undefined;
  }
}
