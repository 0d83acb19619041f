/** The rows of the Result scope. */
import { launchesOf, type Frame } from '../analyzer/replay/frame';
import { madeBy, operandsOf, outputsOf, type NamedValue } from '../analyzer/replay/values';
import type { Launch } from '../analyzer/run/run';
import type { Value } from '../analyzer/tensor';

/** One row for each result and each operand, the last operator first: that is the line's outcome. */
function operatorRows(launches: readonly Launch[]): NamedValue[] {
  const totals = new Map<string, number>();
  const numbered = launches.map((launch) => {
    const turn = (totals.get(launch.node.type) ?? 0) + 1;
    totals.set(launch.node.type, turn);
    return { launch, turn };
  });
  return numbered.reverse().flatMap(({ launch, turn }) => {
    const { type } = launch.node;
    const label = totals.get(type) === 1 ? type : `${type} #${turn}`;
    const rows = (role: string, values: Value[]) =>
      values.map((value, i) => ({ name: `${label} ${role}${values.length > 1 ? ` ${i}` : ''}`, value }));
    return [...rows('output', outputsOf(launch)), ...rows('input', operandsOf(launch))];
  });
}

export function resultRows(frame: Frame): NamedValue[] {
  const made = frame.visit && frame.position.moment.pass === 'forward' && frame.position.kernel === undefined;
  return [...(made ? madeBy(frame.visit) : []), ...operatorRows(launchesOf(frame))];
}
