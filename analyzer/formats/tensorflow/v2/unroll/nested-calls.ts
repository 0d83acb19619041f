/**
 * The calls that one run of a graph makes to other compiled functions. Such a call has no record: the order of the
 * traces shows that it happened, and only the operators that read its results name it.
 */
import { groupBy } from '../../../../common/collections';
import { type GraphDefinition, isWithin } from '../files/definitions';
import type { Held } from './held';
import type { PendingTraces } from './pending-traces';

const CALL_NAME = /^(.*(?:^|\/)(?:Stateful)?PartitionedCall)(?:_(\d+))?$/;

/** The highest number that a graph's calls have in each name scope. */
function highestNumbers({ ops }: GraphDefinition): number[] {
  const names = [...ops.values()].flatMap(({ inputs }) =>
    inputs.map((input) => CALL_NAME.exec(input.replace(/:\d+$/, ''))),
  );
  const scopes = groupBy(
    names.filter((match) => match !== null),
    ([, scope]) => scope,
  );
  return [...scopes.values()].map((matches) => Math.max(...matches.map(([, , number]) => Number(number ?? 0))));
}

export class NestedCalls {
  /** What each call returned, in the order of the calls. */
  private readonly made: (readonly Held[])[] = [];
  private readonly named = new Map<string, readonly Held[] | undefined>();
  private upcoming?: { graph: GraphDefinition; next: number }[];

  constructor(
    private readonly graph: GraphDefinition,
    private readonly pending: PendingTraces,
    /** The graphs that are being laid out, this one and those around it. */
    private readonly open: readonly GraphDefinition[],
    private readonly layOut: (callee: GraphDefinition) => readonly Held[],
  ) {}

  /** Lays out the calls that ran before a trace. Loops and branches run beside later calls, so theirs wait to be named. */
  before(trace: number): void {
    if (this.graph.isPart) return;
    const isOwn = (callee: GraphDefinition): boolean =>
      callee.outer === this.graph || callee.name.startsWith('__backward_') || !this.isInside(callee);
    const isDue = ({ graph, next }: { graph: GraphDefinition; next: number }): boolean => next < trace && isOwn(graph);
    while (this.waiting().some(isDue) && this.call(this.waiting(true).find(isDue)?.graph));
  }

  /** Lays out every call that is left. */
  finish(): void {
    while (this.call(this.likeliest()));
  }

  /** The results of the call that an operator's input names, if the order of the calls settles which one that is. */
  resultsOf(name: string): readonly Held[] | undefined {
    const match = CALL_NAME.exec(name);
    if (!match || this.named.has(name)) return this.named.get(name);
    const [highest = 0, otherScope] = highestNumbers(this.graph);
    const number = otherScope === undefined ? Number(match[2] ?? 0) : this.named.size;
    while (this.made.length <= number && this.call(this.likeliest()));
    const isSettled = this.made.length <= (otherScope === undefined ? highest : number) + 1;
    this.named.set(name, isSettled ? this.made[number] : undefined);
    return this.named.get(name);
  }

  private isInside(callee: GraphDefinition): boolean {
    return isWithin(callee.outer, (one) => one === this.graph);
  }

  private waiting(afresh = false): { graph: GraphDefinition; next: number }[] {
    if (afresh || !this.upcoming)
      this.upcoming = this.pending.functions().filter(({ graph }) => !this.open.includes(graph));
    return this.upcoming;
  }

  /** The function that runs next, or the one that was traced around it and so presumably calls it. */
  private likeliest(): GraphDefinition | undefined {
    const waiting = this.waiting(true).map(({ graph }) => graph);
    const own = this.graph.isPart ? waiting.find(({ outer }) => outer === this.graph) : undefined;
    const [first] = waiting;
    const around = (callee: GraphDefinition): boolean => callee !== first && isWithin(first, (one) => one === callee);
    return own ?? (first?.name.startsWith('__backward_') ? first : (waiting.find(around) ?? first));
  }

  /** False if there was nothing to lay out. */
  private call(callee: GraphDefinition | undefined): boolean {
    if (!callee) return false;
    const before = this.pending.nextRun(callee);
    this.made.push(this.layOut(callee));
    this.upcoming = undefined;
    return this.pending.nextRun(callee) !== before;
  }
}
