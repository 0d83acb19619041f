/** What the search for an operation's nodes has to go by. It is the same whichever strategy searches. */
import type { Dialect, OperatorRule } from '../../run/dialect';
import type { Operation, Option, Traced } from '../interpret/model';
import type { Stacks } from './evidence';
import type { Weights } from './evidence/weights';
import type { Flow, Op, Wire } from './flow';

/** What a dump shows of one compiled call. */
export interface DumpedCall {
  readonly flow: Flow;
  readonly stacks: Stacks;
  readonly weights: Weights;
  readonly dialect: Dialect;
}

/** The search for one operation's nodes in one graph run. */
export interface Search extends DumpedCall {
  readonly operation: Operation;
  readonly rule?: OperatorRule;
  /** The tensors among the operation's arguments, in order. */
  readonly tensors: readonly Traced[];
  readonly runIndex: number;
  /** The id of the first op that no earlier operation has passed. */
  readonly reached: number;
  /** Whether an earlier operation has settled on this op. */
  isClaimed(op: Op): boolean;
  /** Whether an op is the operation's by its scope or its stack. Absent where neither is sure to be true. */
  isOwn(op: Op): boolean | undefined;
  /** The wires of this run that may hold an option's value. */
  wiresOf(option: Option): readonly Wire[];
}

/** The backward pass is no part of any Python expression. */
export const isExpressible = (op: Op): boolean =>
  op.node.kind === 'kernel' && op.node.pass !== 'backward' && !op.repeats;

export const hasLost = ({ tensors }: Search): boolean => tensors.some(({ open }) => open === 'lost');
