/** MindSpore's Python interface, as far as source mapping needs it. */
import type { Callee, Dialect, Role } from '../../../run/dialect';
import type { GraphNode } from '../../../run/graph';
import { BYTES_PER_ELEMENT, type DType } from '../../../tensor/types';
import { arithmetic } from './arithmetic';
import { operatorRule } from './operators';
import { selection } from './slices';
import { training } from './training';

const ROLES = new Map(
  Object.entries<Role>({
    Parameter: 'weight',
    Tensor: 'tensor',
    tensor: 'tensor',
    jit: 'compile',
    ms_function: 'compile',
    recompute: 'compile',
    auto_mixed_precision: 'compile',
    TrainOneStepCell: 'wrapper',
    TrainOneStepWithLossScaleCell: 'wrapper',
    grad: 'gradient',
    value_and_grad: 'value-and-gradient',
    GradOperation: 'gradient-maker',
    WithLossCell: 'with-loss',
    SequentialCell: 'chain',
    CellList: 'list',
    ParameterTuple: 'list',
    CellDict: 'mapping',
    HyperMap: 'map',
    Map: 'map',
    hyper_map: 'map',
    partial: 'partial',
    MultitypeFuncGraph: 'overloads',
  }),
);

const KEPT_ARGUMENTS = new Map([
  ['TrainOneStepCell', ['network', 'optimizer', 'sens']],
  ['TrainOneStepWithLossScaleCell', ['network', 'optimizer']],
  ['WithLossCell', ['_backbone', '_loss_fn']],
]);

const CONFIGURING = new Set([
  'set_train',
  'set_grad',
  'to_float',
  'add_flags',
  'add_flags_recursive',
  'shard',
  'add_prim_attr',
  'set_device',
]);
const DTYPE_ALIASES = new Map([
  ['bool_', 'bool'],
  ['half', 'float16'],
  ['single', 'float32'],
  ['double', 'float64'],
]);
const ADAPTERS = new Set(['Cast', 'BroadcastTo', 'DynamicBroadcastTo', 'TensorMove', 'TransData']);
const LAYER_FILE = /[\\/]nn[\\/]layer[\\/]/;
const EVERY_SLOT = /^(Split|Chunk|Unstack|Unbind|TopK|Topk|Sort|Meshgrid|Cum(max|min))/;
const VALUE_AFTER_INDEX = /^Arg(Max|Min)WithValue/;

const lastName = (path: string): string => path.slice(path.lastIndexOf('.') + 1);
const owns = (path: string): boolean => /^mindspore(\.|$)/.test(path);

function tupleSlots(node: GraphNode, { name, path, keywords = [] }: Callee): number[] | undefined {
  if (EVERY_SLOT.test(node.type)) return [...node.outputs.keys()];
  if (/^(Max|Min)Dim/.test(node.type)) return [0, 1];
  if (VALUE_AFTER_INDEX.test(name)) return [0, 1];
  if (name !== 'max' && name !== 'min') return undefined;
  // The function always returns values and indices. The method does so only when asked, or when given PyTorch's `dim`.
  const isFunction = path !== undefined && /\.(ops|functional)\./.test(path) && !path.includes('.mint.');
  if (!VALUE_AFTER_INDEX.test(node.type)) return isFunction ? [0, -1] : undefined;
  return isFunction || keywords.includes('return_indices') || node.expandedFrom?.endsWith('Dim') ? [1, 0] : undefined;
}

export const mindsporeDialect: Dialect = {
  callMethod: 'construct',
  namesWeights: true,
  transposing: /^(m?T|t|transpose|permute|swap(axes|dims)|move(axis|dim))$/,
  wrappedName: '_backbone',
  wrappedKeywords: ['network', 'backbone', 'fn'],
  operandNames: ['condition', 'cond', 'input', 'input_x', 'x', 'x1', 'other', 'y', 'x2', 'mat2', 'exponent'],
  storeFunction: 'assign',
  nodeRoles: { Assign: 'store', Add: 'sum', BiasAdd: 'sum', AddN: 'gradient-sum', Transpose: 'transpose' },
  training,
  roleKeywords: {
    position: 'grad_position',
    weights: 'weights',
    hasAux: 'has_aux',
    withIds: 'return_ids',
    byAllInputs: 'get_all',
    byWeights: 'get_by_list',
    takesSeed: 'sens_param',
  },
  inPlaceMethods: /^[a-z].*[a-z]_$/,
  cellsMethod: 'cells',
  hookMethods: new Map([
    ['register_forward_pre_hook', 'before'],
    ['register_forward_hook', 'after'],
  ]),
  owns,
  // Calling a GradOperation gives a differentiated function.
  role: (path) =>
    !owns(path) ? undefined : path.endsWith('.GradOperation.__call__') ? 'gradient' : ROLES.get(lastName(path)),
  keptArguments: (path) => KEPT_ARGUMENTS.get(lastName(path)) ?? [],
  returnsSelf: (method) => CONFIGURING.has(method),
  dtype(path) {
    const name = DTYPE_ALIASES.get(lastName(path)) ?? lastName(path);
    return Object.hasOwn(BYTES_PER_ELEMENT, name) ? (name as DType) : undefined;
  },
  operator: operatorRule,
  arithmetic,
  pickedSlot({ type, inputs }) {
    const index = inputs[1]?.literal;
    return /^(TupleGetItem|tuple_getitem)$/.test(type) && typeof index === 'number' ? index : undefined;
  },
  isUnnamed: ({ type }) => /^Load$|Summary$/.test(type),
  isAdapter: (type) => ADAPTERS.has(type),
  isContainer: (frame) => /[\\/]nn[\\/]layer[\\/]container\.py$/.test(frame.file),
  isRewriter: ({ file }) => /[\\/]ops[\\/]function[\\/]grad[\\/]grad_func\.py$/.test(file),
  isStockLayer: ({ file }) => /[\\/]nn[\\/](layer|loss)[\\/]/.test(file),
  isLayer: ({ file }) => LAYER_FILE.test(file),
  handsOnResult: ({ file, code }) => LAYER_FILE.test(file) || Boolean(code?.includes('self._loss_fn(')),
  valueSlot: (node) => (VALUE_AFTER_INDEX.test(node.type) ? 1 : 0),
  tupleSlots,
  selection,
};
