/** The single numbers of steps that ran without a dump, on the same curves as those of the dumped ones. */
import { runsOf } from '../../analyzer/replay/lookup';
import type { CallResults, Rank } from '../../analyzer/run/run';
import type { Program } from '../../analyzer/source';
import { toFigure } from '../../protocol/adapter/tensor';
import type { Scalar } from '../../protocol/adapter/timeline';
import { scalarsByCall, scalarsOf } from './scalars';

/** So many of the latest dumped steps are searched for the call that a result belongs to. */
const SEARCHED_STEPS = 8;

/** Nothing, unless some step of the run was left without a dump. */
export const resultsOf = ({ run }: Program, rank: Rank): ReadonlyMap<number, readonly CallResults[]> =>
  (run.recording?.rewind && run.recording.resultsOf?.(rank)) ?? new Map<number, CallResults[]>();

/** For each compiled function, its numbers in a dumped step, if they pair with those that the script was given. */
async function curvesOf(program: Program, rank: Rank): Promise<Map<number, readonly Scalar[]>> {
  const results = resultsOf(program, rank);
  const curves = new Map<number, readonly Scalar[]>();
  for (const number of rank.stepNumbers().slice(-SEARCHED_STEPS).reverse()) {
    const given = results.get(number) ?? [];
    if (given.every(({ graph }) => curves.has(graph))) continue;
    const dumped = await scalarsByCall(program, rank.step(number));
    for (const [i, { graph, values }] of dumped.length === given.length ? given.entries() : []) {
      if (!curves.has(graph) && dumped[i]?.length === values.length) curves.set(graph, dumped[i]);
    }
  }
  return curves;
}

/** Gives the numbers of any step of a rank that has `resultsOf`. */
export async function resultsReader(program: Program, rank: Rank): Promise<(step: number) => Promise<Scalar[]>> {
  const [results, curves, dumped] = [
    resultsOf(program, rank),
    await curvesOf(program, rank),
    new Set(rank.stepNumbers()),
  ];
  const named = ({ graph, trains, values }: CallResults): Scalar[] =>
    values.map((value, i) => ({
      key: `result ${graph}:${i}`,
      role: trains && values.length === 1 ? 'loss' : 'result',
      ...curves.get(graph)?.[i],
      measured: { value: toFigure(value) },
    }));
  return async (step) => {
    const given = results.get(step);
    const own = dumped.has(step) ? rank.step(step) : undefined;
    if (!given) return own ? scalarsOf(program, own) : [];
    const all = given.flatMap(named);
    // A second run may have given other numbers than the training. Those of a what-if are what the user wants to see.
    const changed = own && runsOf(own).some(({ recorded }) => recorded) ? await scalarsOf(program, own) : [];
    return changed.length === all.length ? all.map((one, i) => ({ ...one, measured: changed[i]!.measured })) : all;
  };
}
