/**
 * The nodes that MindSpore's commonest calls compile to. A call that is not listed is still followed, by its stacks and
 * the data flow. A rule makes that exact where the stacks are wrong or missing.
 */
import type { Callee, OperatorRule } from '../../../run/dialect';

type Extras = Omit<OperatorRule, 'form' | 'types'>;

const rules = new Map<string, OperatorRule>();

/** `ReduceSum`, `reduce_sum` and `__sum__` would all be one name. */
const plain = (name: string): string => name.toLowerCase().replaceAll('_', '');

/** Newer versions have variants of most operators, such as `AddExt`, `TransposeView` and `InplaceAdd`. */
const withVariants = (types: string): string[] =>
  types.split(' ').flatMap((type) => [type, `${type}Ext`, `${type}View`, `${type}ExtView`, `${type}V2`]);

function define(names: string, form: OperatorRule['form'], types = '', extras: Extras = {}): void {
  for (const name of names.split(' '))
    rules.set(plain(name), { form, types: types ? withVariants(types) : undefined, ...extras });
}

function binary(names: string, types: string, extras: Extras = {}): void {
  define(names, 'binary', types, extras);
}

function commutative(names: string, types: string, extras: Extras = {}): void {
  binary(names, types, { mirror: names.split(' ')[0], anyOrder: true, ...extras });
}

commutative('add', 'Add AddScalar InplaceAdd InplaceAdds', { neutral: 0 });
commutative('mul multiply', 'Mul Muls InplaceMul InplaceMuls', { neutral: 1 });
commutative('maximum', 'Maximum');
commutative('minimum', 'Minimum');
commutative('eq equal', 'Equal');
commutative('ne not_equal', 'NotEqual');
commutative('and logical_and bitwise_and', 'LogicalAnd BitwiseAnd BitwiseAndTensor');
commutative('or logical_or bitwise_or', 'LogicalOr BitwiseOr BitwiseOrTensor');
commutative('xor logical_xor bitwise_xor', 'LogicalXor BitwiseXor BitwiseXorTensor');
binary('sub subtract', 'Sub SubScalar InplaceSub InplaceSubScalar', { neutral: 0 });
binary('truediv div divide true_divide RealDiv', 'Div Divs RealDiv InplaceDiv InplaceDivs', { neutral: 1 });
binary('floordiv floor_divide', 'FloorDiv FloorDivScalar');
binary('mod FloorMod', 'FloorMod Mod RemainderTensorScalar RemainderTensorTensor');
binary('pow', 'Pow PowTensorScalar PowScalarTensor', { neutral: 1 });
binary('lt less', 'Less', { mirror: 'gt' });
binary('gt greater', 'Greater', { mirror: 'lt' });
binary('le less_equal', 'LessEqual', { mirror: 'ge' });
binary('ge greater_equal', 'GreaterEqual GreaterEqualScalar', { mirror: 'le' });

const ELEMENTWISE =
  'Abs Neg Exp Expm1 Log Log1p Sqrt Rsqrt Square Reciprocal Sin Cos Tan Sinh Cosh Tanh Asin ACos Atan Erf Floor Ceil Round ' +
  'Sign IsNan IsInf IsFinite ReLU ReLU6 Sigmoid Elu SeLU GeLU FastGeLU HSwish HSigmoid Softsign Softmax LogSoftmax CumSum Tril Triu';
for (const type of ELEMENTWISE.split(' ')) define(type, 'single', type, { shape: 'same' });
define('relu', 'single', 'ReLU Relu', { shape: 'same' });
define('invert logical_not', 'single', 'LogicalNot Invert BitwiseNot', { shape: 'same' });
define('clamp clip clip_by_value', 'composite', 'Maximum Minimum ClampScalar ClampTensor', { shape: 'same' });
define(
  'silu leaky_relu softplus mish normalize GroupNorm group_norm layer_norm RmsNorm masked_fill setitem roll flip',
  'composite',
  '',
  { shape: 'same' },
);

define('sum ReduceSum', 'single', 'ReduceSum Sum', { shape: 'reduce' });
define('mean ReduceMean', 'single', 'ReduceMean Mean', { shape: 'reduce' });
define('prod ReduceProd', 'single', 'ReduceProd Prod', { shape: 'reduce' });
define('max amax ReduceMax ArgMaxWithValue', 'single', 'ReduceMax Max MaxDim ArgMaxWithValue', { shape: 'reduce' });
define('min amin ReduceMin ArgMinWithValue', 'single', 'ReduceMin Min MinDim ArgMinWithValue', { shape: 'reduce' });
define('any ReduceAny', 'single', 'ReduceAny', { shape: 'reduce' });
define('all ReduceAll', 'single', 'ReduceAll', { shape: 'reduce' });
define('argmax', 'single', 'Argmax ArgMax');
define('argmin', 'single', 'Argmin ArgMin');

define('matmul mm bmm BatchMatMul', 'single', 'MatMul BatchMatMul Mm', { shape: 'matmul' });
define('concat cat concatenate', 'single', 'Concat');
define('stack', 'single', 'Stack');
define('where select', 'single', 'Select', { anyOrder: true });
const SPLITS = 'Split SplitV SplitTensor SplitWithSize Chunk';
define('split', 'single', SPLITS, { splitsBy: 'sizes' });
define('chunk', 'single', SPLITS, { splitsBy: 'count' });
define('tensor_split', 'single', SPLITS, { splitsBy: 'positions' });
define('unstack unbind', 'single', 'Unstack');
define('topk', 'single', 'TopK Topk');
define('sort', 'single', 'Sort');
define('gather', 'single', 'Gather GatherD', { anyOrder: true });
define('gather_elements GatherD', 'single', 'GatherD');
define('one_hot', 'single', 'OneHot');
define('tile', 'single', 'Tile', { mayVanish: true });
define('broadcast_to', 'single', 'BroadcastTo', { mayVanish: true });
define('transpose permute t', 'single', 'Transpose', { shape: 'transpose' });
define('swapaxes swapdims', 'single', 'Transpose', { shape: 'swapaxes' });
define('getitem', 'single', 'StridedSlice Select Slice Gather', { shape: 'index' });

define('astype cast to type type_as', 'single', 'Cast', { shape: 'same', castsTo: 'argument' });
const CASTS = {
  float: 'float32',
  half: 'float16',
  double: 'float64',
  int: 'int32',
  long: 'int64',
  bool: 'bool',
  bfloat16: 'bfloat16',
} as const;
for (const [name, castsTo] of Object.entries(CASTS)) define(name, 'single', 'Cast', { shape: 'same', castsTo });
define('dropout', 'single', 'Dropout', { shape: 'same', mayVanish: true });
define('Dropout1d Dropout2d Dropout3d', 'composite', '', { shape: 'same', mayVanish: true });

define('reshape view', 'view', '', { shape: 'reshape' });
define('reshape_as view_as', 'view', '', { shape: 'reshape-as' });
define('flatten ravel', 'view', '', { shape: 'flatten' });
define('squeeze', 'view', '', { shape: 'squeeze' });
define('expand_dims unsqueeze', 'view', '', { shape: 'expand-dims' });
define('identity stop_gradient detach contiguous depend', 'view', '', { shape: 'same' });
define('copy clone deepcopy', 'composite', '', { shape: 'same', mayVanish: true });

define('zeros new_zeros', 'fill', '', { fill: 0 });
define('ones new_ones', 'fill', '', { fill: 1 });
define('full', 'fill');
define('zeros_like', 'fill', '', { fill: 0, shape: 'same' });
define('ones_like', 'fill', '', { fill: 1, shape: 'same' });
define('full_like', 'fill', '', { shape: 'same' });

define('shape', 'property', '', { property: 'shape' });
define('rank dim ndimension', 'property', '', { property: 'ndim' });
define('size numel', 'property', '', { property: 'size' });
define('dtype', 'property', '', { property: 'dtype' });

const FUSED_DENSE = 'MatMulBiasAddFusion MatMulBiasAddReluFusion FusedMatMulBiasAdd';
define('Dense Linear', 'layer', `Dense MatMul BatchMatMul BiasAdd Add ${FUSED_DENSE}`, {
  shape: 'dense',
  unlessKeywords: ['activation'],
});
define('Conv1d Conv2d Conv3d', 'layer', 'Conv2D Conv3D Convolution BiasAdd');
define('BatchNorm1d BatchNorm2d BatchNorm3d', 'layer', 'BatchNorm', { shape: 'same' });
define('LayerNorm', 'layer', 'LayerNorm', { shape: 'same' });
define('Embedding', 'layer', 'Gather Embedding', { shape: 'embedding', unlessKeywords: ['use_one_hot'] });

const ANY = { madeBy: [] };
define('LSTM', 'composite', '', { returns: [ANY, [{ madeBy: ['LSTM:1'] }, { madeBy: ['LSTM:2'] }]] });
define('GRU RNN MultiheadAttention', 'composite', '', { returns: [ANY, ANY] });
define('LSTMCell', 'composite', '', { returns: [{ madeBy: ['Mul'] }, { madeBy: ['Add'] }] });

export function operatorRule({ name, path, keywords = [] }: Callee): OperatorRule | undefined {
  const rule = rules.get(plain(name));
  if (!rule || (path && !path.startsWith('mindspore.'))) return undefined;
  // `ops.flatten` and the layer keep the batch axis. The method and PyTorch's spelling do not.
  if (rule.shape === 'flatten' && path && (name === 'Flatten' || !path.includes('.mint.')))
    return { ...rule, shape: 'flatten-batch' };
  // The layer and the function of one name differ: the first holds weights, and the second is given them.
  if (rule.form === 'layer' && !path?.includes('.nn.'))
    return { form: 'composite', shape: name === name.toLowerCase() ? rule.shape : undefined };
  if (rule.returns && !path?.includes('.nn.')) return undefined;
  return keywords.includes('rounding_mode') || keywords.includes('initial') ? undefined : rule;
}
