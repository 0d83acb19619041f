/** How the values grew before they overflowed: over the steps, and along the operators of the last one. */
import type { GraphRun } from '../../../run/run';
import { magnitudeOf } from './explain';
import { linkOf, mention } from './links';
import { operandsOf } from '../values/operands';
import { canBeBad, type Spot } from '../values/spots';
import type { Survey } from '../values/survey';
import type { Growth } from '../types';

/** The dumped steps to look back at, by distance. */
const STEPS_BACK = [256, 64, 16, 8, 4, 3, 2, 1];
const MOST_TURNS = 8;
const MOST_OPERATORS = 12;

type Point = Growth['points'][number];

async function largestOperand(survey: Survey, spot: Spot) {
  let largest: { position: number; source: Spot; magnitude: number } | undefined;
  for (const [position, operand] of operandsOf(survey, spot).slice(0, spot.node.operands.length).entries()) {
    const [source] = operand.sources;
    if (!source || operand.isConstant || !canBeBad(source)) continue;
    const magnitude = await magnitudeOf(survey, operand.read());
    if (magnitude > (largest?.magnitude ?? 0)) largest = { position, source, magnitude };
  }
  return largest;
}

/** The points from the smallest on, if there are enough of them and they rise enough. */
function rise(over: Growth['over'], all: readonly Point[], fewest: number, factor: number): Growth[] {
  const known = all.filter(({ magnitude }) => magnitude > 0);
  const smallest = Math.min(...known.map(({ magnitude }) => magnitude));
  const points = known.slice(known.findLastIndex(({ magnitude }) => magnitude === smallest));
  return points.length >= fewest && points.at(-1)!.magnitude >= factor * smallest ? [{ over, points }] : [];
}

/** The runs that lead up to one: the earlier turns of its loop, or else the same graph in earlier steps. */
function runsUpTo(survey: Survey, run: GraphRun): { label: string; run: GraphRun }[] {
  const same = (runs: readonly GraphRun[]): GraphRun[] => runs.filter(({ graph }) => graph === run.graph);
  const turns = same(run.call.runs).map((turn, i) => ({ label: `turn ${i + 1}`, run: turn }));
  const turn = turns.findIndex((other) => other.run === run);
  if (turn > 0) return turns.slice(0, turn + 1).slice(-MOST_TURNS);
  const { rank, number } = run.call.step;
  const numbers = rank.stepNumbers();
  const earlier = STEPS_BACK.flatMap((distance) => numbers[numbers.indexOf(number) - distance] ?? []);
  const runs = earlier.flatMap((step) => same(survey.step(rank, step).calls.flatMap((call) => call.runs))[0] ?? []);
  return [...runs, run].map((one) => ({ label: `step ${one.call.step.number}`, run: one }));
}

async function overSteps(survey: Survey, spot: Spot, position: number | undefined): Promise<Growth[]> {
  const points = [];
  for (const { label, run } of runsUpTo(survey, spot.run)) {
    // A loop's operand may have no file. It is then the result of the turn before.
    const reading =
      position === undefined ? run.output({ node: spot.node, slot: 0 }) : run.operand(spot.node, position);
    if (position !== undefined || run !== spot.run)
      points.push({ label, magnitude: await magnitudeOf(survey, reading) });
  }
  return rise('steps', points, 3, 2);
}

export async function growthOf(survey: Survey, spot: Spot): Promise<Growth[]> {
  const first = await largestOperand(survey, spot);
  const points: Point[] = [];
  for (let operand = first, hops = 0; operand && hops < MOST_OPERATORS; hops++) {
    const { source, magnitude } = operand;
    if (magnitude > 2 * (points[0]?.magnitude ?? Infinity)) break;
    // Of several operators that pass the same size on, the first made it.
    if (magnitude === points[0]?.magnitude) points.shift();
    points.unshift({ label: mention(linkOf(survey.program, source)), magnitude });
    operand = await largestOperand(survey, source);
  }
  return [...(await overSteps(survey, spot, first?.position)), ...rise('operators', points, 2, 10)];
}
