/** Which nodes are spoken for, and how far through the graph runs of a call with control flow the program has come. */
import { ensure } from '../../../common/collections';
import type { OperatorRule } from '../../../run/dialect';
import type { Journal } from '../../interpret/journal';
import type { Operation, Option, Traced } from '../../interpret/model';
import type { Context } from '../context';
import { Evidence } from '../evidence';
import { Scopes } from '../evidence/scopes';
import type { Flow, Op, Wire } from '../flow';
import type { Search } from '../search';
import { likeliest } from '../traced';

export class Cursor {
  private readonly claimed = new Set<Op>();
  /** The value that each carried wire has been found to hold. */
  private readonly carried = new Map<Wire, Wire>();
  /** The run that computed the last condition. What follows a condition in the source runs after it. */
  private decided = 0;
  /** One past the id of the last op that was claimed. */
  reached = 0;
  private readonly flow: Flow;
  private readonly scopes: Scopes;

  constructor(
    private readonly context: Context,
    private readonly journal: Journal,
    private readonly taken: ReadonlySet<Op>,
  ) {
    this.flow = context.flow;
    this.scopes = new Scopes(context, journal);
  }

  isClaimed(op: Op): boolean {
    return this.claimed.has(op) || this.taken.has(op);
  }

  /** An operation whose ops are `ahead` of the program, as the items of a loop are, does not move it on. */
  claim({ ops, uses }: Pick<Option, 'ops' | 'uses'>, operation: Operation, ahead = false): void {
    const before = this.reached;
    if (!ahead) this.reached = Math.max(before, (ops.at(-1)?.id ?? -1) + 1);
    this.journal.onUndo(() => (this.reached = before));
    for (const op of ops.filter((candidate) => !this.claimed.has(candidate))) {
      this.claimed.add(op);
      this.scopes.bind(op, operation);
      this.journal.onUndo(() => this.claimed.delete(op));
    }
    for (const { operand, fitting = [] } of uses.values()) {
      const [only, other] = fitting;
      if (!operand?.isCarried || !only || other || this.carried.has(operand.base)) continue;
      this.carried.set(operand.base, only.held.wire);
      this.journal.onUndo(() => this.carried.delete(operand.base));
    }
  }

  passed(runIndex: number): void {
    const before = this.decided;
    this.decided = Math.max(before, runIndex);
    this.journal.onUndo(() => (this.decided = before));
  }

  /** The first run in which all the arguments exist. */
  private runOf(tensors: readonly Traced[]): number {
    const made = tensors.flatMap(likeliest).filter(({ held }) => held.wire.op.node.kind === 'kernel');
    return Math.max(0, ...made.map(({ held }) => held.wire.op.runIndex));
  }

  search(
    operation: Operation,
    tensors: readonly Traced[],
    rule?: OperatorRule,
    runIndex = this.runOf(tensors),
  ): Search {
    const found = new Map<Wire, Wire[]>();
    const wiresOf = (option: Option): Wire[] => {
      const { wire } = option.held;
      if (!this.context.strategy.mayCarry(option)) return [wire];
      const mayHold = (one: Wire): boolean => one === wire || (this.carried.get(one) ?? wire) === wire;
      return ensure(found, wire, () => this.flow.standIns(wire, runIndex).filter(mayHold));
    };
    const isOwn = (op: Op): boolean | undefined => this.isOwn(op, operation);
    const isClaimed = (op: Op): boolean => this.isClaimed(op);
    return { ...this.context, operation, rule, tensors, runIndex, wiresOf, isOwn, isClaimed, reached: this.reached };
  }

  private isOwn(op: Op, operation: Operation): boolean | undefined {
    const { stacks, dialect } = this.context;
    if (dialect.isAdapter(op.node.type)) return undefined;
    const verdict = this.scopes.verdict(op, operation);
    if (verdict !== undefined || !stacks.isUnshared(op.node)) return verdict;
    if (stacks.isUnderOtherCall(op.node, operation.site)) return false;
    // A layer that several cells hold has the stack of its first call.
    const { object } = operation;
    const owners =
      object?.kind === 'object' &&
      object.owners.filter(({ owner }) => owner.kind === 'instance' || owner.owners.length > 0);
    const isShared = owners && owners.length !== 1 && op.node.stacks[0]?.[0]?.library;
    return isShared || stacks.evidence(op.node, operation) >= Evidence.Callee ? undefined : false;
  }

  /** The options in the earliest run that has an unclaimed one. A loop's turns take its body's runs in order. */
  find(tensors: readonly Traced[], inRun: (runIndex: number) => Option[]): Option[] | undefined {
    const first = this.runOf(tensors);
    const start = Math.max(first, this.decided);
    let shared: Option[] | undefined;
    // The caller's own code can run before a condition in a function that it called earlier.
    for (let i = 0, count = this.flow.runs.length - first; i < count; i++) {
      const runIndex = first + ((start - first + i) % count);
      const options = inRun(runIndex);
      const sure = options.filter((option) => option.sure);
      if (sure.some(({ held }) => !this.isClaimed(held.wire.op))) return options;
      const direct = sure.some(({ uses }) => [...uses.values()].every(({ operand }) => !operand?.isCarried));
      if (direct) shared ??= options;
    }
    return shared;
  }

  /** Whether a library call has control flow of its own, so that its nodes go on in later graphs. */
  spansRuns({ rule, stacks, operation }: Search, found: readonly Option[]): boolean {
    const last = found[0]?.held.wire.op;
    if (!last || this.flow.runs.length === 1 || (rule && rule.form !== 'composite')) return false;
    const signatures = new Set(found.flatMap(({ ops }) => ops.map((op) => stacks.signature(op.node))));
    return this.flow.ops.some(
      ({ node, runIndex }) =>
        runIndex > last.runIndex &&
        node.kind === 'kernel' &&
        node.pass === 'forward' &&
        !signatures.has(stacks.signature(node)) &&
        stacks.evidence(node, operation) === Evidence.Chain,
    );
  }
}
