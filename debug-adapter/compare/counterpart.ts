/** The place in the baseline that goes with a stop of the run. */
import type { Frame } from '../../analyzer/replay/frame';
import { stopFor } from '../../analyzer/replay/locate';
import { type Position, StepPlan } from '../../analyzer/replay/position';
import type { Launch } from '../../analyzer/run/run';
import type { Program } from '../../analyzer/source';
import { asItRan, fileBehind, isAsItRan } from '../../analyzer/source/edits/as-it-ran';
import { comparerOf, type OperatorLocation } from '../../analyzer/watch/compare';
import type { Counterpart } from '../../protocol/adapter/compare';

export const stopOf = (program: Program, launch: Launch): Position | undefined =>
  stopFor(program, new StepPlan(program, launch.run.call.step), launch);

async function pairedPlace(program: Program, { plan, index, moment }: Position): Promise<OperatorLocation | undefined> {
  const { divergences, values } = await comparerOf(program).compareStep(plan.step);
  const divergence = divergences.find(({ place }) => stopFor(program, plan, place.launch)?.index === index);
  const isHere = ({ run, node }: Launch) => moment.launches.some((own) => own.run === run && own.node === node);
  return divergence?.baseline ?? values.findLast(({ place }) => isHere(place.launch))?.baselinePlace;
}

/** The user's file may by now be the run's version of it, so the baseline's own text is shown. */
function inTextThatRan(baseline: Program, { file, line }: OperatorLocation): Counterpart | undefined {
  if (file === undefined || line === undefined) return undefined;
  const name = asItRan(fileBehind(file));
  const lines = baseline.linesOf(name);
  const standsThere = (_: string, i: number): boolean => {
    const now = baseline.follow({ file, line: i + 1, column: 0, endLine: i + 1, endColumn: 0 });
    return now.file === file && now.line === line;
  };
  const ran = isAsItRan(file) ? line : lines.findIndex(standsThere) + 1;
  return ran > 0 && ran <= lines.length ? { file: name, text: lines.join('\n'), line: ran } : undefined;
}

export async function counterpartOf(program: Program, position: Position) {
  const { baseline } = comparerOf(program);
  const place = await pairedPlace(program, position);
  const source = place && inTextThatRan(baseline, place);
  if (!source) return undefined;
  const there = stopOf(baseline, place.launch);
  const frame: Frame | undefined = there && { position: there, visit: there.moment.visit };
  return { source, frame };
}
