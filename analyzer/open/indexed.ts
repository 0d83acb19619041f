/** The notes on a recording that its index keeps. */
import path from 'node:path';
import type { ProblemLog } from '../formats/common/problem-log';
import { reportShares, SHARES_FOLDER } from '../formats/index/shares';
import { isWellFormed } from '../formats/recording/manifest';
import type { RecordingNotes } from '../run/run';
import { eagerCode, earlyEnd, otherProcesses } from '../run/unseen';

function checked(stored: object): RecordingNotes {
  const notes = { ...(stored as RecordingNotes), fed: undefined, batchOf: undefined, resultsOf: undefined };
  if (!isWellFormed({ ...notes, sources: {} })) throw new Error("a share's notes are not those of a recording");
  return notes;
}

const hasFailed = (recording: RecordingNotes): boolean => earlyEnd({ recording }).length > 0;

const hasGaps = (recording: RecordingNotes): boolean =>
  otherProcesses({ recording }).length + eagerCode({ recording }).length > 0;

/** Reports what the index lacks. Hosts with folders of their own know only their own processes, so the worst notes count. */
export function notesOfIndex(root: string, log: ProblemLog): RecordingNotes | undefined {
  const notes = reportShares(root, log).flatMap(
    ({ recording }) => (recording && log.attempt(path.join(root, SHARES_FOLDER), () => checked(recording))) ?? [],
  );
  return notes.find(hasFailed) ?? notes.find(hasGaps) ?? notes.at(-1);
}
