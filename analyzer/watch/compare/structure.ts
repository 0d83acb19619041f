/** Pairs the results of two graphs by what they are computed from, starting at values that are already paired. */
import { groupBy } from '../../common/collections';
import type { Dialect } from '../../run/dialect';
import { plainName } from '../../source/match/evidence';
import type { Flow, Op, Wire } from '../../source/match/flow';
import { elementCount } from '../../tensor/types';

/** Pairs of wires, each of which is a base and not a view. */
export class Partners {
  readonly inBaseline = new Map<Wire, Wire>();
  readonly inRun = new Map<Wire, Wire>();

  add(own: Wire, other: Wire): boolean {
    if (this.inBaseline.has(own) || this.inRun.has(other)) return this.inBaseline.get(own) === other;
    this.inBaseline.set(own, other);
    this.inRun.set(other, own);
    return true;
  }
}

const isComputed = (op: Op): boolean =>
  op.node.kind === 'kernel' && !op.repeats && op.outputs.some((wire) => wire === wire.base && !wire.isConstant);

/** A kernel leaves stale memory in the results that nothing uses. */
export const valuesOf = (flow: Flow, op: Op): Wire[] =>
  isComputed(op) ? op.outputs.filter((wire) => wire.readers.length > 0 || flow.isResult(wire)) : [];

/** The items that are alone with their key on each side. */
export function matched<T>(
  own: readonly T[],
  other: readonly T[],
  keyOf: (item: T, isOwn: boolean) => string,
): [T, T][] {
  const theirs = groupBy(other, (item) => keyOf(item, false));
  return [...groupBy(own, (item) => keyOf(item, true))].flatMap(([key, [only, more]]): [T, T][] => {
    const [partner, rival] = theirs.get(key) ?? [];
    return only && partner && !more && !rival ? [[only, partner]] : [];
  });
}

/** Pairs weights and the call's inputs. Wrappers put prefixes before a weight's name that differ between versions. */
export function pairSources([own, other]: readonly [Flow, Flow], partners: Partners): void {
  const inRun = ({ runIndex }: Op): string =>
    own.runs.length === other.runs.length ? `${runIndex}` : `${Math.min(runIndex, 1)}`;
  const keys: ((op: Op) => string | number | undefined)[] = [
    ({ node }) => node.name,
    ({ node }) => node.variable ?? (node.kind === 'weight' ? node.name.split('.').slice(-2).join() : undefined),
    ({ node }) => node.position,
  ];
  for (const key of keys) {
    const open = ({ ops }: Flow, taken: Map<Wire, Wire>): Op[] =>
      ops.filter(
        (op) =>
          ['weight', 'input', 'carried'].includes(op.node.kind) && key(op) !== undefined && !taken.has(op.outputs[0]!),
      );
    const found = matched(
      open(own, partners.inBaseline),
      open(other, partners.inRun),
      (op) => `${inRun(op)} ${op.node.kind} ${key(op)}`,
    );
    for (const [a, b] of found) partners.add(a.outputs[0]!, b.outputs[0]!);
  }
}

/** Returns the ops of the run whose operands were all paired. */
export function pairOperators([own, other]: readonly [Flow, Flow], partners: Partners, dialect: Dialect): Set<Op> {
  const whole = new Set<Op>();
  const isPaired = (wire: Wire): boolean => partners.inBaseline.has(wire) || partners.inRun.has(wire);
  /** A cast that only one run has stands for its operand. */
  const source = ({ base }: Wire): Wire => {
    const original = base.op.repeats?.outputs[base.slot] ?? base;
    const [operand] = original.op.operands;
    return operand && !isPaired(original) && dialect.isAdapter(original.op.node.type) ? source(operand) : original;
  };
  const readers = (wire: Wire): Op[] =>
    wire.readers.flatMap((op) =>
      op.outputs[0] && source(op.outputs[0]) === wire ? [op, ...readers(op.outputs[0])] : op,
    );
  const operandsOf = ({ operands }: Op): Wire[] => operands.map(source).filter((wire) => !wire.isConstant);
  const reads = (op: Op, isOwn: boolean): string => {
    const ids = operandsOf(op).map((wire) => {
      const theirs = isOwn ? partners.inBaseline.get(wire) : partners.inRun.has(wire) ? wire : undefined;
      return theirs ? `${theirs.op.id}:${theirs.slot}` : '?';
    });
    return [op.node.pass === 'backward', plainName(op.node.type), ...ids].join();
  };
  const size = ({ outputs: [wire] }: Op): string => String(wire?.shape && elementCount(wire.shape));
  const settings = (op: Op, isOwn: boolean): string =>
    JSON.stringify([
      op.outputs[0]?.shape,
      op.operands.map((wire) => (isOwn ? own : other).literal(wire)),
      op.node.gradientOf,
    ]);
  // Siblings are told apart by ever finer keys. The last holds only where the compiler did the same both times.
  const refinements = [() => '', size, settings, ({ node }: Op) => node.name];

  const done = new Set<Op>();
  for (const op of own.ops.filter(isComputed)) {
    const [anchor] = operandsOf(op)
      .filter((wire) => partners.inBaseline.has(wire))
      .sort((a, b) => a.readers.length - b.readers.length);
    if (!anchor || done.has(op) || op.outputs.some(isPaired)) continue;
    const key = reads(op, true);
    const rivals = (wire: Wire, isOwn: boolean): Op[] =>
      [...new Set(readers(wire))].filter(
        (one) => isComputed(one) && !done.has(one) && !one.outputs.some(isPaired) && reads(one, isOwn) === key,
      );
    const [left, right] = [rivals(anchor, true), rivals(partners.inBaseline.get(anchor)!, false)];
    const partner = refinements.map((finer) => matched(left, right, finer).find(([a]) => a === op)?.[1]).find(Boolean);
    if (!partner) continue;
    done.add(op).add(partner);
    if (!key.includes('?')) whole.add(op);
    for (const wire of valuesOf(own, op)) {
      const theirs = valuesOf(other, partner).find(({ slot }) => slot === wire.slot);
      if (theirs) partners.add(wire, theirs);
    }
  }
  return whole;
}
