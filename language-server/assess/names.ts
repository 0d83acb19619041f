/** What a name stands for in an assessment. A name that is not understood has no meaning. */
export type Meaning =
  /** A dotted name in PyTorch or TensorFlow. */
  | { readonly kind: 'api'; readonly name: string }
  | { readonly kind: 'module'; readonly stem: string }
  | {
      readonly kind: 'class' | 'instance';
      /** The framework's class that it is or derives from. */
      readonly type?: string;
      /** What the project's own class adds. */
      readonly members?: Map<string, Meaning | undefined>;
    }
  | { readonly kind: 'other' };

/** Known not to be the framework's, such as a string or NumPy. */
export const OTHER: Meaning = { kind: 'other' };

export class Names {
  readonly own = new Map<string, Meaning | undefined>();
  readonly starred: ((name: string) => Meaning | undefined)[] = [];
  private isSearching = false;

  constructor(
    readonly parent?: Names,
    /** For the body of a class, what `self` is in its methods. */
    readonly self?: Meaning,
  ) {}

  get isClassBody(): boolean {
    return this.self !== undefined;
  }

  set(name: string, meaning: Meaning | undefined): void {
    this.own.set(name, meaning);
  }

  get(name: string): Meaning | undefined {
    if (this.own.has(name)) return this.own.get(name);
    // Star imports can form a circle.
    if (this.isSearching) return undefined;
    this.isSearching = true;
    const starred = this.starred.map((search) => search(name)).findLast((meaning) => meaning);
    this.isSearching = false;
    return starred ?? this.parent?.get(name);
  }
}
