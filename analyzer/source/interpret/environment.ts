import type { PythonFile } from '../files/python-file';
import type { Span } from '../../python/ast';
import type { Abstract, UserClass } from './values';

/** One level of Python's lexical scopes. */
export class Environment {
  readonly variables = new Map<string, Abstract>();
  /** The modules whose names came in through `import *`. */
  readonly wildcards: Abstract[] = [];
  /** The names declared `global` or `nonlocal`. */
  readonly outerNames = new Set<string>();
  /** The expression that gave each variable its value. The compiler often records that as the site of a call. */
  readonly origins = new Map<string, Span>();
  /** Set on the scope of a class body, whose variables its methods do not see. */
  class?: UserClass;

  constructor(
    readonly file: PythonFile,
    readonly parent?: Environment,
  ) {}

  /** The scope that holds a name. */
  holder(name: string): Environment | undefined {
    if (this.variables.has(name)) return this;
    let scope = this.parent;
    while (scope && (scope.class || !scope.variables.has(name))) scope = scope.parent;
    return scope;
  }

  lookup(name: string): Abstract | undefined {
    const value = this.holder(name)?.variables.get(name);
    if (value) return value.kind === 'import' ? value.load() : value;
    for (const module of this.globals().wildcards) {
      const member = module.kind === 'module' ? module.member(name) : undefined;
      if (member) return member;
    }
    return undefined;
  }

  enclosingClass(): UserClass | undefined {
    return this.class ?? this.parent?.enclosingClass();
  }

  globals(): Environment {
    return this.parent?.globals() ?? this;
  }
}
