/** Says which tensors of a reference a script is given. `recorder/graphstep_recorder/eager/feed.py` follows the plan. */
import { type GraphNode, isOperator, type LayerCall, type Port, typeOf } from '../../run/graph';
import type { GraphRun, Run, Step } from '../../run/run';
import { elementCount, type Reading } from '../../tensor/types';
import {
  callsOf,
  dropoutsIn,
  flattenedImages,
  gradientOf,
  type Layout,
  mainWeight,
  type Pairing,
  runsOf,
  unitsOf,
} from '../../watch/port';

/** So many steps show a fault in the optimizer's state, such as its momentum. */
export const ISOLATED_STEPS = 3;

/** A weight of the reference, by the name of the script's. */
export type WeightSources = ReadonlyMap<string, { readonly name: string; readonly layout?: Layout }>;

function sourceOf(reading: Reading, layout?: Layout): object | undefined {
  if (reading.kind === 'missing' || reading.kind === 'summary' || (reading.kind === 'stored' && reading.tiling))
    return undefined;
  const stored = (reading.kind === 'stored' && reading.storedAs) || reading.dtype;
  const type = stored === 'bfloat16' ? { dtype: 'uint16', isBfloat: true } : { dtype: stored };
  const place =
    reading.kind === 'stored'
      ? { file: reading.file, offset: reading.offset }
      : { bytes: Buffer.from(reading.bytes).toString('base64') };
  return { ...place, ...type, shape: reading.shape, ...layout };
}

/** What the networks and losses are given first, and then the other data that the step reads. */
function batchOf(run: GraphRun): Port[] {
  const { nodes, eager } = run.graph;
  // Eager code may have prepared the data. What counts is what it had made of them when the first call began.
  const start = Math.min(
    ...(eager?.layers.flatMap((layer) => layer.nodes.slice(0, 1).map(({ index }) => index)) ?? []),
  );
  const isData = (node: GraphNode) =>
    node.kind === 'input' || (node.index < start && start < Infinity && isOperator(node) && !trained.has(node));
  const isRead = ({ consumers }: GraphNode) =>
    consumers.some(({ pass, index }) => pass === 'forward' && (index >= start || start === Infinity));
  const trained = new Set<GraphNode>();
  for (const node of nodes)
    if (node.kind === 'weight' || node.operands.some((port) => trained.has(port.node))) trained.add(node);
  const inputs = nodes.filter((node) => node.pass === 'forward' && isData(node) && isRead(node));
  const given = eager?.layers.flatMap(({ parent, isOptimizer, inputs }) => (parent || isOptimizer ? [] : inputs)) ?? [];
  const ports = [
    ...given.filter(({ node }) => !trained.has(node)),
    ...(eager ? inputs : inputs.toSorted((a, b) => (a.position ?? 0) - (b.position ?? 0))).map((node) => ({
      node,
      slot: 0,
    })),
  ];
  return ports.filter((port, i) => ports.findIndex(({ node }) => node === port.node) === i);
}

const batchIn = (step: Step): object[] =>
  runsOf(step).flatMap((run) => batchOf(run).flatMap((port) => sourceOf(run.output(port)) ?? []));

function perWeight(step: Step, sources: WeightSources, read: (run: GraphRun, node: GraphNode) => Reading): object {
  const uses = runsOf(step).flatMap((run) =>
    run.graph.nodes.filter(({ kind }) => kind === 'weight').map((node) => ({ run, node })),
  );
  const first = new Map(uses.toReversed().map((use) => [use.node.name, use]));
  return Object.fromEntries(
    [...sources].map(([own, { name, layout }]) => {
      const use = first.get(name);
      return [own, use && sourceOf(read(use.run, use.node), layout)];
    }),
  );
}

const weightsIn = (step: Step, sources: WeightSources) =>
  perWeight(step, sources, (run, node) => run.output({ node, slot: 0 }));

export function feedPlan({ ranks: [rank] }: Run, sources: WeightSources, isChannelsLast: boolean): object {
  const steps = rank!.stepNumbers().map((number) => {
    const step = rank!.step(number);
    return [number, { batch: batchIn(step), weights: number === 0 ? weightsIn(step, sources) : undefined }] as const;
  });
  return { isChannelsLast, steps: Object.fromEntries(steps) };
}

/** A dense or convolutional layer may apply one itself. */
function hasActivation(run: GraphRun, call: LayerCall): boolean {
  const setting = run.call.trace?.()?.layers?.get(call)?.settings?.().get('activation');
  return (
    setting !== undefined && !(setting.kind === 'constant' && (setting.value === null || setting.value === 'linear'))
  );
}

/** The result of the last operator that computes with a weight. */
function beforeActivation({ nodes }: LayerCall): Port | undefined {
  const isWeight = (node: GraphNode): boolean =>
    node.kind === 'weight' || (node.kind === 'view' && isWeight(node.operands[0]!.node));
  const node = nodes.findLast(
    ({ kind, operands }) => kind === 'kernel' && operands.some((port) => isWeight(port.node)),
  );
  return node && { node, slot: 0 };
}

/** By the name of a weight of the script's layer: what each call of that is given, hands on, and gets back. */
function layersIn(step: Step, { partners, units, isChannelsLast }: Pairing): object {
  const theirs = unitsOf(step);
  const plans = [...partners].flatMap(([unit, { name }]) => {
    const partner = theirs.find((one) => one.name === name);
    const isAlike = callsOf(unit, units.own).length === callsOf(partners.get(unit)!, units.theirs).length;
    const calls = partner && isAlike ? callsOf(partner, theirs) : [];
    if (!partner || calls.length === 0) return [];
    const { run } = mainWeight(partner);
    const images = isChannelsLast ? flattenedImages(mainWeight(partner), mainWeight(unit)) : undefined;
    const isFused = hasActivation(mainWeight(unit).run, callsOf(unit, units.own)[0]!);
    const planOf = (call: LayerCall) => {
      const [input] = call.inputs;
      const output =
        isFused === hasActivation(run, call) ? call.outputs[0] : isFused ? undefined : beforeActivation(call);
      const gradient = output && run.graph.eager?.gradientOf(output);
      const isFlat = images && input && typeOf(input).shape?.length === 2;
      return {
        input: input && sourceOf(run.output(input), isFlat ? { shape: images, axes: [0, 3, 1, 2] } : undefined),
        output: output && sourceOf(run.output(output)),
        gradient: gradient && sourceOf(run.output(gradient), { shape: typeOf(output).shape ?? [] }),
      };
    };
    return [[mainWeight(unit).name, calls.map(planOf)] as const];
  });
  return Object.fromEntries(plans);
}

/** They pair in order, if both have as many, and of the same sizes. */
function dropoutPlans(step: Step, own: Step): object[] {
  const [theirs, ours] = [step, own].map((one) =>
    runsOf(one).flatMap((run) => dropoutsIn(run.graph).map((node) => ({ run, node, slot: 0 }))),
  );
  const sizesOf = (ports: readonly Port[]) => ports.map((port) => elementCount(typeOf(port).shape ?? [])).join();
  const arePaired = sizesOf(theirs!) === sizesOf(ours!) && ours!.every(({ node }) => node.type.startsWith('Dropout'));
  return arePaired ? theirs!.map((port) => ({ output: sourceOf(port.run.output(port)) })) : [];
}

/** The script also starts each step from the reference's weights, and updates them with its gradients. */
export function isolationPlan({ ranks: [rank] }: Run, sources: WeightSources, pairing: Pairing, own: Step): object {
  const numbers = rank!.stepNumbers().filter((number) => number < ISOLATED_STEPS);
  const steps = numbers.map((number) => {
    const step = rank!.step(number);
    const gradients = perWeight(step, sources, (run, node) => gradientOf({ run, node }).reading);
    return [
      number,
      {
        batch: batchIn(step),
        weights: weightsIn(step, sources),
        gradients,
        layers: layersIn(step, pairing),
        dropouts: dropoutPlans(step, own),
      },
    ] as const;
  });
  return { isChannelsLast: pairing.isChannelsLast, steps: Object.fromEntries(steps) };
}
