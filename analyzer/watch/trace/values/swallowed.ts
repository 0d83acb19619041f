/**
 * Finds the operators that make ordinary numbers of a NaN or Inf. That changes the result, unless the program throws
 * the value away on purpose.
 */
import { memoised } from '../../../common/collections';
import type { Formula } from '../../../run/arithmetic';
import { type Graph, type GraphNode, isOperator } from '../../../run/graph';
import type { CompiledCall, Launch } from '../../../run/run';
import { elementCount } from '../../../tensor/types';
import { eachBadElement, lookupOf } from './elements';
import { ANY, INF, isDense, type Kinds, MINUS_INF, NAN, PLUS_INF } from './health';
import { type ExaminedOperand, examineOperands, operandsOf } from './operands';
import type { Outcome } from './outcome';
import { type Spot, spotAt, valuesIn, valuesOf } from './spots';
import type { Survey } from './survey';

/** What each formula is meant to take and not pass on. */
const DISCARDS: Partial<Record<Formula, Kinds>> = {
  select: ANY,
  gate: ANY,
  test: ANY,
  replace: ANY,
  shape: ANY,
  assign: ANY,
  clamp: INF,
  maximum: MINUS_INF,
  minimum: PLUS_INF,
  exp: MINUS_INF,
  softmax: MINUS_INF,
  'log-softmax': MINUS_INF,
  'with-softmax': MINUS_INF,
  'sparse-cross-entropy': MINUS_INF,
  ctc: MINUS_INF,
};

/** The nodes that a result or an update depends on. A lone truth value may steer control flow, which no edge shows. */
const liveNodes = memoised((graph: Graph): ReadonlySet<GraphNode> => {
  const steers = ({ consumers, outputs: [type] }: GraphNode): boolean =>
    consumers.length === 0 && type?.dtype === 'bool' && elementCount(type.shape ?? []) === 1;
  const live = new Set(graph.results.map(({ node }) => node));
  for (const node of graph.nodes) if (node.overwrites.length > 0 || steers(node)) live.add(node);
  for (const node of live) for (const port of [...node.operands, ...(node.mayHold ?? [])]) live.add(port.node);
  return live;
});

/** Whether all the infinities of a value go back to constants, as those of a mask do. */
async function isWrittenInfinity(survey: Survey, start: Spot): Promise<boolean> {
  const seen = new Set([start]);
  for (const spot of seen) {
    if (spot.node.kind === 'constant') continue;
    if (!isOperator(spot.node)) return false;
    const sources = await survey.badAmong(operandsOf(survey, spot).flatMap((operand) => operand.sources));
    if (sources.length === 0) return false;
    for (const source of sources) seen.add(source);
  }
  return true;
}

/** As in `1 / (1 + exp(x))`, whose limit is right where the exponential overflows. */
function isLogistic(survey: Survey, divisor: GraphNode): boolean {
  const formulaOf = (node: GraphNode) => survey.arithmetic(node).formula;
  return formulaOf(divisor) === 'add' && divisor.operands.some(({ node }) => formulaOf(node) === 'exp');
}

/** Whether a comparison is a test for NaN or Inf in other words, or only picks the branch that lacks the value. */
function isGuard(survey: Survey, node: GraphNode, operands: readonly ExaminedOperand[], value: GraphNode): boolean {
  const [left, right] = node.operands;
  if (left?.node === right?.node || operands.some(({ isConstant, health }) => isConstant && health.kinds)) return true;
  const conditions = new Set([node]);
  for (const { consumers } of conditions) {
    for (const user of consumers) {
      const picks = survey.arithmetic(user).formula === 'select';
      if (picks && user.operands.some((port) => port.node === value)) return true;
      if (!picks && user.outputs[0]?.dtype === 'bool') conditions.add(user);
    }
  }
  return false;
}

/** Whether the `where` that follows an elementwise operator picks the other branch at each of the bad elements. */
async function isLeftUnpicked(survey: Survey, { run, node }: Launch, bad: Spot): Promise<boolean> {
  const reading = bad.read();
  const keepsPlaces = (one: GraphNode): boolean =>
    survey.arithmetic(one).spread === 'elementwise' &&
    one.overwrites.length === 0 &&
    !run.graph.results.some((port) => port.node === one) &&
    isDense(reading) &&
    elementCount(one.outputs[0]?.shape ?? [0]) === elementCount(reading.shape);
  const changed = new Set([node]);
  for (const maker of changed) {
    if (!isDense(reading) || !keepsPlaces(maker)) return false;
    for (const user of maker.consumers.filter((one) => one.pass === node.pass && liveNodes(run.graph).has(one))) {
      const { formula, operands: [condition = 0, whenTrue = 1] = [] } = survey.arithmetic(user);
      if (formula !== 'select' || user.operands[condition]?.node === maker) {
        changed.add(user);
        continue;
      }
      const holds = lookupOf(operandsOf(survey, { run, node: user })[condition]!, reading.shape);
      const isTrueBranch = user.operands[whenTrue]?.node === maker;
      let isPicked = !holds;
      await eachBadElement(reading, survey.signal, (index) => (isPicked ||= Boolean(holds?.(index)) === isTrueBranch));
      if (isPicked) return false;
    }
  }
  return changed.size > 1 || node.consumers.length > 0;
}

/** The kinds of a bad operand that an operator swallows, and not on purpose. */
async function swallowedKinds(survey: Survey, launch: Launch, bad: Spot, kept: Kinds): Promise<Kinds> {
  const { spread, formula } = survey.arithmetic(launch.node);
  // A slice or a gather is there to leave elements behind.
  const meant = (formula && DISCARDS[formula]) ?? (spread === 'copies' ? ANY : 0);
  const lost = bad.health!.kinds & ~meant & (kept & NAN ? 0 : kept ? NAN : ANY);
  if (!lost || (bad.health?.isVague && (meant || kept))) return 0;
  if (formula === 'compare' && isGuard(survey, launch.node, await examineOperands(survey, launch), bad.node)) return 0;
  if (!(lost & NAN) && formula !== 'cast') {
    const divides = formula === 'divide' || formula === 'reciprocal';
    if ((divides && isLogistic(survey, bad.node)) || (await isWrittenInfinity(survey, bad))) return 0;
  }
  return (await isLeftUnpicked(survey, launch, bad)) ? 0 : lost;
}

/** The operators that read a value. Those that differentiate a forward one only repeat what the forward pass chose. */
function readersOf(survey: Survey, bad: Spot): Launch[] {
  const { run, node, target } = bad;
  const isForward = node.pass === 'forward';
  return (target?.node ?? node).consumers
    .filter((user) => isOperator(user) && liveNodes(run.graph).has(user) && !(isForward && user.pass === 'backward'))
    .map((user) => ({ run, node: user }))
    .filter((reader) => operandsOf(survey, reader).some(({ sources }) => sources.includes(bad)));
}

export async function swallowedIn(survey: Survey, call: CompiledCall): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const spot of await survey.badAmong(valuesIn(call))) {
    // A clamped overflow is a finite number to the operators that read it, and is judged where it is made.
    for (const reader of spot.health?.isClamped ? [] : readersOf(survey, spot)) {
      const results = valuesOf(reader);
      await survey.examine(results);
      if (results.some(({ health }) => health?.unread)) continue;
      const main = spotAt(reader.run, { node: reader.node, slot: 0 });
      const made = results.includes(main) ? [main] : results;
      const kept = made.reduce((kinds, { health }) => kinds | health!.kinds, 0);
      const kinds = await swallowedKinds(survey, reader, spot, kept);
      if (kinds) outcomes.push({ spot, kind: 'swallowed', kinds, by: reader });
    }
  }
  return outcomes;
}
