/** Rounding differs between devices and versions, and grows from operator to operator until it passes any tolerance. */
import { groupBy } from '../../common/collections';
import type { Wire } from '../../source/match/flow';
import type { Tolerance } from '../../tensor/difference';
import { differs, sourcesOf } from './onsets';
import type { Pairing } from './pairing';
import type { Outcome } from './types';

/** How much one operator may magnify the error of its inputs, as a subtraction of close numbers does. */
export const MOST_GROWTH = 100;
/** Past this many times the tolerance, an error is reported wherever it came from. */
const MOST_DRIFT = 100;

/** The largest error as a share of the size of a typical element. */
export function errorOf({ difference }: Outcome): number {
  return difference?.maxAbsError ? difference.maxAbsError / difference.scale : 0;
}

/** Marks the values that drift, and gives the largest error among each one's inputs. `wasExact` says that no earlier step can have passed rounding on through the weights. */
export function withDrift(
  { pairs, flows }: Pairing,
  outcomes: readonly Outcome[],
  { rtol }: Tolerance,
  wasExact: boolean,
): { outcomes: Outcome[]; inputErrors: number[] } {
  const marked = [...outcomes];
  const inputErrors = outcomes.map(() => 0);
  const errors = new Map<Wire, number>();
  const indexes = groupBy(pairs.keys(), (i) => pairs[i]!.wires[0].op);
  for (const op of flows[0].ops) {
    const inherited = Math.max(0, ...sourcesOf(op).map(({ base }) => errors.get(base) ?? 0));
    for (const wire of op.outputs) if (wire === wire.base) errors.set(wire, inherited);
    for (const i of indexes.get(op) ?? []) {
      const outcome = outcomes[i]!;
      const error = errorOf(outcome);
      const isCarriedOver =
        op.node.kind === 'carried' || (op.node.kind === 'weight' && !wasExact && !pairs[i]!.updates);
      inputErrors[i] = isCarriedOver ? error : inherited;
      const isExplained = isCarriedOver || (inherited < Infinity && error <= MOST_GROWTH * inherited);
      if (outcome.state === 'differs' && error > 0 && error <= MOST_DRIFT * rtol && isExplained)
        marked[i] = { ...outcome, state: 'drifts' };
      if (!pairs[i]!.updates && outcome.state !== 'unread')
        errors.set(pairs[i]!.wires[0], differs(marked[i]!) ? Infinity : error);
    }
  }
  return { outcomes: marked, inputErrors };
}
