/** What the checks know about a Python value. Whatever is not certain is `unknown`, which no check reports on. */
import type { Module } from '../../../analyzer/python/modules';
import type { SourceFile } from '../../../analyzer/python/source-file';
import type { Node } from '../../../analyzer/python/tree';
import type { Level } from '../assumptions';
import { Scope as PythonScope } from '../../../analyzer/python/scope';

export interface Unknown {
  readonly kind: 'unknown';
  /** Drawn from an argument of a compiled function that nothing is seen to call. */
  readonly input?: boolean;
  /** The method that took it out of a variable tensor, such as `asnumpy`. */
  readonly extractedBy?: string;
}

export interface Scalar {
  readonly kind: 'scalar';
  readonly type?: 'int' | 'float' | 'bool' | 'str' | 'none' | 'dtype';
  readonly literal?: number | boolean | string | null;
  /** Wrapped in `mutable`. */
  readonly variable?: boolean;
  /** Counts the turns of a loop. */
  readonly counter?: boolean;
}

export interface Tensor {
  readonly kind: 'tensor';
  /** Known to be unknown to the compiler. */
  readonly variable: boolean;
  readonly dtype?: string;
  /** Whether it has more than one element. */
  readonly many?: boolean;
  readonly parameter?: { name?: string };
}

export interface Sequence {
  readonly kind: 'sequence';
  readonly type: 'tuple' | 'list' | 'dict' | 'generator' | 'CellList' | 'SequentialCell';
  readonly items: Value[];
  /** Whether `items` are all of its items, in order. */
  exact: boolean;
  readonly madeInGraph: boolean;
}

export interface Jit {
  readonly capture: 'ast' | 'bytecode' | 'trace';
  readonly level?: Level;
}

export interface FunctionValue {
  readonly kind: 'function';
  readonly node: Node;
  readonly scope: Scope;
  readonly defaults: ReadonlyMap<string, Value>;
  readonly self?: Instance | ClassValue;
  readonly owner?: ClassValue;
  readonly jit?: Jit;
  readonly role?: 'staticmethod' | 'classmethod' | 'constexpr';
  readonly lazyInline?: boolean;
}

export interface ClassValue {
  readonly kind: 'class';
  readonly node: Node;
  readonly file: SourceFile;
  readonly members: Map<string, Value>;
  readonly bases: readonly Value[];
  jitClass: boolean;
  /** A decorator or a metaclass may have changed it, or code may set its attributes by name. */
  altered: boolean;
}

export interface Instance {
  readonly kind: 'instance';
  readonly of: ClassValue;
  readonly attributes: Map<string, Value>;
  /** The call that made it. An instance without one stands for any of its class or a subclass. */
  readonly site?: Node;
  /** From `set_jit_config`. */
  level?: Level;
}

export interface Arguments {
  readonly positional: readonly Value[];
  readonly keywords: ReadonlyMap<string, Value>;
  /** There may be more of either. */
  readonly open: boolean;
}

export type Value =
  | Unknown
  | Scalar
  | Tensor
  | Sequence
  | FunctionValue
  | ClassValue
  | Instance
  | { readonly kind: 'module'; readonly module: Module }
  /** A name outside the project, such as `numpy.random.rand` or `builtins.len`. */
  | { readonly kind: 'external'; readonly name: string }
  /** What calling an external name gave. */
  | { readonly kind: 'made'; readonly by: string; readonly args: Arguments }
  /** A callable under `jit`, `grad` or the like. */
  | { readonly kind: 'wrapped'; readonly inner: Value; readonly jit?: Jit; readonly gradientOf?: readonly number[] }
  | { readonly kind: 'super'; readonly self: Instance; readonly after: ClassValue }
  /** One of these callables, or something else. */
  | { readonly kind: 'choice'; readonly options: readonly Value[] };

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

export class Scope extends PythonScope<Binding, SourceFile> {}

export type ValueOf<Kind extends Value['kind']> = Extract<Value, { kind: Kind }>;

export const UNKNOWN: Unknown = { kind: 'unknown' };
export const NONE: Scalar = { kind: 'scalar', type: 'none', literal: null };
export const ANY_ARGUMENTS: Arguments = { positional: [], keywords: new Map(), open: true };

export const positionalArguments = (...positional: Value[]): Arguments => ({
  positional,
  keywords: new Map(),
  open: false,
});

export const argument = (args: Arguments, position: number, name: string): Value | undefined =>
  args.keywords.get(name) ?? args.positional[position];

export const allArguments = (args: Arguments): Value[] => [...args.positional, ...args.keywords.values()];

/** None unless the value is a tuple whose items are all known. */
export const itemsOfTuple = (value: Value): readonly Value[] =>
  value.kind === 'sequence' && value.type === 'tuple' && value.exact ? value.items : [];

export const literalOf = (value: Value | undefined): Scalar['literal'] =>
  value?.kind === 'scalar' && !value.variable ? value.literal : undefined;

export function isVariable(value: Value): boolean {
  if (value.kind === 'sequence') return value.exact && value.items.some(isVariable);
  if (value.kind === 'unknown') return value.extractedBy !== undefined;
  return (value.kind === 'tensor' || value.kind === 'scalar') && value.variable === true;
}

/** The last part of a name that belongs to MindSpore. */
export const frameworkName = (name: string): string | undefined =>
  name.startsWith('mindspore.') ? name.slice(name.lastIndexOf('.') + 1) : undefined;

export function dtypeOf(value: Value | undefined): string | undefined {
  if (value?.kind !== 'external' || !/^(mindspore|numpy)\./.test(value.name)) return undefined;
  return /\.((?:u?int|b?float)\d+|bool)_?$/.exec(value.name)?.[1];
}

const MOST_OPTIONS = 16;

function callablesOf(value: Value): readonly Value[] {
  if (value.kind === 'choice') return value.options;
  return /^(function|class|instance|wrapped)$/.test(value.kind) ? [value] : [];
}

export function anyOf(values: readonly Value[]): Value {
  const options = [...new Set(values.flatMap(callablesOf))].slice(0, MOST_OPTIONS);
  return options.length > 0 ? { kind: 'choice', options } : UNKNOWN;
}

/** What is true of a value that may be either. */
export function join(a: Value, b: Value): Value {
  if (a === b) return a;
  const shared = <T>(x: T, y: T) => (x === y ? x : undefined);
  if (a.kind === 'tensor' && b.kind === 'tensor') {
    if (a.parameter || b.parameter) return UNKNOWN;
    const variable = a.variable && b.variable;
    return { kind: 'tensor', variable, dtype: shared(a.dtype, b.dtype), many: shared(a.many, b.many) };
  }
  if (a.kind === 'scalar' && b.kind === 'scalar' && a.type === b.type && a.variable === b.variable) {
    return { ...a, literal: shared(a.literal, b.literal) };
  }
  if (a.kind === 'external' && b.kind === 'external' && a.name === b.name) return a;
  return anyOf([a, b]);
}
