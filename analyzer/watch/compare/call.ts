/** Compares one call of the run with one of the baseline. */
import { once } from '../../common/collections';
import type { CompiledCall, Launch } from '../../run/run';
import { portValue } from '../../source';
import type { Op, Wire } from '../../source/match/flow';
import type { Tolerance } from '../../tensor/difference';
import type { Reading } from '../../tensor/types';
import { readingOf } from '../subjects';
import { differs, type Onset, onsetsOf } from './divergences';
import { withDrift } from './drift';
import { outcomesOf } from './outcomes';
import type { Pair, Pairing } from './pairing';
import type { Locator } from './locator';
import { valuesOf } from './structure';
import type { ComparedValue, Divergence, OperatorLocation, Unpaired } from './types';

type Side = 0 | 1;
const SIDES = [0, 1] as const;

export interface CallComparison {
  readonly values: readonly ComparedValue[];
  /** Weights and inputs are among them whenever they differ, whatever happened in earlier calls. */
  divergences(): Omit<Divergence, 'reason'>[];
  unpaired(): Unpaired[];
}

export async function compareCalls(
  calls: readonly [CompiledCall, CompiledCall],
  pairing: Pairing,
  places: readonly [Locator, Locator],
  { tolerance, wasExact, signal }: { tolerance: Tolerance; wasExact: () => Promise<boolean>; signal?: AbortSignal },
): Promise<CallComparison> {
  const { pairs, flows, partners } = pairing;
  const launchOf = (side: Side, { runIndex, node }: Op): Launch => ({ run: calls[side].runs[runIndex]!, node });
  const placeOf = (side: Side, op: Op): OperatorLocation => places[side].of(launchOf(side, op));
  const read = ({ wires, updates, shapes }: Pair, side: Side): Reading => {
    const { op, slot }: Wire = (updates ?? wires)[side];
    const { run, node } = launchOf(side, op);
    return updates ? run.updated(node) : readingOf(portValue(run, { node, slot }, shapes?.[side]));
  };
  const trials = pairs.map((pair) => ({
    readings: [read(pair, 0), read(pair, 1)] as const,
    isShaped: pair.shapes !== undefined || pair.wires[0].op.node.kind !== 'kernel',
  }));
  const measured = await outcomesOf(trials, tolerance, signal);
  const weightsDiffer = pairs.some(({ wires }, i) => wires[0].op.node.kind === 'weight' && differs(measured[i]!));
  const outcomes = withDrift(pairing, measured, tolerance, !weightsDiffer || (await wasExact()));
  const values = pairs.map(({ name, wires }, i): ComparedValue => {
    // Most places are never shown.
    const [own, other] = SIDES.map((side) => once(() => placeOf(side, wires[side].op)));
    const [reading, baselineReading] = trials[i]!.readings;
    return {
      name,
      reading,
      baselineReading,
      outcome: outcomes[i]!,
      get place() {
        return own!();
      },
      get baselinePlace() {
        return other!();
      },
    };
  });

  const allCode = SIDES.map((side) =>
    once(
      () => new Set(flows[side].ops.filter(({ node }) => node.kind === 'kernel').map((op) => placeOf(side, op).code)),
    ),
  );
  /** The first operator on the way whose line the other run does not have. */
  const editedAt = (side: Side, { between }: Onset): OperatorLocation | undefined =>
    between[side].map((op) => placeOf(side, op)).find(({ code }) => code && !allCode[1 - side]!().has(code));

  function divergenceAt(onset: Onset): Omit<Divergence, 'reason'> {
    const value = values[pairs.indexOf(onset.pair)]!;
    const { node } = onset.pair.wires[0].op;
    const { number: step, rank } = calls[0].step;
    const found = { step, rank: rank.id, value, certain: !onset.isBlind };
    if (node.kind === 'input' || node.kind === 'weight') {
      const { place, baselinePlace } = value;
      return {
        ...found,
        kind: node.kind === 'input' ? 'data' : 'weights',
        pass: 'input',
        place,
        baseline: baselinePlace,
      };
    }
    const { state } = value.outcome;
    const place = editedAt(0, onset) ?? value.place;
    const gone = editedAt(1, onset);
    const baseline = gone ?? value.baselinePlace;
    return {
      ...found,
      kind: state === 'shape' || state === 'dtype' ? state : 'computation',
      pass: place.launch.node.pass,
      place,
      baseline,
      isEdited: Boolean(gone),
    };
  }

  const unpaired = (): Unpaired[] =>
    SIDES.flatMap((side) => {
      const taken = side ? partners.inRun : partners.inBaseline;
      const isLeft = (op: Op): boolean => {
        const wires = op.node.kind === 'weight' || op.node.kind === 'input' ? op.outputs : valuesOf(flows[side], op);
        return wires.length > 0 && !wires.some((wire) => taken.has(wire));
      };
      return flows[side].ops
        .filter(isLeft)
        .map((op): Unpaired => ({ side: side ? 'baseline' : 'run', name: op.node.name, place: placeOf(side, op) }));
    });
  return { values, divergences: once(() => onsetsOf(pairing, outcomes).map(divergenceAt)), unpaired };
}
