/** Functions of single elements. */
import { cast, type LazyArray, scalar } from '../../arrays/array';
import { binary, compare, unary, where } from '../../arrays/elementwise';
import { BINARY, type BinaryName, UNARY, type UnaryName } from '../../arrays/operations';
import { reduce } from '../../arrays/reductions';
import { isFloat, isInexact, largestFinite, promote } from '../../dtype';
import { sameShape } from '../../types';
import { constant, toArray, toNumber } from '../operands';
import { type Builtin, type Builtins, type Call, define, eachOf } from './builtin';

function isClose(call: Call): LazyArray {
  const [x, y] = [call.x, call.array('y')].map((a) => cast(a, promote(a.dtype, 'float64'))) as [LazyArray, LazyArray];
  const relative = binary('multiply', scalar(call.optional('rtol', toNumber) ?? 1e-5), unary('abs', y));
  const tolerance = binary('add', scalar(call.optional('atol', toNumber) ?? 1e-8), relative);
  const near = compare('<=', unary('abs', binary('subtract', x, y)), tolerance);
  const close = binary('bitwise_or', binary('bitwise_and', near, unary('isfinite', y)), compare('==', x, y));
  if (!call.flag('equal_nan')) return close;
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

function nanToNumber(call: Call): LazyArray {
  const { x } = call;
  if (!isFloat(x.dtype)) return x;
  const largest = largestFinite(x.dtype);
  const replace = (array: LazyArray, test: UnaryName, name: string, otherwise: number) =>
    where(unary(test, x), scalar(call.optional(name, toNumber) ?? otherwise, x.dtype), array);
  return replace(replace(replace(x, 'isnan', 'nan', 0), 'isposinf', 'posinf', largest), 'isneginf', 'neginf', -largest);
}

const logical = (name: BinaryName): Builtin =>
  define('x y', (call) => binary(name, cast(call.x, 'bool'), cast(call.array('y'), 'bool')));

export const MATHEMATICS: Builtins = {
  ...eachOf<UnaryName>(UNARY, (name) => define('x', ({ x }) => unary(name, x))),
  ...eachOf<BinaryName>(BINARY, (name) => define('x y', (call) => binary(name, call.x, call.array('y')))),
  square: define('x', ({ x }) => binary('multiply', x, x)),
  round: define('x decimals?', round),
  clip: define('x min? max?', clip),
  nan_to_num: define('x * nan? posinf? neginf?', nanToNumber),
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
};
