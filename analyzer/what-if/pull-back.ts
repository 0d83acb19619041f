/** Passes gradients back through the edits, so that they are those of an edited script. */
import { ensure } from '../common/collections';
import type { Dialect } from '../run/dialect';
import { isOperator } from '../run/graph';
import type { Flow, Op, Wire } from '../source/match/flow';
import { missing, type DenseTensor, type Missing, type StoredTensor } from '../tensor';
import { fromTensor } from '../tensor/arrays/array';
import { binary } from '../tensor/arrays/elementwise';
import { isFloat } from '../tensor/dtype';
import { Backward, type Route } from './backward';
import type { Edit } from './edit';
import { Refusal, type Runner } from './runner';
import type { StepFlow } from './step-flow';
import { filled, inShape, isDense, type Change } from './tensors';

/** What pulling back needs to know of the step's new values. */
export interface Values {
  value(wire: Wire): Promise<Change>;
  /** The variables of an edit, as it found them. */
  argumentsOf(edit: Edit): Promise<DenseTensor[] | Missing>;
}

/** The gradient that leaves a value's edits, and what they give to the other values in their formulas. */
interface Pulled {
  readonly gradient: Change;
  readonly shares: readonly { readonly wire: Wire; readonly gradient: StoredTensor | Missing }[];
}

/** Only what operators make in the forward pass has a gradient to pass on. A weight is simply replaced. */
const isActivation = ({ op: { node }, dtype }: Wire): boolean =>
  node.pass === 'forward' && (isOperator(node) || node.kind === 'carried') && isFloat(dtype ?? 'float32');

export class PullBack {
  readonly notes = new Set<string>();
  /** Gradients that are zero because an edited script would not compute them. Not even a NaN factor changes that. */
  private readonly cutOff = new WeakSet<object>();
  private readonly passes = new Map<Flow, Backward>();
  private readonly routes = new Map<Wire, Route>();
  private readonly pulled = new Map<Wire, Pulled>();
  /** The edited activations, in the order that the backward pass meets them. */
  private readonly edited: readonly Wire[];
  /** The other variables of their formulas that a gradient can be added for. */
  private readonly sharers: readonly Wire[];

  constructor(
    private readonly flow: StepFlow,
    private readonly dialect: Dialect,
    private readonly edits: ReadonlyMap<Wire, readonly Edit[]>,
    private readonly runner: Runner,
    private readonly values: Values,
  ) {
    const hasBackward = ({ op }: Wire) => flow.flowOf(op).ops.some(({ node }) => node.pass === 'backward');
    this.edited = [...edits.keys()]
      .filter((wire) => isActivation(wire) && hasBackward(wire))
      .sort((a, b) => flow.orderOf(b.op) - flow.orderOf(a.op));
    const others = this.edited.flatMap((wire) =>
      edits.get(wire)!.flatMap(({ variables }) => variables.filter((other) => other.wire !== wire)),
    );
    const trained = others.filter(({ wire }) => isActivation(wire) || wire.op.node.kind === 'weight');
    const takesShare = (wire: Wire) => this.routeOf(wire).gradient && this.routeOf(wire).exclusive;
    this.sharers = [...new Set(trained.map(({ wire }) => wire).filter(takesShare))];
    const held = [
      ...trained.filter(({ wire }) => !takesShare(wire)).map(({ name }) => name),
      ...this.edited.flatMap((wire) => edits.get(wire)!.flatMap(({ frozen }) => frozen)),
    ];
    for (const name of held) this.notes.add(`${name} is taken as a constant here: no gradient flows back to it.`);
  }

  /** Whether a user of an edited value reads it as it was made. */
  readsOriginal(user: Op, wire: Wire): boolean {
    return user.node.pass === 'backward' && this.edited.includes(wire) && this.routeOf(wire).isMakers(user);
  }

  /** Why a backward operator's result cannot be known, if it lies behind an edit whose gradient was not found. */
  obstacle(op: Op): string | undefined {
    const wire = this.edited.find((candidate) => this.routeOf(candidate).lost.has(op));
    if (wire && this.routeOf(wire).redrawn) {
      return `the gradients come from a second forward pass, which drew other random numbers and so has another ${this.nameOf(wire)}`;
    }
    return (
      wire &&
      `the gradient of ${this.nameOf(wire)} was not found as a value of its own in the graph, so it cannot pass back through the assignment`
    );
  }

  /** What a user of a gradient receives in its place, if the gradient has to pass through an edit first. */
  async received(user: Op, wire: Wire): Promise<Pulled | undefined> {
    const last = this.editedWith(wire).findLast((edited) => this.routeOf(edited).receivers.has(user));
    return last && this.pull(last);
  }

  /** Adds to a value's gradient what the formulas that use the value give it. */
  async withShares(wire: Wire, own: Change): Promise<Change> {
    const sharer = this.sharers.find((candidate) => this.routeOf(candidate).gradient === wire);
    const givers = this.edited.filter(
      (edited) =>
        edited !== sharer &&
        this.edits.get(edited)!.some(({ variables }) => variables.some((other) => other.wire === sharer)),
    );
    let total = own;
    for (const giver of givers) {
      for (const share of (await this.pull(giver)).shares.filter((candidate) => candidate.wire === sharer)) {
        const sum = total ?? this.flow.recorded(wire);
        if (share.gradient.kind === 'missing') return share.gradient;
        if (!isDense(sum)) return total ?? missing(`the gradient that ${this.nameOf(giver)} adds to was not recorded`);
        total = await this.runner.store(binary('add', fromTensor(sum), fromTensor(inShape(share.gradient, sum.shape))));
      }
    }
    return total;
  }

  isCutOff(change: Change | DenseTensor): boolean {
    return change !== undefined && this.cutOff.has(change);
  }

  async zerosLike({ dtype, shape }: DenseTensor): Promise<StoredTensor> {
    const zeros = await this.runner.store(filled(0, dtype, shape));
    this.cutOff.add(zeros);
    return zeros;
  }

  private routeOf(wire: Wire): Route {
    const flow = this.flow.flowOf(wire.op);
    const pass = ensure(this.passes, flow, () => new Backward(this.flow, flow, this.dialect));
    return ensure(this.routes, wire, () => pass.routeOf(wire));
  }

  private editedWith(gradient: Wire): Wire[] {
    return this.edited.filter((wire) => this.routeOf(wire).gradient === gradient);
  }

  private nameOf(wire: Wire): string {
    return this.edits.get(wire)![0]!.variables[0].name;
  }

  private async pull(wire: Wire): Promise<Pulled> {
    if (!this.pulled.has(wire)) this.pulled.set(wire, await this.pullThroughEdits(wire));
    return this.pulled.get(wire)!;
  }

  private async pullThroughEdits(wire: Wire): Promise<Pulled> {
    const { gradient: port, receivers } = this.routeOf(wire);
    if (!port) return { gradient: undefined, shares: [] };
    // A sum and its terms have one gradient, which passes through an edit of the sum before it reaches theirs.
    const chain = this.editedWith(port);
    const outer = chain
      .slice(0, chain.indexOf(wire))
      .findLast((other) => [...receivers].some((user) => this.routeOf(other).receivers.has(user)));
    let gradient =
      (outer ? (await this.pull(outer)).gradient : await this.values.value(port)) ?? this.flow.recorded(port);
    const shares: Pulled['shares'][number][] = [];
    for (const edit of this.edits.get(wire)!.toReversed()) {
      const parts = isDense(gradient)
        ? await this.differentiate(edit, gradient)
        : this.unknown(edit, 'its gradient is not known');
      const own = parts.filter((part) => part.wire === wire).map((part) => part.gradient);
      shares.push(...parts.filter((part) => part.wire !== wire));
      if (!isDense(gradient)) continue;
      if (own.length === 0 && parts.length === 0) {
        this.notes.add(`The new ${this.nameOf(wire)} is a constant, so no gradient flows back through it.`);
      }
      gradient = own.length === 0 ? await this.zerosLike(gradient) : inShape(await this.sum(own), gradient.shape);
    }
    const isKnown = gradient.kind === 'stored' || gradient.kind === 'missing';
    return { gradient: isKnown ? (gradient as Change) : missing('only statistics were dumped of a gradient'), shares };
  }

  private async sum([first, ...rest]: readonly (StoredTensor | Missing)[]): Promise<StoredTensor | Missing> {
    if (first!.kind === 'missing' || rest.length === 0) return first!;
    const arrays = [first, ...rest].map((part) => fromTensor(inShape(part as StoredTensor, first!.shape)));
    return this.runner.store(arrays.reduce((total, part) => binary('add', total, part)));
  }

  private async differentiate(edit: Edit, incoming: DenseTensor): Promise<Pulled['shares']> {
    const variables = await this.values.argumentsOf(edit);
    if (!Array.isArray(variables)) return this.unknown(edit, variables.reason);
    const { term, used } = await edit.formula.term(variables);
    if (used.size === 0 || this.isCutOff(incoming)) return [];
    try {
      const gradient = inShape(incoming, edit.variables[0].shape);
      const found = await this.runner.ask('pullBack', { term, variables, gradient });
      return [...used].map((index) => ({ wire: edit.variables[index]!.wire, gradient: found[index]! }));
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.notes.add(`No gradient could pass back through ${edit.variables[0].name}: ${error.message}.`);
      return this.unknown(edit, error.message);
    }
  }

  private unknown({ variables }: Edit, cause: string): Pulled['shares'] {
    const gradient = missing(`no gradient could pass back through the new ${variables[0].name}: ${cause}`);
    return variables.map(({ wire }) => ({ wire, gradient }));
  }
}
