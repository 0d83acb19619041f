/** The operators of a data flow, and the values between them. */
import type { GraphNode } from '../../../run/graph';
import { type DType, elementCount, type Shape } from '../../../tensor/types';

/** A node in one graph run. */
export interface Op {
  /** Operands have smaller ids. */
  readonly id: number;
  readonly runIndex: number;
  readonly node: GraphNode;
  readonly operands: readonly Wire[];
  readonly outputs: readonly Wire[];
  /** It does not depend on the call's inputs. */
  readonly fixed: boolean;
  /** The weights that a fixed op is made from. */
  readonly weights: readonly GraphNode[];
  /** The op whose work it does again, for the backward pass alone. */
  repeats?: Op;
}

export class Wire {
  /** The wire whose elements this one is a view of, or itself. */
  readonly base: Wire;
  /** On a base: the kernels that read it or one of its views, and those views. */
  readonly readers: Op[] = [];
  readonly views: Op[] = [];
  readonly dtype?: DType;
  readonly shape?: Shape;

  constructor(
    readonly op: Op,
    readonly slot: number,
    viewed?: Wire,
  ) {
    const { dtype, shape } = op.node.outputs[slot] ?? {};
    this.base = viewed?.base ?? this;
    this.dtype = dtype;
    this.shape = shape?.every((size) => size >= 0) ? shape : undefined;
  }

  get isConstant(): boolean {
    return this.op.fixed && this.op.weights.length === 0;
  }

  get isCarried(): boolean {
    return this.base.op.node.kind === 'carried';
  }

  fits(shape: Shape | undefined): boolean {
    return !shape || !this.shape || elementCount(shape) === elementCount(this.shape);
  }
}

/** The kernels of the forward pass that read a wire or a view of it. */
export const forwardReaders = ({ base }: Wire): Op[] =>
  base.readers.filter(({ node, repeats }) => node.pass === 'forward' && !repeats);
