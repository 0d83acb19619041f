/** What MindSpore's operators do to numbers. One that is not listed is still traced, but with less precision. */
import { ensure } from '../../../common/collections';
import type { Arithmetic, Exchange, Formula, Spread } from '../../../run/arithmetic';
import type { GraphNode } from '../../../run/graph';
import { activationOf } from '../../common/activations';

const rules = new Map<string, Arithmetic>();

function define(spread: Spread, types: string, formula?: Formula, operands?: readonly number[]): void {
  for (const type of types.split(/\s+/)) rules.set(type, { spread, formula, operands });
}

const elementwise = (types: string, formula?: Formula, operands?: readonly number[]): void =>
  define('elementwise', types, formula, operands);

elementwise('Add Adds AddScalar AssignAdd', 'add');
elementwise('AddN', 'add-all');
elementwise('Sub SubScalar AssignSub', 'subtract');
elementwise('Mul Muls', 'multiply');
elementwise('Div Divs RealDiv FloorDiv TruncateDiv DivMod Xdivy', 'divide');
elementwise('Mod FloorMod TruncateMod RemainderTensorScalar RemainderTensorTensor', 'remainder');
elementwise('Reciprocal Inv', 'reciprocal');
elementwise('Pow PowTensorScalar PowScalarTensor', 'power');
elementwise('Square', 'square');
elementwise('Exp Exp2 Expm1 Sinh Cosh', 'exp');
elementwise('Log Log2 Log10', 'log');
elementwise('Xlogy XLogy', 'log', [1]);
elementwise('Log1p', 'log1p');
elementwise('Sqrt', 'sqrt');
elementwise('Rsqrt', 'rsqrt');
elementwise('Asin ACos Acos Atanh Erfinv', 'arc');
elementwise('Sigmoid', 'sigmoid');
elementwise('Cast', 'cast');
elementwise('Select', 'select');
elementwise('MaskedFill MaskedFillScalar MaskedFillTensor', 'select', [1, 2, 0]);
elementwise('Maximum', 'maximum');
elementwise('Minimum', 'minimum');
elementwise('ClampScalar ClampTensor ClipByValue Hardtanh', 'clamp');
elementwise('NanToNum DivNoNan MulNoNan', 'replace');
elementwise('ReluGrad ReLU6Grad', 'gate');
elementwise('Equal NotEqual Less LessEqual Greater GreaterEqual IsClose', 'compare');
elementwise('IsFinite IsNan IsInf IsNegInf IsPosInf', 'test');
elementwise('SqrtGrad', 'sqrt-gradient');
elementwise('GradientOfSqrt', 'sqrt-gradient', [1, 0]);
elementwise('AsinGrad ACosGrad', 'arc-gradient');
elementwise('Adam ApplyAdam', 'adam', [0, 1, 2, 8, 9]);
elementwise('AdamWeightDecay', 'adam', [0, 1, 2, 6, 8]);
elementwise('AdamW', 'adam', [0, 1, 2, 10, 4]);
elementwise(
  `Neg Abs Sign Floor Ceil Round Sin Cos Tan Tanh Atan Atan2 Acosh Asinh Erf Erfc Logit
   SquaredDifference Lerp Addcmul Addcdiv ReLU Relu ReLU6 LeakyReLU Elu
   SeLU GeLU FastGeLU SiLU Softplus Softsign Mish HSwish HSigmoid EluGrad GeLUGrad SiLUGrad
   SigmoidGrad TanhGrad SoftplusGrad AbsGrad RsqrtGrad ReciprocalGrad InvGrad ApplyMomentum SGD ApplyGradientDescent`,
);

define('copies', 'Assign Copy', 'assign', [1]);
define('copies', 'Concat', 'concat');
define('copies', 'Transpose', 'transpose');
define('copies', 'Gather', 'gather');
define('copies', 'TensorScatterUpdate', 'scatter', [0, 2]);
define('rows', 'Softmax', 'softmax');
define('rows', 'LogSoftmax', 'log-softmax');
define(
  'copies',
  `Stack Unstack Split SplitTensor SplitWithSize Chunk Slice StridedSlice StridedSliceGrad SliceGrad
   Narrow GatherD GatherNd Embedding MaskedSelect Tile BroadcastTo DynamicBroadcastTo Pad PadV3 MirrorPad Reverse
   Roll Tril Triu Fill FillScalar ScalarToTensor
   Sort ScatterUpdate ScatterNdUpdate AllGather Broadcast Send Receive`,
);
define(
  'mixes',
  `ReduceSum Sum ReduceMean Mean CumSum MatMul BatchMatMul Dense Conv2D Conv3D Convolution Conv2DBackpropInput
   Conv2DBackpropFilter BiasAddGrad MatMulBiasAddFusion MatMulBiasAddReluFusion FusedMatMulBiasAdd`,
  'accumulate',
);
define('copies', 'ReduceMax Max MaxDim ArgMaxWithValue MaxPool TopK', 'maximum');
define('copies', 'ReduceMin Min MinDim ArgMinWithValue', 'minimum');
define('mixes', 'Argmax ArgMax InTopK MaxPoolWithArgmax MaxPool3D AdaptiveMaxPool2D LogAddExp LogSumExp', 'maximum');
define('mixes', 'Argmin ArgMin', 'minimum');
define('mixes', 'FloatStatus AllFinite', 'test');
define('mixes', 'MaximumGrad MinimumGrad MaxPoolGrad DropoutGrad', 'gate');
define('mixes', 'Shape TensorShape DynamicShape Size Rank ZerosLike OnesLike FullLike', 'shape');
define('mixes', 'GetNext', 'data');
define('mixes', 'SparseSoftmaxCrossEntropyWithLogits', 'sparse-cross-entropy');
define(
  'mixes',
  'SoftmaxCrossEntropyWithLogits NLLLoss FlashAttentionScore Multinomial RandomCategorical',
  'with-softmax',
);
define('mixes', 'CTCLoss', 'ctc');
define('mixes', 'BatchNorm', 'batch-norm');
// The bias lies along the channel axis, which broadcasting would not find.
define('mixes', 'BiasAdd', 'add-all');

const COLLECTIVE =
  /^(InnerComm|DistComm)?(AllReduce|AllGather|ReduceScatter|Broadcast$|All[tT]oAll|Reduce$|Collective|NeighborExchange)/;

function exchangeOf({ type, attributes }: GraphNode): Exchange | undefined {
  const channel = (...parts: unknown[]): string => JSON.stringify([attributes['group'], ...parts]);
  if (COLLECTIVE.test(type)) return { channel: channel(type), sends: true, receives: true };
  if (type !== 'Send' && type !== 'Receive') return undefined;
  return { channel: channel(attributes['sr_tag']), sends: type === 'Send', receives: type === 'Receive' };
}

/** Older versions keep the axis in an attribute, and newer ones in an operand. Either may be a tuple of one. */
function axisOf({ attributes, operands }: GraphNode): number | undefined {
  const [axis] = [attributes['axis'] ?? operands[1]?.node.literal].flat();
  return typeof axis === 'number' ? axis : undefined;
}

const byType = new Map<string, Arithmetic>();

const ruleOf = (type: string): Arithmetic => ({
  ...(rules.get(type.replace(/^Inplace|(Ext)?(View)?(V2)?$/g, '')) ?? { spread: 'mixes' }),
  activation: activationOf(type),
});

export function arithmetic(node: GraphNode): Arithmetic {
  if (node.kind === 'view') return { spread: 'copies' };
  // The first version takes its labels as a sparse tensor.
  if (node.type === 'CTCLoss') return { spread: 'mixes', formula: 'with-softmax' };
  // `SelectExt` takes an index and `TransposeExt` two axes, so they are no variants of their namesakes.
  if (/^(Select|Transpose)Ext/.test(node.type)) return { spread: 'copies' };
  const rule = ensure(byType, node.type, () => ruleOf(node.type));
  return { ...rule, axis: rule.spread === 'rows' ? axisOf(node) : undefined, exchange: exchangeOf(node) };
}
