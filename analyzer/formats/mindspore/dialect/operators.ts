/**
 * The nodes that MindSpore's commonest calls compile to. A call that is not listed is still followed, by its stacks and
 * the data flow. A rule makes that exact where the stacks are wrong or missing.
 */
import type { Callee, OperatorRule } from '../../../run/dialect';
import { OperatorTable } from '../../common/operator-table';

/** Newer versions have variants of most operators, such as `AddExt`, `TransposeView` and `InplaceAdd`. */
const table = new OperatorTable((type) => [type, `${type}Ext`, `${type}View`, `${type}ExtView`, `${type}V2`]);

table.commutative('add', 'Add AddScalar InplaceAdd InplaceAdds', { neutral: 0 });
table.commutative('mul multiply', 'Mul Muls InplaceMul InplaceMuls', { neutral: 1 });
table.commutative('maximum', 'Maximum');
table.commutative('minimum', 'Minimum');
table.commutative('eq equal', 'Equal');
table.commutative('ne not_equal', 'NotEqual');
table.commutative('and logical_and bitwise_and', 'LogicalAnd BitwiseAnd BitwiseAndTensor');
table.commutative('or logical_or bitwise_or', 'LogicalOr BitwiseOr BitwiseOrTensor');
table.commutative('xor logical_xor bitwise_xor', 'LogicalXor BitwiseXor BitwiseXorTensor');
table.define('sub subtract', 'binary', 'Sub SubScalar InplaceSub InplaceSubScalar', { neutral: 0 });
table.define('truediv div divide true_divide RealDiv', 'binary', 'Div Divs RealDiv InplaceDiv InplaceDivs', {
  neutral: 1,
});
table.define('floordiv floor_divide', 'binary', 'FloorDiv FloorDivScalar');
table.define('mod FloorMod', 'binary', 'FloorMod Mod RemainderTensorScalar RemainderTensorTensor');
table.define('pow', 'binary', 'Pow PowTensorScalar PowScalarTensor', { neutral: 1 });
table.define('lt less', 'binary', 'Less', { mirror: 'gt' });
table.define('gt greater', 'binary', 'Greater', { mirror: 'lt' });
table.define('le less_equal', 'binary', 'LessEqual', { mirror: 'ge' });
table.define('ge greater_equal', 'binary', 'GreaterEqual GreaterEqualScalar', { mirror: 'le' });

const ELEMENTWISE =
  'Abs Neg Exp Expm1 Log Log1p Sqrt Rsqrt Square Reciprocal Sin Cos Tan Sinh Cosh Tanh Asin ACos Atan Erf Floor Ceil Round ' +
  'Sign IsNan IsInf IsFinite ReLU ReLU6 Sigmoid Elu SeLU GeLU FastGeLU HSwish HSigmoid Softsign Softmax LogSoftmax CumSum Tril Triu';
for (const type of ELEMENTWISE.split(' ')) table.define(type, 'single', type, { shape: 'same' });
table.define('relu', 'single', 'ReLU Relu', { shape: 'same' });
table.define('invert logical_not', 'single', 'LogicalNot Invert BitwiseNot', { shape: 'same' });
table.define('clamp clip clip_by_value', 'composite', 'Maximum Minimum ClampScalar ClampTensor', {
  shape: 'same',
  itemwise: true,
});
table.define('clip_by_norm clip_by_global_norm DistributedGradReducer', 'composite', '', { itemwise: true });
table.define(
  'silu leaky_relu softplus mish normalize GroupNorm group_norm layer_norm RmsNorm masked_fill setitem roll flip',
  'composite',
  '',
  { shape: 'same' },
);

table.define('sum ReduceSum', 'single', 'ReduceSum Sum', { shape: 'reduce' });
table.define('mean ReduceMean', 'single', 'ReduceMean Mean', { shape: 'reduce' });
table.define('prod ReduceProd', 'single', 'ReduceProd Prod', { shape: 'reduce' });
table.define('max amax ReduceMax ArgMaxWithValue', 'single', 'ReduceMax Max MaxDim ArgMaxWithValue', {
  shape: 'reduce',
});
table.define('min amin ReduceMin ArgMinWithValue', 'single', 'ReduceMin Min MinDim ArgMinWithValue', {
  shape: 'reduce',
});
table.define('any ReduceAny', 'single', 'ReduceAny', { shape: 'reduce' });
table.define('all ReduceAll', 'single', 'ReduceAll', { shape: 'reduce' });
table.define('argmax', 'single', 'Argmax ArgMax');
table.define('argmin', 'single', 'Argmin ArgMin');

table.define('matmul mm bmm BatchMatMul', 'single', 'MatMul BatchMatMul Mm', { shape: 'matmul' });
table.define('concat cat concatenate', 'single', 'Concat');
table.define('stack', 'single', 'Stack');
table.define('addn', 'single', 'AddN', { mayVanish: true });
table.define('where select', 'single', 'Select', { anyOrder: true });
const SPLITS = 'Split SplitV SplitTensor SplitWithSize Chunk';
table.define('split', 'single', SPLITS, { splitsBy: 'sizes' });
table.define('chunk', 'single', SPLITS, { splitsBy: 'count' });
table.define('tensor_split', 'single', SPLITS, { splitsBy: 'positions' });
table.define('unstack unbind', 'single', 'Unstack');
table.define('topk', 'single', 'TopK Topk');
table.define('sort', 'single', 'Sort');
table.define('gather', 'single', 'Gather GatherD', { anyOrder: true });
table.define('gather_elements GatherD', 'single', 'GatherD');
table.define('one_hot', 'single', 'OneHot');
table.define('tile', 'single', 'Tile', { mayVanish: true });
table.define('broadcast_to', 'single', 'BroadcastTo', { mayVanish: true });
table.define('transpose permute t', 'single', 'Transpose', { shape: 'transpose' });
table.define('swapaxes swapdims', 'single', 'Transpose', { shape: 'swapaxes' });
table.define('getitem', 'single', 'StridedSlice Select Slice Gather', { shape: 'index' });

table.define('astype cast to type type_as', 'single', 'Cast', { shape: 'same', castsTo: 'argument' });
const CASTS = {
  float: 'float32',
  half: 'float16',
  double: 'float64',
  int: 'int32',
  long: 'int64',
  bool: 'bool',
  bfloat16: 'bfloat16',
} as const;
for (const [name, castsTo] of Object.entries(CASTS)) table.define(name, 'single', 'Cast', { shape: 'same', castsTo });
table.define('dropout', 'single', 'Dropout', { shape: 'same', mayVanish: true });
table.define('Dropout1d Dropout2d Dropout3d', 'composite', '', { shape: 'same', mayVanish: true });

table.define('reshape view', 'view', '', { shape: 'reshape' });
table.define('reshape_as view_as', 'view', '', { shape: 'reshape-as' });
table.define('flatten ravel', 'view', '', { shape: 'flatten' });
table.define('squeeze', 'view', '', { shape: 'squeeze' });
table.define('expand_dims unsqueeze', 'view', '', { shape: 'expand-dims' });
table.define('identity stop_gradient detach contiguous depend', 'view', '', { shape: 'same', itemwise: true });
table.define('copy clone deepcopy', 'composite', '', { shape: 'same', mayVanish: true });

table.define('zeros new_zeros', 'fill', '', { fill: 0 });
table.define('ones new_ones', 'fill', '', { fill: 1 });
table.define('full', 'fill');
table.define('fill', 'fill', '', { typeFirst: true });
table.define('zeros_like', 'fill', '', { fill: 0, shape: 'same' });
table.define('ones_like', 'fill', '', { fill: 1, shape: 'same' });
table.define('full_like', 'fill', '', { shape: 'same' });

table.define('shape', 'property', '', { property: 'shape' });
table.define('rank dim ndimension', 'property', '', { property: 'ndim' });
table.define('size numel', 'property', '', { property: 'size' });
table.define('dtype', 'property', '', { property: 'dtype' });

const FUSED_DENSE = 'MatMulBiasAddFusion MatMulBiasAddReluFusion FusedMatMulBiasAdd';
table.define('Dense Linear', 'layer', `Dense MatMul BatchMatMul BiasAdd Add ${FUSED_DENSE}`, {
  shape: 'dense',
  unlessKeywords: ['activation'],
});
table.define('Conv1d Conv2d Conv3d', 'layer', 'Conv2D Conv3D Convolution BiasAdd');
table.define('BatchNorm1d BatchNorm2d BatchNorm3d', 'layer', 'BatchNorm', { shape: 'same' });
table.define('LayerNorm', 'layer', 'LayerNorm', { shape: 'same' });
table.define('Embedding', 'layer', 'Gather Embedding', { shape: 'embedding', unlessKeywords: ['use_one_hot'] });

const ANY = { madeBy: [] };
table.define('LSTM', 'composite', '', { returns: [ANY, [{ madeBy: ['LSTM:1'] }, { madeBy: ['LSTM:2'] }]] });
table.define('GRU RNN MultiheadAttention', 'composite', '', { returns: [ANY, ANY] });
table.define('LSTMCell', 'composite', '', { returns: [{ madeBy: ['Mul'] }, { madeBy: ['Add'] }] });

export function operatorRule({ name, path, keywords = [] }: Callee): OperatorRule | undefined {
  const rule = table.get(name);
  if (!rule || (path && !path.startsWith('mindspore.'))) return undefined;
  // `ops.flatten` and the layer keep the batch axis. The method and PyTorch's spelling do not.
  if (rule.shape === 'flatten' && path && (name === 'Flatten' || !path.includes('.mint.')))
    return { ...rule, shape: 'flatten-batch' };
  // The method of that name takes only the value, and the one that ends in `_` works in place.
  if (rule.typeFirst && !path) return undefined;
  // The layer and the function of one name differ: the first holds weights, and the second is given them.
  if (rule.form === 'layer' && !path?.includes('.nn.'))
    return { form: 'composite', shape: name === name.toLowerCase() ? rule.shape : undefined };
  if (rule.returns && !path?.includes('.nn.')) return undefined;
  return keywords.includes('rounding_mode') || keywords.includes('initial') ? undefined : rule;
}
