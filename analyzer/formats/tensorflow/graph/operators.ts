/** What kind of node each of TensorFlow's operators is. */
import type { NodeKind } from '../../../run/graph';
import type { PlainNode } from '../../common/plain-node';

const VIEW =
  /^(Reshape|Squeeze|ExpandDims|StopGradient|PreventGradient|EnsureShape|Snapshot|CheckNumerics(V2)?|ReadVariableOp|(Ref)?(Identity|Enter|Exit|NextIteration))$/;
const WRITE =
  /^(Assign(Add|Sub)?(VariableOp)?$|(Resource)?((Sparse)?Apply(?!$)|Scatter(?!Nd$))|ResourceStridedSliceAssign)/;

export const kindOf = (type: string): NodeKind => (type === 'Const' ? 'constant' : VIEW.test(type) ? 'view' : 'kernel');

export const READS_VARIABLE = 'ReadVariableOp';

/** How many leading operands of an operator are variables, and not their values. */
export function variablesTaken(type: string): number {
  if (/Apply(Adam|AdaMax|Adadelta|Ftrl|RMSProp)/.test(type)) return type.endsWith('Amsgrad') ? 4 : 3;
  if (/ApplyCenteredRMSProp/.test(type)) return 4;
  if (/Apply((Keras)?Momentum|(Proximal)?Adagrad|AddSign|PowerSign)/.test(type)) return 2;
  return Number(
    WRITE.test(type) || /^(ReadVariableOp|ResourceGather(Nd)?|VariableShape|VarIsInitializedOp)$/.test(type),
  );
}

export const overwrittenOperands = ({ type, operands }: PlainNode): number[] =>
  WRITE.test(type) ? [...operands.keys()].slice(0, variablesTaken(type)) : [];
