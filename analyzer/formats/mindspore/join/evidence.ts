/** What the files of one run of a graph say about which node wrote them. */
import { ensure, groupBy, memoised } from '../../../common/collections';
import { isOperator, type Literal } from '../../../run/graph';
import type { Entry, Side } from '../files/entry';
import { fingerprintOf, type TensorFiles } from '../files/tensor-files';
import type { Turn, Writer } from '../files/turns';
import { usesOf, type DumpNode, type DumpPort } from '../graph/node';
import type { Prediction } from './numbering';

/** A file of a node, whichever name the node turns out to have. */
export interface FileSlot {
  readonly node: DumpNode;
  readonly side: Side;
  readonly slot: number;
}

/** Files that must all hold one value, since they are the two ends of edges from one port. */
export interface SharedValue {
  readonly places: readonly FileSlot[];
  /** The parameter or constant that is known to have the value too. */
  readonly anchor?: DumpNode;
}

function valuesOf(port: DumpPort): SharedValue[] {
  if (port.node.strided) return [];
  const uses = usesOf(port);
  const writes = uses.filter(({ node, position }) => node.overwrites.includes(position));
  const firstWrite = writes[0]?.node.index ?? Infinity;
  const inputs = (list: typeof uses) =>
    list
      .filter(({ node, position }) => position < node.numberedOperands)
      .map(({ node, position }): FileSlot => ({ node, side: 'input', slot: position }));
  const reads = inputs(uses.filter(({ node }) => node.index < firstWrite));
  if (isOperator(port.node)) return [{ places: [{ node: port.node, side: 'output', slot: port.slot }, ...reads] }];
  if (writes.length === 0) return [{ places: reads, anchor: port.node }];
  // Input files are written after the kernel ran, so the last update's equals the parameter's own file.
  return [{ places: reads }, { places: inputs(writes.slice(-1)), anchor: port.node }];
}

const partsFrom = memoised((producer: DumpNode) => {
  const values = producer.outputs.flatMap((_, slot) => valuesOf({ node: producer, slot }));
  const parts = values.flatMap((value) => value.places.map((place) => ({ place, value })));
  return groupBy(parts, ({ place }) => place.node);
});

/** The shared values that an operator's files take part in. */
export function sharedValuesOf(node: DumpNode): { place: FileSlot; value: SharedValue }[] {
  const producers = new Set([node, ...node.operands.map((operand) => operand.node)]);
  return [...producers].flatMap((producer) => partsFrom(producer).get(node) ?? []);
}

/** Flags and integers reach a kernel as bool and int64 tensors. */
function literalFingerprint(literal: Literal): string | undefined {
  if (typeof literal === 'boolean') return fingerprintOf(1, Uint8Array.of(Number(literal)));
  const numbers: unknown[] = [literal].flat();
  if (!numbers.every((item): item is number => Number.isSafeInteger(item))) return undefined;
  return fingerprintOf(numbers.length * 8, new Uint8Array(BigInt64Array.from(numbers, BigInt).buffer));
}

export class Evidence {
  private readonly indexes = new Map<readonly string[], Map<string, Map<string | undefined, string[]>>>();

  constructor(
    readonly turn: Turn,
    readonly prediction: Prediction,
    readonly files: TensorFiles,
    private readonly parameterFile: (parameter: DumpNode) => Entry | undefined,
  ) {}

  writer(name: string | undefined): Writer | undefined {
    return name === undefined ? undefined : this.turn.writers.get(name);
  }

  /** The fingerprint at `place`, supposing that its node wrote under `name`. */
  fingerprint({ side, slot }: FileSlot, name: string | undefined): string | undefined {
    const entry = this.writer(name)?.[side][slot];
    return entry && this.files.fingerprint(entry);
  }

  anchorFingerprint({ anchor }: SharedValue): string | undefined {
    if (anchor?.literal !== undefined) return literalFingerprint(anchor.literal);
    const entry = anchor && this.parameterFile(anchor);
    return entry && this.files.fingerprint(entry);
  }

  /** The names that `place`'s node could have, whose file there has this fingerprint, or none that can be read. */
  namesWith(place: FileSlot, fingerprint: string | undefined): readonly string[] {
    const rivals = this.prediction.rivalNames(place.node);
    const indexes = ensure(this.indexes, rivals, () => new Map<string, Map<string | undefined, string[]>>());
    const index = ensure(indexes, `${place.side} ${place.slot}`, () =>
      groupBy(rivals, (name) => this.fingerprint(place, name)),
    );
    return index.get(fingerprint) ?? [];
  }

  /** False when a result under `name` has another size than the node's. */
  sizesFit(node: DumpNode, name: string | undefined): boolean {
    return (
      node.strided ||
      node.outputs.every(({ shape }, slot) => {
        const entry = this.writer(name)?.output[slot];
        return !entry || this.files.mayHaveShape(entry, shape);
      })
    );
  }
}
