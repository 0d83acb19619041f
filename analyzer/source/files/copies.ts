/** Finds the user's own file for each copy that a recording kept. The copy has the text that ran, and theirs is shown. */
import { resolve } from 'node:path';
import { attemptRead, isSource, type SourceLocator } from './locate';
import { readLines } from './lines';

export class Copies {
  private readonly chosen = new Map<string, string>();
  private readonly copies = new Map<string, string>();
  private readonly byRecordedPath = new Map<string, string>();
  private readonly passedOver = new Map<string, string>();

  /** A copy is shown itself where the user has no file that is related to it, or has named it and not their own. */
  constructor(kept: ReadonlyMap<string, string>, locator: SourceLocator, named: readonly string[] = []) {
    for (const [recordedPath, given] of kept) {
      const copy = resolve(given);
      const lines = isSource(copy) ? attemptRead(() => readLines(copy)) : undefined;
      if (!lines) continue;
      const isFree = (path: string): boolean =>
        path !== copy && !this.copies.has(path) && (path === recordedPath || !kept.has(path));
      const own = locator.locate(recordedPath, new Map(lines.map((text, i) => [i + 1, text])), isFree);
      const shown = own && (named.includes(own) || !named.includes(copy)) ? own : copy;
      if (shown === copy) this.passedOver.set(own ?? resolve(recordedPath), copy);
      this.chosen.set(copy, shown);
      this.copies.set(shown, copy);
      this.byRecordedPath.set(recordedPath, shown);
    }
  }

  /** The file to show for a path of the run, if the recording kept it. */
  forRecorded(path: string): string | undefined {
    return this.byRecordedPath.get(path);
  }

  /** The user's own file in place of a copy. */
  shown(path: string): string {
    return this.chosen.get(path) ?? path;
  }

  /** Imports are followed among the copies, where no module has been edited or deleted. */
  kept(path: string): string {
    return this.copies.get(path) ?? path;
  }

  /** The copy that is shown in place of a file of the user's. */
  replacing(path: string): string | undefined {
    return this.copies.has(path) ? undefined : this.passedOver.get(path);
  }
}
