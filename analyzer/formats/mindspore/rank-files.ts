import type { Rank, Step } from '../../run/run';
import type { ProblemLog } from '../common/problem-log';
import type { Catalogue } from './catalogue';
import type { Entry } from './files/entry';
import type { TensorFiles } from './files/tensor-files';
import type { Listing } from './filing';
import type { DumpGraph } from './graph/node';
import type { Join } from './join/join';
import type { Marks } from './marks';
import type { Settings } from './settings';

/** What steps, calls and graph runs read of their rank's folder. */
export interface RankFiles<S extends Step = Step> extends Rank {
  readonly folder: string;
  readonly log: ProblemLog;
  settings(): Settings;
  catalogue(): Catalogue;
  files(): TensorFiles;
  marks(): Marks;
  graphs(): readonly DumpGraph[];
  join(graph: DumpGraph): Join;
  listingsOf(step: number): Listing[];
  entriesOf(step: number): Entry[];
  step(number: number): S;
}

export interface StepFiles extends Step {
  readonly rank: RankFiles;
}
