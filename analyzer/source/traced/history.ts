/** Plays a call's trace through, to give each line that ran with the variables around it. */
import { ensure, memoised } from '../../common/collections';
import type { Span } from '../../common/span';
import type { GraphNode } from '../../run/graph';
import type {
  CallTrace,
  Occurrence,
  RunNode,
  TracedFunction,
  TracedObject,
  TracedStatement,
  TraceEvent,
} from '../../run/trace';
import { missing } from '../../tensor/types';
import { bind, type Binding, type Bindings } from './bindings';
import { type Change, holdSame, isMutable } from './shared-containers';

/** One call of one of the user's functions. */
export interface Activation {
  readonly id: number;
  readonly function: TracedFunction;
  caller?: Line;
  /** The cell or layer whose method it is. */
  readonly self?: TracedObject;
  readonly globals?: TracedObject;
  /** The lists and dictionaries that it was given. */
  readonly given: readonly Change[];
  readonly lines: Line[];
}

/** One run of one line. Like Python's debugger, it takes the statements of a line together. */
export interface Line {
  readonly activation: Activation;
  span: Span;
  before: Bindings;
  after: Bindings;
  returned?: Binding;
  /** For a line that only declares layers, those that ran. */
  layers?: TracedObject[];
  /** The indexes of the last occurrence before it began, and of the one with which it ended. */
  readonly start: number;
  end: number;
}

export interface History {
  readonly trace: CallTrace;
  /** In the order they began. */
  readonly lines: readonly Line[];
  /** The line that made an operator, and the index of the first occurrence after it. */
  ownerOf(node: RunNode): { readonly line?: Line; readonly at: number } | undefined;
}

interface Frame {
  readonly activation: Activation;
  variables: Bindings;
  /** The index of its latest occurrence. */
  at: number;
  /** The line that is running. Which it is shows only when it has ended. */
  running?: { readonly line: Line; readonly callees: Activation[]; readonly owned: { line?: Line }[] };
  /** The statement that ran last. */
  last?: TracedStatement;
}

const LOST = missing('an earlier line of this call left no record, and may have changed it');

class Player {
  readonly lines = new Set<Line>();
  readonly owners: Map<GraphNode, { line?: Line; at: number }>[] = [];
  private readonly stacks = new Map<string | undefined, Frame[]>();
  /** That of the thread whose occurrence is being played. */
  private stack: Frame[] = [];
  private calls = 0;
  private hiddenCalls = 0;

  constructor(private readonly trace: CallTrace) {}

  play(occurrence: Occurrence, at: number): void {
    const { enters, ran, leaves, thread, before } = occurrence.event;
    this.stack = ensure(this.stacks, thread, (): Frame[] => []);
    const owner: { line?: Line; at: number } = { at };
    for (const { runIndex, node } of occurrence.operators) (this.owners[runIndex] ??= new Map()).set(node, owner);
    if (this.isHidden(occurrence, owner)) return;
    if (enters) return this.enter(enters, occurrence, owner);
    // An exception ends calls without a word.
    const depth = this.stack.findLastIndex(({ activation }) => activation.function === (ran?.function ?? leaves));
    const frame = this.stack[depth];
    if (!frame) return;
    const canFollow = (next?: TracedStatement): boolean => next?.follows?.includes(frame.last?.number ?? 0) !== false;
    if (before && (canFollow(before) || !canFollow(ran))) return;
    this.unwind(depth + 1);
    if (!canFollow(ran)) this.forget(frame, at);
    if (ran && !(ran.role === 'loop-end' && frame.last?.role === 'break'))
      this.finishLine(frame, ran.span, occurrence, owner);
    frame.last = ran;
    if (leaves || ran?.role === 'return') this.unwind(depth);
  }

  finish(): void {
    for (this.stack of this.stacks.values()) this.unwind(0);
  }

  /** A line that never ended is not known, so it is no stop, and its frame stands at the function's head. */
  private unwind(depth: number): void {
    for (const { running } of this.stack.splice(depth)) {
      if (running) this.lines.delete(running.line);
      for (const owner of running?.owned ?? []) owner.line = undefined;
    }
  }

  /** What runs under a hidden function is part of the line that called it. */
  private isHidden({ event: { enters, ran, leaves } }: Occurrence, owner: { line?: Line }): boolean {
    const top = this.stack.at(-1);
    // The compiler can drop the mark at either end.
    if (ran && ran.function === top?.activation.function) this.hiddenCalls = 0;
    const isInside = this.hiddenCalls > 0 || Boolean((enters ?? leaves)?.isHidden);
    if (enters?.isHidden) this.hiddenCalls++;
    if (leaves?.isHidden) this.hiddenCalls = Math.max(0, this.hiddenCalls - 1);
    if (isInside && top) this.running(top, owner);
    return isInside;
  }

  /** A line has run without leaving its mark, and may have changed any variable. */
  private forget(frame: Frame, at: number): void {
    const lost = [...frame.variables].map(
      ([name, binding]) => [name, name === 'self' ? binding : { value: LOST, at }] as const,
    );
    frame.variables = new Map(lost);
    if (frame.running) frame.running.line.before = frame.variables;
  }

  private enter(callee: TracedFunction, occurrence: Occurrence, owner: { line?: Line; at: number }): void {
    const top = this.stack.at(-1) ?? this.stacks.get(undefined)?.at(-1);
    const running = top && this.running(top, owner);
    const { variables, globals } = occurrence.event;
    const [[name, first] = []] = variables;
    const parameters = bind(occurrence, owner.at, new Map());
    const containers = [...parameters].filter(([, { value }]) => isMutable(value));
    const given = containers.map(([holder, from]) => ({ holder, from, to: from }));
    const self = name === 'self' && first?.kind === 'object' && first.path !== undefined ? first : undefined;
    const activation = { id: this.calls++, function: callee, caller: running?.line, self, globals, given, lines: [] };
    running?.callees.push(activation);
    this.stack.push({ activation, variables: parameters, at: owner.at });
  }

  private running(frame: Frame, owner: { line?: Line }): NonNullable<Frame['running']> {
    const { activation, variables, at } = frame;
    const { span } = activation.function;
    const head = { ...span, endLine: span.line, endColumn: span.column };
    frame.running ??= {
      line: { activation, span: head, before: variables, after: variables, start: at, end: at },
      callees: [],
      owned: [],
    };
    this.lines.add(frame.running.line);
    frame.running.owned.push(owner);
    owner.line = frame.running.line;
    return frame.running;
  }

  /** Passes on what a line's callees did to the containers that it gave them, and notes what it did to its own. */
  private withChanges(
    { activation }: Frame,
    callees: readonly Activation[],
    event: TraceEvent,
    bound: Bindings,
  ): Bindings {
    const changes = callees.flatMap(({ given }) => given).filter(({ from, to }) => from !== to);
    const shared = changes.flatMap(({ from, to }) => {
      const fits = (name: string): boolean => bound.has(name) && holdSame(this.trace, bound.get(name)!, from);
      const [name, other] = event.passes.filter((passed) => !event.variables.has(passed) && fits(passed));
      const isReadAgain = Number(activation.function.lastReads?.get(name ?? '')) > (event.ran?.span.endLine ?? 0);
      return name && !other && !isReadAgain ? [[name, to] as const] : [];
    });
    const variables = shared.length > 0 ? new Map([...bound, ...shared]) : bound;
    for (const change of activation.given) {
      const { holder = '' } = change;
      if (event.variables.has(holder) && !event.mutates.includes(holder)) change.holder = undefined;
      else change.to = variables.get(holder) ?? change.to;
    }
    return variables;
  }

  private finishLine(frame: Frame, span: Span, occurrence: Occurrence, owner: { line?: Line; at: number }): void {
    const { line: fresh, callees, owned } = this.running(frame, owner);
    const { lines } = frame.activation;
    const last = lines.at(-1);
    const line = last?.span.line === span.line ? last : fresh;
    if (line === fresh) {
      lines.push(Object.assign(line, { span }));
    } else {
      this.lines.delete(fresh);
      for (const callee of callees) callee.caller = line;
      for (const one of owned) one.line = line;
      if (span.column > line.span.column) line.span = { ...span, column: line.span.column };
    }
    const { at } = owner;
    const { returned, layer } = occurrence.event;
    if (layer) (line.layers ??= []).push(layer);
    const variables = this.withChanges(frame, callees, occurrence.event, bind(occurrence, at, frame.variables));
    Object.assign(frame, { variables, at, running: undefined });
    Object.assign(line, { after: frame.variables, end: at, returned: returned && { value: returned, at } });
  }
}

export const historyOf = memoised((trace: CallTrace): History => {
  const player = new Player(trace);
  trace.occurrences.forEach((occurrence, at) => player.play(occurrence, at));
  player.finish();
  return { trace, lines: [...player.lines], ownerOf: ({ runIndex, node }) => player.owners[runIndex]?.get(node) };
});

/** The path of the innermost cell or layer that is running, unless that is the whole network. */
export function instanceOf(activation: Activation): string | undefined {
  for (let frame: Activation | undefined = activation; frame; frame = frame.caller?.activation) {
    if (frame.self) return frame.self.path || undefined;
  }
  return undefined;
}
