/** Where in a replay a node of the graph is met. */
import type { GraphNode } from '../run/graph';
import type { GraphRun } from '../run/run';
import type { Program } from '../source/program';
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
