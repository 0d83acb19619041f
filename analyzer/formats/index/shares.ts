/** What each task of `graphstep index` says of its share. The rest of an index is a dump that holds only statistics. */
import fs from 'node:fs';
import path from 'node:path';
import { readWhole } from '../../common/read-file';
import type { ProblemLog } from '../common/problem-log';
import type { Problem } from '../../run/run';
import { writeWhole } from '../../common/write-whole';

export const SHARES_FOLDER = 'graphstep-index';
const FORMAT_VERSION = 1;
const SHARE_FILE = /^share-(\d{1,6})-of-(\d{1,6})\.json$/;

export interface Share {
  readonly task: number;
  readonly tasks: number;
  /** The dump's path on the task's host. */
  readonly dump: string;
  /** The launcher's name for the launch, if it has one. */
  readonly launch?: string;
  readonly startedAt: string;
  /** The last step that its ranks had then. */
  readonly lastStep?: number;
  /** When a file of that step last changed, by which a launch without a name is told from an earlier one. */
  readonly grewAt?: string;
  readonly isFinished: boolean;
  /** What the task could not read. */
  readonly problems: readonly Problem[];
  /** Where the dump is a recording, its notes on how the script ran and ended. */
  readonly recording?: object;
}

const fileOf = (index: string, task: number, tasks: number): string =>
  path.join(index, SHARES_FOLDER, `share-${task}-of-${tasks}.json`);

export function writeShare(index: string, share: Share): void {
  writeWhole(fileOf(index, share.task, share.tasks), JSON.stringify({ formatVersion: FORMAT_VERSION, ...share }));
}

function readShare(file: string): Share {
  const [, task, tasks] = SHARE_FILE.exec(path.basename(file)) ?? [];
  const text = new TextDecoder().decode(readWhole(file));
  const { formatVersion, dump, launch, startedAt, lastStep, grewAt, isFinished, problems, recording } = JSON.parse(
    text,
  ) as Record<string, unknown>;
  if (formatVersion !== FORMAT_VERSION) throw new Error('its format version needs a newer Graphstep');
  if (typeof dump !== 'string' || !Array.isArray(problems)) throw new Error('it is not the record of a share');
  return {
    task: Number(task),
    tasks: Number(tasks),
    dump,
    launch: typeof launch === 'string' ? launch : undefined,
    startedAt: String(startedAt),
    lastStep: typeof lastStep === 'number' ? lastStep : undefined,
    grewAt: typeof grewAt === 'string' ? grewAt : undefined,
    isFinished: isFinished === true,
    problems: problems.map(({ file, cause }: Problem) => ({ file: String(file), cause: String(cause) })),
    recording: recording instanceof Object ? recording : undefined,
  };
}

/** None for a folder that is no index. */
export function readShares(index: string, log: ProblemLog): Share[] {
  const folder = path.join(index, SHARES_FOLDER);
  const names = (fs.existsSync(folder) && log.attempt(folder, () => fs.readdirSync(folder))) || [];
  const files = names.filter((name) => SHARE_FILE.test(name)).map((name) => path.join(folder, name));
  return files.flatMap((file) => log.attempt(file, () => readShare(file)) ?? []);
}

/** Within one launch, ranks end at different steps only if the job itself did. */
function whyUnchecked(share: Share | undefined, newest: Share): string | undefined {
  if (!share) return 'left nothing';
  if (!share.isFinished) return 'did not finish';
  const isEarlier = share.launch !== newest.launch || (!share.launch && share.startedAt < (newest.grewAt ?? ''));
  const isOutgrown = isEarlier && (share.lastStep ?? Infinity) < (newest.lastStep ?? -1);
  return isOutgrown ? `last ran when the dump ended at step ${share.lastStep}` : undefined;
}

/** Reports what the latest launch left undone or could not read, so that none of it passes for clean. Gives that launch's shares. */
export function reportShares(index: string, log: ProblemLog): Share[] {
  const shares = readShares(index, log).sort((a, b) => a.startedAt.localeCompare(b.startedAt));
  const newest = shares.at(-1);
  if (!newest) return [];
  const { tasks } = newest;
  const latest = new Map(shares.filter((share) => share.tasks === tasks).map((share) => [share.task, share]));
  for (let task = 0; task < tasks; task++) {
    const share = latest.get(task);
    for (const { file, cause } of share?.problems ?? []) log.report(file, cause);
    const state = whyUnchecked(share, newest);
    if (!state) continue;
    log.report(
      fileOf(index, task, tasks),
      `task ${task} ${state}, so its share is unchecked; run graphstep index again`,
    );
  }
  return [...latest.values()];
}
