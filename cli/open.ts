/** What the commands that read a dump have in common. */
import { openRun } from '../analyzer/open';
import { rankOf } from '../analyzer/replay/lookup';
import { Notices } from '../analyzer/replay/notices';
import type { Rank, Run } from '../analyzer/run/run';
import { openProgram, type Program } from '../analyzer/source';
import { warn } from './output';
import { sourceOptions } from './source-options';

export interface CommonOptions {
  readonly sourceRoot?: string;
  readonly json?: boolean;
}

export async function openDump(dump: string, { sourceRoot }: CommonOptions, knownFiles?: string[]): Promise<Program> {
  const options = { ...sourceOptions(sourceRoot), knownFiles };
  return openProgram(openRun(dump), options);
}

export function noticesOf(program: Program): string[] {
  const notices = new Notices(program.run, '--source-root');
  return [...notices.ofDump(), ...notices.ofSources(program.sources())];
}

/** Runs a command's work, and then tells of the problems that it met, also when they made it fail. */
export async function withNotices<T>(program: Program, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } finally {
    noticesOf(program).forEach(warn);
  }
}

/** The rank with that number, or else the first. */
export function chooseRank(run: Run, id: number | undefined): Rank {
  return rankOf(run, id ?? run.ranks[0]?.id ?? 0);
}
