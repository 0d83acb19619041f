import fs from 'node:fs';
import path from 'node:path';
import { UserError } from '../analyzer/errors';
import { openRun } from '../analyzer/open';
import { once } from '../analyzer/run/cache';
import type { Run } from '../analyzer/run/run';
import type { Program } from '../analyzer/source';
import type { CommonOptions } from './open';

/** Opens a dump, and leaves the Python parser and the sources until they are asked for. */
export function openLazily(dump: string, { sourceRoot }: CommonOptions): { run: Run; program: () => Promise<Program> } {
  if (sourceRoot && !fs.existsSync(sourceRoot)) throw new UserError(`The source root ${sourceRoot} does not exist.`);
  const run = openRun(dump);
  const options = { sourceRoot: sourceRoot && path.resolve(sourceRoot) };
  return { run, program: once(async () => (await import('../analyzer/source')).openProgram(run, options)) };
}
