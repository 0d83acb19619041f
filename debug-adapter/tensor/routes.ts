/** Finds the same tensor in any step or rank. Where its code did not run in the same way, the answer says so. */
import { framesAt, type Frame } from '../../analyzer/replay/frame';
import { runsOf } from '../../analyzer/replay/lookup';
import { signatureOf, StepPlan, turnsOf } from '../../analyzer/replay/position';
import type { GraphRun, Step } from '../../analyzer/run/run';
import { portValue, type Program } from '../../analyzer/source';
import { elementCount, missing, tensorValue } from '../../analyzer/tensor';
import type { Reading, Shape, Value } from '../../analyzer/tensor';
import { comparerOf } from '../../analyzer/watch/compare';
import { valueOf } from '../hover';
import { readTensor } from '../panel/details';
import type { LineAddress, NodeTensor, Route } from '../../protocol/adapter/tensor';

/** Ranks may run different graphs under one number, so the graph's size and the node's name are part of this. */
const nodeSignature = ({ graph }: GraphRun, node: number): string =>
  [graph.id, graph.nodes.length, graph.nodes[node]?.name].join();

export function nodeRoute(run: GraphRun, tensor: NodeTensor, shape?: Shape): Route {
  const turn = runsOf(run.call.step)
    .filter(({ graph }) => graph === run.graph)
    .indexOf(run);
  return { kind: 'node', signature: nodeSignature(run, tensor.node), turn, tensor, shape };
}

export function lineAddress({ position, visit }: Frame): LineAddress {
  const { plan, index, moment, kernel } = position;
  const signature = signatureOf(plan.moments[index] ?? moment);
  return {
    signature,
    turn: turnsOf(plan, signature).indexOf(index),
    depth: framesAt(position).findIndex((frame) => frame.visit === visit),
    kernel: kernel === undefined ? undefined : moment.launches[0]?.node.name,
  };
}

function frameAt(program: Program, step: Step, { signature, turn, depth, kernel }: LineAddress): Frame | undefined {
  const plan = new StepPlan(program, step);
  const index = turnsOf(plan, signature)[turn] ?? -1;
  const position =
    kernel === undefined
      ? plan.at(index)
      : plan.kernels().find((each) => each.index === index && each.moment.launches[0]?.node.name === kernel);
  return position && framesAt(position)[depth];
}

/** A Python number counts as a tensor without dimensions. */
export function readingOf(value: Value): Reading | undefined {
  if (value.kind === 'tensor') return value.read();
  if (value.kind !== 'constant' || typeof value.value !== 'number') return value.kind === 'missing' ? value : undefined;
  return { kind: 'inline', dtype: 'float64', shape: [], bytes: new Uint8Array(Float64Array.of(value.value).buffer) };
}

const runOf = (step: Step, { signature, turn, tensor }: Route & { kind: 'node' }): GraphRun | undefined =>
  runsOf(step).filter((each) => nodeSignature(each, tensor.node) === signature)[turn];

function nodeValue(step: Step, route: Route & { kind: 'node' }): Value | undefined {
  const { tensor, shape } = route;
  const run = runOf(step, route);
  const reading = run && readTensor(run, tensor);
  if (!reading || reading.kind === 'missing') return reading;
  return tensorValue(shape && elementCount(shape) === elementCount(reading.shape) ? { ...reading, shape } : reading);
}

async function lineValue(program: Program, step: Step, route: Extract<Route, { line: LineAddress }>) {
  const frame = frameAt(program, step, route.line);
  if (route.kind === 'expression') return frame && valueOf(frame, route.expression, route.file);
  return route.name === 'return' ? frame?.visit?.returned() : frame?.visit?.after.lookup(route.name);
}

export const DID_NOT_RUN = 'its code did not run here, or ran fewer times';

/** Gives nothing where the tensor's code did not run. */
export async function follow(program: Program, step: Step, route: Route): Promise<Reading | undefined> {
  if (route.kind === 'once') return missing('it cannot be followed to another step or rank');
  const value = route.kind === 'node' ? nodeValue(step, route) : await lineValue(program, step, route);
  return value && (readingOf(value) ?? missing('it is not a tensor here'));
}

/** What the baseline had in the tensor's place. */
export async function followInBaseline(program: Program, step: Step, route: Route): Promise<Reading | undefined> {
  const comparer = comparerOf(program);
  if (route.kind === 'once' || (route.kind === 'node' && route.tensor.side === 'updated')) {
    return missing('only a variable, a result or a weight at the start of the step is paired with the baseline');
  }
  if (route.kind !== 'node') {
    const value = await lineValue(program, step, route);
    return value && readingOf(value.kind === 'missing' ? value : comparer.baselineOf(value));
  }
  const { side, index } = route.tensor;
  const run = runOf(step, route);
  const node = run?.graph.nodes[route.tensor.node];
  const port = node && (side === 'input' ? node.operands[index] : { node, slot: index });
  return run && port && readingOf(comparer.baselineOf(portValue(run, port, route.shape)));
}
