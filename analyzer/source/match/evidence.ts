/** What a node's recorded stack says about the expression that it belongs to. */
import { ensure, groupBy, memoised } from '../../common/collections';
import type { Dialect } from '../../run/dialect';
import type { GraphNode, RecordedFrame, RecordedStack } from '../../run/graph';
import type { PythonFile } from '../files/python-file';
import type { Sources } from '../files/sources';
import type { Operation, Site } from '../interpret/frame';
import { inOneLoop } from '../interpret/syntax';
import { type Abstract, argumentLeaves } from '../interpret/values';
import { coversLine, type Expression, type FunctionDefinition, type Span } from '../../python/ast';
import type { Flow } from './flow';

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

/** Item assignment has a function for each kind of index, and they all have its name in theirs. */
function implementsCall({ definition }: RecordedFrame, named: string): boolean {
  const name = plainName(definition?.name ?? '');
  return named === 'setitem' ? name.includes(named) : name === named;
}

const calleeName = (expression: Expression): string | undefined => {
  if (expression.kind === 'call') return calleeName(expression.callee);
  return expression.kind === 'attribute' || expression.kind === 'name' ? expression.name : undefined;
};

const dottedName = (expression: Expression): string | undefined => {
  if (expression.kind === 'attribute') return `${dottedName(expression.object)}.${expression.name}`;
  return expression.kind === 'name' ? expression.name : undefined;
};

/** No line of the user's calls the layers of a network that is a chain, so only their scopes tell them apart. */
const isOutermostLayer = ({ stacks, scope }: GraphNode, { name }: Operation): boolean =>
  stacks.flat().every(({ library }) => library) && scope.some(({ className }) => className === name);

const framesIn = memoised(({ ops }: Flow) => [...new Set(ops.flatMap(({ node }) => node.stacks.flat()))]);

const classOf = ({ qualifiedName }: FunctionDefinition): string => qualifiedName.replace(/[^.]*$/, '');

/** Equal for the callees that may be one cell or one function. */
function callKey(file: PythonFile, callee: Expression): string | undefined {
  const around = dottedName(callee)?.startsWith('self.') && file.functionAt(callee.span.line);
  return around
    ? `${file.path} ${classOf(around)}${dottedName(callee)}`
    : callee.kind === 'call'
      ? undefined
      : calleeName(callee);
}

const callsIn = memoised((file: PythonFile) =>
  groupBy(
    [...file.syntax.operations.values()].flat().flatMap((call) => (call.kind === 'call' ? call.callee : [])),
    (callee) => callKey(file, callee),
  ),
);

export class Stacks {
  private readonly evidenceFor = memoised<Operation, Map<GraphNode, Evidence>>(() => new Map());

  constructor(
    readonly sources: Sources,
    private readonly dialect: Dialect,
  ) {}

  evidence(node: GraphNode, operation: Operation): Evidence {
    return ensure(this.evidenceFor(operation), node, () => this.weigh(node, operation));
  }

  private weigh(node: GraphNode, operation: Operation): Evidence {
    if (this.dialect.isVerbatim) return this.ofTrueStack(node.stacks[0] ?? [], operation);
    if (!operation.site.frame.function && isOutermostLayer(node, operation)) return Evidence.Chain;
    const named = plainName(operation.name);
    const byType = named !== '' && [node.type, node.expandedFrom ?? ''].some((type) => plainName(type) === named);
    const method = operation.object?.kind === 'unknown' ? operation.object.owners.at(-1)?.name : undefined;
    const best = Math.max(
      ...node.stacks.map((stack) => this.ofStack(stack, operation, named || plainName(method ?? ''))),
      node.stacks.length ? 0 : Evidence.None,
    );
    return byType && best !== Number(Evidence.Elsewhere) ? Math.max(best, Evidence.Callee) : best;
  }

  /** The user's function that a frame is in. */
  functionOf(frame: RecordedFrame): FunctionDefinition | undefined {
    return this.sources.of(frame)?.functionAt(frame.line);
  }

  /** The lines of a file that any stack of a call passes through. */
  linesNamed(flow: Flow, file: PythonFile): number[] {
    return [...new Set(framesIn(flow).flatMap((frame) => (this.sources.of(frame) === file ? frame.line : [])))];
  }

  /** Whether a cell's own code made the node. No other cell shares that, so its stack and scope are this cell's. */
  isUnshared({ stacks: [stack, fused] }: GraphNode): boolean {
    return !this.dialect.isVerbatim && !fused && stack !== undefined && this.isCellCode(stack);
  }

  /** Whether the innermost of the user's frames is in the function that made the node, and not in another that did the same. */
  namesOwnCode(node: GraphNode): boolean {
    return Boolean(this.dialect.isVerbatim) || this.isUnshared(node) || node.stacks[0]?.[0]?.library === false;
  }

  private isCellCode([innermost]: RecordedStack): boolean {
    return innermost?.definition?.name === this.dialect.callMethod;
  }

  /** Whether a node is from a version whose compiler omits reshapes and folds products of constants. Its stacks lack columns. */
  isFromOldCompiler({ stacks }: GraphNode): boolean {
    return !this.dialect.isVerbatim && stacks.length > 0 && stacks.flat().every(({ column }) => column === undefined);
  }

  /** Whether a frame names a site. Old dumps have no columns, and then the line is all there is. */
  isAt(frame: RecordedFrame, { frame: { environment }, span, callee }: Site): boolean {
    const { file } = environment;
    if (this.sources.of(frame) !== file) return false;
    const { line, column, endLine = line, endColumn = 0 } = frame;
    // A statement of several lines may be recorded at any one of them.
    if (column === undefined)
      return coversLine((this.dialect.isVerbatim && file.statementAt(span.line)?.span) || span, line);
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

  private ofTrueStack(stack: RecordedStack, operation: Operation): Evidence {
    const frames = stack.filter((frame) => !frame.library);
    const at = frames.findIndex((frame) => this.isAt(frame, operation.site));
    const callsBack = operation.object ?? argumentLeaves(operation).some(({ kind }) => kind === 'function');
    if (at < 0 || (at > 0 && !callsBack)) return Evidence.Elsewhere;
    return this.callersAgree(frames.slice(at + 1), operation.site) ? Evidence.Chain : Evidence.Site;
  }

  private ofStack(stack: RecordedStack, operation: Operation, named: string): Evidence {
    const frames = stack.filter((frame) => !frame.library);
    const at = frames.findIndex((frame) => this.isAt(frame, operation.site));
    // Only a callee that we could not enter has the user's frames below its own site.
    const isOpaque = (operation.object && operation.object.kind !== 'object') || !operation.name;
    if (at === 0 || (at > 0 && isOpaque && (stack[0] === frames[0] || this.isCellCode(stack)))) {
      return this.callersAgree(frames.slice(at + 1), operation.site) ? Evidence.Chain : Evidence.Site;
    }
    const [innermost] = frames;
    if (innermost && innermost === stack[0]) return Evidence.Elsewhere;
    const inner = innermost ? stack.slice(0, stack.indexOf(innermost)) : stack;
    if (named && inner.some((frame) => implementsCall(frame, named))) return Evidence.Callee;
    if (!innermost) return Evidence.Foreign;
    const isSame = (callee: Expression): boolean =>
      operation.object ? this.isLikeObject(callee, innermost, operation) : calleeName(callee) === operation.name;
    return this.calleesAt(innermost).some(isSame) ? Evidence.Callee : Evidence.Foreign;
  }

  private callersAgree(frames: readonly RecordedFrame[], { frame }: Site): boolean {
    let caller = frame.calledAt;
    for (const recorded of frames) {
      if (!caller?.frame.function) break;
      if (!this.isAt(recorded, caller)) return false;
      caller = caller.frame.calledAt;
    }
    return true;
  }

  /** Whether the callee of a recorded call is of the same library class as the object that is called now. */
  private isLikeObject(callee: Expression, recorded: RecordedFrame, { object, site: { frame } }: Operation): boolean {
    const { environment, function: running } = frame;
    const around =
      this.sources.of(recorded) === environment.file ? environment.file.functionAt(recorded.line) : undefined;
    if (object?.kind !== 'object' || !around) return false;
    const valueOf = (expression: Expression): Abstract | undefined => {
      if (expression.kind === 'attribute') {
        const owner = valueOf(expression.object);
        return owner?.kind === 'instance' ? owner.attributes.get(expression.name) : undefined;
      }
      if (expression.kind !== 'name') return undefined;
      const { name } = expression;
      if (name === 'self') return running && classOf(running.definition) === classOf(around) ? running.self : undefined;
      // Any other local, such as the variable of a loop, may have held something else at that call.
      const isParameter = around.parameters.some((parameter) => parameter.name === name);
      if (isParameter)
        return around === running?.definition && !environment.origins.has(name) ? environment.lookup(name) : undefined;
      return environment.variables.has(name) ? undefined : environment.lookup(name);
    };
    const other = valueOf(callee);
    return other?.kind === 'object' && other.path === object.path;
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

  /** The functions in which other statements call what a frame calls. The stacks of all those calls name one of them. */
  readonly otherCallers = memoised((frame: RecordedFrame): (FunctionDefinition | undefined)[] => {
    const file = this.sources.of(frame);
    if (!file || this.dialect.isVerbatim) return [];
    const keys = this.calleesAt(frame).flatMap((callee) => callKey(file, callee) ?? []);
    const files = this.sources.list().flatMap(({ localPath }) => this.sources.open(localPath) ?? []);
    return files.flatMap((one) =>
      keys
        .flatMap((key) => callsIn(one).get(key) ?? [])
        .filter(({ span }) => one.statementAt(span.line) !== file.statementAt(frame.line))
        .map(({ span }) => one.functionAt(span.line)),
    );
  });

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
