import type { SourceFile } from '../../python/source-file';
import type { Value } from './values';

/** A name that Python can read but the compiler cannot. Reading it is the finding. */
export interface Flawed {
  readonly kind: 'flawed';
  readonly code: 'GS115' | 'GS116' | 'GS117';
  readonly reason: string;
  /** The compiler may drop the branch that causes it. */
  readonly doubtful?: boolean;
}

/** An import, which is followed only if its name is used. */
export interface Deferred {
  readonly kind: 'deferred';
  readonly module: string;
  readonly member?: string;
}

export type Binding = Value | Flawed | Deferred;
export type Bindings = Map<string, Binding>;

export class Scope {
  names: Bindings = new Map();
  /** The modules of its `from … import *` statements. */
  readonly starred: string[] = [];
  /** Names that a `global` or `nonlocal` statement hands to an outer scope. */
  readonly outerNames = new Set<string>();

  constructor(
    readonly file: SourceFile,
    readonly parent?: Scope,
  ) {}

  /** The scope that binds a name. */
  holderOf(name: string): Scope | undefined {
    return this.names.has(name) ? this : this.parent?.holderOf(name);
  }

  get module(): Scope {
    return this.parent?.module ?? this;
  }
}
