/** A result in the graph as a value that expressions can read, with its earlier value and its gradient. */
import { LRUCache } from 'lru-cache';
import { ensure, once } from '../common/collections';
import type { Port } from '../run/graph';
import type { CompiledCall, GraphRun, Rank, Run } from '../run/run';
import { elementCount, missing, type Reading, type Shape } from '../tensor/types';
import type { Value } from '../tensor/value';
import { Gradients } from './align/gradients';
import { Flow } from './match/flow';

/** The run of the same graph in the nearest earlier step that has one. */
function previousRun({ call, graph }: GraphRun): GraphRun | undefined {
  const { rank, number } = call.step;
  const runsIn = (calls: readonly CompiledCall[]): GraphRun[] =>
    calls.flatMap(({ runs }) => runs).filter((run) => run.graph === graph);
  if (runsIn([call]).length > 1) return undefined;
  const steps = rank.stepNumbers();
  const earlier = steps.slice(Math.max(0, steps.indexOf(number) - 8), steps.indexOf(number)).reverse();
  for (const step of earlier) {
    const [run, again] = runsIn(rank.step(step).calls);
    if (run) return again ? undefined : run;
  }
  return undefined;
}

/** One result in one run of its graph. */
export interface Origin {
  readonly run: GraphRun;
  readonly port: Port;
}

const origins = new WeakMap<Value, Origin>();

/** Where a value of the program lies in the graph. Absent for what an expression computed, and for folded constants. */
export const originOf = (value: Value): Origin | undefined => origins.get(value);

const baselines = new WeakMap<Rank, (value: Value) => Value>();

export function setBaselines(run: Run, find: (value: Value) => Value): void {
  for (const rank of run.ranks) baselines.set(rank, find);
}

const gradients = new LRUCache<object, { flow: Flow; finder: Gradients }>({ max: 8 });

/** A graph without control flow has its gradients in the same places in every step. */
function gradientOf(run: GraphRun, { node, slot }: Port): (Origin & { shape?: Shape }) | string {
  const { call, graph } = run;
  if (graph.eager) {
    const port = graph.eager.gradientOf({ node, slot });
    return port ? { run, port } : 'no gradient of it was taken in this stretch of eager code';
  }
  const { flow, finder } = ensure(gradients, call.runs.length === 1 ? run.graph : call, () => {
    const flow = new Flow(call);
    return { flow, finder: new Gradients(flow) };
  });
  const wire = flow.runs[call.runs.indexOf(run)]?.[node.index]?.outputs[slot];
  const found = wire ? finder.of(wire) : 'it is not a tensor of the graph';
  if (typeof found === 'string') return found;
  return {
    run: call.runs[found.op.runIndex] ?? run,
    port: { node: found.op.node, slot: found.slot },
    shape: wire?.shape,
  };
}

/** A port as a tensor, in the shape that Python saw. `written` gives the value of a weight that the call has changed. */
export function portValue(run: GraphRun, port: Port, shape?: Shape, written?: () => Reading | undefined): Value {
  const read = once((): Reading => {
    const reading = written?.() ?? run.output(port);
    if (reading.kind === 'missing' || !shape || (reading.kind === 'summary' && reading.lacks)) return reading;
    return elementCount(reading.shape) === elementCount(shape)
      ? { ...reading, shape }
      : missing('its file holds another number of elements');
  });
  const previous = (): Value => {
    const before = previousRun(run);
    return before ? portValue(before, port, shape) : missing('no earlier dumped step ran this code exactly once');
  };
  const gradient = (): Value => {
    const found = gradientOf(run, port);
    return typeof found === 'string' ? missing(found) : portValue(found.run, found.port, shape ?? found.shape);
  };
  const baseline = (): Value | undefined => baselines.get(run.call.step.rank)?.(value);
  const name = port.node.kind === 'weight' ? port.node.name : undefined;
  const value: Value = { kind: 'tensor', name, read, previous, gradient, baseline };
  origins.set(value, { run, port });
  return value;
}
