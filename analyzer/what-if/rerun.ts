/** Runs one operator on changed operands, provided that its recorded operands give its recorded results. */
import { once } from '../common/collections';
import { isOperator } from '../run/graph';
import type { Op, Wire } from '../source/match/flow';
import type { DenseTensor, Reading, StoredTensor } from '../tensor';
import { fromTensor } from '../tensor/arrays/array';
import { binary } from '../tensor/arrays/elementwise';
import { isFloat } from '../tensor/dtype';
import { asPlainFile } from '../tensor/storage';
import { Refusal, type Operand, type Runner } from './runner';
import type { StepFlow } from './step-flow';
import { areEqual, filled, inShape, isDense, isFiniteTensor, reproduces } from './tensors';

/** An operator that passed its check. */
interface Baseline {
  readonly operands: readonly Operand[];
  /** The results, and then the overwritten operands. */
  readonly products: readonly StoredTensor[];
  readonly recorded: readonly Reading[];
  /** For each product: whether the rerun gave the recorded value. Undefined where none was recorded. */
  readonly agrees: readonly (boolean | undefined)[];
  /** The overwritten state that the dump lacks and that zeros stood in for, without being shown to be right. */
  readonly guessed: readonly number[];
}

/** A new value, a clause that says why there is none, or nothing if the value is as recorded. */
export type Product = StoredTensor | string | undefined;

type Pair = readonly [StoredTensor, StoredTensor];

const DIFFERS = 'running it on its recorded inputs does not give its recorded output';

export class Rerunner {
  private readonly baselines = new Map<Op, Baseline | string>();

  constructor(
    private readonly flow: StepFlow,
    private readonly runner: Runner,
  ) {}

  /** One product for each result and each overwritten operand, or why there are none. */
  async rerun(op: Op, changes: readonly (StoredTensor | undefined)[]): Promise<Product[] | string> {
    const baseline = await this.baseline(op);
    if (typeof baseline === 'string') return baseline;
    const operands = baseline.operands.map((operand, i): Operand => {
      const tensor = inShape(changes[i], 'tensor' in operand ? operand.tensor.shape : undefined);
      return tensor ? { tensor } : operand;
    });
    const made = await this.run(op, operands);
    if (typeof made === 'string') return made;
    // A product that is the same for two stand-ins does not depend on the operand that they stand for.
    const guessed = baseline.guessed.filter((position) => !changes[position]);
    for (const position of guessed) operands[position] = await this.standIn(op.operands[position]!, 1);
    const again = guessed.length > 0 ? await this.run(op, operands) : made;
    if (typeof again === 'string') return again;
    const unchanged = once(() =>
      this.run(
        op,
        baseline.operands.map((operand, i) => (guessed.includes(i) ? operands[i]! : operand)),
      ),
    );

    const products: Product[] = [];
    for (const [i, product] of made.entries()) {
      const recorded = baseline.recorded[i];
      if (again !== made && !(await areEqual(product, again[i]!))) {
        const before = await unchanged();
        const isAlone = typeof before !== 'string' && guessed.length === baseline.guessed.length;
        const shifted =
          isAlone && (await this.shifted(recorded, [baseline.products[i]!, product], [before[i]!, again[i]!]));
        products.push(shifted || this.lacks(op, guessed[0]!));
      } else if (baseline.agrees[i] === false) products.push(DIFFERS);
      else if (await areEqual(product, baseline.products[i]!)) products.push(undefined);
      else products.push(inShape(product, isDense(recorded) ? recorded.shape : undefined));
    }
    return products;
  }

  /**
   * Each pair is a product from the recorded operands and from the changed ones, with one stand-in for the state. If
   * the change is the same for both, as it is for a moving mean, the recorded product changes by as much.
   */
  private async shifted(recorded: Reading | undefined, first: Pair, second: Pair): Promise<StoredTensor | undefined> {
    if (!isDense(recorded) || !isFloat(recorded.dtype)) return undefined;
    const change = binary('subtract', fromTensor(first[1]), fromTensor(first[0]));
    const shift = (tensor: DenseTensor) =>
      this.runner.store(binary('add', fromTensor(inShape(tensor, change.shape)), change));
    if (!(await isFiniteTensor(second[1])) || !(await reproduces(await shift(second[0]), second[1]))) return undefined;
    return inShape(await shift(recorded), recorded.shape);
  }

  private async baseline(op: Op): Promise<Baseline | string> {
    if (!this.baselines.has(op)) this.baselines.set(op, await this.check(op));
    return this.baselines.get(op)!;
  }

  private async check(op: Op): Promise<Baseline | string> {
    const recorded = this.flow.products(op);
    if (!recorded.some(isDense)) return 'its output is not in the dump, so a rerun cannot be checked';
    const operands: Operand[] = [];
    const absent: number[] = [];
    for (const [position, wire] of op.operands.entries()) {
      const operand = await this.recordedOperand(op, position);
      if (!operand) absent.push(position);
      operands.push(operand ?? (op.node.overwrites.includes(position) ? await this.standIn(wire, 0) : {}));
    }
    const products = await this.run(op, operands);
    const empty = absent.find((position) => !('tensor' in operands[position]!));
    if (typeof products === 'string') return empty === undefined ? products : this.lacks(op, empty);
    const agrees: (boolean | undefined)[] = [];
    for (const [i, expected] of recorded.entries()) {
      agrees.push(isDense(expected) ? await reproduces(products[i]!, expected) : undefined);
    }
    const guessed: number[] = [];
    for (const position of absent.filter((i) => 'tensor' in operands[i]!)) {
      // An update that leaves the recorded state when it starts from zeros did start from zeros, as in a first step.
      const index = op.outputs.length + op.node.overwrites.indexOf(position);
      if (!agrees[index] || !(await isFiniteTensor(products[index]!))) guessed.push(position);
    }
    const trusted = guessed.length > 0 ? agrees.includes(true) : !agrees.includes(false);
    if (trusted) return { operands, products, recorded, agrees, guessed };
    return guessed.length > 0 ? this.lacks(op, guessed[0]!) : DIFFERS;
  }

  private async recordedOperand(op: Op, position: number): Promise<Operand | undefined> {
    const { op: source, slot } = op.operands[position]!;
    const reading = this.flow.runOf(op).operand(op.node, position);
    const { literal } = source.node;
    if (literal !== undefined) return { literal, float: reading.kind !== 'missing' && isFloat(reading.dtype) };
    if (isDense(reading)) return { tensor: asPlainFile(reading) };
    // Working memory that one kernel hands to another is in no file, but a rerun of the first makes it again.
    const maker = isOperator(source.node) && source.outputs.length > 1 ? await this.baseline(source) : undefined;
    return typeof maker === 'object' ? { tensor: maker.products[slot]! } : undefined;
  }

  private async standIn({ dtype, shape }: Wire, value: number): Promise<Operand> {
    return dtype && shape ? { tensor: await this.runner.store(filled(value, dtype, shape)) } : {};
  }

  private lacks(op: Op, position: number): string {
    return `its input ${op.operands[position]!.op.node.name} is not in the dump`;
  }

  private async run(op: Op, operands: readonly Operand[]): Promise<StoredTensor[] | string> {
    const { type: name, attributes, outputs: results, overwrites } = op.node;
    const outputs = op.outputs.map((wire) => this.flow.recorded(wire)).map((one) => (isDense(one) ? one : null));
    try {
      const made = await this.runner.ask('run', { name, attributes, operands, results, overwrites, outputs });
      return made.length === op.outputs.length + overwrites.length ? made : DIFFERS;
    } catch (error) {
      if (error instanceof Refusal) return error.message;
      throw error;
    }
  }
}
