/** Which value of a baseline's call stands for which value of the run's. */
import type { CompiledCall } from '../../run/run';
import { type Origin, originOf, portValue, type Program } from '../../source';
import { Flow, type Op, type Wire } from '../../source/match/flow';
import type { Shape } from '../../tensor/types';
import type { Value } from '../../tensor/value';
import type { Passages } from './lines/passages';
import { outputsOf } from './lines/variables';
import { both, type Both } from './sides';
import { pairOperators, pairSources, Partners } from './structure';

export interface Pair {
  readonly name: string;
  /** The run's, and the baseline's. For the update of a weight, these belong to the last operator that writes it, if any does. */
  readonly wires: readonly [Wire, Wire];
  /** The weights, when the pair stands for their values after the call. */
  readonly updates?: readonly [Wire, Wire];
  /** The shapes that Python saw, for the result of a statement. */
  readonly shapes?: readonly [Shape | undefined, Shape | undefined];
  /** The two play the same part in the program, and do not merely look alike in the graph. */
  readonly isAnchor: boolean;
}

export interface Pairing {
  readonly flows: readonly [Flow, Flow];
  readonly partners: Partners;
  readonly pairs: readonly Pair[];
  /** Some forward computation is the same in both. */
  readonly isRelated: boolean;
  /** Some line differs, or hands on another value than its partner does. No pair need show that. */
  readonly isRewired: boolean;
}

export const wireAt = (flow: Flow, call: CompiledCall, { run, port }: Origin): Wire | undefined =>
  flow.runs[call.runs.findIndex((one) => one === run || one === run.recorded)]?.[port.node.index]?.outputs[port.slot]
    ?.base;

export const wireOf = (flow: Flow, call: CompiledCall, value: Value | undefined): Wire | undefined => {
  const origin = value && originOf(value);
  return origin && wireAt(flow, call, origin);
};

const shapeOf = (value: Value | undefined): Shape | undefined => {
  const reading = value?.kind === 'tensor' ? value.read() : undefined;
  return reading && reading.kind !== 'missing' ? reading.shape : undefined;
};

export const overwrites = ({ node, operands }: Op, weight: Wire): boolean =>
  node.overwrites.some((i) => operands[i]?.base === weight);

const lastWriter = (weight: Wire): Wire | undefined =>
  weight.readers.findLast((op) => overwrites(op, weight))?.outputs[0];

function gradientOf(flow: Flow, { op: { node, runIndex } }: Wire): Wire | undefined {
  const weight = portValue(flow.call.runs[runIndex]!, { node, slot: 0 });
  return wireOf(flow, flow.call, weight.kind === 'tensor' ? weight.gradient?.() : undefined);
}

const forwardResults = (flow: Flow): Wire[] =>
  flow.ops
    .flatMap(({ outputs }) => outputs)
    .filter((wire) => wire === wire.base && flow.isResult(wire) && wire.op.node.pass === 'forward');

function updatePair(updates: readonly [Wire, Wire]): Pair | [] {
  const [mine, theirs] = updates.map(lastWriter);
  if (!mine && !theirs) return [];
  const wires = [mine ?? updates[0], theirs ?? updates[1]] as const;
  return { name: `updated ${updates[0].op.node.name}`, wires, updates, isAnchor: true };
}

export function pairCalls(programs: Both<Program>, calls: Both<CompiledCall>, passages: Passages): Pairing {
  const flows = [new Flow(calls[0]), new Flow(calls[1])] as const;
  const partners = new Partners();
  const anchors = new Map<Wire, Pick<Pair, 'name' | 'shapes'>>();
  pairSources(flows, partners);
  const weights = [...partners.inBaseline].filter(([{ op }]) => op.node.kind === 'weight');
  for (const { op, base } of partners.inBaseline.keys())
    if (op.node.kind !== 'carried') anchors.set(base, { name: op.node.variable ?? op.node.name });

  const computing = passages.all.filter(({ statements }) =>
    statements.every((side) => side.some(({ launches }) => launches.length > 0)),
  );
  const wiresOf = (values: Both<Value | undefined>) => both((side) => wireOf(flows[side], calls[side], values[side]));
  // A line that calls a function began before that function's lines, which made the value.
  for (const { name, values } of computing.toSorted((a, b) => a.callees.length - b.callees.length).flatMap(outputsOf)) {
    const [own, other] = wiresOf(values);
    if (own && other && !own.isConstant && partners.add(own, other) && !anchors.has(own)) {
      anchors.set(own, { name, shapes: both((side) => shapeOf(values[side])) });
    }
  }
  for (const [own, other] of weights) {
    const [mine, theirs] = [gradientOf(flows[0], own), gradientOf(flows[1], other)];
    if (mine && theirs && partners.add(mine, theirs)) anchors.set(mine, { name: `grad(${own.op.node.name})` });
  }
  const { dialect } = programs[0].run;
  const whole = pairOperators(flows, partners, dialect);
  const [own, other] = flows.map(forwardResults);
  if (own?.length === 1 && other?.length === 1) partners.add(own[0]!, other[0]!);

  const pairs = [...partners.inBaseline].map((wires): Pair => {
    const [wire] = wires;
    return {
      name: wire.op.node.type,
      wires,
      isAnchor: anchors.has(wire) || flows[0].isResult(wire),
      ...anchors.get(wire),
    };
  });
  pairs.push(...weights.flatMap(updatePair));
  const isRelated =
    computing.some(({ isEdited }) => !isEdited) ||
    [...whole].some(
      ({ node, fixed }) => node.pass === 'forward' && !fixed && dialect.arithmetic(node).formula !== 'cast',
    );
  const results = passages.outermost.flatMap((frames) => outputsOf(frames.passages.at(-1)!));
  const isRewired =
    passages.all.some(({ isEdited }) => isEdited) ||
    results
      .map(({ values }) => wiresOf(values))
      .some(([mine, theirs]) => mine && partners.inBaseline.get(mine) !== theirs);
  return { flows, partners, pairs, isRelated, isRewired };
}
