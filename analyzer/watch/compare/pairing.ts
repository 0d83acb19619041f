/** Which value of a baseline's call stands for which value of the run's. */
import type { CompiledCall } from '../../run/run';
import { type Origin, originOf, portValue, type Program } from '../../source';
import { Flow, type Wire } from '../../source/match/flow';
import type { Shape } from '../../tensor/types';
import type { Value } from '../../tensor/value';
import { pairStatements } from './statements';
import { pairOperators, pairSources, Partners } from './structure';

export interface Pair {
  readonly name: string;
  /** The run's, and the baseline's. For the update of a weight, these belong to the last operator that writes it. */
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
}

export const wireAt = (flow: Flow, call: CompiledCall, { run, port }: Origin): Wire | undefined =>
  flow.runs[call.runs.findIndex((one) => one === run || one === run.recorded)]?.[port.node.index]?.outputs[port.slot]
    ?.base;

const shapeOf = (value: Value): Shape | undefined => {
  const reading = value.kind === 'tensor' ? value.read() : undefined;
  return reading && reading.kind !== 'missing' ? reading.shape : undefined;
};

const lastWriter = (weight: Wire): Wire | undefined =>
  weight.readers.findLast(({ node, operands }) => node.overwrites.some((i) => operands[i]?.base === weight))
    ?.outputs[0];

function gradientOf(flow: Flow, { op: { node, runIndex } }: Wire): Wire | undefined {
  const weight = portValue(flow.call.runs[runIndex]!, { node, slot: 0 });
  const gradient = weight.kind === 'tensor' ? weight.gradient?.() : undefined;
  const origin = gradient && originOf(gradient);
  return origin && wireAt(flow, flow.call, origin);
}

const forwardResults = (flow: Flow): Wire[] =>
  flow.ops
    .flatMap(({ outputs }) => outputs)
    .filter((wire) => wire === wire.base && flow.isResult(wire) && wire.op.node.pass === 'forward');

function updatePair(updates: readonly [Wire, Wire]): Pair | [] {
  const [mine, theirs] = updates.map(lastWriter);
  if (!mine || !theirs) return [];
  return { name: `updated ${updates[0].op.node.name}`, wires: [mine, theirs], updates, isAnchor: true };
}

export function pairCalls(
  programs: readonly [Program, Program],
  calls: readonly [CompiledCall, CompiledCall],
): Pairing {
  const flows = [new Flow(calls[0]), new Flow(calls[1])] as const;
  const partners = new Partners();
  const anchors = new Map<Wire, Pick<Pair, 'name' | 'shapes'>>();
  pairSources(flows, partners);
  const weights = [...partners.inBaseline].filter(([{ op }]) => op.node.kind === 'weight');
  for (const { op, base } of partners.inBaseline.keys())
    if (op.node.kind !== 'carried') anchors.set(base, { name: op.node.variable ?? op.node.name });

  const statements = pairStatements(programs, calls);
  for (const { name, origins, values } of statements) {
    const [own, other] = [wireAt(flows[0], calls[0], origins[0]), wireAt(flows[1], calls[1], origins[1])];
    if (own && other && !own.isConstant && partners.add(own, other) && !anchors.has(own)) {
      anchors.set(own, { name, shapes: [shapeOf(values[0]), shapeOf(values[1])] });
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
    statements.some(({ isExact }) => isExact) ||
    [...whole].some(
      ({ node, fixed }) => node.pass === 'forward' && !fixed && dialect.arithmetic(node).formula !== 'cast',
    );
  return { flows, partners, pairs, isRelated };
}
