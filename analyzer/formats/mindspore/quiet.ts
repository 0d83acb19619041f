/** How long the newest step of a job that gives no word has stayed as it is. */
import fs from 'node:fs';

/** How long a step must stay unchanged if it has all the files of the step before, and if it has not. */
export const QUIET_MS = { likeTheLast: 500, otherwise: 5000 };

export class Quiet {
  private readonly unchanged = new Map<number, { readonly state: string; readonly since: number }>();

  /** In milliseconds. The writer's clock may be ahead of ours, so the time for which we have seen no change counts too. */
  timeOf(rank: number, step: number, files: readonly string[]): number {
    const times = files.map((file) => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    const written = times.reduce((a, b) => Math.max(a, b), 0);
    const state = `${step} ${files.length} ${written}`;
    const known = this.unchanged.get(rank);
    const since = known?.state === state ? known.since : Date.now();
    this.unchanged.set(rank, { state, since });
    return files.length === 0 ? 0 : Date.now() - Math.min(since, written);
  }
}
