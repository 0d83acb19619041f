/**
 * Splits the backward pass at an edited value. In an edited script, the gradients of the value's readers see the new
 * value. The gradient of its maker sees the old one, and receives a gradient that has passed back through the edit.
 */
import { once } from '../common/collections';
import type { Dialect } from '../run/dialect';
import { isOperator } from '../run/graph';
import { linkBackward, stackKey } from '../source/align/backward';
import { Gradients } from '../source/align/gradients';
import { forwardReaders, type Flow, type Op, type Wire } from '../source/match/flow';
import type { StepFlow } from './step-flow';

function reach(start: Iterable<Op>, next: (op: Op) => Iterable<Op>): Set<Op> {
  const seen = new Set(start);
  for (const op of seen) for (const other of next(op)) seen.add(other);
  return seen;
}

const sourcesOf = ({ operands }: Op): Op[] => operands.map(({ op }) => op);

/** Where the backward pass meets one forward value. */
export interface Route {
  /** The value's gradient. Absent if the backward pass has none, or if it was not found. */
  readonly gradient?: Wire;
  /** Whether the gradient is no other value's, as it is where the value is added to another. */
  readonly exclusive: boolean;
  /** The users of the gradient that carry it on towards the value's maker. */
  readonly receivers: ReadonlySet<Op>;
  /** The operators that lie behind the value in the backward pass, where its gradient was not found. */
  readonly lost: ReadonlySet<Op>;
  /** Set when the backward pass belongs to a second forward pass, which has another value in this one's place. */
  readonly redrawn?: true;
  /** Whether an operator that reads the value belongs to the gradient of its maker. */
  isMakers(user: Op): boolean;
}

export class Backward {
  private readonly gradients: Gradients;
  private readonly links = once(() => linkBackward(this.flow));

  constructor(
    private readonly step: StepFlow,
    private readonly flow: Flow,
    private readonly dialect: Dialect,
  ) {
    this.gradients = new Gradients(flow);
  }

  routeOf(wire: Wire): Route {
    if (this.hasTwin(wire.op)) {
      const lost = new Set(this.flow.ops.filter(({ node }) => node.pass === 'backward'));
      return { exclusive: false, receivers: new Set(), lost, redrawn: true, isMakers: () => false };
    }
    const found = this.gradients.of(wire);
    const gradient = typeof found === 'string' ? undefined : found;
    const makers = this.makersOf(wire);
    const users = gradient ? this.step.usersOf(gradient) : [];
    const family = this.makersOf(this.outermostSum(wire));
    const linked = users.map((user) => this.belongs(user, makers, family));
    // The compiler also drops a factor of 1, and merges equal constants.
    const exclusive = !this.sumOf(wire) && !gradient?.isConstant && !linked.includes(false);
    const sides = exclusive ? users.map(() => true) : linked;
    const receivers = new Set(users.filter((_, i) => sides[i]));
    // A sum of gradients names no forward operator, and can be the maker's only if the maker is itself a sum.
    const isPlaced = receivers.size > 0 && !(sides.includes(undefined) && this.adds(wire.op));
    if (!gradient || !isPlaced) {
      const isMakers = (user: Op) => this.belongs(user, makers) === true;
      return { exclusive, receivers: new Set(), lost: this.behind(wire), isMakers };
    }
    const after = reach(receivers, ({ outputs }) => outputs.flatMap((output) => this.step.usersOf(output)));
    const before = reach([gradient.op], sourcesOf);
    const isMakers = (user: Op): boolean =>
      after.has(user) || (!before.has(user) && (this.belongs(user, new Set([wire.op])) ?? this.feedsOnly(user, after)));
    return { gradient, exclusive, receivers, lost: new Set(), isMakers };
  }

  /** Whether a wrapper ran the same code again on other values, as it does after a random operator. */
  private hasTwin({ node }: Op): boolean {
    const key = String(stackKey(node));
    const lines = ({ stacks }: Op['node']) => String(stacks.flat().map(({ line }) => line));
    const isTwin = (other: Op['node']) =>
      other.type === node.type && String(stackKey(other)) === key && lines(other) !== lines(node);
    return this.flow.ops.some((op) => op.node.pass === 'forward' && !op.repeats && isTwin(op.node));
  }

  /** The operators whose gradients start from the wire's: its maker, its views, and the makers of a sum's terms. */
  private makersOf(wire: Wire): Set<Op> {
    const passesOn = (maker: Op) => this.adds(maker) || maker.outputs[0]!.base.op !== maker;
    return reach([wire.op, ...wire.base.views], (maker) => (passesOn(maker) ? sourcesOf(maker) : []));
  }

  /** The sum that is the wire's only use, and so has the same gradient. */
  private sumOf(wire: Wire): Wire | undefined {
    const [reader, other] = forwardReaders(wire);
    const sum = reader && !other && this.adds(reader) ? reader.outputs[0] : undefined;
    return sum?.fits(wire.shape) ? sum : undefined;
  }

  private outermostSum(wire: Wire): Wire {
    const sum = this.sumOf(wire);
    return sum ? this.outermostSum(sum) : wire;
  }

  /** Such an operator hands its gradient to its operands unchanged. */
  private adds({ node }: Op): boolean {
    const { formula } = this.dialect.arithmetic(node);
    return formula === 'add' || formula === 'subtract' || formula === 'add-all';
  }

  /** Whether a backward operator differentiates one of `forward`. Undefined if the graph does not tell.
   * Of several candidates, those among `likely` are believed. */
  private belongs(op: Op, forward: ReadonlySet<Op>, likely = forward): boolean | undefined {
    if (op.node.pass !== 'backward') return undefined;
    const isSum = this.adds(op) && op.node.stacks.length === 0;
    const all = isSum ? [] : (this.links().get(op) ?? []);
    const near = likely === forward ? [] : all.filter((candidate) => likely.has(candidate));
    const answers = new Set((near.length > 0 ? near : all).map((candidate) => forward.has(candidate)));
    return answers.size === 1 ? answers.has(true) : undefined;
  }

  /** Whether an operator only prepares a factor, such as `1 - y`, for some others. */
  private feedsOnly(op: Op, others: ReadonlySet<Op>): boolean {
    const carriesGradient = op.operands.some((wire) => wire.op.node.pass === 'backward' && !wire.isConstant);
    const users = op.outputs.flatMap((output) => this.step.usersOf(output));
    return !carriesGradient && users.every((user) => others.has(user) || this.feedsOnly(user, others));
  }

  private behind(wire: Wire): Set<Op> {
    const ancestors = reach([wire.op], sourcesOf);
    const backward = this.flow.ops.filter(({ node }) => node.pass === 'backward' && isOperator(node));
    // Control flow hides which operators of other graphs come before the value.
    if (this.flow.runs.length > 1) return new Set(backward);
    return new Set(
      backward.filter((op) =>
        this.links()
          .get(op)
          ?.some((forward) => ancestors.has(forward)),
      ),
    );
  }
}
