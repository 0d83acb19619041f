/** One level of Python's lexical scopes. `Value` is what its user knows of a variable. */
export class Scope<Value, File = undefined> {
  readonly parent?: this;
  variables = new Map<string, Value>();
  /** For each `from … import *`, a search among that module's names. */
  readonly wildcards: ((name: string) => Value | undefined)[] = [];
  /** The names declared `global` or `nonlocal`. */
  readonly outerNames = new Set<string>();
  /** The functions in a class do not see the variables of its body. */
  isClassBody = false;
  private searching?: Set<string>;

  constructor(
    readonly file: File,
    parent?: Scope<Value, File>,
  ) {
    this.parent = parent as this | undefined;
  }

  /** The scope that binds a name, as seen from this one. */
  holder(name: string): this | undefined {
    if (this.variables.has(name)) return this;
    let scope = this.parent;
    while (scope && (scope.isClassBody || !scope.variables.has(name))) scope = scope.parent;
    return scope;
  }

  globals(): this {
    return this.parent?.globals() ?? this;
  }

  /** A name from the module's star imports, of which the last one wins. */
  starred(name: string): Value | undefined {
    const module = this.globals();
    // Star imports can form a circle.
    if (module.wildcards.length === 0 || module.searching?.has(name)) return undefined;
    const searching = (module.searching ??= new Set()).add(name);
    try {
      return module.wildcards.reduceRight((found: Value | undefined, search) => found ?? search(name), undefined);
    } finally {
      searching.delete(name);
    }
  }
}
