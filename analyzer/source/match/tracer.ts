/** Follows the interpreter through a compiled call, and keeps for each tensor the graph values that it may be. */
import type { ResultPattern } from '../../run/dialect';
import { elementCount } from '../../tensor/types';
import type { Frame, Operation, Site, Support, Tracer } from '../interpret/frame';
import type { Journal } from '../interpret/journal';
import {
  type Abstract,
  argumentLeaves,
  type Arguments,
  constant,
  leaves,
  libraryObject,
  positional,
  sequence,
  unknown,
} from '../interpret/values';
import type { Statement } from '../python/ast';
import { startsOf } from './composite';
import { constantResult } from './constants';
import type { Context, Search } from './context';
import { Cursor } from './cursor';
import { Evidence } from './evidence';
import type { Op } from './flow';
import { hole, NO_NODE } from './holes';
import { FOLDED, Lifter } from './lifting';
import { findOptions, guesses, hasLost, itemOptions, unchangedShape, vanishedOptions, viewOptions } from './operations';
import { peek } from './peek';
import { subscriptsOfSplit } from './splits';
import { dtypeOf, likeliest, type Option, passing, shapeOf, standing, traced, type Traced } from './traced';
import { describeCall, unpackNode } from './tuples';

const ONE_OF = 'the call made several tensors, and nothing shows which of them this is';
const PASSED_BY_LIBRARY = 'library code passed it, and no operator shows which value it is';
const LONGEST_UNPACKING = 1024;

type Outcome = 'found' | 'exact' | 'failed' | 'settled';

export interface TracerHooks {
  /** Told of each tensor as it is made. */
  made(value: Traced, site: Site | undefined): void;
  calledAt(site: Site, readers: readonly Op[]): Abstract | undefined;
  mentions(frame: Frame, statements: readonly Statement[]): boolean;
  /** Runs the user's function in which a library call made an op. */
  callBack(operation: Operation, op: Op, argument: () => Abstract): void;
}

export class GraphTracer implements Tracer {
  /** Every tensor, each after its arguments. */
  readonly all: Traced[] = [];
  /** The tensors that matter even if nothing reads them. */
  readonly roots: Traced[] = [];
  private readonly outcomes: Outcome[] = [];
  readonly lifter: Lifter;
  private readonly cursor: Cursor;
  private isUnpacking = false;
  private readonly examples: Traced[] = [];

  constructor(
    private readonly context: Context,
    private readonly journal: Journal,
    private readonly hooks: TracerHooks,
    taken: ReadonlySet<Op>,
  ) {
    this.cursor = new Cursor(context.flow, journal, taken);
    this.lifter = new Lifter(context, journal, (value) => this.add(value));
  }

  add(value: Traced, site?: Site): Traced {
    this.journal.push(this.all, value);
    this.hooks.made(value, site);
    return value;
  }

  lift(value: Abstract): Abstract {
    return this.lifter.lift(value);
  }

  apply(given: Operation): Abstract {
    const keywords = new Map([...given.keywords].map(([name, value]) => [name, this.lift(value)]));
    const operation = { ...given, args: given.args.map((arg) => this.lift(arg)), keywords };
    const tensors = argumentLeaves(operation).filter((leaf) => leaf.kind === 'traced');
    const rule = this.context.dialect.operator(describeCall(operation));
    const [first] = tensors;
    const make = (fields: Partial<Traced>): Traced =>
      this.add(traced({ args: tensors, operation, reason: NO_NODE, ...fields }), operation.site);
    const searchIn = (runIndex: number): Search =>
      this.cursor.search({ ...this.context, operation, rule, tensors, runIndex });
    const here = searchIn(this.cursor.runOf(tensors));

    if (rule?.form === 'property' && first)
      return this.property(first, rule.property ?? '', operation.site) ?? unknown();
    const { isVerbatim } = this.context.dialect;
    const isConstant = !isVerbatim && tensors.every(({ open }) => open === 'constant') && !this.holdsWeights(operation);
    if (rule?.form === 'fill' || (isConstant && this.context.flow.runs.length === 1)) {
      return make({
        open: 'constant',
        reason: FOLDED,
        args: [],
        mayBeConstant: !rule,
        ...constantResult(operation, this.context.dialect, rule),
      });
    }
    const kept = unchangedShape(here);
    if (first && (kept || rule?.form === 'view')) {
      const options = kept ? first.options.map((option) => passing(first, option, kept)) : viewOptions(here, first);
      return make({ options, open: first.open, args: [first], reason: first.reason });
    }
    if (rule?.returns) return this.tuple(rule.returns, here, make);

    const found =
      this.cursor.find(tensors, (runIndex) => findOptions(searchIn(runIndex), false)) ??
      (hasLost(here) ? this.cursor.find(tensors, (runIndex) => findOptions(searchIn(runIndex), true)) : undefined) ??
      [];
    const isUsual = found.some(({ ops }) => ops.some(({ node }) => rule?.types?.includes(node.type)));
    const subscripts = rule && first && !isUsual && subscriptsOfSplit(operation, rule, shapeOf(first));
    if (subscripts)
      return sequence(
        'tuple',
        subscripts.map((index) => this.item(first, index, operation.site)),
      );
    const options = [...found, ...vanishedOptions(here, found.length === 0)];
    if (!options.some((option) => option.sure || option.ops.length === 0) || this.cursor.spansRuns(here, found)) {
      if (isConstant) return make({ open: 'constant', reason: FOLDED, args: [] });
      if (!tensors.some(({ open }) => open === 'gradient')) this.note('failed');
      return make(hole(here));
    }
    const best = found.find(({ sure }) => sure);
    if (best && isVerbatim) this.runCallbacks(operation, best.ops);
    if (best?.isOneOf) {
      this.note('exact');
      this.claim(best);
      const each = found.map((option) => ({ ...option, sure: false }));
      return make({ options: each, open: 'lost', parts: () => each, reason: ONE_OF });
    }
    const result = make({
      options,
      open: found.length ? undefined : first?.open,
      parts:
        rule && (isUsual || rule.shape)
          ? undefined
          : () => (isVerbatim ? found.map((option) => ({ ...option, sure: false, cost: 3 })) : guesses(here)),
    });
    this.settle(result);
    return rule ? unpackNode(this.context, result, operation, (item) => this.add(item)) : result;
  }

  property(tensor: Traced, name: string, site: Site): Abstract | undefined {
    const shape = shapeOf(tensor);
    const dtype = dtypeOf(tensor);
    switch (name) {
      case 'shape':
        return shape
          ? sequence(
              'tuple',
              shape.map((size) => constant(size)),
            )
          : unknown();
      case 'ndim':
        return shape ? constant(shape.length) : unknown();
      case 'size':
        return shape ? constant(elementCount(shape)) : unknown();
      case 'dtype':
        return dtype ? { kind: 'library', path: dtype } : unknown();
      default:
        return /^(T|mT)$/.test(name) ? this.apply({ name, ...positional(tensor), site }) : undefined;
    }
  }

  unpack(tensor: Traced, site: Site, count?: number): Abstract[] | undefined {
    const length = shapeOf(tensor)?.[0];
    if (tensor.parts && count !== undefined && length !== count) tensor.refused = true;
    if (tensor.refused || (tensor.open && !length)) {
      const part = (): Traced =>
        traced({
          args: tensor.args,
          operation: tensor.operation,
          options: tensor.parts?.() ?? [],
          open: tensor.open ?? 'lost',
          reason: tensor.reason,
        });
      return count === undefined ? undefined : Array.from({ length: count }, () => this.add(part(), site));
    }
    if (length === undefined || length > LONGEST_UNPACKING) return undefined;
    this.isUnpacking = true;
    const items = Array.from({ length }, (_, i) => this.item(tensor, constant(i), site));
    this.isUnpacking = false;
    return items;
  }

  truth(tensor: Traced): boolean | undefined {
    this.journal.push(this.roots, tensor);
    const wires = likeliest(tensor).map((option) => option.held.wire);
    const facts = new Set(wires.map((wire) => peek(this.context.flow.read(wire))?.map(Boolean)[0]));
    if (wires[0]) this.cursor.passed(wires[0].op.runIndex);
    return facts.size === 1 ? [...facts][0] : undefined;
  }

  either(values: readonly Abstract[], reason: string): Abstract {
    const tensors = values.map((value) => this.lift(value)).filter((value) => value.kind === 'traced');
    if (tensors.length === 0) return unknown(reason);
    const options = tensors
      .flatMap((tensor) => tensor.options)
      .map((option) => ({ ...option, uses: new Map(), sure: false }));
    return this.add(
      traced({ options, args: tensors, open: 'lost', mayBeConstant: tensors.length < values.length, reason }),
    );
  }

  derived(values: readonly Abstract[], reason: string, site: Site): Abstract {
    const tensors = values.flatMap(leaves).filter((value) => value.kind === 'traced');
    if (tensors.length === 0) return unknown(reason);
    const operation = { name: '', object: unknown(), ...positional(...tensors), site };
    const search = this.cursor.search({ ...this.context, operation, tensors, runIndex: this.cursor.runOf(tensors) });
    return this.add(traced({ ...hole(search), args: tensors, reason }), site);
  }

  gradients(input: Abstract | undefined, of: Abstract): Abstract {
    for (const leaf of leaves(of)) if (leaf.kind === 'traced') this.journal.push(this.roots, leaf);
    const shape = input?.kind === 'traced' ? shapeOf(input) : undefined;
    return this.add(
      traced({ open: 'gradient', shape, reason: 'it holds gradients, which grad(x) gives one at a time' }),
    );
  }

  another(example: Abstract): Abstract {
    if (example.kind === 'sequence' && !example.chain)
      return { ...example, items: example.items.map((item) => this.another(item)) };
    if (example.kind === 'object')
      return this.context.dialect.role(example.path) === 'weight-list' ? libraryObject(example.path, example) : example;
    if (example.kind !== 'traced') return example;
    if (example.open === 'gradient') return this.add(traced({ open: 'gradient', reason: example.reason }));
    // The example of a tensor's items is its first item, and each further turn has a node of its own.
    const isItem = example.operation?.name === '__getitem__' && example.operation.args[1]?.kind === 'unknown';
    if (!isItem || !this.context.dialect.isVerbatim) return example;
    if (this.examples.includes(example)) return this.apply(example.operation);
    this.journal.push(this.examples, example);
    return example;
  }

  calledAt(site: Site, given: Arguments): Abstract | undefined {
    if (this.context.dialect.isVerbatim) return undefined;
    const tensors = argumentLeaves(given).filter((leaf) => leaf.kind === 'traced');
    const readers = tensors.flatMap(({ options }) =>
      options.flatMap(({ held }) => [...held.wire.readers, ...held.wire.views]),
    );
    return this.hooks.calledAt(
      site,
      readers.filter((op) => op.node.pass === 'forward' && !this.cursor.isClaimed(op)),
    );
  }

  mentions(frame: Frame, statements: readonly Statement[]): boolean {
    return this.hooks.mentions(frame, statements);
  }

  count(): number {
    return this.outcomes.length;
  }

  supportSince(count: number): Support {
    const since = this.outcomes.slice(count);
    const times = (kind: Outcome): number => since.filter((outcome) => outcome === kind).length;
    const exact = times('exact');
    return { found: times('found') + exact, exact, failed: times('failed'), settled: times('settled') };
  }

  /** Steps through the user's own code among the ops of a library call, such as the layers of a container. */
  private runCallbacks(operation: Operation, ops: readonly Op[]): void {
    const isInner = ({ node }: Op): boolean =>
      this.context.stacks.entered(node, operation.site).some(({ library }) => !library);
    for (const [i, op] of ops.entries()) {
      if (op.id < this.cursor.reached || !isInner(op)) continue;
      const end = ops.findIndex((later, j) => j > i && !isInner(later));
      const inner = ops.slice(i, end < 0 ? undefined : end);
      const read = new Set(
        inner.flatMap(({ operands }) => operands).filter((wire) => !wire.op.fixed && wire.op.id < op.id),
      );
      const argument = (): Traced =>
        this.add(
          traced({
            options: [...read].map((wire) => standing(wire, false)),
            open: 'lost',
            mayBeConstant: true,
            reason: PASSED_BY_LIBRARY,
          }),
        );
      const before = this.cursor.reached;
      this.hooks.callBack(operation, op, argument);
      if (this.cursor.reached === before) break;
    }
  }

  private item(tensor: Traced, index: Abstract, site: Site): Abstract {
    return this.apply({ name: '__getitem__', ...positional(tensor, index), site });
  }

  private note(outcome: Outcome): void {
    this.journal.push(this.outcomes, outcome);
  }

  private claim(option: Option): void {
    if (option.ops.some((op) => !this.cursor.isClaimed(op))) this.note('settled');
    this.cursor.claim(option, this.isUnpacking);
  }

  private holdsWeights({ object }: Operation): boolean {
    return this.context.flow.ops.some(({ node }) => node.kind === 'weight' && this.context.weights.owns(object, node));
  }

  private settle(value: Traced): void {
    const best = likeliest(value).filter(({ ops }) => ops.some((op) => !this.cursor.isClaimed(op)));
    if (best.length) this.note(best.some((option) => option.onSite) ? 'exact' : 'found');
    const [only, ...others] = likeliest(value);
    if (only && others.every((option) => option.held.wire === only.held.wire)) this.claim(only);
  }

  private tuple(pattern: ResultPattern, search: Search, make: (fields: Partial<Traced>) => Traced): Abstract {
    const starts = startsOf(search, { lenient: false, strict: false });
    const own = starts.flatMap(({ region }) =>
      region.filter((member) => member.own && !this.cursor.isClaimed(member.op)),
    );
    this.note(own.length === 0 ? 'failed' : own.some((member) => member.evidence >= Evidence.Site) ? 'exact' : 'found');
    const build = (part: ResultPattern): Abstract => {
      if (!('madeBy' in part)) return sequence('tuple', part.map(build));
      const item = make({ options: itemOptions(search, starts, part), open: 'lost' });
      const [only, other] = likeliest(item);
      if (only && !other) this.claim(only);
      return item;
    };
    return build(pattern);
  }
}
