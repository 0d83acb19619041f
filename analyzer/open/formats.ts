/** The kinds of dump that can be read. Each is a folder of `analyzer/formats`, and knows nothing of the others. */
import path from 'node:path';
import { aclRanks, isAclDump } from '../formats/mindspore/ascend/acl-layout';
import { isProbeGraphDump, probeGraphRanks } from '../formats/mindspore/ascend/probe-layout';
import { followFolders } from '../formats/mindspore/ascend/progress';
import { isMindSporeDump, lastWritten, rankFolders } from '../formats/mindspore/layout';
import { MindSporeDump } from '../formats/mindspore/open';
import { Progress } from '../formats/mindspore/progress';
import { holdsProbe } from '../formats/msprobe/layout';
import { followProbe, ProbeDump } from '../formats/msprobe/open';
import { readNpyHeader } from '../formats/npy/header';
import { isRecording } from '../formats/recording/manifest';
import { holdsSessions } from '../formats/tensorflow/v1/layout';
import { followSessions, SessionDump } from '../formats/tensorflow/v1/open';
import { EventsDump, holdsEvents, lastEventsWritten } from '../formats/tensorflow/v2/open';
import { ProblemLog } from '../formats/common/problem-log';
import { sweepStatistics } from '../tensor/statistics';
import type { OpenDump } from './dump';
import { holdsEagerRun, lastEagerStep, openEagerRun, withEagerCode } from './eager';

export interface DumpFormat {
  /** Whether `folder`, which holds the subfolders and files of these names, is a dump. */
  holds(folder: string, folders: readonly string[], files: readonly string[]): boolean;
  /** In milliseconds since the epoch. By default, when the folder itself last changed. */
  lastWritten?(dump: string): number;
  /** Steps after `lastStep` are still being written, and are left out. `device` counts where the dump names none. */
  open(dump: string, log: ProblemLog, lastStep: number, device?: string): OpenDump;
  /** Watches a dump that another job writes. `lastFinished` is -1 until every rank has finished a step. */
  follow(dump: string): { lastFinished(): number };
}

export const FORMATS: readonly DumpFormat[] = [
  {
    holds: holdsEagerRun,
    open: openEagerRun,
    follow: (dump) => ({ lastFinished: () => lastEagerStep(dump, new ProblemLog()) }),
  },
  {
    holds: isProbeGraphDump,
    open: (dump, log, lastStep) =>
      new MindSporeDump(dump, log, lastStep, readNpyHeader, sweepStatistics, probeGraphRanks),
    follow: (dump) => followFolders(dump, probeGraphRanks),
  },
  {
    holds: isMindSporeDump,
    lastWritten,
    open(dump, log, lastStep, device) {
      const locate = (root: string) =>
        rankFolders(root).map((rank) => ({ ...rank, device, isRecorded: isRecording(path.dirname(rank.folder)) }));
      return withEagerCode(
        dump,
        new MindSporeDump(dump, log, lastStep, readNpyHeader, sweepStatistics, locate),
        log,
        lastStep,
      );
    },
    follow: (dump) => new Progress(dump, readNpyHeader),
  },
  {
    holds: isAclDump,
    open: (dump, log, lastStep) => new MindSporeDump(dump, log, lastStep, readNpyHeader, sweepStatistics, aclRanks),
    follow: (dump) => followFolders(dump, aclRanks),
  },
  {
    holds: (_folder, _folders, files) => holdsEvents(files),
    lastWritten: lastEventsWritten,
    open: (dump, log, lastStep) => new EventsDump(dump, log, lastStep, readNpyHeader, sweepStatistics),
    follow: (dump) => EventsDump.follow(dump, readNpyHeader),
  },
  {
    holds: holdsSessions,
    open: (dump, log, lastStep) => new SessionDump(dump, log, lastStep),
    follow: followSessions,
  },
  {
    holds: holdsProbe,
    open: (dump, log, lastStep) => new ProbeDump(dump, log, lastStep, readNpyHeader),
    follow: followProbe,
  },
];
