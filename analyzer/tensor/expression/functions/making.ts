/** Functions that make a tensor, or give one another type. */
import { UserError } from '../../../common/errors';
import { cast, counting, type LazyArray, scalar } from '../../arrays/array';
import { binary, compare, where } from '../../arrays/elementwise';
import { broadcastShape, broadcastTo } from '../../arrays/views';
import { DTYPES, isInexact } from '../../dtype';
import { formatShape } from '../../format';
import { type DType, sameShape, type Shape } from '../../types';
import { toDType, toInteger, toNumber, toShape } from '../operands';
import { type Builtin, type Builtins, type Call, define } from './builtin';
import { aboveDiagonal } from './shaping';

/** The result is no Python number, even where the argument was one. */
const convert = (array: LazyArray, dtype = array.dtype): LazyArray => ({ ...cast(array, dtype), weak: false });

const typeOf = (call: Call): DType | undefined => call.optional('dtype', toDType);

function filled(value: LazyArray, shape: Shape, dtype?: DType): LazyArray {
  if (sameShape(broadcastShape([value.shape, shape]), shape)) return broadcastTo(convert(value, dtype), shape);
  throw new UserError(`A value of shape ${formatShape(value.shape)} does not fill ${formatShape(shape)}.`);
}

const all = (value: number): Builtin =>
  define('shape dtype?', (call) => filled(scalar(value), toShape(call.operand('shape')), typeOf(call)));
const allLike = (value: number): Builtin =>
  define('x dtype?', (call) => filled(scalar(value), call.x.shape, typeOf(call) ?? call.x.dtype));

const progression = (start: number, step: number, count: number): LazyArray =>
  binary('add', scalar(start), binary('multiply', counting([count]), scalar(step)));

export function arange(call: Call): LazyArray {
  const [first, stop, step = 1] = ['start', 'stop', 'step'].map((name) => call.optional(name, toNumber));
  const [start = 0, end = 0] = stop === undefined ? [0, first] : [first, stop];
  const count = Math.max(0, Math.ceil((end - start) / step));
  if (step === 0 || !Number.isSafeInteger(count)) throw new UserError('The range has no end.');
  const isFloat = ['start', 'stop', 'step'].some((name) =>
    call.optional(name, () => isInexact(call.array(name).dtype)),
  );
  return cast(progression(start, step, count), typeOf(call) ?? (isFloat ? 'float64' : 'int64'));
}

function linspace(call: Call): LazyArray {
  const [start, stop] = [toNumber(call.operand('start')), toNumber(call.operand('stop'))];
  const [count = 50] = call.optional('num', toShape) ?? [];
  const isLast = compare('==', counting([count]), scalar(Math.max(1, count - 1)));
  return where(isLast, scalar(stop), progression(start, (stop - start) / Math.max(1, count - 1), count));
}

function eye(call: Call): LazyArray {
  const [rows = 0] = toShape(call.operand('N'));
  const [columns = rows] = call.optional('M', toShape) ?? [];
  const ones = compare('==', aboveDiagonal(rows, columns), scalar(call.optional('k', toInteger) ?? 0));
  return cast(ones, typeOf(call) ?? 'float64');
}

export const MAKING: Builtins = {
  ...Object.fromEntries(DTYPES.map((dtype) => [dtype, define('x', ({ x }) => convert(x, dtype))])),
  bool_: define('x', ({ x }) => convert(x, 'bool')),
  astype: define('x dtype', (call) => convert(call.x, toDType(call.operand('dtype')))),
  array: define('x dtype?', (call) => convert(call.x, typeOf(call))),
  zeros: all(0),
  ones: all(1),
  full: define('shape fill_value dtype?', (call) =>
    filled(call.array('fill_value'), toShape(call.operand('shape')), typeOf(call)),
  ),
  zeros_like: allLike(0),
  ones_like: allLike(1),
  full_like: define('x fill_value dtype?', (call) =>
    filled(call.array('fill_value'), call.x.shape, typeOf(call) ?? call.x.dtype),
  ),
  arange: define('start stop? step? dtype?', arange),
  linspace: define('start stop num?', linspace),
  eye: define('N M? k? dtype?', eye),
};
