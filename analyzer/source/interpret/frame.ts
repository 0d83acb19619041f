/** The state of the interpreter, and the two things that it can serve: the set-up of a script, and a compiled call. */
import type { Dialect } from '../../run/dialect';
import type { Traced } from '../match/traced';
import type { Expression, FunctionDefinition, Import, Span, Statement } from '../../python/ast';
import type { Environment } from './environment';
import type { Journal } from './journal';
import type { Abstract, Arguments, Instance, Sequence, UserFunction, WeightList } from './values';

/** One call of a user's function, or the body of a module or class. */
export interface Frame {
  readonly machine: Machine;
  readonly environment: Environment;
  readonly function?: UserFunction;
  readonly calledAt?: Site;
  readonly depth: number;
  /** The machine's `trials` when the call began. */
  readonly trials: number;
  /** The values that earlier statements may already have returned. While there are any, no line is known to run. */
  readonly earlyReturns: Abstract[];
}

/** An expression as one frame evaluates it. */
export interface Site {
  readonly frame: Frame;
  readonly span: Span;
  /** For a call, the expression before the parentheses. */
  readonly callee?: Expression;
}

/** A call into the framework, or of something that we cannot enter. */
export interface Operation extends Arguments {
  /** The last name of the function, method or class. Python's operators go by their dunder names. */
  readonly name: string;
  readonly path?: string;
  /** The layer or unknown object that is called. */
  readonly object?: Abstract;
  readonly site: Site;
}

/** How well the graph bears out the operations of a stretch of code. */
export interface Support {
  /** Operations that found nodes which nothing had claimed, and how many of those carry the operation's own line. */
  readonly found: number;
  readonly exact: number;
  /** Operations that must have left nodes, and found none. */
  readonly failed: number;
  /** Operations that settled on their nodes, so that no other can take them. */
  readonly settled: number;
  /** The first operation or the last found no nodes of its own, or one passed over those of later code. */
  readonly isRagged?: boolean;
}

export interface Discovery {
  callee(): Abstract;
  /** A container of the framework called it, and may call more cells. */
  readonly inChain: boolean;
}

/** The graph's side of interpreting a compiled call. */
export interface Tracer {
  apply(operation: Operation): Abstract;
  /** A weight or a constant tensor as a value of the graph. Anything else is returned as it is. */
  lift(value: Abstract): Abstract;
  /** An argument as a function gets it. Under mixed precision the framework casts it on the way in. */
  received(argument: Abstract, callee: FunctionDefinition): Abstract;
  /** A property such as `shape`. Absent for a method. */
  property(tensor: Traced, name: string, site: Site): Abstract | undefined;
  /** The items of a tensor, or of what may be a tuple of `count` items. */
  unpack(tensor: Traced, site: Site, count?: number): Abstract[] | undefined;
  truth(tensor: Traced): boolean | undefined;
  /** A value that is one of several, or that was computed from them in a way that we do not follow. */
  either(values: readonly Abstract[], reason: string): Abstract;
  derived(values: readonly Abstract[], reason: string, site: Site): Abstract;
  /** What other names for `old` hold after an augmented assignment gave `result`. Absent unless that was in place. */
  overwritten(old: Abstract, result: Abstract): Abstract | undefined;
  /** The gradients of a function's result, with respect to one input if it is given. */
  gradients(input: Abstract | undefined, result: Abstract): Abstract;
  /** The same with respect to a weight or to a list of them. */
  weightGradients(weights: Abstract, result: Abstract): Abstract;
  /** The items of a list of weights, where the graph shows them all and their order. */
  listed(list: WeightList): Sequence | undefined;
  /** One more of what `example` is an example of, for the next turn of a loop whose items are not known. */
  another(example: Abstract): Abstract;
  /** The user's function that the recorded stacks show being called at a site, unless it is the one `expected`. */
  calledAt(site: Site, given: Arguments, expected?: FunctionDefinition): Discovery | undefined;
  /** The number of operations so far, and the support for those since such a count. */
  count(): number;
  supportSince(count: number): Support;
  /** Whether any recorded stack passes through one of these statements. */
  mentions(frame: Frame, statements: readonly Statement[]): boolean;
}

/** Told of what the interpreter does, in order to rebuild the call as a debugger would have seen it. */
export interface Observer {
  enter(frame: Frame): void;
  begin(frame: Frame, statement: Statement): void;
  end(frame: Frame, returned?: Abstract): void;
  token(frame: Frame, span: Span, value: Abstract): void;
  /** The frame's further lines may not be those that ran. */
  loseTrack(frame: Frame): void;
}

/** Cells that library code runs in turn: a network on the call's first input, then a loss on that and the second. */
export interface Pipeline {
  readonly network: Abstract;
  readonly loss?: Abstract;
}

/** What the set-up made, from which the entry points of compiled calls are picked. */
export interface Inventory {
  readonly instances: Instance[];
  readonly pipelines: Pipeline[];
  readonly functions: Map<FunctionDefinition, UserFunction[]>;
  /** The arguments of each call of a compiled function. */
  readonly calls: Map<FunctionDefinition, Arguments[]>;
  /** The positions at which compiled code is given a transposed tensor. */
  readonly transposed: Set<number>;
  /** Compiled code may have run, and has then frozen the values that it read. */
  started: boolean;
}

export interface Machine {
  readonly dialect: Dialect;
  readonly journal: Journal;
  import(from: Environment, what: Import): Abstract;
  /** The statements that may still run. */
  fuel: number;
  /** How many of the branches and turns around the running code are only being tried. */
  trials: number;
  readonly inventory?: Inventory;
  readonly tracer?: Tracer;
  readonly observer?: Observer;
}

/** Thrown when the code runs longer than any network's. */
export class OutOfFuel extends Error {}

export const newFrame = (machine: Machine, environment: Environment): Frame => ({
  machine,
  environment,
  depth: 0,
  trials: 0,
  earlyReturns: [],
});
