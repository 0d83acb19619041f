/** Values that pass from one graph run to a later one. No edge records that, so equal bytes are the evidence. */
import type { Op, Wire } from '../source/match/flow';
import { elementCount } from '../tensor';
import type { StepFlow } from './step-flow';
import { areEqual, isDense } from './tensors';

/** What the graphs returned before `op`'s ran, and the arguments of those in the same call. */
function offeredTo(step: StepFlow, op: Op): Wire[] {
  const own = step.flowOf(op);
  return step.flows.slice(0, step.flows.indexOf(own) + 1).flatMap((flow) =>
    flow.call.runs.slice(0, flow === own ? op.runIndex : undefined).flatMap((run, index) => {
      const results = run.graph.results.flatMap((port) => step.wireOf(run, port) ?? []);
      const taken = flow === own ? flow.runs[index]! : [];
      const isArgument = (other?: Op) => other?.node.kind === 'input' || other?.node.kind === 'weight';
      return [...results, ...taken.filter(isArgument).flatMap((other) => other!.outputs)];
    }),
  );
}

/** The earlier wires that an input or a carried value could be. */
export async function possibleSources(step: StepFlow, wire: Wire): Promise<{ wire: Wire; equal: boolean }[]> {
  const { node } = wire.op;
  const offered = offeredTo(step, wire.op).filter((other) => other.dtype === wire.dtype && other.fits(wire.shape));
  const namesake = offered.find(
    ({ op }) => node.kind === 'input' && op.node.kind === 'input' && op.node.name === node.name,
  );
  if (namesake) return [{ wire: namesake, equal: true }];
  const own = step.recorded(wire);
  const sources = [];
  for (const other of new Set(offered)) {
    const theirs = step.recorded(other);
    const equal = await areEqual(own, theirs);
    if (equal || !isDense(own) || !isDense(theirs)) sources.push({ wire: other, equal });
  }
  return sources;
}

/** The truth values that the run before `op`'s returned, one of which chose the graph to run next. */
export function conditionsBefore(step: StepFlow, op: Op): Wire[] {
  const run = step.flowOf(op).call.runs[op.runIndex - 1];
  const results = run?.graph.results.flatMap((port) => step.wireOf(run, port) ?? []) ?? [];
  return results.filter(({ dtype, shape }) => dtype === 'bool' && elementCount(shape ?? []) === 1);
}
