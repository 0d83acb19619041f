/** Finds dumps on disk and opens them, whatever their format. This is the only way into the formats. */
import path from 'node:path';
import { UserError } from '../common/errors';
import { searchDumps, whyNoDump } from './find';
import type { OpenDump } from './dump';
import { openWithNotes } from './recording';
import type { Run } from '../run/run';

export { differenceOf, symptomText } from '../formats/recording/rewind';
export type { Manifest } from '../formats/recording/fields';
export {
  FORMAT_VERSION,
  ISOLATED_FOLDER,
  isRecording,
  readManifest,
  writeManifest,
} from '../formats/recording/manifest';
export { factsIn, type News } from '../formats/recording/news';
export { type Batch, noteBatch } from '../formats/recording/batches';
export { EMPTY_REPLY, IncomingRun, type KnownGraphs } from '../formats/tensorflow/v1/stream';
export { readShares, type Share, SHARES_FOLDER, writeShare } from '../formats/index/shares';
export { isCheckpoint, openCheckpoint } from './checkpoint';
export { GrowingRun } from './growing-run';

/**
 * The dumps in or under `folder`, newest first, as absolute paths that `openRun` accepts. A rank folder counts as a
 * dump of that rank.
 */
export const findDumps = (folder: string): string[] => searchDumps(folder).map((dump) => dump.folder);

function openNewest(folder: string) {
  const [newest, ...others] = searchDumps(folder);
  if (!newest) throw new UserError(`No dump in ${path.resolve(folder)}: ${whyNoDump(folder)}.`);
  const { run, dump } = openWithNotes(newest, Infinity);
  return { dump, run: { ...run, otherDumps: [...(dump.otherRuns ?? []), ...others.map((other) => other.folder)] } };
}

/** Opens the dump in `folder`, or the newest one under it. Throws a `UserError` if there is none. */
export const openRun = (folder: string): Run => openNewest(folder).run;

/** The same, with the means to index it. Throws a `UserError` for a kind of dump that has none. */
export function openForIndex(folder: string): { run: Run; indexer: NonNullable<OpenDump['indexer']> } {
  const { run, dump } = openNewest(folder);
  if (!dump.indexer) throw new UserError(`Only MindSpore's own dumps can be indexed, and ${run.root} is none.`);
  return { run, indexer: dump.indexer };
}
