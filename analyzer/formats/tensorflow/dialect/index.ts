/** TensorFlow's and Keras's Python interface, as far as source mapping needs it. */
import type { AxisSlice, Dialect, Role } from '../../../run/dialect';
import type { GraphNode } from '../../../run/graph';
import { BYTES_PER_ELEMENT, type DType } from '../../../tensor/types';
import { arithmetic } from './arithmetic';
import { operatorRule } from './operators';

const ROLES = new Map(
  Object.entries<Role>({
    Variable: 'weight',
    add_weight: 'weight',
    weights: 'weight-list',
    Tensor: 'tensor',
    Input: 'tensor',
    function: 'compile',
    recompute_grad: 'compile',
    custom_gradient: 'own-gradient',
    vectorized_map: 'rewriter',
    unpack_x_y_sample_weight: 'batch-parts',
    cond: 'branch',
    while_loop: 'loop',
    gradient: 'gradient-of',
    gradients: 'gradient-of',
  }),
);
const MEMBERS = new Map([
  ['weights', 'keras.Layer.weights'],
  ['variables', 'keras.Layer.weights'],
  ['trainable_variables', 'keras.Layer.weights'],
  ['trainable_weights', 'keras.Layer.weights'],
  ['add_weight', 'keras.Layer.add_weight'],
  ['gradient', 'tensorflow.GradientTape.gradient'],
]);
const DTYPE_ALIASES = new Map([
  ['half', 'float16'],
  ['double', 'float64'],
]);
/** The decorators and dispatchers that stand between the user's code and nearly every function. */
const WRAPPER_FILE =
  /[\\/](traceback_utils|dispatch|deprecation|weak_tensor_ops|tf_should_use)\.py$|[\\/]autograph[\\/]impl[\\/]/;
/** Keras's models of layers, and the code that gives a model's result to a loss or a metric. */
const CHAINING_FILE = /[\\/](functional|sequential|compile_utils)\.py$/;
const EVERY_SLOT = /^(SplitV?|Unpack|TopKV2|Unique\w*|Meshgrid|DynamicPartition)$/;

const lastName = (path: string): string => path.slice(path.lastIndexOf('.') + 1);
const owns = (path: string): boolean => /^(tensorflow|keras|tf_keras)(\.|$)/.test(path);

/** A dump has no attributes, so the masks of a strided slice are unknown. Only the item of a loop says what it takes. */
function selection({ attributes: { index } }: GraphNode, rank: number): AxisSlice[] | undefined {
  if (typeof index !== 'number') return undefined;
  return Array.from({ length: rank }, (_, axis) => (axis ? {} : { start: index, stop: index + 1 }));
}

export const tensorflowDialect: Dialect = {
  callMethod: 'call',
  isVerbatim: true,
  wrappedKeywords: ['f'],
  buildMethod: 'build',
  roleKeywords: {
    condition: 'pred',
    then: 'true_fn',
    otherwise: 'false_fn',
    test: 'cond',
    body: 'body',
    state: 'loop_vars',
    mostTurns: 'maximum_iterations',
    sources: 'sources',
  },
  impliedArguments: ['training', 'mask'],
  operandNames: ['condition', 'x', 'x1', 'a', 'y', 'x2', 'b'],
  nodeRoles: {
    Assign: 'store',
    Add: 'sum',
    AddV2: 'sum',
    BiasAdd: 'sum',
    AddN: 'gradient-sum',
    Transpose: 'transpose',
  },
  memberPath: (name) => MEMBERS.get(name),
  owns,
  role: (path) => (owns(path) ? ROLES.get(lastName(path)) : undefined),
  keptArguments: () => [],
  returnsSelf: () => false,
  dtype(path) {
    const name = DTYPE_ALIASES.get(lastName(path)) ?? lastName(path);
    return Object.hasOwn(BYTES_PER_ELEMENT, name) ? (name as DType) : undefined;
  },
  operator: operatorRule,
  arithmetic,
  isAdapter: (type) => type === 'Cast',
  isContainer: ({ file }) => WRAPPER_FILE.test(file),
  isRewriter: ({ library, definition }) => library && ROLES.get(definition?.name ?? '') === 'rewriter',
  isStockLayer: ({ file, library }) => library && /[\\/](layers|losses)[\\/](?!layer\.py)/.test(file),
  isMetric: ({ file, library }) => library && /[\\/]metrics[\\/]/.test(file),
  handsOnResult: ({ file }) => CHAINING_FILE.test(file),
  valueSlot: () => 0,
  tupleSlots: (node) => (EVERY_SLOT.test(node.type) ? [...node.outputs.keys()] : undefined),
  selection,
};
