/** Reductions, running totals, and all that rests on sorting. */
import { UserError } from '../../../common/errors';
import { cast, type LazyArray, scalar } from '../../arrays/array';
import { binary, compare, unary } from '../../arrays/elementwise';
import { argsort, quantile, QUANTILE_METHODS, type QuantileOptions, sort, unique } from '../../arrays/ordering';
import { reduce, type ReduceOptions, type ReductionName, REDUCTIONS } from '../../arrays/reductions';
import { cumulate } from '../../arrays/running';
import { normalizeAxes, reshape } from '../../arrays/views';
import { promote } from '../../dtype';
import { toIntegers, toNumber, toText, truth } from '../operands';
import { type Builtin, type Builtins, type Call, define, eachOf } from './builtin';

const optionsOf = (call: Call): ReduceOptions => ({
  axes: call.optional('axis', toIntegers),
  keepdims: call.flag('keepdims'),
  ddof: call.optional('ddof', toNumber),
  signal: call.signal,
});

const reduction = (name: ReductionName): Builtin =>
  define(`x axis? * keepdims?${/std|var/.test(name) ? ' ddof?' : ''}`, (call) => reduce(name, call.x, optionsOf(call)));

async function norm(call: Call): Promise<LazyArray> {
  const { x, signal } = call;
  const options = optionsOf(call);
  const order = call.optional('ord', (ord) => (ord.kind === 'constant' && ord.value === 'fro' ? 'fro' : toNumber(ord)));
  const axes = normalizeAxes(options.axes ?? [...x.shape.keys()], x.shape.length);
  if (order === undefined || order === [2, 'fro'][axes.length - 1]) return reduce('norm', x, options);
  const sizes = cast(unary('abs', cast(x, promote(x.dtype, 'float64'))), 'float64');
  const extreme = Number(order) > 0 ? 'max' : 'min';
  if (axes.length === 1 && order !== 'fro') {
    if (!Number.isFinite(order)) return reduce(extreme, sizes, options);
    if (order === 0) return cast(await reduce('count_nonzero', sizes, options), 'float64');
    return binary('power', await reduce('sum', binary('power', sizes, scalar(order)), options), scalar(1 / order));
  }
  const summed = axes.length === 2 ? axes[[1, Infinity].indexOf(Math.abs(Number(order)))] : undefined;
  if (summed === undefined) {
    throw new UserError(`The norm of order ${order} over ${axes.length} axes is not supported. Give an axis.`);
  }
  return reduce(extreme, await reduce('sum', sizes, { axes: [summed], keepdims: true, signal }), options);
}

function methodOf(call: Call): QuantileOptions['method'] {
  const method = call.optional('method', toText) ?? 'linear';
  if (Object.hasOwn(QUANTILE_METHODS, method)) return method as QuantileOptions['method'];
  throw new UserError(`The method must be one of ${Object.keys(QUANTILE_METHODS).join(', ')}.`);
}

/** `whole` is the `q` of the largest element. */
const quantiles = (whole: number, skipNaN: boolean): Builtin =>
  define('x q axis? * method? keepdims?', async (call) => {
    const q = call.array('q');
    const isInside = binary('bitwise_and', compare('>=', q, scalar(0)), compare('<=', q, scalar(whole)));
    if (!truth(await reduce('all', isInside, {}))) throw new UserError(`q must lie between 0 and ${whole}.`);
    const fractions = { ...binary('divide', cast(q, 'float64'), scalar(whole)), weak: q.weak };
    return quantile(call.x, fractions, { ...optionsOf(call), method: methodOf(call), skipNaN });
  });

const median = (skipNaN: boolean): Builtin =>
  define('x axis? * keepdims?', (call) =>
    quantile(call.x, { ...scalar(0.5), weak: true }, { ...optionsOf(call), method: 'midpoint', skipNaN }),
  );

/** NumPy takes a single number for an array of one. */
const running = (name: 'add' | 'multiply'): Builtin =>
  define('x axis?', (call) =>
    call.x.shape.length > 0
      ? cumulate(name, call.x, call.axis(), call.signal)
      : cumulate(name, reshape(call.x, [1]), 0),
  );

export const STATISTICS: Builtins = {
  ...eachOf<ReductionName>(REDUCTIONS, reduction),
  norm: define('x ord? axis? keepdims?', norm),
  ptp: define('x axis? * keepdims?', async (call) =>
    binary('subtract', await reduce('max', call.x, optionsOf(call)), await reduce('min', call.x, optionsOf(call))),
  ),
  median: median(false),
  nanmedian: median(true),
  percentile: quantiles(100, false),
  nanpercentile: quantiles(100, true),
  quantile: quantiles(1, false),
  nanquantile: quantiles(1, true),
  cumsum: running('add'),
  cumprod: running('multiply'),
  sort: define('x axis? kind?', (call) => sort(call.x, call.axis(-1), call.signal)),
  argsort: define('x axis? kind?', (call) => argsort(call.x, call.axis(-1), call.signal)),
  unique: define('x return_index? return_inverse? return_counts?', async (call) => {
    const found = await unique(call.x, call.signal);
    const asked = (['index', 'inverse', 'counts'] as const).filter((part) => call.flag(`return_${part}`));
    return asked.length > 0
      ? call.sequence('tuple', [found.values, ...asked.map((part) => found[part])])
      : found.values;
  }),
};
