/** Summary, lineage and event files, for scripts. */
import path from 'node:path';
import { UserError } from '../analyzer/common/errors';
import type { Lineage } from '../analyzer/formats/summary/model';
import { type NamedRun, openTrainingRuns } from '../analyzer/summary';

export type * from '../analyzer/formats/summary/model';

/** Something that could not be read. `offset` is where the record begins, if one is at fault. */
export interface RecordProblem {
  readonly file: string;
  readonly offset?: number;
  readonly cause: string;
}

export interface RunLineage extends Lineage {
  /** The folder's path from the one that was searched. */
  readonly name: string;
  readonly folder: string;
  /** The rest comes from the records that are good. */
  readonly problems: readonly RecordProblem[];
}

/** The three arrays have one length. Wall times are in seconds since the epoch. */
export interface ScalarSeries {
  readonly tag: string;
  /** From 0. A tag has several series if the run's files go over the same steps. */
  readonly attempt: number;
  readonly steps: Float64Array;
  readonly values: Float64Array;
  readonly wallTimes: Float64Array;
}

export interface RunScalars {
  readonly scalars: readonly ScalarSeries[];
  readonly problems: readonly RecordProblem[];
}

function lineageOf({ name, run }: NamedRun): RunLineage {
  const { folder, lineage, problems } = run.update('lineage');
  return { name, folder, ...lineage, problems };
}

function oneRun(target: string): NamedRun {
  const { runs } = openTrainingRuns(target);
  const own = runs.length === 1 ? runs[0] : runs.find(({ run }) => run.folder === path.resolve(target));
  if (own) return own;
  const names = runs.map(({ name }) => name).join(', ');
  throw new UserError(
    names ? `${target} holds several runs: ${names}.` : `${target} has no summary, lineage or event file.`,
  );
}

/** The lineage of every run in or under a folder, in the order of their names. */
export function findRuns(folder: string): RunLineage[] {
  const { runs, problems } = openTrainingRuns(folder);
  if (problems[0]) throw new UserError(`${problems[0].file} is too large: ${problems[0].cause}.`);
  return runs.map(lineageOf);
}

/** The lineage in a run's folder, or in one of its files. */
export const readLineage = (target: string): RunLineage => lineageOf(oneRun(target));

/** Every point of every scalar in a run's folder, or in one of its files. */
export function readScalars(target: string): RunScalars {
  const run = oneRun(target).run.update('summary');
  const scalars = run
    .tags('scalar')
    .flatMap((tag) => run.scalars(tag).map((line, attempt) => ({ tag, attempt, ...line })));
  return { scalars, problems: run.problems };
}
