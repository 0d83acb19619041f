/** A way of matching source to a graph. Which one is sound depends on what the framework did between the two. */
import type { Dialect, ResultItem } from '../../run/dialect';
import type { Shape } from '../../tensor/types';
import type { Sources } from '../files/sources';
import type { Arguments, Held, Operation, Option, Traced } from '../interpret/model';
import type { Entry } from './entry';
import type { Stacks } from './evidence';
import type { Flow, Op, Wire } from './flow';
import type { DumpedCall, Search } from './search';

/** How an operation fared: it found nodes, which may carry its `exact` position, or it found none. */
export type Outcome = 'exact' | 'found' | 'failed';

/** How the user's functions are entered. */
interface Calling {
  /** Whether the graph says which of its values were the call's arguments. */
  showsInputs(flow: Flow): boolean;
  argumentsOf(call: DumpedCall, entry: Entry): Arguments;
  /** The value behind an operand, as it was before the reshapes of the function that reads it. */
  asPassed(call: DumpedCall, operand: Wire, isOwn: (op: Op) => boolean): Held;
  /** The operators whose stacks may name a callee that the interpreter does not know. */
  calleeClues(tensors: readonly Traced[]): readonly Op[];
  /** The operators of a library call among which it may have run the user's own code. */
  callbackClues(call: Option): readonly Op[];
}

/** How an operation finds its nodes. */
interface Finding {
  /** The options that stand by themselves, with the less likely ones beside them. */
  find(search: Search, allowLost: boolean): Option[];
  /** Finds the nodes of a call that returns a tuple, and gives the options of each item among them. */
  findTuple(search: Search): { outcome: Outcome; optionsOf: (item: ResultItem) => Option[] };
  /** The options of a reshape, and the nodes that it uses up. */
  findView(search: Search, argument: Traced): { options: Option[]; ops: readonly Op[] };
  /** The result's shape, if the operation leaves no node because it keeps its argument's elements and their order. */
  unchangedShape(search: Search): Shape | undefined;
  /** Whether the compiler computed the result in advance. */
  isFolded(search: Search): boolean;
  /** Whether a call that has no rule only takes gradients in, as an optimizer does, and is not searched for. */
  absorbsGradients(operation: Operation): boolean;
  /** The values that a result may hold if it turns out to be a tuple. */
  partsOf(search: Search, found: readonly Option[]): Option[];
  /** What is known of a value that found no node. */
  hole(search: Search): Partial<Traced>;
  /** What is known of a weight that no name ties to the graph. */
  readonly unnamedWeight: Pick<Traced, 'open' | 'reason'>;
  /** Whether the values carried to another graph run may stand in for an option. */
  mayCarry(option: Option): boolean;
  /** The operators that the program would skip by going on from `reached` to an option. */
  passedOver(flow: Flow, reached: number, option: Option): readonly Op[];
}

/** How far the result can be trusted and checked. */
interface Checking {
  /** Every expression has nodes of its own, so what they read is what the expression was given. */
  readonly hasOwnNodes: boolean;
  /** The dump leaves calls out, so a node that is missing or left over says nothing. */
  readonly hasGaps: boolean;
  /** The operators known to come just before the one at `index`. Absent where their order is not that of the lines. */
  readonly predecessors?: (ops: readonly Op[], index: number) => readonly Op[];
}

export interface Strategy extends Calling, Finding, Checking {
  readStacks(sources: Sources, dialect: Dialect): Stacks;
}
