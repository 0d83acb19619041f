/** Adds what Graphstep noted while it recorded or indexed a dump. */
import fs from 'node:fs';
import path from 'node:path';
import { batchFinder } from '../formats/recording/batches';
import type { Manifest } from '../formats/recording/fields';
import { ISOLATED_FOLDER, locateCopy, MANIFEST_FILE, readManifest } from '../formats/recording/manifest';
import { resultsFinder } from '../formats/recording/results';
import { doubtsOf } from '../formats/recording/rewind';
import { once } from '../common/collections';
import { confineTo } from '../common/boundary';
import { ProblemLog } from '../formats/common/problem-log';
import type { Run } from '../run/run';
import { type FoundDump, searchDumps } from './find';
import type { OpenDump } from './dump';
import { notesOfIndex } from './indexed';

function copiesOf(root: string, { sources }: Manifest, log: ProblemLog): Map<string, string> {
  const copies = new Map<string, string>();
  for (const [source, copy] of Object.entries(sources)) {
    log.attempt(path.resolve(root, copy), () => copies.set(source, locateCopy(root, copy)));
  }
  return copies;
}

function openIsolated(root: string): Run | undefined {
  const folder = path.join(root, ISOLATED_FOLDER);
  const [found] = fs.lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() ? searchDumps(folder) : [];
  return found && openWithNotes(found, Infinity).run;
}

/** Opens a dump up to `lastStep`. A manifest that cannot be used is one of the run's problems. */
export function openWithNotes({ folder, format }: FoundDump, lastStep: number): { dump: OpenDump; run: Run } {
  const log = new ProblemLog();
  // Where several runs share a folder, one of its files names a run.
  confineTo(fs.statSync(folder, { throwIfNoEntry: false })?.isFile() ? path.dirname(folder) : folder);
  const whole = format.open(folder, log, lastStep);
  const { root } = whole.run;
  const indexed = notesOfIndex(root, log);
  const manifest = log.attempt(path.join(root, MANIFEST_FILE), () => readManifest(root));
  const isGrowing = lastStep < Infinity;
  if (!manifest) return { dump: whole, run: { ...whole.run, isGrowing, otherDumps: [], recording: indexed } };

  const {
    program,
    python,
    mode,
    os,
    framework,
    steps,
    exitCode,
    eager,
    brokenWeights,
    unrecorded,
    rewind,
    stoppedAfter,
    startedAt,
  } = manifest;
  const fed = manifest.fed && { ...manifest.fed, isolated: once(() => openIsolated(root)) };
  const last = Math.min(lastStep, stoppedAfter ?? Infinity);
  const lacksDevice = framework !== undefined && !whole.run.device && whole.run.ranks.some((rank) => rank.maySaturate);
  const dump = last < lastStep || lacksDevice ? format.open(folder, log, last, framework?.device) : whole;
  for (const doubt of rewind ? doubtsOf(rewind) : []) log.report(root, doubt);
  const ending = { steps, exitCode, eager, brokenWeights, unrecorded, rewind, wasStopped: stoppedAfter !== undefined };
  const run = {
    ...dump.run,
    version: dump.run.version ?? framework?.version,
    device: dump.run.device ?? framework?.device,
    isGrowing,
    otherDumps: [],
    sourceCopies: copiesOf(root, manifest, log),
    recording: {
      program,
      python,
      mode,
      os,
      startedAt,
      fed,
      ...ending,
      batchOf: batchFinder(root, log),
      resultsOf: resultsFinder(root, log),
    },
  };
  return { dump, run };
}

/** Whether the folder is a recording whose script has ended. */
export function isFinishedRecording(root: string): boolean {
  return new ProblemLog().attempt(root, () => readManifest(root))?.exitCode !== undefined;
}
