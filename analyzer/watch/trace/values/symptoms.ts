/** Finds the bad values of a call that do harm. */
import { type Graph, isOperator, mayBeAlike, type NodeKind, type Port, typeOf } from '../../../run/graph';
import type { CompiledCall, GraphRun } from '../../../run/run';
import { saturationOf } from '../../../tensor/saturation';
import { elementCount } from '../../../tensor/types';
import { looksSame, NAN } from './health';
import { weightIn } from '../search/history';
import { examineOperands } from './operands';
import type { Outcome } from './outcome';
import { isStalled, skippedGradients } from './skipped-steps';
import { swallowedIn } from './swallowed';
import { canBeBad, lacksEdges, mayMatch, resultsOf, type Spot, spotAt, valuesIn, writesIn, writtenBy } from './spots';
import type { Survey } from './survey';

const portsOfKind = ({ nodes }: Graph, kind: NodeKind): Port[] =>
  nodes.filter((node) => node.kind === kind).flatMap((node) => node.outputs.map((_, slot) => ({ node, slot })));

const ofKind = (run: GraphRun, kind: NodeKind): Spot[] => portsOfKind(run.graph, kind).map((port) => spotAt(run, port));

/** A branch takes a weight as a carried reference. */
const updatesWeight = ({ node, target }: Spot): boolean =>
  target?.node.kind === 'weight' || (target?.node.kind === 'carried' && node.pass === 'optimizer');

/** An optimizer's state may leave no file. It does harm only through the weight, so a recorded weight stands for it. */
function isUnrecordedState(spot: Spot): boolean {
  const [weight] = writtenBy(spot);
  const { unread } = spot.health ?? {};
  return spot.node.pass === 'optimizer' && unread !== undefined && !unread.damaged && !weight?.health?.unread;
}

/** Whether the weights are finite in the next run of the graph, in a run that does train them. */
async function weightsSurvive(survey: Survey, { run }: Spot): Promise<boolean> {
  const runsGraph = ({ runs }: CompiledCall): boolean => runs.some(({ graph }) => graph === run.graph);
  const weights = run.call.runs.flatMap((one) => ofKind(one, 'weight')).filter(canBeBad);
  const next = [...survey.callsAround(run.call, 1, 2)].find(runsGraph);
  if (!next) return false;
  const later = weights.flatMap((weight) => weightIn(next, weight) ?? []);
  await survey.examine([...weights, ...later]);
  const wasBad = new Set(weights.filter(({ health }) => health?.kinds).map(({ node }) => node.name));
  if (later.some(({ health, node }) => health?.unread ?? (health?.kinds && !wasBad.has(node.name)))) return false;
  const { rank } = run.call.step;
  const ends = [...rank.stepNumbers().slice(0, 1), ...rank.stepNumbers().slice(-2)];
  const distant = ends.flatMap((number) => survey.step(rank, number).calls);
  const differs = (weight: Spot, other?: Spot): boolean =>
    other !== undefined && other.read().kind !== 'missing' && !looksSame(weight.read(), other.read());
  const isTrained = (weight: Spot): boolean => writesIn(run.call).every(({ target }) => target?.node !== weight.node);
  return weights.filter(isTrained).some((weight) => distant.some((call) => differs(weight, weightIn(call, weight))));
}

/** Whether a later graph of the call was given the value, or may have been. */
async function isHandedOn(survey: Survey, spot: Spot): Promise<boolean> {
  const { runs } = spot.run.call;
  const later = runs.slice(runs.indexOf(spot.run) + 1).flatMap((run) => ofKind(run, 'carried'));
  for (const carried of later.filter((candidate) => mayMatch(candidate, spot))) {
    if ((await survey.health(carried)).unread ?? looksSame(carried.read(), spot.read())) return true;
  }
  return false;
}

/** Whether a branch that the call did not take has a use for such a value. */
function fitsOtherBranch(spot: Spot): boolean {
  const { runs, step } = spot.run.call;
  const untaken = step.rank.graphs().filter((graph) => runs.every((run) => run.graph !== graph));
  const uses = untaken.flatMap((graph) => portsOfKind(graph, 'carried'));
  return uses.some((port) => mayBeAlike(typeOf(port), spot.type));
}

/** Control flow splits a call into graphs, and nothing records which of their results the call returns. */
async function outcomeOfResult(survey: Survey, spot: Spot): Promise<Outcome | undefined> {
  const isLast = spot.run === spot.run.call.runs.at(-1);
  const isGradient = spot.node.pass !== 'forward';
  if (spot.health?.unread) return isLast && spot.node.kind !== 'carried' ? { spot, kind: 'output' } : undefined;
  const mayBeLoss = !isGradient && elementCount(spot.type.shape ?? []) === 1;
  if (!isLast && !mayBeLoss) {
    if (await isHandedOn(survey, spot)) return undefined;
    if (fitsOtherBranch(spot)) {
      const doubt = 'The dump does not say whether the call returned this value, or dropped it with a branch.';
      return isGradient ? { spot, kind: 'skipped' } : { spot, kind: 'output', doubt };
    }
  }
  if (!isGradient) return { spot, kind: 'output' };
  return { spot, kind: (await weightsSurvive(survey, spot)) ? 'skipped' : 'gradient' };
}

/** The overflows that the device clamped. They do harm although nothing after them need look bad. A mask is none. */
async function clampedIn(survey: Survey, call: CompiledCall): Promise<Outcome[]> {
  const doubt = 'The device clamped the overflow, so the values after it may be finite and yet wrong.';
  const outcomes: Outcome[] = [];
  for (const spot of call.step.rank.maySaturate ? await survey.badAmong(valuesIn(call)) : []) {
    const { spread, formula } = survey.arithmetic(spot.node);
    if (!spot.health?.isClamped || !isOperator(spot.node) || spread === 'copies' || formula === 'select') continue;
    const limit = saturationOf(spot.read()) ?? Infinity;
    const isGiven =
      spot.node.operands.some(({ node }) => Math.abs(Number(node.literal)) >= limit) && formula !== 'cast';
    const operands = await examineOperands(survey, spot);
    const takesTensor = operands.some(({ isConstant }) => !isConstant) || lacksEdges(spot.run);
    if (!isGiven && takesTensor && operands.every(({ health }) => !health.kinds))
      outcomes.push({ spot, kind: 'output', doubt });
  }
  return outcomes;
}

/** The constants that a call returns hold what the compiler worked out itself. A mask of infinities is no fault. */
async function foldedIn(survey: Survey, call: CompiledCall): Promise<Outcome[]> {
  const constants = call.runs
    .slice(-1)
    .flatMap(resultsOf)
    .filter(({ node }) => node.kind === 'constant');
  const isScalar = ({ type }: Spot): boolean => elementCount(type.shape ?? []) === 1;
  const bad = (await survey.badAmong(constants)).filter((spot) => spot.health!.kinds & NAN || isScalar(spot));
  return bad.map((spot) => ({ spot, kind: 'output' }));
}

/** A weight may hold a mask of infinities, or the start of a running minimum, but no NaN. */
async function brokenWeights(survey: Survey, call: CompiledCall): Promise<Outcome[]> {
  const weights = await survey.badAmong(call.runs.flatMap((run) => ofKind(run, 'weight')).filter(canBeBad));
  return weights.filter(({ health }) => health!.kinds & NAN).map((spot) => ({ spot, kind: 'held', kinds: NAN }));
}

/** What the call returns, and the weights that it updates. */
async function leaving(survey: Survey, call: CompiledCall): Promise<Outcome[]> {
  const isMade = ({ node }: Spot): boolean => node.kind !== 'constant' && node.kind !== 'weight';
  const results = call.runs.flatMap(resultsOf).filter(isMade);
  const writes = writesIn(call).filter(canBeBad).filter(updatesWeight);
  // Only a weight's last update outlives the call.
  const updates = [...new Map(writes.map((spot) => [spot.target?.node.name, spot])).values()];
  await survey.examine([...results, ...updates]);
  const isSuspect = ({ health }: Spot): boolean => Boolean(health?.unread ?? health?.kinds);
  const outcomes: Outcome[] = updates
    .filter((spot) => isSuspect(spot) && !isUnrecordedState(spot))
    .map((spot) => ({ spot, kind: 'weight' }));
  for (const spot of results.filter(isSuspect)) {
    const outcome = await outcomeOfResult(survey, spot);
    if (outcome) outcomes.push(outcome);
  }
  return outcomes;
}

export async function outcomesOf(survey: Survey, call: CompiledCall): Promise<Outcome[]> {
  const outcomes = [];
  for (const find of [leaving, foldedIn, brokenWeights, clampedIn]) outcomes.push(...(await find(survey, call)));
  const tested = await skippedGradients(survey, call);
  const swallowed = await swallowedIn(survey, call);
  // Nothing that a skipped step makes of its gradients is used.
  outcomes.push(...swallowed.filter(({ spot }) => tested.length === 0 || spot.node.pass === 'forward'));
  const kind = tested.length > 0 && (await isStalled(survey, call.step)) ? 'stalled' : 'skipped';
  outcomes.push(...tested.map((spot): Outcome => ({ spot, kind })));
  const loose = call.runs.some(lacksEdges) ? await survey.badAmong(valuesIn(call)) : [];
  const doubt = 'Without the graph, the dump does not show whether it reaches an output or a weight.';
  return [...outcomes, ...loose.map((spot): Outcome => ({ spot, kind: 'output', doubt }))];
}
