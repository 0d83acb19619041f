/** The part of Python's syntax that source mapping follows. Anything else is `opaque`, with its parts kept. */
import type { Span } from '../common/span';
import type { Literal } from './constants';
import type { Import } from './imports';
import type { ParameterName } from './parameters';

export type { Span };

export interface Argument {
  /** A keyword, or `**` for an unpacked mapping. */
  readonly name?: string;
  readonly value: Expression;
}

export interface Parameter extends ParameterName {
  readonly fallback?: Expression;
  readonly span: Span;
}

export interface FunctionDefinition {
  readonly name: string;
  /** With the classes around it, such as `Block.construct`. */
  readonly qualifiedName: string;
  readonly parameters: readonly Parameter[];
  readonly body: readonly Statement[];
  readonly span: Span;
  /** A generator's body cannot be followed in order. */
  readonly generator: boolean;
}

export interface Clause {
  readonly target: Expression;
  readonly source: Expression;
  readonly filters: readonly Expression[];
}

export type ExpressionForm =
  | { kind: 'name'; name: string }
  | ({ kind: 'constant' } & Literal)
  | { kind: 'ellipsis' }
  | { kind: 'attribute'; object: Expression; name: string }
  | { kind: 'subscript'; object: Expression; index: Expression }
  | { kind: 'slice'; bounds: readonly (Expression | undefined)[] }
  | { kind: 'call'; callee: Expression; args: readonly Argument[] }
  | { kind: 'binary'; operator: string; left: Expression; right: Expression }
  | { kind: 'unary'; operator: string; operand: Expression }
  | { kind: 'logical'; operator: 'and' | 'or'; left: Expression; right: Expression }
  | { kind: 'conditional'; test: Expression; then: Expression; otherwise: Expression }
  | { kind: 'sequence'; type: 'tuple' | 'list'; items: readonly Expression[] }
  | { kind: 'dict'; entries: readonly { key?: Expression; value: Expression }[] }
  | { kind: 'starred'; value: Expression }
  | { kind: 'lambda'; definition: FunctionDefinition }
  | { kind: 'comprehension'; element: Expression; key?: Expression; clauses: readonly Clause[] }
  | { kind: 'named'; target: Expression; value: Expression }
  | { kind: 'text'; parts: readonly Expression[] }
  | { kind: 'opaque'; parts: readonly Expression[] };

export type Expression = Readonly<ExpressionForm> & { readonly span: Span };

export type StatementForm =
  | { kind: 'expression'; value: Expression }
  | { kind: 'assign'; targets: readonly Expression[]; value: Expression }
  | { kind: 'augment'; target: Expression; operator: string; value: Expression }
  | { kind: 'return'; value?: Expression }
  | { kind: 'if'; test: Expression; body: readonly Statement[]; otherwise: readonly Statement[] }
  | { kind: 'for'; target: Expression; source: Expression; body: readonly Statement[] }
  | { kind: 'while'; test: Expression; body: readonly Statement[] }
  | { kind: 'block'; targets: readonly Expression[]; body: readonly Statement[] }
  | { kind: 'function'; definition: FunctionDefinition; decorators: readonly Expression[] }
  | {
      kind: 'class';
      name: string;
      decorators: readonly Expression[];
      bases: readonly Expression[];
      body: readonly Statement[];
    }
  | { kind: 'import'; imports: readonly Import[] }
  | { kind: 'delete'; targets: readonly Expression[] }
  | { kind: 'outer'; names: readonly string[] }
  | { kind: 'break' }
  | { kind: 'continue' }
  | { kind: 'raise' }
  | { kind: 'pass' };

/** The span of a statement with a body covers its header only. */
export type Statement = Readonly<StatementForm> & { readonly span: Span };

export type ExpressionOf<K extends Expression['kind']> = Extract<Expression, { kind: K }>;
export type StatementOf<K extends Statement['kind']> = Extract<Statement, { kind: K }>;

export interface Syntax {
  readonly body: readonly Statement[];
  /** Every function and lambda in the file. */
  readonly functions: readonly FunctionDefinition[];
  /** Every statement in the file. */
  readonly statements: readonly Statement[];
  /** The calls, operators and subscripts that start on each line. */
  readonly operations: ReadonlyMap<number, readonly Expression[]>;
  /** The lines that are not valid Python. */
  readonly invalidLines: ReadonlySet<number>;
}

export const coversLine = (span: Span, line: number): boolean => span.line <= line && line <= span.endLine;

export const covers = (span: Span, line: number, column: number): boolean =>
  coversLine(span, line) &&
  (line > span.line || column >= span.column) &&
  (line < span.endLine || column < span.endColumn);
