/** A loss scaler skips the steps whose gradients overflow. That does no harm as long as training goes on. */
import { undumpedSteps } from '../../../run/unseen';
import { typeOf } from '../../../run/graph';
import type { CompiledCall, Rank, Step } from '../../../run/run';
import { readElements } from '../../../tensor';
import { elementCount } from '../../../tensor/types';
import { isDense } from './health';
import { canBeBad, type Spot, spotAt, valuesIn, writesIn } from './spots';
import type { Survey } from './survey';

/** A fixed scale, too, may meet a few hard batches in a row. */
const FEWEST_STUCK_STEPS = 3;

/** A skipped step still updates its scale and its counters. */
const trains = (call: CompiledCall): boolean =>
  writesIn(call).some(
    ({ node }) => node.pass === 'optimizer' && node.operands.some((port) => elementCount(typeOf(port).shape ?? []) > 1),
  );

/** The bad gradients that the call tests, if its step then updates no weight. */
export async function skippedGradients(survey: Survey, call: CompiledCall): Promise<Spot[]> {
  const isTested = ({ node }: Spot): boolean =>
    node.pass !== 'forward' && node.consumers.some((user) => survey.arithmetic(user).formula === 'test');
  const bad = await survey.badAmong(valuesIn(call).filter(isTested));
  return bad.length > 0 && call.step.calls.some(trains) ? [] : bad;
}

/** The single numbers of at least 1 that a step starts from, by name. The loss scale is among them. */
function scalesIn({ calls }: Step): Map<string, number> {
  const scales = new Map<string, number>();
  for (const run of calls.flatMap(({ runs }) => runs)) {
    for (const node of run.graph.nodes.filter(({ kind }) => kind === 'weight' || kind === 'input')) {
      const spot = spotAt(run, { node, slot: 0 });
      const reading = canBeBad(spot) ? spot.read() : undefined;
      if (!reading || !isDense(reading) || elementCount(reading.shape) !== 1 || scales.has(node.name)) continue;
      scales.set(node.name, readElements(reading, 0, 1)[0]!);
    }
  }
  return new Map([...scales].filter(([, value]) => value >= 1));
}

function scaleFalls(earlier: Step, later: Step): boolean {
  const before = scalesIn(earlier);
  return [...scalesIn(later)].some(([name, value]) => value < (before.get(name) ?? 0));
}

/** The first of the skipped steps with which the dump ends, if no step was ever applied or the scale no longer falls. */
async function findStall(survey: Survey, rank: Rank): Promise<number> {
  const skipped: Step[] = [];
  let first = Infinity;
  let wasApplied = false;
  for (const number of rank.stepNumbers().toReversed()) {
    const step = rank.step(number);
    const runs = step.calls.flatMap((call) => call.runs);
    if (!runs.some(({ graph }) => graph.nodes.some(({ pass }) => pass === 'backward'))) continue;
    let isSkipped = false;
    for (const call of step.calls) isSkipped ||= (await skippedGradients(survey, call)).length > 0;
    wasApplied = !isSkipped;
    if (wasApplied) break;
    first = number;
    if (skipped.length < FEWEST_STUCK_STEPS) skipped.push(step);
  }
  // Steps that were not dumped may have been applied.
  const areNeighbours = () => undumpedSteps(rank, skipped.at(-1)!.number, skipped[0]!.number) === undefined;
  const isStuck = skipped.length === FEWEST_STUCK_STEPS && areNeighbours() && !scaleFalls(skipped.at(-1)!, skipped[0]!);
  const { isGrowing, recording } = survey.program.run;
  const { length } = rank.stepNumbers();
  const isWhole = length >= (recording?.steps ?? 0) && rank.stepNumbers().at(-1) === length - 1;
  const hasEnded = !isGrowing && recording?.wasStopped !== true;
  return isStuck || (!wasApplied && hasEnded && (isWhole || recording?.rewind?.standstill === 0)) ? first : Infinity;
}

const stalls = new WeakMap<Rank, { readonly steps: number; readonly first: number }>();

/** Whether a skipped step is one of those that have put an end to training. */
export async function isStalled(survey: Survey, { rank, number }: Step): Promise<boolean> {
  const steps = rank.stepNumbers().length;
  if (stalls.get(rank)?.steps !== steps) stalls.set(rank, { steps, first: await findStall(survey, rank) });
  return number >= stalls.get(rank)!.first;
}
