/** Answers the interpreter's questions about tensors during a compiled call, and keeps every tensor that it makes. */
import type { FunctionDefinition, Statement } from '../../../python/ast';
import type { Journal } from '../../interpret/journal';
import type {
  Abstract,
  Arguments,
  Discovery,
  Frame,
  Operation,
  Option,
  Sequence,
  Site,
  Support,
  Traced,
  Tracer,
  WeightList,
} from '../../interpret/model';
import { argumentLeaves, constant, leaves, libraryObject, positional, unknown } from '../../interpret/values';
import type { Context, WeightLists } from '../context';
import type { Op } from '../flow';
import { peek } from '../flow/peek';
import { describeCall } from '../options/tuples';
import { propertyOf } from '../settings/properties';
import { likeliest, passing, shapeOf, standing, traced } from '../traced';
import { Cursor } from './cursor';
import { FROM_GRADIENTS, GRADIENTS, GradientTuples } from './gradient-tuples';
import { Lifter } from './lifting';
import { Matcher } from './matcher';
import { Tally } from './tally';

const PASSED_BY_LIBRARY = 'library code passed it, and no operator shows which value it is';
const OVERWRITTEN = 'the compiled code wrote over it through another name, and no operator reads it since';
const LONGEST_UNPACKING = 1024;

export interface TracerHooks {
  /** Told of each tensor as it is made. */
  made(value: Traced, site: Site | undefined): void;
  calledAt(site: Site, readers: readonly Op[], expected?: FunctionDefinition): Discovery | undefined;
  mentions(frame: Frame, statements: readonly Statement[]): boolean;
  /** Runs the user's function in which a library call made an op. */
  callBack(operation: Operation, op: Op, argument: () => Abstract): void;
}

export class GraphTracer implements Tracer {
  /** Every tensor, each after its arguments. */
  readonly all: Traced[] = [];
  /** The tensors that matter even if nothing reads them. */
  readonly roots: Traced[] = [];
  readonly lifter: Lifter;
  readonly gradientTuples: GradientTuples;
  private readonly cursor: Cursor;
  private readonly tally: Tally;
  private readonly matcher: Matcher;
  private readonly examples: Traced[] = [];

  constructor(
    private readonly context: Context,
    private readonly journal: Journal,
    private readonly hooks: TracerHooks,
    taken: ReadonlySet<Op>,
    lists: WeightLists | undefined,
  ) {
    this.cursor = new Cursor(context, journal, taken);
    this.lifter = new Lifter(context, journal, (value) => this.add(value));
    this.gradientTuples = new GradientTuples(lists, journal, (value) => this.add(value));
    this.tally = new Tally(journal);
    this.matcher = new Matcher(context, journal, this.cursor, this.tally, {
      add: (value, site) => this.add(value, site),
      callBack: (operation, ops) => this.runCallbacks(operation, ops),
    });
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
    const { operandNames = [] } = this.context.dialect;
    const place = (name: string): number =>
      operandNames.includes(name) ? operandNames.indexOf(name) : operandNames.length;
    const inOrder = [...given.keywords].sort(([a], [b]) => place(a) - place(b));
    const keywords = new Map(inOrder.map(([name, value]) => [name, this.lift(value)]));
    const operation = { ...given, args: given.args.map((arg) => this.lift(arg)), keywords };
    const consumes = this.context.strategy.absorbsGradients(operation);
    if (!consumes || this.context.dialect.operator(describeCall(operation))) return this.matcher.match(operation);
    // An optimizer or a loss scaler returns no tensor of its own, and what it reads is kept for its effect.
    for (const arg of operation.args) this.keep(arg);
    return this.add(traced({ open: 'gradient', reason: FROM_GRADIENTS }), operation.site);
  }

  received(argument: Abstract, callee: FunctionDefinition): Abstract {
    if (argument.kind !== 'traced') return argument;
    const { dialect, stacks } = this.context;
    const isCast = ({ node }: Op): boolean => {
      const frame = dialect.isAdapter(node.type) && node.pass === 'forward' ? node.stacks[0]?.[0] : undefined;
      return frame?.line === callee.span.line && stacks.sources.of(frame)?.statementAt(frame.line)?.kind === 'function';
    };
    const options = argument.options.flatMap((option) => {
      const cast = option.held.wire.readers.find(isCast);
      const wire = cast?.outputs[0];
      const uses = new Map([[argument, { fitting: new Set([option]), operand: cast?.operands[0] }]]);
      return wire ? [{ ...passing(argument, option), held: { ...option.held, wire }, ops: [cast], uses }] : [];
    });
    return options.length ? this.add(traced({ options, args: [argument], reason: argument.reason })) : argument;
  }

  property(tensor: Traced, name: string, site: Site): Abstract | undefined {
    return /^(T|mT)$/.test(name) ? this.apply({ name, ...positional(tensor), site }) : propertyOf(tensor, name);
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
    const indexes = Array.from({ length }, (_, i) => constant(i));
    return this.matcher.itemsAhead(tensor, indexes, site);
  }

  truth(tensor: Traced): boolean | undefined {
    this.keep(tensor);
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
    const hole = this.context.strategy.hole(this.cursor.search(operation, tensors));
    return this.add(traced({ ...hole, args: tensors, reason }), site);
  }

  overwritten(old: Abstract, result: Abstract): Abstract | undefined {
    if (old.kind !== 'traced' || result.kind !== 'traced') return undefined;
    const isStoredInOld = ({ node, operands: [target] }: Op): boolean =>
      node.overwrites.length > 0 && old.options.some(({ held }) => held.wire === target?.base);
    const stores = likeliest(result).flatMap(({ held }) => held.wire.views);
    return stores.some(isStoredInOld) ? this.either([old, result], OVERWRITTEN) : undefined;
  }

  gradients(input: Abstract | undefined, of: Abstract): Abstract {
    this.keep(of);
    const shape = input?.kind === 'traced' ? shapeOf(input) : undefined;
    return this.add(traced({ open: 'gradient', shape, reason: GRADIENTS }));
  }

  weightGradients(weights: Abstract, of: Abstract): Abstract {
    this.keep(of);
    return this.gradientTuples.of(this.lift(weights)) ?? this.gradients(undefined, of);
  }

  listed(list: WeightList): Sequence | undefined {
    return this.gradientTuples.listed(list);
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
    if (!isItem || !this.context.strategy.hasOwnNodes) return example;
    if (this.examples.includes(example)) return this.apply(example.operation);
    this.journal.push(this.examples, example);
    return example;
  }

  calledAt(site: Site, given: Arguments, expected?: FunctionDefinition): Discovery | undefined {
    const tensors = argumentLeaves(given).filter((leaf) => leaf.kind === 'traced');
    const isFree = (op: Op): boolean => op.node.pass === 'forward' && !this.cursor.isClaimed(op);
    return this.hooks.calledAt(site, this.context.strategy.calleeClues(tensors).filter(isFree), expected);
  }

  mentions(frame: Frame, statements: readonly Statement[]): boolean {
    return this.hooks.mentions(frame, statements);
  }

  count(): number {
    return this.tally.count();
  }

  supportSince(count: number): Support {
    const support = this.tally.supportSince(count);
    // Where the dump leaves calls out, any turn can be ragged.
    return this.context.strategy.hasGaps ? { ...support, isRagged: false } : support;
  }

  private keep(value: Abstract): void {
    for (const leaf of leaves(value)) if (leaf.kind === 'traced') this.journal.push(this.roots, leaf);
  }

  /** A library call can run the user's own code, as a container runs its layers. */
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
      const parts = (): Option[] => [...read].map((wire) => standing(wire, false));
      const argument = (): Traced =>
        this.add(
          traced({
            options: parts(),
            parts,
            open: 'lost',
            mayBeConstant: true,
            reason: PASSED_BY_LIBRARY,
          }),
        );
      const [before, mark] = [this.cursor.reached, this.journal.mark()];
      this.hooks.callBack(operation, op, argument);
      if (this.cursor.reached > before) continue;
      // The op may be a leftover of the last call, so lines that found no node are not known to have run.
      this.journal.undo(mark);
      break;
    }
  }
}
