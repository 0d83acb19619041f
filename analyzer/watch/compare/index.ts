/** Where two runs part: the first line whose inputs agree and whose outputs do not. */
import type { Run } from '../../run/run';
import { openProgram, type Program, type SourceOptions } from '../../source';

export { attachBaseline, besideBaseline, comparerFor, comparerOf } from './baseline';
export { type CompareOptions, Comparer } from './comparer';
export { differs } from './onsets';
export { errorOf } from './drift';
export { DEFAULT_TOLERANCE } from './outcomes';
export { differenceText, outcomeText, percentage, rounded, settingText } from './text';
export { type ComparedWeight, compareWeights, weightsOfStep } from './weights';
export type * from './types';

const faults = (program: Program): number =>
  program.sources().reduce((sum, { localPath, changedLines }) => sum + (localPath ? changedLines.length : 1e6), 0);

/** Two runs often come from two versions of the source. Each takes the files that fit it better: the given, or its own. */
export async function openForComparison(run: Run, options: SourceOptions): Promise<Program> {
  const given = await openProgram(run, options);
  const own = faults(given) > 0 ? await openProgram(run, { texts: options.texts }) : given;
  return faults(own) < faults(given) ? own : given;
}
