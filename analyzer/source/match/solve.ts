/**
 * Settles which graph value each tensor is. The interpreter listed options going forwards. Here each tensor keeps only
 * those that its readers can use, and is bound when one is left and something vouches for it.
 */
import { sameShape, type Shape } from '../../tensor/types';
import type { Held, Option, Traced } from '../interpret/model';
import { argumentLeaves } from '../interpret/values';
import type { Context } from './context';
import type { Flow, Op, Wire } from './flow';

export type Binding =
  | { readonly held: Held; readonly ops: readonly Op[] }
  | { readonly held?: undefined; readonly reason: string; readonly ops: readonly Op[] };

const AMBIGUOUS = 'several nodes could be this expression, and the dump does not tell them apart';
const SHAPELESS = 'a node holds its elements, but Graphstep could not work out their shape here';
const MOST_ROUNDS = 20;

/** What speaks for an expression's claim to a node. Each outweighs all those after it together. */
const Credit = { needed: 8, sure: 4, verified: 2, knownArguments: 1 };

const knowsArguments = ({ args }: Traced): boolean => args.every(({ open }) => open !== 'lost');

export function solve(
  { flow, strategy }: Context,
  all: readonly Traced[],
  roots: readonly Traced[],
  results: readonly Traced[],
): { bindings: Map<Traced, Binding>; live: ReadonlySet<Traced> } {
  const solver = new Solver(flow, all, roots, strategy.hasOwnNodes);
  for (const value of results) solver.keep(value, ({ held }) => flow.isResult(held.wire) && flow.runs.length === 1);
  solver.propagate();
  solver.preferOwnStacks();
  return { bindings: solver.bindings(new Set(results)), live: solver.live };
}

const wiresOf = (value: Traced): Set<Wire> => new Set(value.options.map((option) => option.held.wire));

/** Two calls with the same signature may share their nodes, since the compiler merges equal computations. */
const signature = ({ operation }: Traced): string =>
  JSON.stringify([
    operation?.name,
    operation && argumentLeaves(operation).map((leaf) => (leaf.kind === 'constant' ? leaf.value : leaf.kind)),
  ]);

class Solver {
  readonly live: Set<Traced>;
  private readonly readers = new Map<Traced, Traced[]>();

  constructor(
    private readonly flow: Flow,
    private readonly all: readonly Traced[],
    roots: readonly Traced[],
    /** Every expression has nodes of its own, so what they read is what the expression was given. */
    private readonly readsAreCertain: boolean,
  ) {
    // The compiler drops what is not live, so such an expression's options are other expressions' nodes.
    this.live = new Set(readsAreCertain ? all : roots);
    for (const value of this.live) for (const arg of value.args) this.live.add(arg);
    for (const value of all.filter((candidate) => this.live.has(candidate))) {
      for (const arg of new Set(value.args)) this.readers.set(arg, [...(this.readers.get(arg) ?? []), value]);
    }
  }

  /** Narrows a value's options, unless none would be left. */
  keep(value: Traced, wanted: (option: Option) => boolean): boolean {
    const kept = value.options.filter(wanted);
    if (kept.length === 0 || kept.length === value.options.length) return false;
    value.options = kept;
    return true;
  }

  propagate(): void {
    for (let round = 0, changed = true; changed && round < MOST_ROUNDS; round++) {
      changed = false;
      for (const value of this.all.toReversed()) changed = this.narrowByReaders(value) || changed;
      for (const value of this.all) changed = this.keep(value, (option) => this.isSupported(option)) || changed;
    }
  }

  /** Where the data flow leaves a choice, takes the option that the stacks agree with, if the rest belong to others. */
  preferOwnStacks(): void {
    for (let round = 0, changed = true; changed && round < MOST_ROUNDS; round++) {
      const users = this.usersOf((value) => value.options.filter((option) => option.sure));
      changed = false;
      for (const value of this.all) {
        changed = this.keep(value, (option) => this.isSupported(option)) || changed;
        const least = Math.min(...value.options.map((option) => option.cost));
        const best = value.options.filter((option) => option.cost === least);
        if (best.length === value.options.length || !best.every((option) => option.sure)) continue;
        const inBest = new Set(best.flatMap((option) => option.ops));
        const isAccountedFor = ({ ops, sure }: Option): boolean => {
          const next = ops.find((op) => !inBest.has(op));
          if (sure || !next || !ops.some((op) => inBest.has(op))) return true;
          const libraryOnly = next.node.stacks.length > 0 && next.node.stacks.flat().every((frame) => frame.library);
          return (libraryOnly && !this.readers.has(value)) || Boolean(users.get(next)?.some((user) => user !== value));
        };
        if (value.options.every(isAccountedFor))
          changed = this.keep(value, (option) => option.cost === least) || changed;
      }
      if (changed) this.propagate();
    }
  }

  bindings(returned: ReadonlySet<Traced>): Map<Traced, Binding> {
    const confirmed = this.confirmed(returned);
    const rivals = this.usersOf((value) => (wiresOf(value).size === 1 ? value.options : []), true);
    const fused = this.fusedAway(confirmed);
    const trusted = new Set<Traced>();
    const bindings = new Map<Traced, Binding>();
    for (const value of this.all) {
      const [option] = value.options.toSorted((a, b) => a.cost - b.cost);
      const decline = (reason: string): unknown => bindings.set(value, { reason, ops: [] });
      const read = value.open && !value.refused ? this.readAs(value) : undefined;
      if (read && !(wiresOf(value).size === 1 && wiresOf(value).has(read.wire)))
        bindings.set(value, { held: read, ops: [] });
      else if (!option || value.refused || value.options.some((one) => one.merged === 'into-next'))
        decline(value.reason);
      else if (wiresOf(value).size > 1) decline(value.options.some((one) => one.sure) ? AMBIGUOUS : value.reason);
      else if (this.isOutranked(value, option, rivals) || !(this.stands(option, trusted) || confirmed.has(value)))
        decline(value.args.length === 1 && !option.ops.length ? reasonOf(bindings, value) : value.reason);
      else {
        trusted.add(value);
        bindings.set(value, this.bound(value, option, fused.has(value)));
      }
    }
    return bindings;
  }

  /** Whether an option needs no reader to vouch for it. */
  private stands(option: Option, trusted: ReadonlySet<Traced>): boolean {
    return (
      option.sure &&
      this.isSupported(option) &&
      (option.ops.length > 0 || [...option.uses.keys()].every((arg) => trusted.has(arg)))
    );
  }

  /** Whether another expression, which cannot share it, has a better claim to the option's last node. */
  private isOutranked(value: Traced, { ops, verified }: Option, rivals: ReadonlyMap<Op, Traced[]>): boolean {
    const end = ops.at(-1);
    if (!end || this.readsAreCertain || (verified && knowsArguments(value))) return false;
    const credit = (one: Traced): number =>
      Number(this.live.has(one)) * Credit.needed +
      Number(one.options.some((option) => option.sure)) * Credit.sure +
      Number(one.options.some((option) => option.verified)) * Credit.verified +
      Number(knowsArguments(one)) * Credit.knownArguments;
    const mayShare = (other: Traced): boolean => knowsArguments(value) && signature(other) === signature(value);
    return rivals.get(end)?.some((other) => credit(other) > credit(value) && !mayShare(other)) ?? false;
  }

  private bound(value: Traced, { held: { wire }, ops }: Option, isFused: boolean): Binding {
    if (isFused) return { reason: whyFused(wire.op), ops };
    const shape = this.shapeOf(value);
    return shape || !wire.shape ? { held: { wire, shape }, ops } : { reason: SHAPELESS, ops };
  }

  private isSupported({ uses, restsOn }: Option): boolean {
    if (restsOn) return restsOn[0].options.includes(restsOn[1]);
    return [...uses].every(([arg, { fitting }]) => !fitting || arg.options.some((option) => fitting.has(option)));
  }

  /** A reader constrains its argument if it found nodes of its own, or passes the value on. */
  private constraining(value: Traced): Traced[] {
    const constrains = (reader: Traced): boolean =>
      reader.options.some((option) => option.sure || option.ops.length === 0 || this.readsAreCertain) &&
      reader.options.every((option) => option.uses.has(value));
    return (this.readers.get(value) ?? []).filter((reader) => !reader.refused && constrains(reader));
  }

  private narrowByReaders(value: Traced): boolean {
    if (value.options.length < 2) return false;
    const narrow = (reader: Traced): boolean =>
      this.keep(value, (option) => reader.options.some(({ uses }) => uses.get(value)?.fitting?.has(option) ?? true));
    return this.constraining(value).map(narrow).includes(true);
  }

  private usersOf(options: (value: Traced) => readonly Option[], endsOnly = false): Map<Op, Traced[]> {
    const users = new Map<Op, Traced[]>();
    for (const value of this.all) {
      for (const op of new Set(options(value).flatMap(({ ops }) => (endsOnly ? ops.slice(-1) : ops)))) {
        users.set(op, [...(users.get(op) ?? []), value]);
      }
    }
    return users;
  }

  /** The values that a later operator, itself found by its own evidence, is seen to read. */
  private confirmed(returned: ReadonlySet<Traced>): Set<Traced> {
    const confirmed = new Set<Traced>();
    for (const value of this.all.toReversed()) {
      const vouches = (reader: Traced): boolean =>
        reader.options.every(({ ops, sure, uses }) => {
          const use = uses.get(value);
          return use?.fitting && (ops.length ? use.operand && (sure || confirmed.has(reader)) : confirmed.has(reader));
        });
      const isResult = returned.has(value) && value.options.every(({ held }) => this.flow.isResult(held.wire));
      if (isResult || this.constraining(value).some(vouches)) confirmed.add(value);
    }
    return confirmed;
  }

  /** The values whose node also holds the next operation, so that its result is not theirs. */
  private fusedAway(confirmed: ReadonlySet<Traced>): Set<Traced> {
    const fused = new Set<Traced>();
    for (const value of this.all.toReversed()) {
      const { options } = value;
      const absorbed = options.length > 0 && options.every((option) => option.merged === 'into-argument');
      // An operation that seems to have vanished may have been folded into the node before it.
      const vanished = confirmed.has(value) && options.some((option) => option.merged === 'into-next');
      const passesOn = fused.has(value) && options.every((option) => option.ops.length === 0);
      for (const arg of absorbed || vanished || passesOn ? value.args : []) {
        const same = arg.options.filter(
          ({ held }) => wiresOf(value).has(held.wire) && held.wire.op.node.kind === 'kernel',
        );
        const sole = same.some(
          ({ held, verified }) =>
            !verified &&
            (held.wire.op.node.stacks.length > 1 ||
              held.wire.op.operands.some((operand) => operand.isConstant && operand.shape)),
        );
        if (same.length && (!vanished || sole)) fused.add(arg);
      }
    }
    return fused;
  }

  /** The operands that stand for a value in its readers, where they have exactly its shape. */
  private exactReads(value: Traced): Wire[] {
    return this.constraining(value).flatMap((reader) => {
      const operands = new Set(
        reader.options.map(({ uses }) => (uses.get(value)?.exact ? uses.get(value)?.operand : undefined)),
      );
      const [only] = operands;
      return only && operands.size === 1 ? [only] : [];
    });
  }

  /** What an open value must be, going by readers that took it for whatever they read. */
  private readAs(value: Traced): Held | undefined {
    if (
      value.options.length &&
      this.constraining(value).some(({ options }) => options.some(({ uses }) => uses.get(value)?.fitting))
    )
      return undefined;
    const [wire, ...rest] = this.exactReads(value);
    // Each graph of a call with control flow gets its own copy, under the variable's name.
    const isNamed = (read: Wire): boolean => read.isCarried && value.names.has(read.base.op.node.variable ?? '');
    const named = wire && [wire, ...rest].every(isNamed);
    const agreed = wire && (named || rest.every((other) => other.base === wire.base));
    // A number in the source is a tensor in the graph, and a folded constant may have been broadcast or merged.
    const plausible = value.open !== 'constant' || (!value.mayBeConstant && value.fill === undefined);
    return agreed && (plausible || named) && (value.open !== 'lost' || this.readsAreCertain)
      ? { wire: wire.base, shape: wire.shape }
      : undefined;
  }

  private shapeOf(value: Traced): Shape | undefined {
    const agreed = (shapes: (Shape | undefined)[]): Shape | undefined => {
      const [first] = shapes;
      return first && shapes.every((shape) => shape && sameShape(shape, first)) ? first : undefined;
    };
    return (
      agreed(value.options.map(({ held }) => held.shape)) ?? agreed(this.exactReads(value).map((wire) => wire.shape))
    );
  }
}

const whyFused = ({ node }: Op): string =>
  node.stacks.length > 1
    ? `the compiler fused it with what follows into ${node.type}`
    : `what follows it has no node, so ${node.type} may hold the result of either`;

function reasonOf(bindings: ReadonlyMap<Traced, Binding>, value: Traced): string {
  const [source] = value.args;
  const binding = source && bindings.get(source);
  return binding && !binding.held ? binding.reason : value.reason;
}
