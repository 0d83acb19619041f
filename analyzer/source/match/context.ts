import type { Dialect, OperatorRule } from '../../run/dialect';
import type { Operation } from '../interpret/frame';
import { mayDescendTo } from './descent';
import type { Stacks } from './evidence';
import type { Flow, Op, Wire } from './flow';
import type { WeightLists } from './gradient-tuples';
import type { Option, Traced } from './traced';
import type { Weights } from './weights';

/** What all matching within one compiled call shares. */
export interface Context {
  readonly flow: Flow;
  readonly stacks: Stacks;
  readonly weights: Weights;
  readonly trained: WeightLists;
  readonly dialect: Dialect;
}

/** The search for one operation's nodes in one graph run. */
export interface Search extends Context {
  readonly operation: Operation;
  readonly rule?: OperatorRule;
  /** The tensors among the operation's arguments, in order. */
  readonly tensors: readonly Traced[];
  readonly runIndex: number;
  /** In a verbatim graph, the id of the first op that no earlier operation has passed. */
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

/** Whether an open value can be this operand. */
export function admits(value: Traced, wire: Wire, onSite: boolean): boolean {
  const { open } = value;
  if (open === 'constant') return wire.isConstant || wire.isCarried;
  if (open === 'gradient') return wire.isCarried || wire.base.op.node.pass !== 'forward';
  if (open === 'weight') return wire.base.op.node.kind === 'weight';
  return open === 'lost' && onSite && (Boolean(wire.base.op.node.mayHold) || mayDescendTo(value, wire));
}
