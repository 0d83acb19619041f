/** The size of each layer's gradient and update in one step. */
import { UserError } from '../../analyzer/common/errors';
import { runsOf } from '../../analyzer/replay/lookup';
import { groupBy } from '../../analyzer/common/collections';
import type { GraphNode } from '../../analyzer/run/graph';
import type { GraphRun, Step } from '../../analyzer/run/run';
import { portValue } from '../../analyzer/source';
import { elementCount, knownFacts, measureChange, missing, type Reading, statistics } from '../../analyzer/tensor';
import { readingOf } from '../tensor/routes';
import { measure, present } from './measure';
import type { Layer } from '../../protocol/adapter/timeline';

/** The same as in the watch conditions on a weight's change. */
const EPSILON = 1e-9;

interface Weight {
  readonly run: GraphRun;
  readonly node: GraphNode;
}

const firstForwardUse = ({ consumers }: GraphNode): number =>
  Math.min(...consumers.filter(({ pass }) => pass === 'forward').map(({ index }) => index));

const isUpdated = ({ node }: Weight): boolean =>
  node.consumers.some(
    ({ pass, overwrites, operands }) => pass === 'optimizer' && overwrites.some((i) => operands[i]?.node === node),
  );

function gradientOf({ run, node }: Weight): Reading {
  const weight = portValue(run, { node, slot: 0 });
  const gradient = weight.kind === 'tensor' ? weight.gradient?.() : undefined;
  return (gradient && readingOf(gradient)) ?? missing('no gradient is known for it');
}

const weightsIn = (step: Step): Weight[] =>
  runsOf(step).flatMap((run) => run.graph.nodes.filter(({ kind }) => kind === 'weight').map((node) => ({ run, node })));

/** Each weight that the forward pass reads and training changes. Running statistics and moments are not among them. */
function trainedWeights(step: Step): Weight[] {
  const all = weightsIn(step);
  const uses = groupBy(all, ({ node }) => node.name);
  const runs = runsOf(step);
  const read = all
    .filter(({ run, node }) => firstForwardUse(node) < Infinity || run.graph.results.some((port) => port.node === node))
    .map(({ run, node }) => ({ name: node.name, turn: runs.indexOf(run), order: firstForwardUse(node) }))
    .sort((a, b) => a.turn - b.turn || a.order - b.order);
  return [...new Set(read.map(({ name }) => name))].flatMap((name) => {
    const namesakes = uses.get(name) ?? [];
    return namesakes.find(isUpdated) ?? namesakes.find((weight) => gradientOf(weight).kind !== 'missing') ?? [];
  });
}

/** An optimizer outside the graph leaves its work to be seen at the start of the next step. */
function valueAfter(weight: Weight): Reading {
  if (isUpdated(weight)) return weight.run.updated(weight.node);
  const { rank, number } = weight.run.call.step;
  const later = rank.stepNumbers().includes(number + 1) ? weightsIn(rank.step(number + 1)) : [];
  const next = later.find(({ node }) => node.name === weight.node.name);
  if (next) return next.run.output({ node: next.node, slot: 0 });
  return missing('the update happens outside the graph, and the next step does not show it');
}

async function gradientSize(weights: readonly Weight[]): Promise<number> {
  let [squares, total] = [0, 0];
  for (const weight of weights) {
    const gradient = present(gradientOf(weight));
    const known = await statistics(gradient);
    if (known.nanCount || known.hasNonFinite) return NaN;
    const norm = known.positiveInfCount || known.negativeInfCount ? Infinity : known.l2Norm;
    if (norm === undefined) throw new UserError('Only statistics were dumped, and the norm is not among them.');
    if (knownFacts(gradient).count === undefined) throw new UserError('The dump does not give its size.');
    squares += norm ** 2;
    total += known.count;
  }
  return Math.sqrt(squares / total);
}

async function updateRatio(weights: readonly Weight[]): Promise<number> {
  let [change, size, total] = [0, 0, 0];
  for (const weight of weights) {
    const before = present(weight.run.output({ node: weight.node, slot: 0 }));
    const { meanAbsDifference, previousAbsMean } = await measureChange(present(valueAfter(weight)), before);
    const count = elementCount(before.shape);
    change += meanAbsDifference * count;
    size += previousAbsMean * count;
    total += count;
  }
  return change / total / (size / total + EPSILON);
}

export async function layersOf(step: Step): Promise<Layer[]> {
  const layers: Layer[] = [];
  for (const [name, weights] of groupBy(trainedWeights(step), ({ node }) => node.name.replace(/\.[^.]*$/, ''))) {
    const gradient = await measure(() => gradientSize(weights));
    layers.push({ name, gradient, update: await measure(() => updateRatio(weights)) });
  }
  return layers;
}
