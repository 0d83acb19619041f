/** The lines of one compiled call as the frames of a debugger. */
import { ensure } from '../common/collections';
import type { RecordedFrame } from '../run/graph';
import type { CompiledCall } from '../run/run';
import { type Alignment, fileOf } from './align/alignment';
import type { Line, Token } from './align/transcript';
import { withHolders } from './holders';
import type { Visit } from './program';
import { covers } from '../python/ast';
import { CallValues } from './values';

export class Visits {
  private readonly made = new Map<Line, Visit>();

  constructor(
    private readonly alignment: Alignment,
    private readonly call: CompiledCall,
  ) {}

  of(line: Line): Visit {
    return ensure(this.made, line, () => {
      const { frame, caller } = line.activation;
      const file = fileOf(line).path;
      const outer = (name: string) => line.enclosing.get(name) ?? frame.environment.globals().lookup(name);
      const before = new CallValues(this.alignment, this.call, { line });
      const after = new CallValues(this.alignment, this.call, { line, isAfter: true });
      return {
        functionName: frame.function?.definition.qualifiedName ?? '<module>',
        location: { file, ...line.span },
        caller: caller && this.of(caller),
        depth: caller ? this.of(caller).depth + 1 : 0,
        libraryFrames: () => this.libraryFrames(line),
        identity: { line, call: line.activation },
        before: withHolders(before.scope(line.before, outer), line, false),
        after: withHolders(after.scope(line.after, outer), line, true),
        returned: () => line.returned && after.of(line.returned),
        valueAt: (row, column) => {
          const token = tokenAt(this.alignment, line, row, column);
          return token && { location: { file, ...token.span }, value: before.of(token.value) };
        },
      };
    });
  }

  /** Taken from a stack that passes through both this function and its caller. */
  private libraryFrames(line: Line): RecordedFrame[] {
    const { frame, caller } = line.activation;
    const { sources } = this.alignment.stacks;
    for (const stack of this.alignment.flow.ops.flatMap(({ node }) => (node.pass === 'forward' ? node.stacks : []))) {
      const own = stack.findIndex(
        (recorded) => sources.of(recorded)?.functionAt(recorded.line) === frame.function?.definition,
      );
      const above = stack.slice(own + 1);
      const next = above.find((recorded) => !recorded.library);
      const fits = caller ? next && frame.calledAt && this.alignment.stacks.isAt(next, frame.calledAt) : !next;
      if (own >= 0 && fits) return above.slice(0, next && above.indexOf(next));
    }
    return [];
  }
}

/** The shortest chain that ends in the name at a position: on this line, else on its last run, else on its next. */
function tokenAt(alignment: Alignment, line: Line, row: number, column: number): Token | undefined {
  const { lines, parameters } = line.activation;
  const now = lines.indexOf(line);
  const sure = (some: Line[]): (readonly Token[])[] =>
    some.filter((one) => alignment.stopsAt(one)).map((one) => one.tokens);
  const length = ({ span }: Token): number => (span.endLine - span.line) * 1e6 + span.endColumn - span.column;
  for (const tokens of [...sure(lines.slice(0, now + 1).reverse()), parameters, ...sure(lines.slice(now + 1))]) {
    const [shortest] = tokens.filter(({ span }) => covers(span, row, column)).sort((a, b) => length(a) - length(b));
    // A chain such as `(a + b).T` also covers operators, which are not its name.
    if (shortest)
      return shortest.value.kind === 'method' || shortest.value.kind === 'library' || shortest.value.kind === 'module'
        ? undefined
        : shortest;
  }
  return undefined;
}
