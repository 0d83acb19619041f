/** Facts about operator types that the graph does not record. */
import { ensure } from '../../../common/collections';
import type { NodeKind } from '../../../run/graph';
import { elementCount } from '../../../tensor/types';
import type { DumpNode, DumpPort } from './node';

export const PACKS_TUPLE = new Set(['MakeTuple', 'make_tuple', 'MakeList', 'make_list']);
export const PICKS_ELEMENT = new Set(['TupleGetItem', 'tuple_getitem', 'ListGetItem', 'list_getitem']);
export const PASSES_FIRST = new Set(['Load', 'Depend']);

/** The recorder's marks are operators of this type that have this attribute. */
export const MARK_TYPE = 'Identity';
export const MARK_ATTRIBUTE = 'graphstep';

const VIEWS = new Set(
  `Reshape ReshapeExt View ViewAs Flatten FlattenExt FlattenGrad Squeeze ExpandDims ExpandDimsView Unsqueeze Identity identity
   Contiguous TensorMove StopGradient stop_gradient Clone`.split(/\s+/),
);

export function kindOf(type: string): NodeKind {
  if (type === 'UpdateState' || PACKS_TUPLE.has(type) || PICKS_ELEMENT.has(type) || PASSES_FIRST.has(type)) {
    return 'bookkeeping';
  }
  return VIEWS.has(type) ? 'view' : 'kernel';
}

/** Whether an operator that can compute something here only passes on its operand's elements. */
export function changesNothing({ type, operands, outputs: [made], attributes }: DumpNode): boolean {
  const [source, , , strides] = operands;
  const given = source?.node.outputs[source.slot];
  if (type === 'Cast') return given?.dtype !== undefined && given.dtype === made?.dtype;
  if (type !== 'StridedSlice' || !given?.shape?.every((size) => size > 0) || !made?.shape) return false;
  const steps = strides?.node.literal ?? attributes['strides'];
  return (
    elementCount(given.shape) === elementCount(made.shape) && Array.isArray(steps) && steps.every((step) => step === 1)
  );
}

const STRIDED = /.View$|^(AsStrided|ViewDtype|ExpandAs|TExt)$/;
const COPIES = new Set(['TensorMove', 'Clone', 'StridedSlice']);

/** Whether the node is a strided view, or reshapes or overwrites one. */
export function isStrided(node: DumpNode): boolean {
  if (node.kind !== 'view' && !node.overwrites.includes(0)) return STRIDED.test(node.type);
  return node.operands[0]?.node.strided === true;
}

/** The port whose memory a chain of views looks at. */
export function memoryOf(port: DumpPort): DumpPort {
  let source = port;
  while (
    (source.node.kind === 'view' || source.node.strided) &&
    !COPIES.has(source.node.type) &&
    source.node.operands[0]
  ) {
    source = source.node.operands[0];
  }
  return source;
}

/** Whether the CPU's kernel leaves this result unwritten or uses it as working memory, so that its file is no tensor. */
export function isScratch({ node, slot }: DumpPort): boolean {
  if (node.type === 'LSTM') return slot >= 3;
  const training = node.overwrites.length > 0;
  return node.type === 'BatchNorm' && slot > 0 && (slot < 3 || !training);
}

/** The operands that each optimizer updates. */
const OPTIMIZERS: readonly (readonly [RegExp, readonly number[]])[] = [
  [/^SGD$/, [0, 3, 5]],
  [/^(ApplyAdamWithAmsgrad(V2)?|ApplyCenteredRMSProp|AdamW)$/, [0, 1, 2, 3]],
  [/^(Fused)?(Cast|Sparse)?(Lazy)?(Adam|AdamWeightDecay|Ftrl)$|^Lamb$/, [0, 1, 2]],
  [/^(Sparse)?Apply(Adam|AdaMax|Adadelta|AdagradDA|RMSProp|Ftrl(V2)?)$/, [0, 1, 2]],
  [/^(Sparse)?Apply((Keras)?Momentum|(Proximal)?Adagrad(V2)?|AddSign|PowerSign)$/, [0, 1]],
  [/^Apply(Proximal)?GradientDescent$/, [0]],
];

const statesByType = new Map<string, readonly number[] | undefined>();

export const optimizerState = (type: string): readonly number[] | undefined =>
  ensure(statesByType, type, () => OPTIMIZERS.find(([pattern]) => pattern.test(type))?.[1]);

/** `ordered` says that the node takes a monad, as every operator with an effect does. */
export function overwrittenOperands(node: DumpNode, ordered: boolean): readonly number[] {
  const present = (positions: readonly number[]) => positions.filter((position) => position < node.operands.length);
  if (/^BatchNorm(Ext|WithActivation|WithAddAndActivation)?$/.test(node.type)) {
    const training = node.attributes['is_training'] ?? node.operands[5]?.node.literal;
    return training === false ? [] : present([3, 4]);
  }
  // The store that ends a float16 update on CPU has no ordering input.
  if (node.type === 'Assign') return present([0]);
  if (!ordered || STRIDED.test(node.type) || node.kind === 'view') return [];
  if (/^(Assign|Inplace|Scatter|IndexAdd)/.test(node.type)) return present([0]);
  const state = optimizerState(node.type);
  if (state) return present(state);
  if (node.attributes['side_effect_io'] === true || /^Print$|Summary$|^TensorDump$|Grad/.test(node.type)) return [];
  // An unknown operator may write to any weight that it takes by reference, that is, not through a Load.
  return present(node.inputs.flatMap((input, position) => (input.type === 'Parameter' ? [position] : [])));
}
