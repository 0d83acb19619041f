import { UserError } from '../analyzer/common/errors';
import type { GraphRun } from '../analyzer/run/run';
import { chunksSync, fromTensor } from '../analyzer/tensor/arrays/array';
import { encode } from '../analyzer/tensor/blocks';
import { writeNpy } from '../analyzer/tensor/npy';
import { statistics } from '../analyzer/tensor/statistics';
import { knownFacts, withRemedy } from '../analyzer/tensor/summary';
import { BYTES_PER_ELEMENT, type DType, elementCount, missing } from '../analyzer/tensor/types';
import type { Reading, Shape, Tensor } from '../analyzer/tensor/types';
import type { Node } from './node';

const ARRAYS = {
  bool: Uint8Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float32: Float32Array,
  float64: Float64Array,
  complex64: Float32Array,
  complex128: Float64Array,
};

export interface TensorData {
  readonly dtype: DType;
  readonly shape: Shape;
  /** In C order. float16 and bfloat16 are widened to float32, and a complex element takes two places. */
  readonly data:
    | Uint8Array
    | Int8Array
    | Int16Array
    | Int32Array
    | BigInt64Array
    | Uint16Array
    | Uint32Array
    | BigUint64Array
    | Float32Array
    | Float64Array;
}

/** Bounds, means and the norm cover the finite elements. A dump of statistics leaves out what it did not record. */
export interface TensorStatistics {
  readonly count?: number;
  /** Set where the dump says that some element is NaN or infinite, but not which or how many. */
  readonly hasNonFinite?: boolean;
  readonly min?: number;
  readonly max?: number;
  readonly mean?: number;
  readonly absMean?: number;
  readonly l2Norm?: number;
  readonly nanCount?: number;
  readonly positiveInfCount?: number;
  readonly negativeInfCount?: number;
  readonly zeroCount?: number;
}

/** A flag, a number or a list of them, which the graph holds in place of a file. */
function literalTensor(literal: unknown): Tensor | undefined {
  const items: unknown[] = [literal].flat();
  if (items.length === 0 || !items.every((item) => typeof item === 'number' || typeof item === 'boolean'))
    return undefined;
  const dtype = typeof items[0] === 'boolean' ? 'bool' : items.every(Number.isSafeInteger) ? 'int64' : 'float64';
  const block = dtype === 'int64' ? BigInt64Array.from(items, BigInt) : Float64Array.from(items, Number);
  return { kind: 'inline', dtype, shape: Array.isArray(literal) ? [items.length] : [], bytes: encode(block, dtype) };
}

/** One output of a node in one iteration. A weight is the value that the iteration left. */
export class DebuggerTensor {
  readonly node: Node;
  readonly slot: number;
  readonly iteration: number;
  readonly rank: number;

  /** @internal */
  constructor(node: Node, slot: number, iteration: number) {
    this.node = node;
    this.slot = slot;
    this.iteration = iteration;
    this.rank = node.rank;
  }

  /** Why the dump does not hold this tensor, or undefined if it does. */
  whyNoValue(): string | undefined {
    const reading = this.lastReading();
    if (reading.kind === 'summary') return withRemedy('only its statistics were dumped', reading);
    return reading.kind === 'missing' ? reading.reason : undefined;
  }

  /**
   * The elements, or null if the dump was not meant to hold them. In a loop, those of the last turn.
   * Throws if the file is damaged or the tensor is over the memory limit.
   */
  value(): TensorData | null {
    const tensor = this.present();
    if (!tensor || tensor.kind === 'summary') return null;
    const { dtype, shape } = tensor;
    const held = dtype === 'float16' || dtype === 'bfloat16' ? 'float32' : dtype;
    const width = BYTES_PER_ELEMENT[held];
    if (elementCount(shape) * width > this.node.view.memoryLimit) {
      throw new UserError(
        `The tensor size exceeds the memory limit. Use statistics() or save() for ${this.node.name}.`,
      );
    }
    const bytes = new Uint8Array(elementCount(shape) * width);
    for (const { block, start } of chunksSync(fromTensor(tensor))) bytes.set(encode(block, held), start * width);
    return { dtype, shape, data: new ARRAYS[held](bytes.buffer) };
  }

  /** Null if the dump was not meant to hold the tensor. Any size takes little memory. */
  async statistics(): Promise<TensorStatistics | null> {
    const tensor = this.present();
    return tensor ? { ...(await statistics(tensor)), count: knownFacts(tensor).count } : null;
  }

  /** Writes the tensor as a `.npy` file. bfloat16 becomes float32. */
  async save(file: string): Promise<void> {
    const tensor = this.present();
    if (!tensor) throw new UserError(`${this.node.name} is not in the dump: ${this.whyNoValue()}.`);
    await writeNpy(tensor, file);
  }

  toString(): string {
    return `${this.node.toString()}\nslot: ${this.slot}\niteration: ${this.iteration}`;
  }

  /** @internal */
  readIn(run: GraphRun | undefined, node = this.node.source): Reading {
    if (node.kind === 'bookkeeping') return missing(`${node.type} has no value of its own`);
    if (!run) {
      const isEmpty = this.node.view.rank.step(this.iteration).calls.length === 0;
      return { ...missing('its graph left no files in this iteration'), damaged: isEmpty && node.kind === 'kernel' };
    }
    return (
      literalTensor(node.literal) ??
      (node.kind === 'weight' ? run.updated(node) : run.output({ node, slot: this.slot }))
    );
  }

  private lastReading(): Reading {
    return this.readIn(this.node.view.runsIn(this.iteration).at(-1));
  }

  private present(): Tensor | undefined {
    const reading = this.lastReading();
    if (reading.kind !== 'missing') return reading;
    if (reading.damaged) throw new UserError(`${this.node.name} cannot be read: ${reading.reason}.`);
    return undefined;
  }
}
