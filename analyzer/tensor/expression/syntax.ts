import type { ConstantValue } from '../value';

export type Form =
  | { readonly type: 'constant'; readonly value: ConstantValue }
  /** An integer that a double cannot hold exactly. */
  | { readonly type: 'wide'; readonly value: bigint }
  | { readonly type: 'name'; readonly name: string }
  | { readonly type: 'ellipsis' }
  | { readonly type: 'tuple' | 'list'; readonly items: readonly Node[] }
  /** `pairs` is a list or a comprehension of tuples, each of a key and its value. */
  | { readonly type: 'dict'; readonly pairs: Node }
  | { readonly type: 'comprehension'; readonly element: Node; readonly clauses: readonly Clause[] }
  | { readonly type: 'attribute'; readonly target: Node; readonly name: string }
  | { readonly type: 'subscript'; readonly target: Node; readonly index: Node }
  | { readonly type: 'slice'; readonly bounds: readonly (Node | undefined)[] }
  | { readonly type: 'call'; readonly callee: Node; readonly args: readonly Argument[] }
  | { readonly type: 'unary'; readonly operator: string; readonly operand: Node }
  | { readonly type: 'binary' | 'logical'; readonly operator: string; readonly left: Node; readonly right: Node }
  | { readonly type: 'comparison'; readonly first: Node; readonly links: readonly Link[] }
  | { readonly type: 'conditional'; readonly test: Node; readonly chosen: Node; readonly otherwise: Node };

/** A form with its source text, which messages quote. */
export type Node = Form & { readonly text: string };

export interface Argument {
  readonly keyword?: string;
  readonly value: Node;
}

/** What a `for` binds: a name, or one for each item. */
export type Pattern = string | readonly Pattern[];

/** `for pattern in source`, or without a pattern `if source`. */
export interface Clause {
  readonly pattern?: Pattern;
  readonly source: Node;
}

export interface Link {
  readonly operator: string;
  readonly operand: Node;
}

/** A parsed expression. It holds no state, and can be evaluated any number of times. */
export interface Expression {
  readonly text: string;
  readonly root: Node;
}
