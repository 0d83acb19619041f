/** Tells the differences that begin at a value from those that it only inherits. */
import type { Op, Wire } from '../../source/match/flow';
import { overwrites, type Pair, type Pairing } from './pairing';
import type { Outcome } from './types';

export const differs = ({ state }: Outcome): boolean => state === 'differs' || state === 'shape' || state === 'dtype';

/** An operator that reads a weight after the call has written it also depends on what was written. */
export function sourcesOf(op: Op): Wire[] {
  const written = ({ base }: Wire): readonly Wire[] =>
    base.op.node.kind === 'weight'
      ? base.readers.flatMap((writer) => (writer.id < op.id && overwrites(writer, base) ? writer.operands : []))
      : [];
  return [...op.operands, ...op.operands.flatMap(written)];
}

export interface Onset {
  /** That of its pair. */
  readonly index: number;
  /** For the run and for the baseline: the operators between the value and those before it that were compared. */
  readonly between: readonly [readonly Op[], readonly Op[]];
  /** An input, a weight or a carried value that it depends on was not compared. */
  readonly isBlind: boolean;
  /** The two sides were computed from the same compared values. */
  readonly hasSameInputs: boolean;
}

/** Gives the onset at a pair, unless that inherits its difference or it has no effect. */
export function onsetFinder({ pairs }: Pairing, outcomes: readonly Outcome[]): (index: number) => Onset | undefined {
  const compared = new Map<Wire, { outcome: Outcome; pair: Pair }>();
  const updates = new Set<Op>();
  for (const [i, pair] of pairs.entries()) {
    const outcome = outcomes[i]!;
    if (pair.updates && differs(outcome)) updates.add(pair.wires[0].op);
    if (!pair.updates && outcome.state !== 'unread')
      for (const wire of pair.wires) compared.set(wire, { outcome, pair });
  }

  /** A value that only looks like its partner may be another term of the same sum. It counts if an anchor differs too. */
  function matters(start: Wire): boolean {
    const reached = new Set([start]);
    for (const wire of reached) {
      const known = compared.get(wire);
      if (known && !differs(known.outcome)) continue;
      if (known?.pair.isAnchor || wire.readers.some((op) => updates.has(op))) return true;
      for (const { outputs } of wire.readers) for (const output of outputs) reached.add(output.base);
    }
    return false;
  }

  function lookBack({ op: start }: Wire): { ops: Op[]; inputs: Set<Pair>; isBlind: boolean } | undefined {
    const [ops, inputs] = [new Set([start]), new Set<Pair>()];
    let isBlind = false;
    for (const op of ops) {
      for (const { base } of sourcesOf(op)) {
        const wire = base.op.repeats?.outputs[base.slot] ?? base;
        const known = compared.get(wire);
        if (known && differs(known.outcome) && (known.pair.isAnchor || matters(known.pair.wires[0]))) {
          return undefined;
        }
        if (known) inputs.add(known.pair);
        if (known || wire.isConstant) continue;
        if (wire.op.node.kind === 'kernel') ops.add(wire.op);
        else isBlind = true;
      }
    }
    return { ops: [...ops].sort((a, b) => a.id - b.id), inputs, isBlind };
  }

  return (index) => {
    const pair = pairs[index]!;
    const [own, other] = pair.wires;
    if (own.op.node.kind === 'carried') return undefined;
    // A weight that only one run updates may have begun the call different.
    if (pair.updates && differs(compared.get(pair.updates[0])?.outcome ?? { state: 'agrees' })) return undefined;
    const [mine, theirs] = [lookBack(own), lookBack(other)];
    if (!mine || !theirs || (differs(outcomes[index]!) && !pair.isAnchor && !matters(own))) return undefined;
    return {
      index,
      between: [mine.ops, theirs.ops],
      isBlind: mine.isBlind || theirs.isBlind,
      hasSameInputs: mine.inputs.size === theirs.inputs.size && [...mine.inputs].every((one) => theirs.inputs.has(one)),
    };
  };
}
