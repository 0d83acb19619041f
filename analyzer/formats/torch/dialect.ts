/** What PyTorch's operators do to numbers. Its code is only ever recorded, so nothing about it is inferred. */
import { ensure } from '../../common/collections';
import type { Arithmetic, Formula, Spread } from '../../run/arithmetic';
import type { Dialect } from '../../run/dialect';
import type { GraphNode } from '../../run/graph';
import { activationOf } from '../common/activations';

const rules = new Map<string, Arithmetic>();

function define(spread: Spread, types: string, formula?: Formula, operands?: readonly number[]): void {
  for (const type of types.split(/\s+/)) rules.set(type, { spread, formula, operands });
}

const ELEMENTWISE: Readonly<Partial<Record<Formula, string>>> = {
  add: 'add',
  subtract: 'sub',
  multiply: 'mul',
  divide: 'div floor_divide',
  remainder: 'remainder fmod',
  reciprocal: 'reciprocal',
  power: 'pow',
  exp: 'exp exp2 expm1 sinh cosh',
  log: 'log log2 log10',
  log1p: 'log1p',
  sqrt: 'sqrt',
  rsqrt: 'rsqrt',
  arc: 'asin acos atanh erfinv',
  sigmoid: 'sigmoid',
  cast: 'to_copy',
  select: 'where',
  maximum: 'maximum',
  minimum: 'minimum',
  clamp: 'clamp clamp_min clamp_max hardtanh',
  replace: 'nan_to_num',
  gate: 'threshold_backward hardtanh_backward',
  compare: 'eq ne lt le gt ge',
  test: 'isnan isinf isneginf isposinf',
};
for (const [formula, types] of Object.entries(ELEMENTWISE)) define('elementwise', types, formula as Formula);
define('elementwise', 'rsub', 'subtract', [1, 0]);
define('elementwise', 'masked_fill', 'select', [1, 2, 0]);
define(
  'elementwise',
  `neg abs sign sgn floor ceil round sin cos tan tanh atan atan2 erf lerp addcmul addcdiv relu leaky_relu elu gelu silu mish
   softplus hardswish hardsigmoid gelu_backward silu_backward sigmoid_backward tanh_backward leaky_relu_backward`,
);
define('rows', 'softmax safe_softmax', 'softmax');
define('rows', 'log_softmax', 'log-softmax');
define('copies', 'copy', 'assign', [1]);
define('copies', 'cat', 'concat');
define('copies', 'permute', 'transpose');
define('copies', 'max amax max_pool2d_with_indices topk', 'maximum');
define('copies', 'min amin', 'minimum');
define(
  'copies',
  `t transpose expand repeat stack unbind split split_with_sizes slice select index index_select gather embedding flip roll tril
   triu constant_pad_nd fill slice_backward select_backward`,
);
define('mixes', 'sum mean cumsum mm addmm bmm baddbmm mv dot convolution convolution_backward', 'accumulate');
define('mixes', 'argmax logsumexp', 'maximum');
define('mixes', 'argmin', 'minimum');
define('mixes', 'max_pool2d_with_indices_backward', 'gate');
define('mixes', 'ones_like zeros_like full_like rand_like randn_like new_zeros new_ones new_full', 'shape');
define('mixes', 'nll_loss_forward nll_loss2d_forward scaled_dot_product_flash_attention_for_cpu', 'with-softmax');
define('mixes', 'native_batch_norm', 'batch-norm');
define('mixes', 'amp_foreach_non_finite_check_and_unscale', 'test');

const byType = new Map<string, Arithmetic>();

function arithmetic({ kind, type, attributes: { dim } }: GraphNode): Arithmetic {
  if (kind === 'view') return { spread: 'copies' };
  const rule = ensure(byType, type, (): Arithmetic => {
    const name = type.replace(/^_|_$/g, '');
    return { ...(rules.get(name) ?? { spread: 'mixes' }), activation: activationOf(name.replace('_', '')) };
  });
  return rule.spread === 'rows' && typeof dim === 'number' ? { ...rule, axis: dim } : rule;
}

export const torchDialect: Dialect = {
  callMethod: 'forward',
  isVerbatim: true,
  namesWeights: true,
  roleKeywords: {},
  nodeRoles: {},
  owns: (path) => /^torch(\.|$)/.test(path),
  role: () => undefined,
  keptArguments: () => [],
  returnsSelf: () => false,
  dtype: () => undefined,
  operator: () => undefined,
  arithmetic,
  isAdapter: (type) => type === '_to_copy',
  isContainer: () => false,
  handsOnResult: () => false,
  valueSlot: () => 0,
  tupleSlots: () => undefined,
  selection: () => undefined,
};
