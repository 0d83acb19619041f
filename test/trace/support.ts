import { openRun } from '../../analyzer/open';
import { openProgram } from '../../analyzer/source';
import { tracerOf } from '../../analyzer/watch/trace';
import { sampleFolder, unpackDump } from '../support/fixtures';

/** The first NaN of a fixture's dump, or of a changed copy of it. */
export async function traceOf(name: string, version = '2.10', dump = unpackDump(name, version)) {
  const program = await openProgram(openRun(dump), { sourceRoot: sampleFolder(name) });
  return tracerOf(program).findFirst();
}
