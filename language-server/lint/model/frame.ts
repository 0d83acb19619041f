/** The state of one walk over a project: its findings and caches, and where in a function it stands. */
import type { SourceFile } from '../../../analyzer/python/source-file';
import type { Node } from '../../../analyzer/python/tree';
import type { Workspace } from '../../workspace';
import type { Assumptions, Level } from '../assumptions';
import type { Finding } from '../finding';
import type { Project } from '../project';
import type { Arguments, ClassValue, FunctionValue, Instance, Jit, Scope, Value } from './values';

export const NEVER = 0;
export const MAYBE = 1;
export const SURELY = 2;
export type Certainty = typeof NEVER | typeof MAYBE | typeof SURELY;

/** The compiler parses the branches that constants rule out, and infers types only in the others. */
export interface Reach {
  readonly parsed: Certainty;
  readonly inferred: Certainty;
}

export const REACHED: Reach = { parsed: SURELY, inferred: SURELY };
export const UNREACHED: Reach = { parsed: NEVER, inferred: NEVER };
export const PERHAPS_INFERRED: Reach = { parsed: SURELY, inferred: MAYBE };
export const ONLY_PARSED: Reach = { parsed: SURELY, inferred: NEVER };

export const least = (a: Reach, b: Reach): Reach => ({
  parsed: Math.min(a.parsed, b.parsed) as Certainty,
  inferred: Math.min(a.inferred, b.inferred) as Certainty,
});

/** How the framework treats the code being walked. Plain Python has none. */
export interface Treatment {
  /** `constexpr` and `interpreted` code is Python that graph code calls. A `loader` feeds a dataset. */
  readonly capture: Jit['capture'] | 'constexpr' | 'interpreted' | 'loader';
  readonly level: Level;
  readonly cause: 'graph mode' | '@jit' | 'export' | 'data loading';
  /** The program chooses its mode while it runs. */
  readonly modeIsOpen?: boolean;
  readonly differentiated?: boolean;
}

/** Something that plain Python does to compiled code, kept to find changes made between two calls. */
export type Event =
  | { readonly kind: 'call'; readonly node: Node; readonly target: Value; readonly treatment: Treatment }
  | { readonly kind: 'store'; readonly node: Node; readonly owner: Instance | Scope; readonly name: string }
  | { readonly kind: 'set_data'; readonly node: Node; readonly owner: Instance; readonly name: string };

/** What the code around a callable asks of its compilation. */
export type Wish = Partial<Pick<Treatment, 'level' | 'differentiated' | 'cause'>> & { readonly jit?: Jit };

/** How every path through a block leaves it, or undefined if one reaches its end. */
export type Exit = 'raise' | 'jump' | undefined;

/** Expressions, blocks and calls nest in each other to any depth, so their parts come back to these through the frame. */
export interface Walker {
  evaluate(frame: Frame, node: Node | undefined): Value;
  walkBlock(frame: Frame, block: Node | undefined): Exit;
  callValue(frame: Frame, site: Node, callee: Value, args: Arguments, wish?: Wish): Value;
}

export class Analysis {
  readonly findings: Finding[] = [];
  readonly modules = new Map<SourceFile, Scope>();
  /** By function and then by context. */
  readonly results = new Map<Node, Map<string, Value>>();
  readonly instances = new Map<Node, Map<string, Instance>>();
  /** The functions and classes of the root file, to be walked even if nothing calls them. */
  readonly definitions = new Map<Node, FunctionValue | ClassValue>();
  /** The functions and classes whose compilation is certain to have been walked. */
  readonly compiled = new Set<Node>();
  /** The attributes and globals that graph code has read. */
  readonly baked = new Map<Instance | Scope, Set<string>>();
  uncheckedCells = 0;

  constructor(
    readonly root: SourceFile,
    readonly workspace: Workspace,
    readonly project: Project,
    readonly assumptions: Assumptions,
    readonly walker: Walker,
  ) {}
}

export interface Call {
  readonly caller: Frame;
  readonly site: Node;
  readonly callee: FunctionValue;
  readonly reach: Reach;
  readonly treatment?: Treatment;
}

export class Frame {
  readonly file: SourceFile;
  readonly release: number;
  readonly depth: number;
  readonly treatment?: Treatment;
  /** Of the current statement, given that the function is entered. */
  reach = REACHED;
  /** Whether the current statement depends on a tensor's value. */
  underVariable = false;
  /** Whether any condition or loop has been passed. */
  branched = false;
  /** For each loop around the current statement, its number of turns where known. */
  readonly loops: (number | undefined)[] = [];
  readonly returns: { node: Node; value: Value; sure: boolean; underVariable: boolean }[] = [];
  readonly events: Event[] = [];

  constructor(
    readonly analysis: Analysis,
    public scope: Scope,
    readonly call?: Call,
  ) {
    this.file = scope.file;
    this.release = analysis.assumptions.version.release;
    this.depth = call ? call.caller.depth + 1 : 0;
    this.treatment = call?.treatment;
  }

  /** Whether the compiler reads this code. */
  get inGraph(): boolean {
    const capture = this.treatment?.capture;
    return capture === 'ast' || capture === 'bytecode' || capture === 'trace';
  }

  get totalReach(): Reach {
    return this.call ? least(this.call.reach, this.reach) : this.reach;
  }

  evaluate(node: Node | undefined): Value {
    return this.analysis.walker.evaluate(this, node);
  }

  walkBlock(block: Node | undefined): Exit {
    return this.analysis.walker.walkBlock(this, block);
  }

  callValue(site: Node, callee: Value, args: Arguments, wish?: Wish): Value {
    return this.analysis.walker.callValue(this, site, callee, args, wish);
  }

  /** Walks code that is reached less surely than the code around it. */
  within<T>(reach: Reach, walk: () => T): T {
    const outer = this.reach;
    this.reach = least(outer, reach);
    const result = walk();
    this.reach = outer;
    return result;
  }
}
