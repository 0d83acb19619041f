/** The stacks of a compiler that shares one copy of a function among its callers, so that their outer frames can be another's. */
import { groupBy, memoised } from '../../../common/collections';
import type { Span } from '../../../common/span';
import type { Expression, FunctionDefinition } from '../../../python/ast';
import type { GraphNode, RecordedFrame, RecordedStack } from '../../../run/graph';
import type { PythonFile } from '../../files/python-file';
import type { Abstract, Operation } from '../../interpret/model';
import { dottedName, Evidence, plainName, Stacks } from '../evidence';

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

export class SharedStacks extends Stacks {
  readonly areTrue = false;

  isUnshared({ stacks: [stack, fused] }: GraphNode): boolean {
    return !fused && stack !== undefined && this.isCellCode(stack);
  }

  isFromOldCompiler({ stacks }: GraphNode): boolean {
    return stacks.length > 0 && stacks.flat().every(({ column }) => column === undefined);
  }

  readonly otherCallers = memoised((frame: RecordedFrame): (FunctionDefinition | undefined)[] => {
    const file = this.sources.of(frame);
    if (!file) return [];
    const keys = this.calleesAt(frame).flatMap((callee) => callKey(file, callee) ?? []);
    const files = this.sources.list().flatMap(({ localPath }) => this.sources.open(localPath) ?? []);
    return files.flatMap((one) =>
      keys
        .flatMap((key) => callsIn(one).get(key) ?? [])
        .filter(({ span }) => one.statementAt(span.line) !== file.statementAt(frame.line))
        .map(({ span }) => one.functionAt(span.line)),
    );
  });

  protected linesOf(_file: PythonFile, span: Span): Span {
    return span;
  }

  protected weigh(node: GraphNode, operation: Operation): Evidence {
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

  private isCellCode([innermost]: RecordedStack): boolean {
    return innermost?.definition?.name === this.dialect.callMethod;
  }

  private ofStack(stack: RecordedStack, operation: Operation, named: string): Evidence {
    const frames = stack.filter((frame) => !frame.library);
    const at = frames.findIndex((frame) => this.isAt(frame, operation.site));
    // Only a callee that we could not enter has the user's frames below its own site.
    const isOpaque = (operation.object && operation.object.kind !== 'object') || !operation.name;
    if (at === 0 || (at > 0 && isOpaque && (stack[0] === frames[0] || this.isCellCode(stack)))) {
      return this.ofCallers(frames.slice(at + 1), operation.site);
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
}
