/** What an operator does to numbers, as far as following and explaining a NaN or Inf needs it. */

/**
 * How the elements of the operands reach the result.
 * - `elementwise`: each element depends on the elements at the same place, after broadcasting.
 * - `copies`: each element is one of the operands' elements, unchanged.
 * - `rows`: each element depends on the first operand's elements along `axis`, as in a softmax.
 * - `mixes`: any element may depend on any other.
 */
export type Spread = 'elementwise' | 'copies' | 'rows' | 'mixes';

/** The comments give the operands, where their order is not that of the plain formula. */
export type Formula =
  | 'add'
  /** Adds any number of operands, or a bias along the channels. */
  | 'add-all'
  | 'subtract'
  | 'multiply'
  | 'divide'
  | 'remainder'
  | 'reciprocal'
  | 'power'
  | 'square'
  | 'exp'
  | 'log'
  | 'log1p'
  | 'sqrt'
  | 'rsqrt'
  /** Defined between -1 and 1 only. */
  | 'arc'
  | 'cast'
  /** The condition, the value where it holds, and the value elsewhere. */
  | 'select'
  /** The forward result, and the incoming gradient. */
  | 'sqrt-gradient'
  /** The forward operand, and the incoming gradient. */
  | 'arc-gradient'
  /** The value that replaces the whole target. */
  | 'assign'
  | 'concat'
  /** The tensor, and the order of its axes. */
  | 'transpose'
  /** The tensor, the indices, and the axis along which they pick. */
  | 'gather'
  /** The tensor that is copied, and the values that replace some of its elements. */
  | 'scatter'
  | 'sigmoid'
  | 'softmax'
  | 'log-softmax'
  /** Adds up many elements or products: a sum, a mean, a matrix product or a convolution. */
  | 'accumulate'
  /** The weight, its two moments, epsilon and the gradient. */
  | 'adam';

/** The named ones can die or saturate. */
export type Activation = 'relu' | 'tanh' | 'sigmoid' | 'other';

/** An operator that takes values from other ranks, or gives them some. */
export interface Exchange {
  /** The n-th operators of a step that have the same channel take part in the same exchange. */
  readonly channel: string;
  readonly sends: boolean;
  readonly receives: boolean;
}

export interface Arithmetic {
  readonly spread: Spread;
  readonly formula?: Formula;
  /** The positions of the formula's operands, in its order. By default, the node's own order. */
  readonly operands?: readonly number[];
  /** For `rows`. A negative axis counts from the end. */
  readonly axis?: number;
  readonly exchange?: Exchange;
  readonly activation?: Activation;
}
