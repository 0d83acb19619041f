/** A compiled call whose lines and values the recorder wrote down. */
import { ensure, groupBy, memoised, once } from '../../common/collections';
import type { Span } from '../../common/span';
import type { GraphNode, RecordedFrame } from '../../run/graph';
import type { CompiledCall } from '../../run/run';
import type { CallTrace, RunNode } from '../../run/trace';
import type { Sources } from '../files/sources';
import { withHolders } from '../holders';
import type { Location, Moment, Placement, Visit } from '../program';
import { coversLine } from '../../python/ast';
import { inReplayOrder } from '../replay-order';
import { groupsAt, layerGroups } from './groups';
import { type Activation, type History, instanceOf, type Line } from './history';
import { Owners } from './owners';
import { tokenAt } from './tokens';
import { TracedValues } from './values';

/** How many of a call's operators are searched for a stack that shows who called it. */
const MOST_STACKS_SEARCHED = 16;

const areOneSourceLine = memoised((lines: readonly Line[]): boolean =>
  lines.every(
    ({ span, activation }) =>
      activation.function.file === lines[0]!.activation.function.file && span.line === lines[0]!.span.line,
  ),
);

export class TracedCall {
  private readonly owners: Owners;
  private readonly history: History;
  /** A file that the recording lost has no stops. */
  readonly lines: readonly Line[];

  private readonly operators = once(() =>
    groupBy(
      this.history.trace.occurrences.flatMap(({ operators }) => operators),
      (operator) => this.history.ownerOf(operator)?.line?.activation,
    ),
  );

  /** `sample` is any call that has the trace. */
  constructor(
    trace: CallTrace,
    sample: CompiledCall,
    private readonly sources: Sources,
  ) {
    this.owners = new Owners(trace, sample);
    this.history = this.owners.history;
    this.lines = this.history.lines.filter((line) => this.fileOf(line.activation));
  }

  fileOf({ function: { file } }: Activation) {
    return this.sources.traced(file);
  }

  moments(call: CompiledCall): Moment[] {
    const visits = new Map<Line, Visit>();
    const visitOf = (line: Line): Visit => ensure(visits, line, () => this.visit(line, call, visitOf));
    // The variables of another call of the same function would be the wrong ones.
    const lineOf = (operator: RunNode) => {
      const [line, other] = this.owners.linesOf(operator);
      return other ? undefined : { line, certain: true };
    };
    return inReplayOrder(call, { lines: this.lines, lineOf, visitOf });
  }

  placement(operator: RunNode): Placement {
    const { node } = operator;
    const lines = this.owners.linesOf(operator);
    const [line] = lines;
    if (!line) return this.placementWithoutLine(operator);
    const [forward, other] = node.pass === 'backward' ? this.owners.forwardOf(operator) : [];
    return {
      location: this.locationOf(line, forward?.node ?? node),
      certain: areOneSourceLine(lines),
      groups: [
        ...groupsAt(line.activation),
        ...layerGroups(line, forward?.node ?? node, this.owners.layerOf(operator)),
      ],
      forward: other ? undefined : forward?.node,
      instance: this.owners.instanceOf(operator),
    };
  }

  /** A sum of gradients stands where all its terms do. Anything else here is the framework's own, or was not marked. */
  private placementWithoutLine(operator: RunNode): Placement {
    const { runIndex, node } = operator;
    if (node.pass === 'backward' && node.stacks.length === 0) {
      const terms = node.operands.flatMap((port) => this.owners.linesOf({ runIndex, node: port.node }).slice(0, 1));
      const [first = [], ...rest] = terms.map(({ activation }) => groupsAt(activation));
      return { certain: false, groups: first.filter(({ key }, depth) => rest.every((all) => all[depth]?.key === key)) };
    }
    const [forward, other] = node.pass === 'backward' ? this.owners.forwardOf(operator) : [];
    const groups = node.scope
      .slice(1)
      .slice(-1)
      .map(({ name, className }) => ({ key: name, label: name, className }));
    return { certain: false, groups, forward: other ? undefined : forward?.node };
  }

  /** A stack can name another use of the same function, so it only narrows a statement down to one of its expressions. */
  private locationOf({ activation, span }: Line, { stacks }: GraphNode): Location | undefined {
    const file = this.fileOf(activation);
    if (!file) return undefined;
    const isInside = (frame: RecordedFrame): boolean =>
      frame.file === activation.function.file && coversLine(span, frame.line);
    const frame = stacks.flat().find(isInside);
    if (!frame) return { file: file.path, ...span };
    const { line, endLine = line, column, endColumn } = frame;
    const exact: Span | undefined =
      column === undefined || endColumn === undefined
        ? undefined
        : { line, column: file.column(line, column), endLine, endColumn: file.column(endLine, endColumn) };
    return { file: file.path, ...(exact ?? (span.endLine > span.line ? file.lineSpan(line) : span)) };
  }

  private visit(line: Line, call: CompiledCall, visitOf: (line: Line) => Visit): Visit {
    const { activation } = line;
    const file = this.fileOf(activation);
    const path = file?.path ?? activation.function.file;
    const before = new TracedValues(this.history, call, line.start);
    const after = new TracedValues(this.history, call, line.end);
    const caller = activation.caller && visitOf(activation.caller);
    return {
      functionName: activation.function.name,
      instance: line.layers?.length === 1 ? line.layers[0]?.path : instanceOf(activation),
      location: { file: path, ...line.span },
      caller,
      depth: caller ? caller.depth + 1 : 0,
      libraryFrames: () => this.libraryFrames(activation),
      isDeclaration: line.layers !== undefined,
      identity: { line, call: activation },
      before: withHolders(before.scope(line.before, activation), line, false),
      after: withHolders(after.scope(line.after, activation), line, true),
      changed: () => [...line.after].flatMap(([name, value]) => (line.before.get(name) === value ? [] : name)),
      returned: () => line.returned && after.of(line.returned),
      valueAt: (row, column) => {
        const token = file && tokenAt(file, line, row, column, visitOf);
        return token && { location: { file: path, ...token.span }, value: token.value };
      },
    };
  }

  /** Taken from a stack that passes through both this function and its caller. */
  private libraryFrames(activation: Activation): RecordedFrame[] {
    const within =
      ({ file, span }: Activation['function']) =>
      (frame: RecordedFrame) =>
        frame.file === file && coversLine(span, frame.line);
    const { caller } = activation;
    for (const { node } of this.operators().get(activation)?.slice(0, MOST_STACKS_SEARCHED) ?? []) {
      const [stack = []] = node.stacks;
      const own = stack.findLastIndex(within(activation.function));
      const above = stack.slice(own + 1);
      const end = caller ? above.findIndex(within(caller.activation.function)) : above.length;
      const between = above.slice(0, end);
      if (own >= 0 && end >= 0 && between.every(({ library }) => library)) return between;
    }
    return [];
  }
}
