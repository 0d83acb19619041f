/** What a node's recorded stack says about the expression that it belongs to. */
import type { Dialect } from '../../run/dialect';
import type { GraphNode, RecordedFrame, RecordedStack } from '../../run/graph';
import type { Sources } from '../files/sources';
import type { Operation, Site } from '../interpret/frame';
import { type Abstract, argumentLeaves } from '../interpret/values';
import { coversLine, type Expression, type FunctionDefinition, type Span } from '../python/ast';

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

export const plainName = (name: string): string =>
  name
    .toLowerCase()
    .replaceAll('_', '')
    .replace(/(ext|v\d)$/, '');

/** Item assignment has a function for each kind of index, and they all have its name in theirs. */
function implementsCall({ definition }: RecordedFrame, named: string): boolean {
  const name = plainName(definition?.name ?? '');
  return named === 'setitem' ? name.includes(named) : name === named;
}

const calleeName = (expression: Expression): string | undefined => {
  if (expression.kind === 'call') return calleeName(expression.callee);
  return expression.kind === 'attribute' || expression.kind === 'name' ? expression.name : undefined;
};

/** No line of the user's calls the layers of a network that is a chain, so only their scopes tell them apart. */
const isOutermostLayer = ({ stacks, scope }: GraphNode, { name }: Operation): boolean =>
  stacks.flat().every(({ library }) => library) && scope.some(({ className }) => className === name);

export class Stacks {
  constructor(
    readonly sources: Sources,
    private readonly dialect: Dialect,
  ) {}

  evidence(node: GraphNode, operation: Operation): Evidence {
    if (this.dialect.isVerbatim) return this.ofTrueStack(node.stacks[0] ?? [], operation);
    if (!operation.site.frame.function && isOutermostLayer(node, operation)) return Evidence.Chain;
    const named = plainName(operation.name);
    const byType = named !== '' && [node.type, node.expandedFrom ?? ''].some((type) => plainName(type) === named);
    const method = operation.object?.kind === 'unknown' ? operation.object.homes.at(-1)?.name : undefined;
    const best = Math.max(
      ...node.stacks.map((stack) => this.ofStack(stack, operation, named || plainName(method ?? ''))),
      node.stacks.length ? 0 : Evidence.None,
    );
    return byType && best !== Number(Evidence.Elsewhere) ? Math.max(best, Evidence.Callee) : best;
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
    return is(span) || is(callee?.span) || is(origin);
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
  isMidway({ pass, stacks }: GraphNode): boolean {
    const outside = (stack: RecordedStack): RecordedStack =>
      stack.slice(stack.findLastIndex(({ library }) => !library) + 1);
    return pass === 'forward' && stacks.flatMap(outside).some((frame) => this.dialect.handsOnResult(frame));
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
    if (at === 0 || (at > 0 && operation.object && operation.object.kind !== 'object') || (at > 0 && !operation.name)) {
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
    const ownerOf = ({ qualifiedName }: FunctionDefinition): string => qualifiedName.replace(/[^.]*$/, '');
    const valueOf = (expression: Expression): Abstract | undefined => {
      if (expression.kind === 'attribute') {
        const owner = valueOf(expression.object);
        return owner?.kind === 'instance' ? owner.attributes.get(expression.name) : undefined;
      }
      if (expression.kind !== 'name') return undefined;
      const { name } = expression;
      if (name === 'self') return running && ownerOf(running.definition) === ownerOf(around) ? running.self : undefined;
      // Any other local, such as the variable of a loop, may have held something else at that call.
      const isParameter = around.parameters.some((parameter) => parameter.name === name);
      if (isParameter)
        return around === running?.definition && !environment.origins.has(name) ? environment.lookup(name) : undefined;
      return environment.variables.has(name) ? undefined : environment.lookup(name);
    };
    const other = valueOf(callee);
    return other?.kind === 'object' && other.path === object.path;
  }

  private calleesAt(frame: RecordedFrame): Expression[] {
    const file = this.sources.of(frame);
    const { line, column, endLine = line, endColumn = 0 } = frame;
    const ends = ({ span }: Expression): boolean =>
      span.endLine === endLine && span.endColumn === file?.column(endLine, endColumn);
    return (file?.syntax.operations.get(line) ?? []).flatMap((call) =>
      call.kind === 'call' && (column === undefined || ends(call) || ends(call.callee)) ? [call.callee] : [],
    );
  }
}
