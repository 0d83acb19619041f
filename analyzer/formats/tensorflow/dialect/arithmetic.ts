/** What TensorFlow's operators do to numbers. One that is not listed is still traced, but with less precision. */
import type { Arithmetic, Formula } from '../../../run/arithmetic';
import type { GraphNode } from '../../../run/graph';
import { activationOf } from '../../common/activations';

const ELEMENTWISE: Readonly<Partial<Record<Formula, string>>> = {
  add: 'Add AssignAdd AssignAddVariableOp',
  'add-all': 'AddN',
  subtract: 'Sub AssignSub AssignSubVariableOp',
  multiply: 'Mul',
  divide: 'Div RealDiv FloorDiv TruncateDiv Xdivy',
  remainder: 'Mod FloorMod TruncateMod',
  reciprocal: 'Reciprocal Inv',
  power: 'Pow',
  square: 'Square',
  exp: 'Exp Expm1 Sinh Cosh',
  log: 'Log',
  log1p: 'Log1p',
  sqrt: 'Sqrt',
  rsqrt: 'Rsqrt',
  arc: 'Asin Acos Atanh Erfinv',
  cast: 'Cast',
  select: 'Select',
  'sqrt-gradient': 'SqrtGrad',
};

const GROUPS: readonly (readonly [string, Arithmetic])[] = [
  ...Object.entries(ELEMENTWISE).map(
    ([formula, types]) => [types, { spread: 'elementwise', formula: formula as Formula }] as const,
  ),
  [
    `Neg Abs Sign Floor Ceil Round Sin Cos Tan Tanh Atan Atan2 Acosh Asinh Erf Erfc Maximum Minimum ClipByValue DivNoNan
     MulNoNan SquaredDifference Relu Relu6 LeakyRelu Elu Selu Sigmoid Softplus Softsign ReluGrad Relu6Grad LeakyReluGrad
     EluGrad SeluGrad SigmoidGrad TanhGrad SoftplusGrad RsqrtGrad ReciprocalGrad`,
    { spread: 'elementwise' },
  ],
  ['Xlogy', { spread: 'elementwise', formula: 'log', operands: [1] }],
  ['ApplyAdam ResourceApplyAdam', { spread: 'elementwise', formula: 'adam', operands: [0, 1, 2, 8, 9] }],
  ['BiasAdd', { spread: 'mixes', formula: 'add-all' }],
  ['Transpose', { spread: 'copies', formula: 'transpose' }],
  ['Gather', { spread: 'copies', formula: 'gather' }],
  ['Softmax', { spread: 'rows', formula: 'softmax', axis: -1 }],
  [
    `Assign AssignVariableOp Concat Pack Unpack Split SplitV Slice StridedSlice StridedSliceGrad GatherNd
     ResourceGather Tile BroadcastTo Pad MirrorPad Reverse Roll Fill MatrixBandPart Max Min MaxPool TopK TensorScatterUpdate
     TensorListGetItem TensorListStack TensorListGather TensorListConcat TensorListPopBack Switch Merge`,
    { spread: 'copies' },
  ],
  [
    `Sum Mean Cumsum MatMul BatchMatMul Einsum Conv2D Conv3D DepthwiseConv2dNative Conv2DBackpropInput Conv2DBackpropFilter
     BiasAddGrad L2Loss`,
    { spread: 'mixes', formula: 'accumulate' },
  ],
];

const RULES = new Map(
  GROUPS.flatMap(([types, rule]) =>
    types.split(/\s+/).map((type) => [type, { ...rule, activation: activationOf(type) }] as const),
  ),
);

export const arithmetic = ({ kind, type }: GraphNode): Arithmetic =>
  kind === 'view'
    ? { spread: 'copies' }
    : (RULES.get(type.replace(/V\d$/, '')) ?? { spread: 'mixes', activation: activationOf(type) });

const ALSO_KEEP_TYPE =
  /^(LogSoftmax|Prod|Cumprod|EuclideanNorm|AvgPool\w*|MaxPool\w+|FusedBatchNorm\w*|(Sparse)?SoftmaxCrossEntropyWithLogits|(Unsorted)?Segment\w+)$/;

/** Whether an operator that takes floats is sure to give the same type as its first result. */
export function keepsFloatType({ kind, type }: GraphNode): boolean {
  const base = type.replace(/V\d$/, '');
  return kind === 'view' || ALSO_KEEP_TYPE.test(base) || (RULES.has(base) && base !== 'Cast');
}

export const givesOnlyFloats = ({ type }: GraphNode): boolean =>
  /^(Exp|Expm1|Log|Log1p|Sqrt|Rsqrt|Sigmoid|Tanh|Softplus|(Log)?Softmax|(Sparse)?SoftmaxCrossEntropyWithLogits)$/.test(
    type,
  );
