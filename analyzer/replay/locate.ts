/** Where in a replay a node of the graph is met. */
import { type GraphNode, isOperator } from '../run/graph';
import type { GraphRun, Launch } from '../run/run';
import type { Location, Moment, Program } from '../source/program';
import { StepPlan, type Position } from './position';

/**
 * The node's kernel. A node that was not launched, such as a weight, an input or an operator that left no file, is
 * met at the first of the nearest kernels that use it.
 */
export function kernelOf(plan: StepPlan, run: GraphRun, node: GraphNode): Position | undefined {
  const seen = new Set([node]);
  for (let ring = [node]; ring.length > 0;) {
    const launched = ring.flatMap((candidate) => plan.kernelAt(run, candidate) ?? []);
    if (launched.length > 0) return launched.reduce((first, other) => (other.index < first.index ? other : first));
    ring = ring.flatMap(({ consumers }) => consumers).filter((user) => !seen.has(user) && seen.add(user));
  }
  return plan.kernels().findLast(({ moment }) => moment.run === run) ?? plan.entrance(-1);
}

/** The same, for a node of any step. Nothing if that step holds nothing that could be read. */
export const positionOfNode = (program: Program, run: GraphRun, node: GraphNode): Position | undefined =>
  kernelOf(new StepPlan(program, run.call.step), run, node);

/** Where a watchpoint on the node stops: at its line in the forward pass, and at its kernel where there is no such line. */
export function stopFor(program: Program, plan: StepPlan, { run, node }: Launch): Position | undefined {
  const kernel = kernelOf(plan, run, node);
  const line = kernel && plan.at(kernel.index);
  if (!kernel || kernel.kernel === undefined) return kernel;
  if (kernel.moment.launches[0]?.node !== node && node.pass === 'forward' && isOperator(node)) {
    // An operator that left no file may still have a known line, which ran no later than that of its reader.
    const { location, certain } = program.placement(plan.step.rank, run.graph, node, run);
    const covers = ({ pass, visit }: Moment, index: number): boolean =>
      index <= kernel.index && pass === 'forward' && visit !== undefined && isWithin(location, visit.location);
    const own = certain ? plan.at(plan.moments.findLastIndex(covers)) : undefined;
    if (own) return own;
  }
  return kernel.moment.pass === 'forward' && kernel.moment.visit ? line : kernel;
}

const isWithin = (inner: Location | undefined, outer: Location): boolean =>
  inner?.file === outer.file && inner.line >= outer.line && inner.line <= outer.endLine;
