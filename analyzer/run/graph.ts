/** A compiled graph, in terms that hold for every framework. */
import { type DType, sameShape, type Shape } from '../tensor/types';

/** In the order of a replay. */
export const PASSES = ['forward', 'backward', 'optimizer'] as const;
export type Pass = (typeof PASSES)[number];

/** One frame of a stack that the framework recorded. It is a hint: it can name another use of the same callee. */
export interface RecordedFrame {
  /** The path on the machine that ran the training. */
  readonly file: string;
  /** Lines count from 1. Columns count code points from 0, and the end is exclusive. */
  readonly line: number;
  readonly endLine?: number;
  readonly column?: number;
  readonly endColumn?: number;
  /** The text of `line` at the time of the run. */
  readonly code?: string;
  /** The enclosing function, and the first line of its definition with that line's text, where recorded. */
  readonly definition?: {
    readonly name?: string;
    readonly line: number;
    readonly endLine?: number;
    readonly code?: string;
  };
  /** True for the framework's own code. */
  readonly library: boolean;
}

/** Innermost frame first. */
export type RecordedStack = readonly RecordedFrame[];

export interface TensorType {
  /** Absent for results that are not tensors. */
  readonly dtype?: DType;
  /** Set where the dump does not give the type, but shows that it is one of floats. */
  readonly holdsFloats?: boolean;
  /** Absent when the graph does not give it. A dynamic size is negative. */
  readonly shape?: Shape;
}

export type Literal = number | boolean | string | null | readonly Literal[];

/** One result of a node. */
export interface Port {
  readonly node: GraphNode;
  readonly slot: number;
}

/**
 * - `kernel`: computes something.
 * - `view`: a kernel that passes on its first operand's elements unchanged, perhaps in another shape.
 * - `bookkeeping`: orders effects or packs tuples. It is never launched, and no operand refers to it.
 * - `weight`: state that outlives a step. `input`: an argument of the compiled call.
 * - `carried`: a value handed over by another graph of the same call, through control flow.
 */
export type NodeKind = 'kernel' | 'view' | 'bookkeeping' | 'weight' | 'input' | 'carried' | 'constant';

export interface LoggedCallee {
  /** A function's last name, or a cell's class. */
  readonly name: string;
  readonly isCell: boolean;
  /** How many of the node's first operands it was given. */
  readonly arguments: number;
  /** It returned more than a tensor or a tuple of tensors, so the slots are not the items of its result. */
  readonly isIrregular: boolean;
}

export interface GraphNode {
  /** The node's position in `Graph.nodes`. */
  readonly index: number;
  readonly kind: NodeKind;
  /** The full name, such as `Default/net-Net/Add-op3` or `fc.weight`. */
  readonly name: string;
  /** The operator type, or `Parameter` or `Constant`. */
  readonly type: string;
  /** The cells around the node as the framework recorded them, outermost first. Like stacks, they are hints. */
  readonly scope: readonly { readonly name: string; readonly className?: string }[];
  /** The higher-level operator that the compiler expanded into this node and perhaps others, such as `SumExt`. */
  readonly expandedFrom?: string;
  readonly pass: Pass;
  /** For a backward node, the type of the forward operator that it differentiates, where recorded. */
  readonly gradientOf?: string;
  /** For a backward node, the forward ones whose gradient it is a part of, where a recording says so. */
  readonly differentiates?: readonly GraphNode[];
  /** The edges as recorded, bookkeeping included. */
  readonly inputs: readonly GraphNode[];
  /** The data operands in slot order, with bookkeeping followed through and tuples of tensors flattened. */
  readonly operands: readonly Port[];
  /** The positions in `operands` that the node overwrites. */
  readonly overwrites: readonly number[];
  readonly outputs: readonly TensorType[];
  /** The nodes that have one of this node's results among their operands, each once. */
  readonly consumers: readonly GraphNode[];
  readonly attributes: Readonly<Record<string, Literal>>;
  /** A constant's value, unless it is a tensor: those are read through `GraphRun.output`. */
  readonly literal?: Literal;
  /** For an input, its position among the call's arguments, where the name gives it. */
  readonly position?: number;
  /** For an input or a carried value, the Python variable that its name gives. */
  readonly variable?: string;
  /** For a value carried within one graph, the results that it may be, likeliest first. No edge records which it is. */
  readonly mayHold?: readonly Port[];
  /** In a log of calls, what was called. */
  readonly callee?: LoggedCallee;
  /** One stack, or one for each operator fused into this one. A backward node has those of its forward node. */
  readonly stacks: readonly RecordedStack[];
}

/** One call of a cell, a layer or an optimizer in eager code. */
export interface LayerCall {
  readonly parent?: LayerCall;
  readonly isOptimizer: boolean;
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
  /** The operators that it ran itself, and not through another layer. */
  readonly nodes: readonly GraphNode[];
}

/** What a recording of eager code knows beyond the operators. */
export interface EagerFacts {
  /** In the order in which they began. */
  readonly layers: readonly LayerCall[];
  /** What the gradients were taken of. */
  readonly losses: readonly Port[];
  /** Each value that was replaced by a reference's, with the input that holds that one. */
  readonly replaced: readonly (readonly [own: Port, given: Port])[];
  gradientOf(port: Port): Port | undefined;
}

export interface Graph {
  readonly id: number;
  readonly name: string;
  /** Every node comes after its inputs. Ranks that compiled the same graph may share them. */
  readonly nodes: readonly GraphNode[];
  /** What the graph returns, with bookkeeping followed through. */
  readonly results: readonly Port[];
  /** It stands for operators that Python ran one by one between compiled calls. */
  readonly isEager?: boolean;
  readonly eager?: EagerFacts;
}

export const portKey = ({ node, slot }: Port): string => `${node.index}:${slot}`;

export const isOperator = (node: GraphNode): boolean => node.kind === 'kernel' || node.kind === 'view';

export const typeOf = ({ node, slot }: Port): TensorType => node.outputs[slot] ?? {};

/** False only where the graphs give two values different types. */
export function mayBeAlike(a: TensorType, b: TensorType): boolean {
  if (a.dtype && b.dtype && a.dtype !== b.dtype) return false;
  return !a.shape || !b.shape || [...a.shape, ...b.shape].some((size) => size < 0) || sameShape(a.shape, b.shape);
}
