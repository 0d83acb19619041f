/** The names that the language itself defines. Every function is also a method of its first argument. */
import { UserError } from '../../common/errors';
import { cast, checkResultSize, fromBlock, type LazyArray, scalar } from '../arrays/array';
import { binary, compare, unary, where } from '../arrays/elementwise';
import { truePositions } from '../arrays/indexing';
import { BINARY, type BinaryName, UNARY, type UnaryName } from '../arrays/operations';
import { reduce, type ReductionName, REDUCTIONS } from '../arrays/reductions';
import { axesOf, normalizeAxes, reshape, transpose } from '../arrays/views';
import { DTYPES, isInexact, promote } from '../dtype';
import { elementCount, sameShape } from '../types';
import type { SequenceValue, Value } from '../value';
import { constant, dtypeValue, isNone, kindOf, type Operand, toArray, toConstant, toDType } from './operands';
import { toIntegers, toNumber, toSingle, truth } from './operands';

/** A call's arguments by parameter name. */
export class Call {
  constructor(
    private readonly values: ReadonlyMap<string, Operand>,
    readonly signal?: AbortSignal,
  ) {}

  /** The first argument of nearly every function. */
  get x(): LazyArray {
    return this.array('x');
  }

  operand(name: string): Operand {
    return this.values.get(name) ?? constant(null);
  }

  array(name: string): LazyArray {
    return toArray(this.operand(name));
  }

  /** Undefined when the argument is absent or None. */
  optional<T>(name: string, convert: (operand: Operand) => T): T | undefined {
    const operand = this.operand(name);
    return isNone(operand) ? undefined : convert(operand);
  }
}

export interface Builtin {
  /** Parameter names. `name?` is optional, `*name` collects the remaining arguments, and those after `*` need a keyword. */
  readonly parameters: readonly string[];
  run(call: Call): Operand | Promise<Operand>;
}

const define = (parameters: string, run: Builtin['run']): Builtin => ({ parameters: parameters.split(' '), run });

const tupleOf = (numbers: readonly number[]): SequenceValue => ({
  kind: 'sequence',
  type: 'tuple',
  items: numbers.map((number) => constant(number)),
});

function reduction(name: ReductionName): Builtin {
  // NumPy's second parameter of norm is `ord`, so an axis in that place would silently mean something else.
  const parameters =
    name === 'norm' ? 'x * axis? keepdims?' : `x axis? * keepdims?${/std|var/.test(name) ? ' ddof?' : ''}`;
  return define(parameters, (call) =>
    reduce(name, call.x, {
      axes: call.optional('axis', toIntegers),
      keepdims: call.optional('keepdims', truth),
      ddof: call.optional('ddof', toNumber),
      signal: call.signal,
    }),
  );
}

function isClose(call: Call): LazyArray {
  const [x, y] = [call.x, call.array('y')].map((a) => cast(a, promote(a.dtype, 'float64'))) as [LazyArray, LazyArray];
  const relative = binary('multiply', scalar(call.optional('rtol', toNumber) ?? 1e-5), unary('abs', y));
  const tolerance = binary('add', scalar(call.optional('atol', toNumber) ?? 1e-8), relative);
  const near = compare('<=', unary('abs', binary('subtract', x, y)), tolerance);
  const close = binary('bitwise_or', binary('bitwise_and', near, unary('isfinite', y)), compare('==', x, y));
  if (!call.optional('equal_nan', truth)) return close;
  return binary('bitwise_or', close, binary('bitwise_and', unary('isnan', x), unary('isnan', y)));
}

function clip(call: Call): LazyArray {
  const [low, high] = [call.optional('min', toArray), call.optional('max', toArray)];
  const raised = low ? binary('maximum', call.x, low) : call.x;
  return high ? binary('minimum', raised, high) : raised;
}

function round(call: Call): LazyArray {
  const decimals = call.optional('decimals', toNumber) ?? 0;
  if (!isInexact(call.x.dtype) && decimals >= 0) return call.x;
  const scale = scalar(10 ** Math.abs(decimals));
  const [up, down] = decimals < 0 ? (['divide', 'multiply'] as const) : (['multiply', 'divide'] as const);
  return cast(binary(down, unary('rint', binary(up, call.x, scale)), scale), call.x.dtype);
}

function squeeze(call: Call): LazyArray {
  const { shape } = call.x;
  const axes = call.optional('axis', (axis) => normalizeAxes(toIntegers(axis), shape.length));
  if (axes?.some((axis) => shape[axis] !== 1)) throw new UserError('Only an axis of size 1 can be squeezed out.');
  const kept = shape.filter((size, i) => (axes ? !axes.includes(i) : size !== 1));
  return reshape(call.x, kept);
}

async function argwhere({ x, signal }: Call): Promise<LazyArray> {
  const positions = await truePositions(cast(x, 'bool'), signal);
  const axes = axesOf(x.shape);
  const shape = [positions.length, axes.length];
  checkResultSize(shape, 8);
  const indices = new Float64Array(elementCount(shape)).map((_, i) => {
    const { size, stride } = axes[i % axes.length]!;
    return Math.floor(positions[Math.floor(i / axes.length)]! / stride) % size;
  });
  return cast(fromBlock(indices, 'float64', shape), 'int64');
}

function length(operand: Operand): number {
  if (operand.kind === 'sequence') return operand.items.length;
  if (operand.kind === 'array' && operand.shape.length > 0) return operand.shape[0]!;
  if (operand.kind === 'constant' && typeof operand.value === 'string') return [...operand.value].length;
  throw new UserError(`len() is not defined for ${kindOf(operand)}.`);
}

const single = (call: Call): LazyArray => reshape(toSingle(call.operand('x')), []);
const logical = (name: BinaryName): Builtin =>
  define('x y', (call) => binary(name, cast(call.x, 'bool'), cast(call.array('y'), 'bool')));

function eachOf<Name extends string>(
  table: Record<Name, unknown>,
  make: (name: Name) => Builtin,
): Record<string, Builtin> {
  return Object.fromEntries((Object.keys(table) as Name[]).map((name) => [name, make(name)]));
}

/** Functions that are read as attributes, as in `x.shape`. */
export const ATTRIBUTES = new Map<string, (x: LazyArray) => Operand>([
  ['shape', (x) => tupleOf(x.shape)],
  ['dtype', (x) => dtypeValue(x.dtype)],
  ['ndim', (x) => constant(x.shape.length)],
  ['size', (x) => constant(elementCount(x.shape))],
  ['T', (x) => transpose(x)],
  ['real', (x) => unary('real', x)],
  ['imag', (x) => unary('imag', x)],
]);

export const FUNCTIONS: ReadonlyMap<string, Builtin> = new Map(
  Object.entries({
    ...eachOf<UnaryName>(UNARY, (name) => define('x', ({ x }) => unary(name, x))),
    ...eachOf<BinaryName>(BINARY, (name) => define('x y', (call) => binary(name, call.x, call.array('y')))),
    ...eachOf<ReductionName>(REDUCTIONS, reduction),
    square: define('x', ({ x }) => binary('multiply', x, x)),
    round: define('x decimals?', round),
    clip: define('x min? max?', clip),
    where: define('condition x y', (call) => where(call.array('condition'), call.x, call.array('y'))),
    argwhere: define('x', argwhere),
    logical_and: logical('bitwise_and'),
    logical_or: logical('bitwise_or'),
    logical_not: define('x', ({ x }) => unary('invert', cast(x, 'bool'))),
    isclose: define('x y rtol? atol? equal_nan?', isClose),
    allclose: define('x y rtol? atol? equal_nan?', (call) => reduce('all', isClose(call), { signal: call.signal })),
    array_equal: define('x y', (call) =>
      sameShape(call.x.shape, call.array('y').shape)
        ? reduce('all', compare('==', call.x, call.array('y')), { signal: call.signal })
        : constant(false),
    ),
    reshape: define('x *shape', (call) => reshape(call.x, toIntegers(call.operand('shape')))),
    transpose: define('x *axes?', (call) => transpose(call.x, call.optional('axes', toIntegers))),
    flatten: define('x', ({ x }) => reshape(x, [elementCount(x.shape)])),
    ravel: define('x', ({ x }) => reshape(x, [elementCount(x.shape)])),
    squeeze: define('x axis?', squeeze),
    astype: define('x dtype', (call) => cast(call.x, toDType(call.operand('dtype')))),
    array: define('x', ({ x }) => ({ ...x, weak: false })),
    asnumpy: define('x', ({ x }) => x),
    item: define('x', (call) => toConstant(single(call))),
    float: define('x', (call) => toConstant(cast(single(call), 'float64'))),
    int: define('x', (call) => {
      if (!isInexact(call.x.dtype))
        return toConstant(call.x.dtype === 'bool' ? cast(single(call), 'int64') : single(call));
      const value = toNumber(call.operand('x'));
      if (!Number.isFinite(value)) throw new UserError('NaN and infinity cannot be converted to an integer.');
      return constant(Math.trunc(value) + 0);
    }),
    bool: define('x', (call) => constant(truth(call.operand('x')))),
    len: define('x', (call) => constant(length(call.operand('x')))),
  }),
);

/** Functions that ask a variable for a related value, with the hook that answers. */
export const RELATIVES = new Map<string, { hook: 'previous' | 'gradient' | 'baseline'; absence: string }>([
  ['prev', { hook: 'previous', absence: 'no earlier value is known for it' }],
  ['grad', { hook: 'gradient', absence: 'no gradient is known for it' }],
  ['base', { hook: 'baseline', absence: 'it has no counterpart without a "baseline" in the launch configuration' }],
]);

export const CONSTANTS = new Map<string, Value>([
  ['nan', constant(NaN, true)],
  ['inf', constant(Infinity, true)],
  ['pi', constant(Math.PI, true)],
  ['newaxis', constant(null)],
  ['float', dtypeValue('float64')],
  ['int', dtypeValue('int64')],
  ...DTYPES.map((dtype) => [dtype, dtypeValue(dtype)] as const),
]);

/** Prefixes under which the functions and constants are also found. */
export const MODULES = new Set(['np', 'numpy', 'np.linalg', 'numpy.linalg']);
