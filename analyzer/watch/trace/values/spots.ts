/** The values that a trace passes through. */
import { ensure, once } from '../../../common/collections';
import { type GraphNode, isOperator, mayBeAlike, type Port, type TensorType, typeOf } from '../../../run/graph';
import type { CompiledCall, GraphRun, Launch } from '../../../run/run';
import { isInexact } from '../../../tensor/dtype';
import { missing, type Reading } from '../../../tensor/types';
import type { Health } from './health';

/** One value in one run of a graph: a port, or what an operator left in an operand that it overwrote. */
export interface Spot extends Launch {
  readonly type: TensorType;
  /** The operand that holds the value, when it was written in place. */
  readonly target?: Port;
  readonly read: () => Reading;
  /** Filled in when the value is first examined. */
  health?: Health;
}

const spots = new WeakMap<GraphRun, Map<string, Spot>>();
const writes = new WeakMap<CompiledCall, readonly Spot[]>();

function intern(run: GraphRun, key: string, make: () => Spot): Spot {
  const known = spots.get(run) ?? new Map<string, Spot>();
  spots.set(run, known);
  return ensure(known, key, make);
}

export const spotAt = (run: GraphRun, port: Port): Spot =>
  intern(run, `${port.node.index}:${port.slot}`, () => ({
    run,
    node: port.node,
    type: typeOf(port),
    read: once(() => run.output(port)),
  }));

export const canBeBad = ({ type: { dtype } }: Spot): boolean => dtype === undefined || isInexact(dtype);

export const mayMatch = (a: Spot, b: Spot): boolean => mayBeAlike(a.type, b.type);

function readWritten(spot: Spot, index: number): Reading {
  const { run, node, target } = spot;
  const isLast = target?.node.kind === 'weight' && writesTo(run.call, target.node).at(-1) === spot;
  const final = isLast ? run.updated(target.node) : undefined;
  if (final && (final.kind !== 'missing' || final.damaged)) return final;
  const resultsAreState = index < node.outputs.length && node.outputs.length <= node.overwrites.length;
  if (resultsAreState) return run.output({ node, slot: index });
  return final ?? asNextRead(spot) ?? missing(`what ${node.name} wrote was not recorded`);
}

/** A weight that is written again later holds this value for the operator that reads it next. */
function asNextRead({ run, node, target }: Spot): Reading | undefined {
  if (target?.node.kind !== 'weight') return undefined;
  const later = target.node.consumers.filter((user) => ranBefore({ run, node }, { run, node: user }));
  const [next] = later.sort((a, b) => (ranBefore({ run, node: a }, { run, node: b }) ? -1 : 1));
  return (
    next &&
    run.operand(
      next,
      next.operands.findIndex((port) => port.node === target.node),
    )
  );
}

/** What an operator wrote in place. */
export function writtenBy({ run, node }: Launch): Spot[] {
  return node.overwrites.flatMap((position, index) => {
    const target = node.operands[position];
    if (!target) return [];
    return intern(run, `${node.index}>${position}`, () => {
      const spot: Spot = { run, node, target, type: typeOf(target), read: once(() => readWritten(spot, index)) };
      return spot;
    });
  });
}

/** Whether one launch of a call came before another. */
export function ranBefore(a: Launch, b: Launch): boolean {
  const { runs } = a.run.call;
  if (a.run !== b.run) return runs.indexOf(a.run) < runs.indexOf(b.run);
  const [first, second] = [a.run.timeOf(a.node), b.run.timeOf(b.node)];
  return first === undefined || second === undefined ? a.node.index < b.node.index : first < second;
}

/** Everything that a call wrote in place, in the order of its runs and graphs. */
export function writesIn(call: CompiledCall): readonly Spot[] {
  const all =
    writes.get(call) ?? call.runs.flatMap((run) => run.graph.nodes.flatMap((node) => writtenBy({ run, node })));
  writes.set(call, all);
  return all;
}

/** A weight has the same name in every graph. */
export const writesTo = (call: CompiledCall, weight: GraphNode): Spot[] =>
  writesIn(call).filter(({ target }) => target?.node.kind === 'weight' && target.node.name === weight.name);

/** True for a graph that had to be rebuilt from its file names. */
export const lacksEdges = ({ graph }: GraphRun): boolean =>
  graph.results.length === 0 && graph.nodes.every(({ operands }) => operands.length === 0);

const holding = new WeakMap<GraphRun, boolean>();

/** Whether the dump has the result of any of the run's operators, if it has operators. */
export function holdsValues(run: GraphRun): boolean {
  if (!holding.has(run)) {
    const operators = run.graph.nodes.filter(isOperator);
    const isRecorded = (node: GraphNode): boolean => spotAt(run, { node, slot: 0 }).read().kind !== 'missing';
    holding.set(run, operators.length === 0 || operators.some(isRecorded));
  }
  return holding.get(run)!;
}

/** The values that a graph's nodes make before the one at `end`, latest first. */
export const valuesBefore = (run: GraphRun, end?: number): Spot[] =>
  run.graph.nodes
    .slice(0, end)
    .flatMap((node) => valuesOf({ run, node }))
    .reverse();

/** Kernels leave stale memory in results that nothing uses, so beside the main result only used ones count. */
function isUsed({ run, node }: Launch, slot: number): boolean {
  if (slot === 0 && node.overwrites.length === 0) return true;
  const isIt = (port: Port): boolean => port.node === node && port.slot === slot;
  return run.graph.results.some(isIt) || node.consumers.some(({ operands }) => operands.some(isIt));
}

/** The values of a node that could be bad. */
export function valuesOf(launch: Launch): Spot[] {
  const { run, node } = launch;
  if (node.kind === 'bookkeeping' || node.kind === 'constant') return [];
  const slots = [...node.outputs.keys()].filter((slot) => !isOperator(node) || isUsed(launch, slot));
  return [...slots.map((slot) => spotAt(run, { node, slot })), ...writtenBy(launch)].filter(canBeBad);
}

export const valuesIn = (call: CompiledCall): Spot[] =>
  call.runs.flatMap((run) => run.graph.nodes.flatMap((node) => valuesOf({ run, node })));

export const resultsOf = (run: GraphRun): Spot[] => run.graph.results.map((port) => spotAt(run, port)).filter(canBeBad);
