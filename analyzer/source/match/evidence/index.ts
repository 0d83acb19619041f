/** What a node's recorded stack says about the expression that it belongs to. */
import { ensure, memoised } from '../../../common/collections';
import type { Span } from '../../../common/span';
import { coversLine, type Expression, type FunctionDefinition } from '../../../python/ast';
import type { Dialect } from '../../../run/dialect';
import type { GraphNode, RecordedFrame, RecordedStack } from '../../../run/graph';
import type { PythonFile } from '../../files/python-file';
import type { Sources } from '../../files/sources';
import type { Operation, Site } from '../../interpret/model';
import { inOneLoop } from '../../interpret/syntax';
import type { Flow } from '../flow';

/**
 * The compiler shares one copy of a library function among its callers, so the inner frames of a stack are true and
 * the outer ones can be those of another caller. These levels follow from that.
 */
export enum Evidence {
  /** Made directly by another expression of the user's, with no shared function in between. */
  Elsewhere,
  /** Recorded elsewhere, but inside a library function that this expression may also use. */
  Foreign,
  /** No stack of the user's. */
  None,
  /** Recorded at another use of the same callee. */
  Callee,
  /** Recorded at this expression, perhaps under another caller. */
  Site,
  /** Recorded at this expression, under these very callers. */
  Chain,
}

export const plainName = (name: string): string => name.toLowerCase().replace(/_|(ext|v\d)_*$/g, '');

export const dottedName = (expression: Expression): string | undefined => {
  if (expression.kind === 'attribute') return `${dottedName(expression.object)}.${expression.name}`;
  return expression.kind === 'name' ? expression.name : undefined;
};

const framesIn = memoised(({ ops }: Flow) => [...new Set(ops.flatMap(({ node }) => node.stacks.flat()))]);

/** Each strategy has a subclass, which knows how far its framework's stacks are true. */
export abstract class Stacks {
  /** Whether each node has the very stack under which it was made. */
  abstract readonly areTrue: boolean;
  private readonly evidenceFor = memoised<Operation, Map<GraphNode, Evidence>>(() => new Map());

  constructor(
    readonly sources: Sources,
    protected readonly dialect: Dialect,
  ) {}

  evidence(node: GraphNode, operation: Operation): Evidence {
    return ensure(this.evidenceFor(operation), node, () => this.weigh(node, operation));
  }

  protected abstract weigh(node: GraphNode, operation: Operation): Evidence;

  /** The lines at any of which a frame without columns may record an expression. */
  protected abstract linesOf(file: PythonFile, span: Span): Span;

  /** Whether a cell's own code made the node, while other code is shared. Its stack and scope are then this cell's. */
  abstract isUnshared(node: GraphNode): boolean;

  /** Whether a node is from a version whose compiler omits reshapes and folds products of constants. Its stacks lack columns. */
  abstract isFromOldCompiler(node: GraphNode): boolean;

  /** The functions in which other statements call what a frame calls, if the stacks of all those calls name just one. */
  abstract otherCallers(frame: RecordedFrame): (FunctionDefinition | undefined)[];

  /** The user's function that a frame is in. */
  functionOf(frame: RecordedFrame): FunctionDefinition | undefined {
    return this.sources.of(frame)?.functionAt(frame.line);
  }

  /** The lines of a file that any stack of a call passes through. */
  linesNamed(flow: Flow, file: PythonFile): number[] {
    return [...new Set(framesIn(flow).flatMap((frame) => (this.sources.of(frame) === file ? frame.line : [])))];
  }

  /** Whether the innermost of the user's frames is in the function that made the node, and not in another that did the same. */
  namesOwnCode(node: GraphNode): boolean {
    return this.areTrue || this.isUnshared(node) || node.stacks[0]?.[0]?.library === false;
  }

  /** Whether a frame names a site. Old dumps have no columns, and then the line is all there is. */
  isAt(frame: RecordedFrame, { frame: { environment }, span, callee }: Site): boolean {
    const { file } = environment;
    if (this.sources.of(frame) !== file) return false;
    const { line, column, endLine = line, endColumn = 0 } = frame;
    if (column === undefined) return coversLine(this.linesOf(file, span), line);
    const origin = callee?.kind === 'name' ? environment.origins.get(callee.name) : undefined;
    const is = (candidate: Span | undefined): boolean =>
      candidate?.line === line &&
      candidate.endLine === endLine &&
      candidate.column === file.column(line, column) &&
      candidate.endColumn === file.column(endLine, endColumn);
    if (is(span) || is(callee?.span) || is(origin)) return true;
    // An item of a container is recorded where the function first names that container.
    const picked = origin ? file.syntax.operations.get(origin.line)?.find((one) => one.span === origin) : callee;
    const isAround = picked?.kind === 'subscript' && file.functionAt(line) === file.functionAt(span.line);
    return isAround && [...(frame.code ?? '')].slice(column, endColumn).join('') === dottedName(picked.object);
  }

  /** The library function that the user's code called to make a node, or nothing if it made the node directly. */
  entryFrame(node: GraphNode): RecordedFrame | undefined {
    const [stack = []] = node.stacks;
    const user = stack.findIndex((frame) => !frame.library);
    return stack.slice(0, user < 0 ? undefined : user).findLast((frame) => !this.dialect.isContainer(frame));
  }

  /** The frames from the function that a site calls inwards, without mere wrappers. */
  entered(node: GraphNode, site: Site): RecordedFrame[] {
    const [stack = []] = node.stacks;
    const at = this.positionOf(stack, site);
    return stack
      .slice(0, Math.max(at, 0))
      .filter((frame) => !this.dialect.isContainer(frame))
      .reverse();
  }

  /** Whether library code, outside all of the user's, gave the node's cell the result of another cell. */
  isMidway(node: GraphNode): boolean {
    return node.pass === 'forward' && this.outside(node).some((frame) => this.dialect.handsOnResult(frame));
  }

  /** The library frames around all of the user's. */
  outside({ stacks }: GraphNode): RecordedFrame[] {
    return stacks.flatMap((stack) => stack.slice(stack.findLastIndex(({ library }) => !library) + 1));
  }

  /** Equal for the nodes that one place in the library's code makes. */
  signature(node: GraphNode): string {
    const [stack = []] = node.stacks;
    const user = stack.findIndex((frame) => !frame.library);
    const frames = stack.slice(0, user < 0 ? undefined : Math.max(user, 1));
    return [node.type, ...frames.map(({ file, line, column }) => `${file}:${line}:${column}`)].join(' ');
  }

  /** Without columns, a lambda's frame looks like that of the line which holds it, so frames are counted from outside. */
  private positionOf(stack: RecordedStack, site: Site): number {
    const matching = [...stack.entries()].filter(([, frame]) => !frame.library && this.isAt(frame, site));
    const [[innermost, frame] = [-1], other] = matching;
    if (!other || !frame || frame.column !== undefined) return innermost;
    let outer = 0;
    for (let caller = site.frame.calledAt; caller?.frame.function; caller = caller.frame.calledAt)
      if (this.isAt(frame, caller)) outer++;
    return matching.at(-1 - outer)?.[0] ?? innermost;
  }

  /** The evidence of a stack that names a site, and has these frames outside it. */
  protected ofCallers(frames: readonly RecordedFrame[], { frame }: Site): Evidence {
    let caller = frame.calledAt;
    for (const recorded of frames) {
      if (!caller?.frame.function) break;
      if (!this.isAt(recorded, caller)) return Evidence.Site;
      caller = caller.frame.calledAt;
    }
    return Evidence.Chain;
  }

  /** Whether an unshared node was made under another statement of one of the functions that are running. */
  isUnderOtherCall(node: GraphNode, start: Site): boolean {
    let site: Site | undefined = start;
    for (const frame of node.stacks[0]?.filter(({ library }) => !library) ?? []) {
      if (!site?.frame.function || this.otherCallers(frame).length > 0) return false;
      if (this.functionOf(frame) !== site.frame.function.definition)
        // Another function may call the same cell first, but a guess is not given the benefit of that.
        return (
          site !== start &&
          start.frame.machine.trials > 0 &&
          site.frame.function.definition.name === this.dialect.callMethod
        );
      if (!this.isAt(frame, site))
        return (
          this.calleesAt(frame).length > 0 &&
          !coversLine(this.sources.of(frame)?.statementAt(frame.line)?.span ?? site.span, site.span.line)
        );
      site = site.frame.calledAt;
    }
    return false;
  }

  /** Whether a node with a true stack was made by a statement that one of the running functions has yet to reach. */
  liesAhead(node: GraphNode, start: Site): boolean {
    for (let site: Site | undefined = start; site?.frame.function; site = site.frame.calledAt) {
      const [{ definition }, { span }] = [site.frame.function, site];
      const isLater = (frame: RecordedFrame): boolean =>
        frame.line > span.endLine &&
        this.functionOf(frame) === definition &&
        !inOneLoop(definition, span.line, frame.line) &&
        this.otherCallers(frame).length === 0;
      if (node.stacks[0]?.some(isLater)) return true;
    }
    return false;
  }

  /** The callees of the calls that a frame may name. */
  readonly calleesAt = memoised((frame: RecordedFrame): Expression[] => {
    const file = this.sources.of(frame);
    const { line, column, endLine = line, endColumn = 0 } = frame;
    const ends = ({ span }: Expression): boolean =>
      span.endLine === endLine && span.endColumn === file?.column(endLine, endColumn);
    return (file?.syntax.operations.get(line) ?? []).flatMap((call) =>
      call.kind === 'call' && (column === undefined || ends(call) || ends(call.callee)) ? [call.callee] : [],
    );
  });
}
