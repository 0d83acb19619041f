/** What a recording wrote down while the framework compiled the user's code: the calls and lines, with their values. */
import type { Span } from '../common/span';
import type { Missing, Reading } from '../tensor/types';
import type { ConstantValue } from '../tensor/value';
import type { GraphNode, LayerCall, Port } from './graph';

export interface TracedFunction {
  /** Such as `Block.construct`. */
  readonly name: string;
  /** The path during the run. */
  readonly file: string;
  readonly span: Span;
  /** The last line on which each variable may be read. */
  readonly lastReads?: ReadonlyMap<string, unknown>;
  /** It is the framework's, and has no file. Nothing that it calls is a stop. */
  readonly isHidden?: boolean;
}

export interface TracedStatement {
  /** The numbers of the statements that can run just before it, where a compiler could drop one. The start of the call is 0. */
  readonly follows?: readonly unknown[];
  readonly number: unknown;
  readonly function: TracedFunction;
  /** That of an `if` or a loop covers its header. */
  readonly span: Span;
  /** `loop-end` is a loop's header as the loop ends, which Python skips after a `break`. */
  readonly role?: 'return' | 'break' | 'loop-end';
}

/** A cell, a layer, a settings object or a function's globals, as it was when the code was compiled. */
export interface TracedObject {
  readonly kind: 'object';
  readonly className: string;
  /** For a cell or a layer, such as `layers.2.blocks.0`. That of a whole network is empty. */
  readonly path?: string;
  readonly attributes: () => Variables;
  /** The user's line that constructed it, by the file's path during the run. */
  readonly madeAt?: { readonly file: string; readonly line: number };
  /** The arguments of its constructor, defaults included. Tensors and other objects among them are only named. */
  readonly settings?: () => Variables;
  readonly role?: 'optimizer' | 'loss';
  /** For a cell or a layer, with those of the layers inside it, in the framework's order. */
  readonly weights?: () => readonly { readonly name: string; readonly trainable: boolean }[] | undefined;
}

export type TracedValue =
  | ConstantValue
  | TracedObject
  | Missing
  /** A tensor of the graph. The event that holds it says which. */
  | { readonly kind: 'tensor'; readonly key: string }
  | { readonly kind: 'weight'; readonly name: () => string }
  /** A tensor that Python held while the code was compiled. */
  | { readonly kind: 'array'; readonly read: () => Reading }
  /** A function, a module or anything else that is only named. */
  | { readonly kind: 'label'; readonly text: string }
  | { readonly kind: 'mapping'; readonly entries: Variables }
  | {
      readonly kind: 'sequence';
      readonly type: 'tuple' | 'list';
      readonly items: readonly TracedValue[];
      /** How many of the variable's earlier items come before these. */
      readonly kept: number;
      /** Those of a named tuple. */
      readonly fields?: readonly string[];
    };

export type Variables = ReadonlyMap<string, TracedValue>;

/** A call began, a statement has run, or a call ended without `return`. Exactly one of the first three fields is set. */
export interface TraceEvent {
  readonly enters?: TracedFunction;
  readonly ran?: TracedStatement;
  readonly leaves?: TracedFunction;
  /** The arguments of the call, or the variables that the statement changed. */
  readonly variables: Variables;
  readonly deleted: readonly string[];
  readonly returned?: TracedValue;
  readonly globals?: TracedObject;
  /** The statement is one such as `x += y`, which only compiled code does in place. */
  readonly augments?: boolean;
  /** The variables whose contents the statement changed, and those that it handed to a call as they are. */
  readonly mutates: readonly string[];
  readonly passes: readonly string[];
  /** It repeats an event that the compiler may have dropped, and counts only where one is missing before this statement. */
  readonly before?: TracedStatement;
  /** The framework's own layer that made the operators before this event, on a line that only declares it. */
  readonly layer?: TracedObject;
  /** Set where another thread ran it, as for a replica. The events of two threads can take turns. */
  readonly thread?: string;
}

/** A node in one of a call's graph runs. */
export interface RunNode {
  readonly runIndex: number;
  readonly node: GraphNode;
}

export interface TracedTensor {
  readonly runIndex: number;
  readonly port: Port;
  /** The port whose memory it looks at, where operators can change that in place. */
  readonly memory?: Port;
  /** The node that copied it as the event happened, as its only operand. */
  readonly copier?: GraphNode;
}

/** One time that an event happened. A function that is called twice with like arguments has the same events twice. */
export interface Occurrence {
  readonly event: TraceEvent;
  /** The operators that Python made since the occurrence before. */
  readonly operators: readonly RunNode[];
  tensor(key: string): TracedTensor | undefined;
}

/** An operator that overwrites one of its operands. */
export interface Write extends RunNode {
  readonly position: number;
  readonly memory: Port;
}

/** It names no step, so calls that went the same way through the code can share one. */
export interface CallTrace {
  /** In the order in which Python would have run them. */
  readonly occurrences: readonly Occurrence[];
  /** In the order they ran. */
  readonly writes: readonly Write[];
  /** For eager code: the object of each of the graph's layer calls. */
  readonly layers?: ReadonlyMap<LayerCall, TracedObject>;
}

/** The writes of a call's graphs. `memoryOf` sees through views. */
export function writesIn<P extends Port>(
  graphs: readonly { readonly nodes: readonly (GraphNode & { readonly operands: readonly P[] })[] }[],
  memoryOf: (port: P) => Port,
): Write[] {
  return graphs.flatMap(({ nodes }, runIndex) =>
    nodes.flatMap((node) =>
      node.overwrites.flatMap((position) => {
        const port = (node.operands as readonly P[])[position];
        return port ? { runIndex, node, position, memory: memoryOf(port) } : [];
      }),
    ),
  );
}

/** The keys of the tensors in an event, each with the Python that reaches it. */
export function tensorsOf({ variables, returned }: TraceEvent): [key: string, path?: string][] {
  const inside = (value: TracedValue, path?: string): [string, string?][] => {
    const item = (part: TracedValue, index: string) => inside(part, path && `${path}[${index}]`);
    if (value.kind === 'sequence') return value.items.flatMap((part, i) => item(part, `${value.kept + i}`));
    if (value.kind === 'mapping') return [...value.entries].flatMap(([key, part]) => item(part, `'${key}'`));
    return value.kind === 'tensor' ? [[value.key, path]] : [];
  };
  return [...[...variables].flatMap(([name, value]) => inside(value, name)), ...(returned ? inside(returned) : [])];
}
