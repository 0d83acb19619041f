/** The single numbers of steps that ran without a dump, on the same curves as those of the dumped ones. */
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
    const given = results.get(step) ?? [];
    const own = dumped.has(step) ? await scalarsOf(program, rank.step(step)) : [];
    const all = given.flatMap(named);
    // The dump has the values of a what-if. A twin's graph has other keys than the one that trained.
    const isPaired = own.length === all.length;
    return given.length === 0
      ? own
      : all.map((scalar, i) => (isPaired ? { ...scalar, measured: own[i]!.measured } : scalar));
  };
}
