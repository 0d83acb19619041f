/** Follows a weight or an argument that was bad when its call began into the calls before. */
import type { CompiledCall, GraphRun } from '../../../run/run';
import { undumpedSteps } from '../../../run/unseen';
import { ANY, examine, looksSame } from '../values/health';
import { holdsValues, mayMatch, resultsOf, type Spot, spotAt, valuesBefore, writesTo } from '../values/spots';
import type { Survey } from '../values/survey';
import type { Causes } from './cause';

/** With several compiled functions taking turns, a weight is absent from some steps. */
const STEPS_WITHOUT_WEIGHT = 4;

const inherited = (spots: readonly Spot[], gap?: string): Causes => ({
  causes: spots.map((spot) => ({ spot, kinds: ANY, gap })),
  fresh: false,
});

/** The weight of the same name, as the call found it. */
export function weightIn(call: CompiledCall, { node: { name } }: Spot): Spot | undefined {
  for (const run of call.runs) {
    const node = run.graph.nodes.find((other) => other.kind === 'weight' && other.name === name);
    if (node) return spotAt(run, { node, slot: 0 });
  }
  return undefined;
}

async function endsBad(survey: Survey, { run, node }: Spot): Promise<boolean> {
  const [health] = await examine([run.updated(node)], survey.signal);
  return Boolean(health?.kinds);
}

function previousUse(survey: Survey, weight: Spot): Spot | undefined {
  for (const call of survey.callsAround(weight.run.call, -1, STEPS_WITHOUT_WEIGHT)) {
    const use = weightIn(call, weight);
    if (use) return use;
  }
  return undefined;
}

/** The call that left a weight bad, given a later one that did. Bisection finds it, since a broken weight stays so. */
async function firstBadUse(survey: Survey, known: Spot): Promise<Spot> {
  const { rank, number } = known.run.call.step;
  const numbers = rank.stepNumbers();
  let use = known;
  for (let low = 0, high = numbers.indexOf(number); low < high;) {
    const middle = (low + high) >>> 1;
    const nearby = numbers.slice(middle, Math.min(high, middle + STEPS_WITHOUT_WEIGHT));
    let probe: Spot | undefined;
    for (const step of nearby)
      probe ??= survey.step(rank, step).calls.flatMap((call) => weightIn(call, known) ?? [])[0];
    if (probe && (await endsBad(survey, probe))) [use, high] = [probe, middle];
    else low = middle + 1;
  }
  for (let before; (before = previousUse(survey, use)) && (await endsBad(survey, before));) use = before;
  return use;
}

/** The last few calls before one, provided that no undumped step lies between. */
const recentCalls = (survey: Survey, call: CompiledCall): CompiledCall[] =>
  [...survey.callsAround(call, -1, 1)].filter(({ step }) => step.number >= call.step.number - 1);

/** The bad values that those returned. */
async function returnedBefore(survey: Survey, { run }: Spot): Promise<Spot[]> {
  // Python can pass on any result of an eager operator. TensorFlow does not say what a gradient's function returns.
  const mayGiveAny = ({ graph, call }: GraphRun): boolean =>
    graph.isEager ||
    (graph.results.length === 0 && call.runs.length === 1 && graph.nodes.some(({ pass }) => pass === 'backward'));
  const given = (one: GraphRun): Spot[] => (mayGiveAny(one) ? valuesBefore(one) : resultsOf(one));
  return survey.badAmong(recentCalls(survey, run.call).flatMap(({ runs }) => runs.flatMap(given)));
}

async function causesOfArgument(survey: Survey, input: Spot): Promise<Causes> {
  const same = (await returnedBefore(survey, input)).find((result) => looksSame(result.read(), input.read()));
  if (same) return inherited([same]);
  const [before] = survey.callsAround(input.run.call, -1, 0);
  const unseen = before?.runs.filter((run) => !holdsValues(run)) ?? [];
  const entered = await survey.badAmong(unseen.flatMap((run) => valuesBefore(run)));
  if (entered.length > 0) {
    return inherited(
      entered,
      `The path presumably runs through ${unseen[0]?.graph.name}, whose values the dump lacks.`,
    );
  }
  if (unseen.length > 0) {
    const gap = `The dump lacks the values of ${unseen[0]!.graph.name}, which ran just before. The origin may lie there.`;
    return { causes: [], fresh: true, entry: 'No operator in the dump made it', gap };
  }
  if (input.run.graph.eager && input.node.position === undefined)
    return { causes: [], fresh: true, entry: 'No recorded operator made it' };
  const eager = survey.program.run.recording?.eager;
  const gap = eager && `Eager code, such as that at ${eager}, may have made it, and leaves no values.`;
  return { causes: [], fresh: true, entry: 'It came in with the input data, and no compiled operator made it', gap };
}

/** A weight that the call before, if there is one, left good. */
async function causesOfBrokenWeight(survey: Survey, weight: Spot, before?: Spot): Promise<Causes> {
  const gradients = (await returnedBefore(survey, weight)).filter(({ node }) => node.pass !== 'forward');
  const own = gradients.filter((gradient) => mayMatch(gradient, weight));
  if (gradients.length > 0) {
    const gap = `Code outside the graph changed ${weight.node.name}, presumably with the bad gradient that was returned.`;
    return inherited(own.length > 0 ? own : gradients, gap);
  }
  const { rank, number } = weight.run.call.step;
  const last = before?.run.call.step.number;
  const undumped = undumpedSteps(rank, last === undefined ? 0 : last + 1, number);
  const wasGood = last === number ? 'The call before saw it finite' : `It was finite at the end of step ${last}`;
  const fresh = (entry: string, gap?: string): Causes => ({ causes: [], fresh: true, entry, gap });
  if (undumped) {
    return fresh(before ? wasGood : 'No earlier step records it', `${undumped}. The origin may lie in that gap.`);
  }
  if (!before) return fresh('It came in with the initial weights');
  const recorded = before.run.recorded && spotAt(before.run.recorded, { node: before.node, slot: 0 });
  if (recorded && (await endsBad(survey, recorded))) {
    const gap = `Step ${number} is as it was recorded, so it still starts from the recorded weight.`;
    return fresh(`With the what-if values, step ${last} leaves it finite`, gap);
  }
  return fresh(wasGood, 'Code outside the graph changed the weight, and the origin may lie there.');
}

/** A call may start from a tuple of eager values, or, if it differentiates an earlier one, from that one's and an eager gradient. */
export async function causesOfIncoming(survey: Survey, carried: Spot): Promise<Causes> {
  const earlier = recentCalls(survey, carried.run.call).flatMap(({ runs }) => runs);
  const bad = await survey.badAmong(earlier.flatMap((run) => valuesBefore(run)));
  const same = bad.find((value) => looksSame(value.read(), carried.read()));
  if (same) return inherited([same]);
  const eager = survey.program.run.recording?.eager;
  const gap = `Eager code${eager ? `, such as that at ${eager},` : ''} leaves no values. The origin lies there.`;
  return { causes: [], fresh: true, entry: 'It came in from eager code, and no compiled operator made it', gap };
}

export async function causesAcrossCalls(survey: Survey, spot: Spot, near: boolean): Promise<Causes> {
  if (spot.node.kind === 'constant') return { causes: [], fresh: true };
  if (spot.node.kind !== 'weight') return causesOfArgument(survey, spot);
  const first = weightIn(spot.run.call, spot)!;
  if (first !== spot) return inherited([first]);
  const before = previousUse(survey, spot);
  if (!before || !(await endsBad(survey, before))) return causesOfBrokenWeight(survey, spot, before);
  if (near) return inherited([]);
  const use = await firstBadUse(survey, before);
  if ((await survey.health(use)).kinds) return inherited([use]);
  const [write] = await survey.badAmong(writesTo(use.run.call, use.node));
  if (write) return inherited([write]);
  const { number } = use.run.call.step;
  const gap = `The dump does not show which operator wrote it in step ${number}. The origin lies in or before that step.`;
  return { causes: [], fresh: true, entry: `It went bad in step ${number}`, gap };
}
