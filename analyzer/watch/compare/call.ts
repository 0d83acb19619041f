/** Compares one call of the run with one of the baseline. */
import type { CompiledCall } from '../../run/run';
import type { Op } from '../../source/match/flow';
import { Blame, type Blaming } from './blame';
import { MeasuredCall, type Measuring } from './measured';
import type { Pairing } from './pairing';
import { type Both, SIDES } from './sides';
import { valuesOf } from './structure';
import type { ComparedValue, Finding, Unpaired } from './types';

export interface CallComparison {
  readonly values: readonly ComparedValue[];
  /** Weights and inputs are among them whenever they differ, whatever happened in earlier calls. */
  findings(): Promise<Finding[]>;
  unpaired(): Unpaired[];
}

export async function compareCalls(
  calls: Both<CompiledCall>,
  pairing: Pairing,
  options: Measuring & Blaming,
): Promise<CallComparison> {
  const { flows, partners } = pairing;
  const call = await MeasuredCall.of(calls, pairing, options);
  const unpaired = (): Unpaired[] =>
    SIDES.flatMap((side) => {
      const taken = side ? partners.inRun : partners.inBaseline;
      const isLeft = (op: Op): boolean => {
        const wires = op.node.kind === 'weight' || op.node.kind === 'input' ? op.outputs : valuesOf(flows[side], op);
        return wires.length > 0 && !wires.some((wire) => taken.has(wire));
      };
      return flows[side].ops
        .filter(isLeft)
        .map((op): Unpaired => ({
          side: side ? 'baseline' : 'run',
          name: op.node.name,
          place: call.placeOf(side, op),
        }));
    });
  return { values: call.values, findings: () => new Blame(call, options).findings(), unpaired };
}
