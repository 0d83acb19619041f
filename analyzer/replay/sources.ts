/** Finding the sources of a run when the user has not said where they are. */
import fs from 'node:fs';
import path from 'node:path';
import type { Run } from '../run/run';
import { openProgram } from '../source';
import type { Program, SourceOptions } from '../source/program';

/** A dump usually lies in the project, at most a few folders below the script. */
const FOLDERS_ABOVE_DUMP = 3;

/** The parts of a path that may have been recorded on another operating system. */
export const pathSegments = (file: string): string[] => file.split(/[\\/]/).filter((part) => part && part !== '.');

/** The existing files that end like `recordedPath`, in the dump's folder or just above it. */
function nearDump(root: string, recordedPath: string): string[] {
  const segments = pathSegments(recordedPath);
  const folders = Array.from({ length: FOLDERS_ABOVE_DUMP + 1 }, (_, up) => path.resolve(root, '../'.repeat(up)));
  return folders
    .flatMap((folder) => segments.map((_, start) => path.join(folder, ...segments.slice(start))))
    .filter((file) => fs.existsSync(file));
}

/** Opens a run's program. Without a `sourceRoot`, sources that have moved are looked for near the dump. */
export async function openSources(run: Run, options: SourceOptions): Promise<Program> {
  const program = await openProgram(run, options);
  if (options.sourceRoot !== undefined) return program;
  const lost = program.sources().filter((source) => !source.localPath);
  const nearby = lost.flatMap((source) => nearDump(run.root, source.recordedPath));
  if (nearby.length === 0) return program;
  return openProgram(run, { ...options, knownFiles: [...(options.knownFiles ?? []), ...nearby] });
}
