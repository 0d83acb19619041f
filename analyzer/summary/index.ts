/** Training runs, as MindSpore's summary and lineage files or TensorBoard's event files describe them. */
import fs from 'node:fs';
import path from 'node:path';
import { causeOf, UserError } from '../common/errors';
import type { LogProblem } from '../formats/summary/log-file';
import { logKind } from '../formats/summary/names';
import { findTraining } from './find';
import { runName, TrainingRun } from './training-run';

export { curvesOf, factsOf } from './curves';
export { lineageTable } from './lineage-table';

export interface NamedRun {
  readonly name: string;
  /** Nothing of it has been read yet. */
  readonly run: TrainingRun;
}

/** The runs in and under a folder, or the run that one file makes up. Throws a `UserError` if it cannot be read. */
export function openTrainingRuns(target: string): { runs: NamedRun[]; problems: LogProblem[] } {
  const root = path.resolve(target);
  try {
    if (fs.statSync(root).isFile()) {
      if (!logKind(root)) throw new Error('its name is not that of a summary, lineage or event file');
      const { dir, base } = path.parse(root);
      return { runs: [{ name: path.basename(dir), run: new TrainingRun(dir, base) }], problems: [] };
    }
    fs.accessSync(root, fs.constants.R_OK);
  } catch (error) {
    throw new UserError(`${root} cannot be read: ${causeOf(error)}.`);
  }
  const { summaries, problems } = findTraining([root]);
  return {
    runs: summaries.map((folder) => ({ name: runName(folder, [root]), run: new TrainingRun(folder) })),
    problems,
  };
}
