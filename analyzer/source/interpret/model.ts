/**
 * The interpreter's data, whose types all refer to each other: a function keeps its scope, a tensor the operation that
 * made it, and that the frame and the machine which ran it.
 */
import type { Span } from '../../common/span';
import type { Expression, FunctionDefinition, Statement } from '../../python/ast';
import type { Literal } from '../../python/constants';
import type { Import } from '../../python/imports';
import { Scope } from '../../python/scope';
import type { Dialect } from '../../run/dialect';
import type { DType, Shape } from '../../tensor/types';
import type { PythonFile } from '../files/python-file';
import type { Op, Wire } from '../match/flow';
import type { Journal, List } from './journal';

export interface Constant extends Literal {
  readonly kind: 'constant';
}

/** The attribute or item under which an object was stored. The names of weights are made of these. */
export interface Ownership {
  readonly owner: Owned;
  readonly name: string;
}

export interface Sequence extends List<Abstract> {
  readonly kind: 'sequence';
  readonly type: 'tuple' | 'list';
  /** Its structure is unknown, but the items are all the tensors that it holds, in order. */
  readonly isFlattened?: boolean;
  /** Calling it calls the items in turn. */
  readonly chain?: boolean;
  /** The names of the items, where they are not their positions. */
  readonly names?: readonly string[];
  readonly owners: Ownership[];
}

export interface Mapping {
  readonly kind: 'mapping';
  readonly entries: Map<string, Abstract>;
  /** The keys as values, under the same text as in `entries`. */
  readonly keys: Map<string, Abstract>;
  /** It may hold more than `entries`. */
  open: boolean;
  readonly owners: Ownership[];
}

export interface UserFunction {
  readonly kind: 'function';
  readonly definition: FunctionDefinition;
  readonly closure: Environment;
  readonly defaults: ReadonlyMap<string, Abstract>;
  readonly binding?: 'staticmethod' | 'classmethod' | 'property';
  readonly compiled?: boolean;
  readonly self?: Abstract;
}

export interface UserClass {
  readonly kind: 'class';
  readonly name: string;
  readonly bases: readonly Abstract[];
  readonly attributes: Map<string, Abstract>;
}

export interface Hook {
  readonly when: 'before' | 'after';
  readonly function: Abstract;
}

export interface Instance {
  readonly kind: 'instance';
  readonly class: UserClass;
  readonly attributes: Map<string, Abstract>;
  readonly owners: Ownership[];
  /** What the constructor of a library base class made. */
  base?: Abstract;
  /** Its fields were given in a way that we do not follow, so the class's defaults may not hold. */
  vague?: boolean;
  /** Only the stacks showed that it is called, so its owners may be those of a container around it. */
  isDiscovered?: boolean;
  /** Its last call, where differentiating it would reuse that. */
  lastCall?: Map<string, Abstract>;
  hooks?: Hook[];
}

/** An instance of a library class, such as a layer, a weight or a differentiated function. */
export interface LibraryObject {
  readonly kind: 'object';
  readonly path: string;
  readonly args: readonly Abstract[];
  readonly keywords: ReadonlyMap<string, Abstract>;
  readonly attributes: Map<string, Abstract>;
  readonly owners: Ownership[];
  lastCall?: Instance['lastCall'];
  hooks?: Hook[];
}

/** The trained weights of some cells. Layers make theirs out of sight, so only the graph can list them. */
export interface WeightList {
  readonly cells: readonly Abstract[];
  /** It is an optimizer's own list, so a weight that is not updated is not on it. */
  readonly isOptimized?: boolean;
  /** It is made of this many groups, each picked from the cells' weights in their order. */
  readonly groups?: number;
}

/** A value that does not depend on the graph's inputs, and of which nothing else is known. */
export interface Unknown {
  readonly kind: 'unknown';
  readonly owners: Ownership[];
  /** What the value is if it is not None. */
  readonly unlessNone?: Abstract;
  /** Why it is unknown, where there is more to say than that it was computed outside the graph. */
  readonly reason?: string;
  /** Eager code transposed it, or it is the method that does so. */
  readonly isTransposed?: boolean;
  /** Set where it is a list of weights. */
  readonly weights?: WeightList;
}

export type Owned = Sequence | Mapping | Instance | LibraryObject | Unknown;

export type Abstract =
  | Constant
  | Owned
  | UserFunction
  | UserClass
  | Traced
  | { readonly kind: 'slice'; readonly bounds: readonly Abstract[] }
  | { readonly kind: 'ellipsis' }
  | {
      readonly kind: 'module';
      readonly member: (name: string) => Abstract | undefined;
      readonly variables?: () => Map<string, Abstract>;
    }
  | { readonly kind: 'import'; readonly load: () => Abstract }
  | { readonly kind: 'library'; readonly path: string }
  | { readonly kind: 'method'; readonly receiver: Abstract; readonly name: string }
  | { readonly kind: 'partial'; readonly callee: Abstract; readonly given: Arguments }
  | { readonly kind: 'super'; readonly self: Instance; readonly after: UserClass };

export interface Arguments {
  readonly args: readonly Abstract[];
  readonly keywords: ReadonlyMap<string, Abstract>;
  /** Something of unknown length was unpacked into the call. */
  readonly incomplete?: boolean;
  /** What `*args` receives, where only that as a whole is known. */
  readonly rest?: Abstract;
}

/** The elements of `wire`, in the shape that Python saw if that is known. */
export interface Held {
  readonly wire: Wire;
  readonly shape?: Shape;
}

/** How an option uses one argument. */
export interface Use {
  /** The argument's options that fit. Absent when the argument was open. */
  readonly fitting?: ReadonlySet<Option>;
  /** The operand that stands for it. */
  readonly operand?: Wire;
  /** The operand has exactly the shape that Python saw. */
  readonly exact?: boolean;
}

/** One way in which an expression can correspond to the graph. */
export interface Option {
  readonly held: Held;
  /** The operators that compute it, the last of them last. None when it only passes a value on. */
  readonly ops: readonly Op[];
  readonly uses: ReadonlyMap<Traced, Use>;
  /** Zero when stacks and names all agree with it. Costs only ever choose among options that the data flow allows. */
  readonly cost: number;
  /** It stands by itself. Any other option is shown only when a later operator confirms that it reads this value. */
  readonly sure: boolean;
  /** Its constants were compared with the source, so it cannot be a sibling's. */
  readonly verified?: boolean;
  /** Its operators carry this very expression's position. */
  readonly onSite?: boolean;
  /** The call has other results too, and may return them all. */
  readonly isOneOf?: boolean;
  /** The compiler merged the expression into its neighbour, whose value `held` is. */
  readonly merged?: 'into-next' | 'into-argument';
  /** It lasts only as long as this option of an argument does, though it says nothing for that one. */
  readonly restsOn?: readonly [Traced, Option];
}

/**
 * What a value may be besides its options.
 * - `constant`: anything that does not depend on the graph's inputs.
 * - `gradient`: a result of the backward pass. `weight`: any weight.
 * - `lost`: anything, as long as the operator that reads it carries the reader's own position.
 */
export type Openness = 'constant' | 'gradient' | 'weight' | 'lost';

export interface Traced {
  readonly kind: 'traced';
  options: Option[];
  readonly open?: Openness;
  readonly args: readonly Traced[];
  readonly operation?: Operation;
  /** The variables that have held it. */
  readonly names: Set<string>;
  /** It may be a Python number, or None. */
  readonly mayBeConstant?: boolean;
  /** Its shape and type, where the source alone gives them. */
  readonly shape?: Shape;
  readonly dtype?: DType;
  /** The value of all its elements, where the source gives it. */
  readonly fill?: number;
  /** The values that it may hold if it turns out to be a tuple. */
  readonly parts?: () => Option[];
  /** Its option was found from a later use, and is dropped if an operator that should read it does not. */
  readonly isPresumed?: boolean;
  /** Why it is not in the dump, if it comes to that. */
  reason: string;
  /** Its operation must have left nodes, and found none. */
  readonly hasFailed?: boolean;
  /** It is known to have no value of its own in the dump, whatever its options. */
  refused?: boolean;
}

/** A scope, with what the interpreter notes of it. */
export class Environment extends Scope<Abstract, PythonFile> {
  /** The expression that gave each variable its value. The compiler often records that as the site of a call. */
  readonly origins = new Map<string, Span>();
  /** The class whose body this is. */
  class?: UserClass;

  lookup(name: string): Abstract | undefined {
    const value = this.holder(name)?.variables.get(name) ?? this.starred(name);
    return value?.kind === 'import' ? value.load() : value;
  }

  enclosingClass(): UserClass | undefined {
    return this.class ?? this.parent?.enclosingClass();
  }
}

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

/** Expressions and calls nest in each other to any depth, so their parts come back to these two through the machine. */
export interface Evaluator {
  evaluate(expression: Expression, frame: Frame): Abstract;
  call(callee: Abstract, given: Arguments, site: Site): Abstract;
}

export interface Machine extends Evaluator {
  readonly dialect: Dialect;
  readonly journal: Journal<Abstract>;
  import(from: Environment, what: Import): Abstract;
  /** The statements that may still run. */
  fuel: number;
  /** How many of the branches and turns around the running code are only being tried. */
  trials: number;
  readonly inventory?: Inventory;
  readonly tracer?: Tracer;
  readonly observer?: Observer;
}
