import { openRun } from '../analyzer/open';
import { once } from '../analyzer/common/collections';
import type { Run } from '../analyzer/run/run';
import type { Program } from '../analyzer/source';
import type { CommonOptions } from './open';
import { sourceOptions } from './source-options';

/** Opens a dump, and leaves the Python parser and the sources until they are asked for. */
export function openLazily(dump: string, { sourceRoot }: CommonOptions): { run: Run; program: () => Promise<Program> } {
  const options = sourceOptions(sourceRoot);
  const run = openRun(dump);
  return { run, program: once(async () => (await import('../analyzer/source')).openProgram(run, options)) };
}
