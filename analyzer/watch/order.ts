/** Where an operator stands in a replay. */
import { ensure } from '../run/cache';
import type { GraphRun, Launch, Step } from '../run/run';
import type { Program } from '../source/program';

const orders = new WeakMap<Program, WeakMap<Step, Map<GraphRun, number[]>>>();

/** Counts within the step. An operator that a replay does not show comes last. */
export function replayIndex(program: Program, { run, node }: Launch): number {
  const { step } = run.call;
  const byStep = orders.get(program) ?? new WeakMap<Step, Map<GraphRun, number[]>>();
  orders.set(program, byStep);
  let order = byStep.get(step);
  if (!order) {
    byStep.set(step, (order = new Map<GraphRun, number[]>()));
    const launches = program.moments(step).flatMap((moment) => moment.launches);
    for (const [index, launch] of launches.entries())
      ensure(order, launch.run, (): number[] => [])[launch.node.index] = index;
  }
  return order.get(run)?.[node.index] ?? Number.MAX_SAFE_INTEGER;
}

/** Orders lists of numbers by their first difference. */
export const compareKeys = (a: readonly number[], b: readonly number[]): number =>
  a.map((part, i) => part - b[i]!).find(Boolean) ?? 0;
