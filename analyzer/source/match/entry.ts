/** One way in which library code may have called the first of the user's functions. */
import type { Held, Option, Pipeline, UserFunction } from '../interpret/model';
import type { SetUp } from '../interpret/set-up';
import type { Flow, Op, Wire } from './flow';
import { standing } from './traced';

export interface Entry {
  readonly setUp: SetUp;
  readonly callable: UserFunction;
  /** What the call runs as a whole. `callable` is then one part of it. */
  readonly pipeline?: Pipeline;
  /** The values that the library may have passed in. Absent when it passed the call's own inputs, in order. */
  readonly arguments?: readonly Held[];
  /** The script does not show how the function's object was made. */
  readonly guessed?: boolean;
}

/** The data, and the label if there is a loss. Absent unless the call has them. */
export function pipelineInputs({ ops }: Flow, { loss }: Pipeline): Wire[] | undefined {
  const inputs = ops.filter(({ node }) => node.kind === 'input');
  const isSole = !loss && inputs.every(({ node }) => node.name === inputs[0]?.node.name);
  const wires = (loss ? [0, 1] : [0]).map(
    (position) => inputs.find(({ node }) => (node.position ?? (isSole ? 0 : undefined)) === position)?.outputs[0],
  );
  return wires.every((wire) => wire !== undefined) ? wires : undefined;
}

export const possibly = (held: Held): Option => ({ ...standing(held.wire, false), held });

/** Goes back from an operand through its views, as far as those are the called function's own. */
export function beforeViews(operand: Wire, isOwn: (op: Op) => boolean): Wire {
  let wire = operand;
  while (wire !== wire.base && isOwn(wire.op)) wire = wire.op.operands[0] ?? wire.base;
  return wire;
}
