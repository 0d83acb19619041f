import type { Module } from '../../analyzer/python/modules';
import { Scope } from '../../analyzer/python/scope';

/** What a name stands for in an assessment. A name that is not understood has no meaning. */
export type Meaning =
  /** A dotted name in PyTorch or TensorFlow. */
  | { readonly kind: 'api'; readonly name: string }
  /** A dotted name in an installed library that may build on them. */
  | { readonly kind: 'library'; readonly name: string }
  | { readonly kind: 'module'; readonly module: Module }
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

export class Names extends Scope<Meaning | undefined> {
  /** For the body of a class, `self` is what that name means in its methods. */
  constructor(
    parent?: Names,
    readonly self?: Meaning,
  ) {
    super(undefined, parent);
    this.isClassBody = self !== undefined;
  }

  set(name: string, meaning: Meaning | undefined): void {
    this.variables.set(name, meaning);
  }

  get(name: string): Meaning | undefined {
    const holder = this.holder(name);
    return holder ? holder.variables.get(name) : this.starred(name);
  }
}
