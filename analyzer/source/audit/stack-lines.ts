/**
 * Gives a line to the operators that the interpreter did not account for, from their stacks alone. Such a line has no
 * variables. It becomes a stop only where the source or the data flow says when it ran.
 */
import { memoised } from '../../common/collections';
import type { RecordedFrame } from '../../run/graph';
import type { Activation, Line } from '../align/transcript';
import type { PythonFile } from '../files/python-file';
import { Environment } from '../interpret/model';
import { unknown } from '../interpret/values';
import type { Context } from '../match/context';
import type { Op } from '../match/flow';
import { coversLine, type FunctionDefinition, type Statement } from '../../python/ast';
import { assignedNames, inOneLoop } from '../interpret/syntax';

const NOT_FOLLOWED = 'Graphstep could not follow the code to this line, and knows only its operators';

/** One frame of a stack. */
interface Level {
  readonly file: PythonFile;
  readonly definition: FunctionDefinition;
  readonly statement: Statement;
  /** It names where the callee came from, or one of several calls of it, so the call may be anywhere in the function. */
  readonly isVague: boolean;
  /** It can make several calls in one call of its function. */
  readonly mayRepeat: boolean;
}

/** When an operator's line runs, relative to a stop. It is `within` a stop that may or may not be its caller. */
type Order = 'before' | 'same' | 'after' | 'within' | 'unknown';

/** A line and its callers, outermost first. */
const chainOf = memoised((line: Line): Line[] => [
  ...(line.activation.caller ? chainOf(line.activation.caller) : []),
  line,
]);

const definitionOf = (line: Line | undefined) => line?.activation.frame.function?.definition;

const mayBeLambda = ({ syntax }: PythonFile, { line }: RecordedFrame): boolean =>
  syntax.functions.some(({ name, span }) => name === '<lambda>' && coversLine(span, line));

export class StackLines {
  /** The stops, in order. */
  readonly lines: Line[];
  readonly placed = new Map<Op, Line>();
  private readonly owners = new Set<Line | undefined>();
  private readonly made = new Set<Line>();
  /** The calling lines that were made from vague frames. */
  private readonly vague = new Set<Line | undefined>();

  /** `known` gives the stop of an operator that the interpreter accounted for. */
  constructor(
    private readonly context: Context,
    stops: readonly Line[],
    known: (op: Op) => Line | undefined,
  ) {
    this.lines = [...stops];
    const ops = context.flow.ops.filter(({ node, repeats }) => node.pass !== 'backward' && !repeats);
    const isOpen = (op: Op): boolean => op.node.kind === 'kernel' && op.node.pass === 'forward' && !known(op);
    const { predecessors } = context.strategy;
    if (!predecessors || !ops.some(isOpen)) return;
    for (const op of ops) this.owners.add(known(op));
    const order = new Map(stops.map((line, i) => [line, i]));
    const next = new Map<Op, number>();
    for (const [i, op] of [...ops.entries()].reverse()) {
      const first = Math.min(next.get(op) ?? Infinity, order.get(known(op)!) ?? Infinity);
      for (const source of predecessors(ops, i)) next.set(source, Math.min(first, next.get(source) ?? Infinity));
    }
    const latest = new Map<Op, Line | undefined>();
    const places = new Map(this.lines.map((line, i) => [line, i]));
    const position = (line: Line | undefined): number => {
      if (!line) return -1;
      // Most changes add stops, so a line is nearly always at or just after the place that it had.
      const near = places.has(line) ? this.lines.indexOf(line, places.get(line)) : -1;
      places.set(line, near < 0 ? this.lines.lastIndexOf(line) : near);
      return places.get(line)!;
    };
    for (const [i, op] of ops.entries()) {
      const last = this.lines[Math.max(-1, ...predecessors(ops, i).map((source) => position(latest.get(source))))];
      const line =
        isOpen(op) && context.stacks.namesOwnCode(op.node)
          ? this.place(op, position(last), stops[next.get(op) ?? Infinity])
          : known(op);
      if (line && isOpen(op)) this.placed.set(op, line);
      this.owners.add(line);
      latest.set(op, line && !op.fixed && position(line) > position(last) ? line : last);
    }
  }

  /** Absent unless the frame names a statement in a function, and the text there is the one that ran. */
  private levelOf(frame: RecordedFrame): Pick<Level, 'file' | 'definition' | 'statement'> | undefined {
    const file = this.context.stacks.sources.of(frame);
    const [definition, statement] = [file?.functionAt(frame.line), file?.statementAt(frame.line)];
    if (!file || !definition || !statement || statement.kind === 'function' || file.doubt(statement.span))
      return undefined;
    return { file, definition, statement };
  }

  /** Empty unless the stack is sure to name the operator's own statement and its callers. */
  private levelsOf({ node }: Op): Level[] {
    const { stacks, dialect } = this.context;
    const stack = node.stacks.at(-1) ?? [];
    const levels: Level[] = [];
    for (const [i, frame] of stack.entries()) {
      if (dialect.isRewriter?.(frame)) levels.length = 0;
      if (frame.library) continue;
      const level = this.levelOf(frame);
      if (!level) return [];
      const { file, definition, statement } = level;
      // A comprehension has a frame of its own.
      if (statement === levels[0]?.statement) continue;
      const others = i > 0 ? stacks.otherCallers(frame) : [];
      const isVague = others.length > 0 || (i > 0 && !stacks.areTrue && stacks.calleesAt(frame).length === 0);
      if (mayBeLambda(file, frame) || (isVague && levels.length === 0) || others.some((other) => other !== definition))
        return [];
      const inLoop = inOneLoop(definition, frame.line);
      levels.unshift({
        file,
        definition,
        statement,
        isVague,
        mayRepeat: isVague || inLoop || (i > 0 && dialect.isContainer(stack[i - 1]!)),
      });
    }
    return levels;
  }

  /** Finds or makes the operator's stop, after the one at `start` and no later than `limit`. */
  private place(op: Op, start: number, limit: Line | undefined): Line | undefined {
    const levels = this.levelsOf(op);
    const from = this.lines[start];
    const open = from ? chainOf(from) : [];
    if (levels.length === 0 || (limit && !open.includes(limit) && this.lines.lastIndexOf(limit) <= start))
      return undefined;
    const caller = open[levels.length - 1];
    // The stop would come after calls that may be its own.
    if (this.vague.has(caller) && definitionOf(caller) === levels.at(-1)?.definition) return undefined;
    if (caller && this.compare(levels, caller, open) === 'same') return this.reveal(caller);
    // What depends on a later line belongs to another call or another turn, if there can be one.
    if (from && this.compare(levels, from, open) === 'before') return undefined;
    return this.placeAhead(op, levels, start, open, limit);
  }

  /** Goes through the stops after `start` for the operator's own, or for the place where it is missing. */
  private placeAhead(
    op: Op,
    levels: readonly Level[],
    start: number,
    open: readonly Line[],
    limit: Line | undefined,
  ): Line | undefined {
    const unordered: Line[] = [];
    let end = start + 1;
    for (let line; (line = this.lines[end]); end++) {
      const order = this.compare(levels, line, open);
      // A line that has found its nodes in a call which has yet to begin may be a later run of the operator's.
      const mayBeLater =
        this.owners.has(line) &&
        levels.slice(0, -1).some(({ mayRepeat }) => mayRepeat) &&
        line.activation !== open[levels.length - 1]?.activation;
      if (order === 'same') return mayBeLater ? undefined : line;
      if (line === limit && (order === 'after' || order === 'within')) return undefined;
      if (order === 'before' || line === limit || (limit && open.includes(limit) && !chainOf(line).includes(limit)))
        break;
      if (order !== 'after') unordered.push(line);
    }
    if (op.fixed || unordered.some((line) => this.owners.has(line))) return undefined;
    const passed = this.lines.slice(start + 1, end).filter((line) => !unordered.includes(line));
    const line = this.lineFor(levels, passed.at(-1) ?? this.lines[start]);
    this.lines.splice(start + 1, end - start - 1, ...passed, line);
    return line;
  }

  /** `open` holds the lines that were running when the last of the operator's operands was made. */
  private compare(levels: readonly Level[], stop: Line, open: readonly Line[]): Order {
    const chain = chainOf(stop);
    let mayRepeat = false;
    for (const [depth, line] of chain.entries()) {
      const level = levels[depth];
      const isOpen = open[depth]?.activation === line.activation;
      if (!level) return mayRepeat ? 'unknown' : 'before';
      const { definition, statement, isVague } = level;
      if (definition !== definitionOf(line)) return isOpen ? 'after' : 'unknown';
      if (this.vague.has(line) && depth === levels.length - 1) return 'unknown';
      if (isVague || this.vague.has(line) || statement.span.line === line.span.line) {
        mayRepeat ||= level.mayRepeat || this.vague.has(line);
        continue;
      }
      if (inOneLoop(definition, statement.span.line, line.span.line)) return 'unknown';
      if (statement.span.line < line.span.line) return mayRepeat ? 'unknown' : 'before';
      return isOpen || !mayRepeat ? 'after' : 'unknown';
    }
    if (chain.length === levels.length) return 'same';
    return mayRepeat ? 'within' : 'after';
  }

  /** A calling line becomes a stop when it turns out to have an operator of its own. */
  private reveal(line: Line): Line | undefined {
    if (this.lines.lastIndexOf(line) >= 0) return line;
    if (!this.made.has(line)) return undefined;
    this.lines.splice(
      this.lines.findIndex((stop) => chainOf(stop).includes(line)),
      0,
      line,
    );
    return line;
  }

  /** A new line, in the calls of the stop before it as far as it can be. */
  private lineFor(levels: readonly Level[], previous: Line | undefined): Line {
    let chain = previous ? chainOf(previous) : [];
    let caller: Line | undefined;
    for (const [depth, { file, definition, statement, isVague }] of levels.entries()) {
      const near = definitionOf(chain[depth]) === definition ? chain[depth] : undefined;
      if (near?.span.line === statement.span.line && isVague === this.vague.has(near) && depth < levels.length - 1) {
        caller = near;
        continue;
      }
      chain = [];
      const environment = new Environment(file);
      const frame = {
        environment,
        function: { kind: 'function' as const, definition, closure: environment, defaults: new Map() },
      };
      const activation: Activation =
        near && (isVague || this.vague.has(near) || near.span.line < statement.span.line)
          ? near.activation
          : { id: -1 - this.made.size, frame, caller, parameters: [], lines: [] };
      const names = [...definition.parameters.map(({ name }) => name), ...assignedNames(definition.body)];
      const before = new Map(names.map((name) => [name, unknown(NOT_FOLLOWED)]));
      caller = { activation, statement, span: statement.span, before, after: before, enclosing: new Map(), tokens: [] };
      this.made.add(caller);
      if (isVague) this.vague.add(caller);
    }
    return caller!;
  }
}
