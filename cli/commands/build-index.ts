/** `graphstep index`: this task's share of the statistics of a dump. */
import path from 'node:path';
import { buildIndex } from '../../analyzer/cluster';
import { ExitCode } from '../exit-code';
import { print, printJson, warn } from '../output';
import { percentProgress, showProgress } from '../progress';
import { watchpointsIn } from '../watchpoints';

export interface IndexFlags {
  readonly out: string;
  readonly local?: boolean;
  readonly watch?: readonly string[];
  readonly json?: boolean;
}

export async function index(dump: string, { out, local, watch = [], json }: IndexFlags): Promise<ExitCode> {
  const onProgress = percentProgress('Indexing');
  const built = buildIndex(dump, path.resolve(out), { local, watchpoints: watch.flatMap(watchpointsIn), onProgress });
  const { task, tasks, indexed, resumed, problems } = await built.finally(() => showProgress(''));
  for (const { file, cause } of problems) warn(`${file} cannot be read: ${cause}.`);
  if (json) printJson({ task, tasks, indexed, resumed, problems });
  else print(`Task ${task} of ${tasks}: ${indexed} steps indexed, and ${resumed} were already, counting each rank.`);
  return problems.length > 0 ? ExitCode.couldNotTell : ExitCode.clean;
}
