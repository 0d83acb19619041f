/** The nodes that TensorFlow's commonest calls make. A call that is not listed is followed by its stacks and the data flow. */
import type { Callee, OperatorRule } from '../../../run/dialect';
import { OperatorTable } from '../../common/operator-table';

const table = new OperatorTable((type) => [type, `${type}V2`, `${type}V3`]);

table.commutative('add', 'Add');
table.commutative('mul multiply', 'Mul');
table.commutative('maximum', 'Maximum');
table.commutative('minimum', 'Minimum');
table.commutative('eq equal', 'Equal');
table.commutative('ne not_equal', 'NotEqual');
table.commutative('and logical_and', 'LogicalAnd BitwiseAnd');
table.commutative('or logical_or', 'LogicalOr BitwiseOr');
table.define('sub subtract', 'binary', 'Sub');
table.define('truediv divide realdiv', 'binary', 'RealDiv');
table.define('floordiv', 'binary', 'FloorDiv');
table.define('mod floormod', 'binary', 'FloorMod');
table.define('pow power', 'binary', 'Pow');
table.define('lt less', 'binary', 'Less', { mirror: 'gt' });
table.define('gt greater', 'binary', 'Greater', { mirror: 'lt' });
table.define('le less_equal', 'binary', 'LessEqual', { mirror: 'ge' });
table.define('ge greater_equal', 'binary', 'GreaterEqual', { mirror: 'le' });

const ELEMENTWISE =
  'Abs Neg Exp Expm1 Log Log1p Sqrt Rsqrt Square Reciprocal Sin Cos Tan Sinh Cosh Tanh Asin Acos Atan Erf Floor Ceil Round ' +
  'Sign IsNan IsInf IsFinite Relu Relu6 LeakyRelu Sigmoid Elu Selu Softplus Softsign Cumsum LogicalNot';
for (const type of ELEMENTWISE.split(' ')) table.define(type, 'single', type);
table.define('negative', 'single', 'Neg');
table.define('invert', 'single', 'LogicalNot Invert');
for (const type of ['Sum', 'Mean', 'Prod', 'Max', 'Min', 'Any', 'All']) {
  table.define(`reduce_${type} ${type}`, 'single', type, { shape: 'reduce' });
}
table.define('matmul', 'single', 'MatMul BatchMatMul');
table.define('concat concatenate', 'single', 'Concat', { mayVanish: true });
table.define('stack', 'single', 'Pack');
table.define('split', 'single', 'Split SplitV', { anyOrder: true });
table.define('unstack', 'single', 'Unpack');
table.define('top_k', 'single', 'TopK');
table.define('where', 'single', 'Select Where', { anyOrder: true });
table.define('getitem', 'single', 'StridedSlice RangeItem TensorListGetItem', { shape: 'index' });
table.define('transpose', 'single', 'Transpose');
table.define('cast', 'single', 'Cast', { castsTo: 'argument' });
table.define('dropout', 'composite', '', { mayVanish: true });

table.define('reshape', 'view', '', { shape: 'reshape' });
table.define('squeeze', 'view', '', { shape: 'squeeze' });
table.define('expand_dims', 'view', '', { shape: 'expand-dims' });
table.define('identity stop_gradient convert_to_tensor ensure_shape read_value check_numerics', 'view', '', {
  shape: 'same',
});
table.define('get_shape', 'property', '', { property: 'shape' });

const LSTM_OUTPUT = { madeBy: ['Mul'] };
table.define('LSTMCell', 'composite', '', {
  returns: [LSTM_OUTPUT, [LSTM_OUTPUT, { madeBy: ['AddV2'], from: 'Mul' }]],
});

export function operatorRule({ name, path }: Callee): OperatorRule | undefined {
  if (name === 'Dropout' || name === 'LSTMCell') return table.get(name);
  if (name === 'Flatten') return { form: 'view', shape: 'flatten-batch' };
  // A layer of a function's name, such as `Add`, takes its arguments otherwise.
  return /^[A-Z]/.test(name) || (path && !/^(tensorflow|keras)\./.test(path)) ? undefined : table.get(name);
}
