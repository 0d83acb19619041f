/** How a framework's Python interface turns into graph nodes. Source mapping knows a framework through this alone. */
import type { DType } from '../tensor/types';
import type { Arithmetic } from './arithmetic';
import type { GraphNode, Literal, RecordedFrame } from './graph';

/**
 * What a class or function of the framework is for.
 * - `compile`: returns a compiled form of its first argument. `wrapper`: returns something that calls it.
 * - `gradient`, `value-and-gradient`: return a function that calls their first argument and differentiates it.
 * - `gradient-maker`: returns a `gradient`.
 * - `with-loss`: calls its first argument on the data, and its second on that result and the label.
 * - `chain`: a list of cells that calls them in turn. `list`, `mapping`: plain containers.
 * - `map`: calls its first argument on the items of the others. `partial`: fixes some arguments of its first.
 * - `branch`: calls its second argument or its third. `loop`: calls its second for as long as its first gives true.
 * - `gradient-of`: returns the gradients of its first argument with respect to its second.
 * - `batch-parts`: returns the inputs, the targets and the sample weights in its argument, or None for those that it lacks.
 * - `own-gradient`: returns a function that calls its first argument, and keeps the gradient function out of the result.
 * - `rewriter`: traces its first argument only as a pattern for other nodes, so that function's lines never run.
 * - `weight-list`: an attribute that lists weights.
 * - `overloads`: calls whichever of the functions registered with it fits the types of the arguments.
 */
export type Role =
  | 'weight'
  | 'tensor'
  | 'compile'
  | 'wrapper'
  | 'gradient'
  | 'value-and-gradient'
  | 'gradient-maker'
  | 'with-loss'
  | 'chain'
  | 'list'
  | 'mapping'
  | 'map'
  | 'partial'
  | 'branch'
  | 'loop'
  | 'gradient-of'
  | 'batch-parts'
  | 'own-gradient'
  | 'rewriter'
  | 'weight-list'
  | 'overloads';

/**
 * What a node does, where following values and their gradients depends on it.
 * - `store`: writes its second operand over its first.
 * - `sum`: adds its operands, with no factor. `gradient-sum`: a sum that also joins the terms of a gradient.
 */
export type NodeRole = 'store' | 'sum' | 'gradient-sum' | 'transpose';

/** How a result's shape follows from the arguments, named after the NumPy function that works the same way. */
export type ShapeRule =
  | 'same'
  | 'reshape'
  | 'reshape-as'
  | 'flatten'
  | 'flatten-batch'
  | 'squeeze'
  | 'expand-dims'
  | 'transpose'
  | 'swapaxes'
  | 'reduce'
  | 'index'
  | 'matmul'
  | 'dense'
  | 'embedding';

/**
 * The parameters that the functions of a role take by keyword.
 * - `branch`: `condition`, `then` and `otherwise`. `loop`: `test`, `body`, `state` and `mostTurns`.
 * - `gradient-of`: `sources`.
 * - `gradient`: the `position` of an input and the `weights` to differentiate by, and switches: `hasAux` (further
 *   results pass through), `withIds` (each gradient is paired with a name), `byAllInputs`, `byWeights` and `takesSeed`.
 */
export type RoleParameter =
  | ('condition' | 'then' | 'otherwise')
  | ('test' | 'body' | 'state' | 'mostTurns')
  | 'sources'
  | ('position' | 'weights' | 'hasAux' | 'withIds' | 'byAllInputs' | 'byWeights' | 'takesSeed');

export interface OperatorRule {
  /**
   * - `single`: one node of one of `types`, perhaps with casts and broadcasts around it.
   * - `binary`: the same, with two operands in the order of the arguments, either of which may be a number.
   * - `view`: no node is needed, since the elements are those of the first argument.
   * - `layer`: several nodes, each of which always carries the call's own stack or weights.
   * - `composite`: several nodes that only the data flow can delimit.
   * - `fill`: a constant whose elements are all `fill`, or all its second argument.
   * - `property`: the same as reading the tensor's `property`.
   */
  readonly form: 'single' | 'binary' | 'view' | 'layer' | 'composite' | 'fill' | 'property';
  readonly property?: 'shape' | 'ndim' | 'size' | 'dtype';
  readonly types?: readonly string[];
  readonly shape?: ShapeRule;
  /** The operands need not come in the order of the arguments. */
  readonly anyOrder?: boolean;
  /** The operator that gives the same result with the arguments swapped. */
  readonly mirror?: string;
  /** The second argument with which the result is the first. */
  readonly neutral?: number;
  /** The compiler drops the call where it changes nothing. */
  readonly mayVanish?: boolean;
  /** The call converts its argument to this type, or to the one that it is given. */
  readonly castsTo?: DType | 'argument';
  /** Layers that are no longer plain when given one of these keywords. */
  readonly unlessKeywords?: readonly string[];
  /** Given a tuple of tensors, the call returns a tuple with one made from each, in the same shape. */
  readonly itemwise?: boolean;
  readonly fill?: number;
  /** A `fill` whose arguments start with the type. */
  readonly typeFirst?: boolean;
  /** What the second argument of a split gives: the parts' sizes, their count, or the positions between them. */
  readonly splitsBy?: 'sizes' | 'count' | 'positions';
  /** The call returns a tuple of this structure. Each leaf lists the node types that can make it, as `Type` or `Type:slot`. */
  readonly returns?: ResultPattern;
}

/** `from` is the type of every operand of that node. */
export interface ResultItem {
  readonly madeBy: readonly string[];
  readonly from?: string;
}

export type ResultPattern = ResultItem | readonly ResultPattern[];

/** What a slicing node takes from one axis, in the terms of a Python slice. */
export interface AxisSlice {
  readonly start?: number;
  readonly stop?: number;
  readonly step?: number;
}

/** A call of a function, a method or an instance of a class. */
export interface Callee {
  /** Its last name. Python's operators go by their dunder names. */
  readonly name: string;
  /** Its dotted name. A tensor's method has none. */
  readonly path?: string;
  readonly keywords?: readonly string[];
}

/** The names that a hand-written training step uses. */
export interface TrainingNames {
  /** The method that lists a cell's trained weights: its own first, then those of each of its cells. */
  readonly listMethod: string;
  /**
   * The attribute in which an optimizer keeps its list. `keyword` gives it the list, or in a dictionary one group of it.
   * The groups follow each other, unless one gives the whole list under `orderKey`.
   */
  readonly optimized: { readonly attribute: string; readonly keyword: string; readonly orderKey: string };
  /** After this method, differentiating a cell reuses its last call, if that had the same arguments. */
  readonly keepMethod: string;
  /** The attribute in which a `wrapper` keeps its optimizer's list. */
  readonly wrapperWeights: string;
  /** The objects that a `wrapper` makes for its subclasses: their classes, and the keywords that are true. */
  readonly wrapperObjects: readonly { attribute: string; path: string; flags: readonly string[] }[];
  /** The calls that join a network, their first argument, with a loss: where they take the loss, by name of the call. */
  readonly lossPositions: ReadonlyMap<string, number>;
  readonly lossKeyword: string;
  /** Weights that a layer never lists first. */
  readonly bias: RegExp;
  /** Weights that a layer keeps without training them. */
  readonly statistic: RegExp;
}

export interface Dialect {
  /** The method that runs when a cell is called. */
  readonly callMethod: string;
  /**
   * The graph holds the nodes that Python made, in that order and with true stacks: nothing is folded, merged or
   * dropped.
   */
  readonly isVerbatim?: boolean;
  /** Weights are named after the attributes that hold them. */
  readonly namesWeights?: boolean;
  /** The attribute under which the framework's wrappers keep the cell that they wrap. */
  readonly wrappedName?: string;
  /** The keywords under which they take that cell, or a function. */
  readonly wrappedKeywords?: readonly string[];
  /** The functions and attributes that give eager code a view in another order, which is dumped in that of its source. */
  readonly transposing?: RegExp;
  /** Set where the nodes are a log of calls that leaves some out: a clause that says so of a value. */
  readonly whyUnlogged?: string;
  /** The method in which a cell makes its weights, before it is first called. */
  readonly buildMethod?: string;
  /** The parameters of `callMethod` that the framework fills in where the caller does not. */
  readonly impliedArguments?: readonly string[];
  /** The keywords under which functions take their operands, in the order of the operands. */
  readonly operandNames?: readonly string[];
  /** The function that compiled code runs to assign to an attribute that holds a weight. */
  readonly storeFunction?: string;
  readonly training?: TrainingNames;
  readonly roleKeywords: Readonly<Partial<Record<RoleParameter, string>>>;
  /** The methods of a tensor that overwrite it. */
  readonly inPlaceMethods?: RegExp;
  /** The method that gives the items of a `chain` or a `list`. */
  readonly cellsMethod?: string;
  /** By node type. */
  readonly nodeRoles: Readonly<Partial<Record<string, NodeRole>>>;
  /** The methods of a cell that register a function to run before or after its call. */
  readonly hookMethods?: ReadonlyMap<string, 'before' | 'after'>;
  /** The dotted name for an attribute that has the same role on any object of the framework. */
  memberPath?(name: string): string | undefined;
  /** Whether a dotted name belongs to the framework. */
  owns(path: string): boolean;
  role(path: string): Role | undefined;
  /** The attributes under which a class of the framework keeps its first arguments. */
  keptArguments(path: string): readonly string[];
  /** Whether a method of a cell or of a primitive only configures it, and returns it. */
  returnsSelf(method: string): boolean;
  dtype(path: string): DType | undefined;
  operator(callee: Callee): OperatorRule | undefined;
  /** What an operator does to numbers. */
  arithmetic(node: GraphNode): Arithmetic;
  /** Whether a node type is one that the compiler puts around an operator to make its operands fit. */
  isAdapter(type: string): boolean;
  /** Whether a frame belongs to a container that only passes a call on to its cells. */
  isContainer(frame: RecordedFrame): boolean;
  /** Whether a frame belongs to one of the framework's layers. */
  isLayer?(frame: RecordedFrame): boolean;
  /** Whether a frame belongs to a layer or a loss that users take as it is. */
  isStockLayer?(frame: RecordedFrame): boolean;
  /** Whether a frame belongs to the framework's keeping of metrics. */
  isMetric?(frame: RecordedFrame): boolean;
  /** Whether a frame belongs to a function that traces the user's only as a pattern for other nodes. */
  isRewriter?(frame: RecordedFrame): boolean;
  /** Whether a library frame may give the cell that it calls something that it computed, as a layer or a loss wrapper does. */
  handsOnResult(frame: RecordedFrame): boolean;
  /** The slot that a node takes from the results of its first input, if that is all it does. */
  pickedSlot?(node: GraphNode): number | undefined;
  /** Whether the graph gives the node no name of its own, so that it goes by its scope, type and position. */
  isUnnamed?(node: GraphNode): boolean;
  /** The slot of a node's results that Python gets, when it gets one tensor. */
  valueSlot(node: GraphNode): number;
  /** The slots that Python gets when the callee returns a tuple, in order. An item that no slot holds is -1. */
  tupleSlots(node: GraphNode, callee: Callee): readonly number[] | undefined;
  /** What a slicing node takes from each axis of an operand of the given rank. */
  selection(node: GraphNode, rank: number, operand: (position: number) => Literal | undefined): AxisSlice[] | undefined;
}
