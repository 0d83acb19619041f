/** Works out what some edits change in a step. An operator whose operands are as recorded is not run. */
import { groupBy } from '../common/collections';
import type { Dialect } from '../run/dialect';
import { isOperator } from '../run/graph';
import type { Op, Wire } from '../source/match/flow';
import { missing, type DenseTensor, type Missing, type StoredTensor } from '../tensor';
import type { Edit } from './edit';
import { conditionsBefore, possibleSources } from './handover';
import { PullBack, type Values } from './pull-back';
import type { Rerunner } from './rerun';
import type { Runner } from './runner';
import type { StepFlow } from './step-flow';
import { areEqual, inShape, isDense, type Change } from './tensors';

/** A place beyond which the new values are not known. */
export interface Halt {
  readonly op: Op;
  readonly cause: string;
}

/** The maps hold only what changed. */
export interface Outcome {
  readonly results: ReadonlyMap<Wire, Change>;
  readonly operands: ReadonlyMap<Op, readonly Change[]>;
  /** For the weights, what their call leaves in them. */
  readonly updated: ReadonlyMap<Wire, Change>;
  readonly rerun: number;
  readonly halts: readonly Halt[];
  readonly notes: readonly string[];
}

export interface Engine {
  readonly flow: StepFlow;
  readonly dialect: Dialect;
  readonly runner: Runner;
  readonly rerunner: Rerunner;
}

const isMissing = (change: Change): change is Missing => change?.kind === 'missing';

export class Propagation implements Values {
  private readonly flow: StepFlow;
  private readonly edits: Map<Wire, Edit[]>;
  private readonly pullBack: PullBack;
  private readonly products = new Map<Op, readonly Change[]>();
  private readonly values = new Map<Wire, Change>();
  private readonly operands = new Map<Op, readonly Change[]>();
  private readonly editArguments = new Map<Edit, DenseTensor[] | Missing>();
  /** For each run, why it might not have taken place. */
  private readonly divergences = new Map<object, Missing | undefined>();
  private readonly halts = new Map<string, Halt>();
  private rerun = 0;

  constructor(
    private readonly engine: Engine,
    edits: readonly Edit[],
  ) {
    this.flow = engine.flow;
    this.edits = groupBy(edits, ({ variables }) => variables[0].wire);
    this.pullBack = new PullBack(this.flow, engine.dialect, this.edits, engine.runner, this);
  }

  /** `checkpoint` is called before each operator, and may throw to give up. */
  async compute(checkpoint: (fraction: number) => void): Promise<Outcome> {
    const [results, updated] = [new Map<Wire, Change>(), new Map<Wire, Change>()];
    for (const [done, op] of this.flow.ops.entries()) {
      checkpoint(done / this.flow.ops.length);
      for (const wire of op.outputs) {
        const change = await this.value(wire);
        if (change) results.set(wire, change);
      }
    }
    for (const { node, outputs } of this.flow.ops) {
      const change = node.kind === 'weight' ? await this.leftIn(outputs[0]!) : undefined;
      if (change) updated.set(outputs[0]!, change);
    }
    const { operands, rerun } = this;
    return { results, operands, updated, rerun, halts: [...this.halts.values()], notes: [...this.pullBack.notes] };
  }

  /** The wire's value after its edits. */
  async value(wire: Wire): Promise<Change> {
    if (this.values.has(wire)) return this.values.get(wire);
    let change = await this.pullBack.withShares(wire, await this.made(wire));
    const edits = this.edits.get(this.editedAs(wire)) ?? [];
    for (const edit of edits) change = await this.apply(edit, wire, change);
    if (edits.length > 0 && change && (await areEqual(change, this.flow.recorded(wire)))) change = undefined;
    this.values.set(wire, change);
    return change;
  }

  async argumentsOf(edit: Edit): Promise<DenseTensor[] | Missing> {
    await this.value(edit.variables[0].wire);
    return this.editArguments.get(edit)!;
  }

  /** A forward pass that is repeated for the backward one is edited in the same way. */
  private editedAs(wire: Wire): Wire {
    return wire.op.repeats?.outputs[wire.slot] ?? wire;
  }

  private async apply(edit: Edit, wire: Wire, before: Change): Promise<Change> {
    const found: DenseTensor[] = [];
    let unknown: Missing | undefined;
    for (const variable of edit.variables) {
      const isOwn = variable.wire === edit.variables[0].wire;
      const reading = (isOwn ? before : await this.value(variable.wire)) ?? this.flow.recorded(variable.wire);
      if (isDense(reading)) found.push(inShape(reading, variable.shape));
      else
        unknown ??= reading.kind === 'missing' ? reading : missing(`only statistics were dumped of ${variable.name}`);
    }
    this.editArguments.set(edit, unknown ?? found);
    return unknown ?? this.reshaped(await this.engine.runner.store(await edit.formula.compute(found)), wire);
  }

  private reshaped(change: Change, wire: Wire): Change {
    const recorded = change && this.flow.recorded(wire);
    return inShape(change, isDense(recorded) ? recorded.shape : wire.shape);
  }

  /** The wire's value before its edits. */
  private async made(wire: Wire): Promise<Change> {
    const { op } = wire;
    if (op.node.kind === 'constant') return undefined;
    if (isOperator(op.node)) return (await this.productsOf(op))[wire.slot];
    if (op.node.kind !== 'weight') return (await this.divergence(op)) ?? this.handedOver(wire);
    const anchor = this.flow.anchorOf(wire);
    if (anchor !== wire) return this.value(anchor);
    const earlier = this.flow.earlierWeight(op);
    return earlier && this.leftIn(earlier.outputs[0]!);
  }

  private async leftIn(weight: Wire): Promise<Change> {
    const write = this.flow.lastWrite(weight);
    return write ? (await this.productsOf(write.op))[write.op.outputs.length + write.nth] : this.value(weight);
  }

  private async handedOver(wire: Wire): Promise<Change> {
    if (![...this.values.values()].some(Boolean)) return undefined;
    const sources = await possibleSources(this.flow, wire);
    const changes: Change[] = [];
    for (const source of sources) changes.push(await this.value(source.wire));
    const [first] = changes;
    if (!changes.some(Boolean)) return undefined;
    if (changes.every((change) => isMissing(change))) return first;
    const isSame = (change: Change) =>
      change?.kind === 'stored' &&
      first?.kind === 'stored' &&
      change.file === first.file &&
      change.offset === first.offset;
    if (sources.every(({ equal }) => equal) && changes.every(isSame)) return this.reshaped(first, wire);
    return changes.find(isMissing) ?? this.halt(wire.op, 'the dump does not show which value was handed to it');
  }

  private async divergence(op: Op): Promise<Missing | undefined> {
    const { runs } = this.flow.flowOf(op);
    const run = runs[op.runIndex]!;
    if (!this.divergences.has(run)) {
      const earlier = runs[op.runIndex - 1]?.find(Boolean);
      let cause = earlier && (await this.divergence(earlier));
      for (const condition of cause ? [] : conditionsBefore(this.flow, op)) {
        const change = await this.value(condition);
        if (change)
          cause ??= isMissing(change)
            ? change
            : this.halt(condition.op, 'it now chooses a branch that the run did not take');
      }
      this.divergences.set(run, cause);
    }
    return this.divergences.get(run);
  }

  private async operand(user: Op, position: number): Promise<Change> {
    const wire = user.operands[position]!;
    const write = this.flow.lastWrite(wire, user);
    if (write) return (await this.productsOf(write.op))[write.op.outputs.length + write.nth];
    const pulled = await this.pullBack.received(user, wire);
    if (pulled) return pulled.gradient;
    return this.pullBack.readsOriginal(user, this.editedAs(wire)) ? this.made(wire) : this.value(wire);
  }

  private async productsOf(op: Op): Promise<readonly Change[]> {
    if (!this.products.has(op)) {
      const all = (change: Change) => Array<Change>(op.outputs.length + op.node.overwrites.length).fill(change);
      // Should the guessed order of reads and writes form a circle, this ends it.
      this.products.set(op, all(missing('the order of the operators that overwrite it is not known')));
      const found = await this.run(op);
      this.products.set(op, Array.isArray(found) ? found : all(found));
    }
    return this.products.get(op)!;
  }

  /** One change for each product, or one for all. */
  private async run(op: Op): Promise<Change[] | Change> {
    const changes: Change[] = [];
    for (const position of op.operands.keys()) changes.push(await this.operand(op, position));
    if (changes.some(Boolean)) this.operands.set(op, changes);
    const unknown = (await this.divergence(op)) ?? changes.find(isMissing);
    if (unknown) return unknown;
    const obstacle = this.pullBack.obstacle(op);
    if (obstacle) return this.halt(op, obstacle);
    if (!changes.some(Boolean)) return undefined;
    if (this.isCutOff(op, changes)) return this.zeros(op);
    if (op.node.kind === 'view') return this.reshaped(changes[0], op.outputs[0]!);

    const products = await this.engine.rerunner.rerun(op, changes as (StoredTensor | undefined)[]);
    if (typeof products === 'string') return this.halt(op, products);
    this.rerun++;
    return products.map((product) => (typeof product === 'string' ? this.halt(op, product) : product));
  }

  /** Whether the only gradients that reach a backward operator are ones that an edit has cut off. */
  private isCutOff(op: Op, changes: readonly Change[]): boolean {
    const isGradient = ({ op: { node } }: Wire) => node.pass === 'backward' && isOperator(node);
    const cut = changes.map((change) => this.pullBack.isCutOff(change));
    const isRecorded = op.outputs.every((wire) => isDense(this.flow.recorded(wire)));
    return (
      op.node.pass === 'backward' &&
      cut.includes(true) &&
      isRecorded &&
      op.operands.every((wire, i) => cut[i] || !isGradient(wire))
    );
  }

  private async zeros(op: Op): Promise<Change[]> {
    const zeros = [];
    for (const wire of op.outputs) zeros.push(await this.pullBack.zerosLike(this.flow.recorded(wire) as DenseTensor));
    return zeros;
  }

  private halt(op: Op, cause: string): Missing {
    const key = `${op.node.type} ${cause}`;
    if (!this.halts.has(key)) this.halts.set(key, { op, cause });
    return missing(`the what-if had to stop at ${op.node.name}: ${cause}`);
  }
}
