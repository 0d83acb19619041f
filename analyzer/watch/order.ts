/** Where an operator stands in a replay. */
import { ensure, memoised } from '../common/collections';
import type { GraphRun, Launch, Step } from '../run/run';
import type { Program } from '../source/program';

const ordersOf = memoised((program: Program) =>
  memoised((step: Step) => {
    const order = new Map<GraphRun, number[]>();
    const launches = program.moments(step).flatMap((moment) => moment.launches);
    for (const [index, { run, node }] of launches.entries()) ensure(order, run, (): number[] => [])[node.index] = index;
    return order;
  }),
);

/** Counts within the step. An operator that a replay does not show comes last. */
export const replayIndex = (program: Program, { run, node }: Launch): number =>
  ordersOf(program)(run.call.step).get(run)?.[node.index] ?? Number.MAX_SAFE_INTEGER;

/** Orders lists of numbers by their first difference. */
export const compareKeys = (a: readonly number[], b: readonly number[]): number =>
  a.map((part, i) => part - b[i]!).find(Boolean) ?? 0;
