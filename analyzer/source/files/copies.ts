/** Chooses between a recording's copy of a source file and the user's own: theirs, for as long as it is the same. */
import { resolve } from 'node:path';
import { isSource, type SourceLocator } from './locate';
import { readLines } from './python-file';

export class Copies {
  private readonly chosen = new Map<string, string>();
  private readonly copies = new Map<string, string>();
  private readonly edited = new Map<string, string>();
  private readonly byRecordedPath = new Map<string, string>();

  constructor(kept: Iterable<[recordedPath: string, copy: string]>, locator: SourceLocator) {
    for (const [recordedPath, given] of kept) {
      const copy = resolve(given);
      if (!isSource(copy)) continue;
      const lines = readLines(copy);
      const own = locator.locate(recordedPath, new Map(lines.map((text, i) => [i + 1, text])));
      const shown = own && readLines(own).join('\n') === lines.join('\n') ? own : copy;
      if (own && own !== shown) this.edited.set(own, copy);
      this.chosen.set(copy, shown);
      this.copies.set(shown, copy);
      this.byRecordedPath.set(recordedPath, shown);
    }
  }

  /** The file to show for a path of the run, if the recording kept it. */
  forRecorded(path: string): string | undefined {
    return this.byRecordedPath.get(path);
  }

  /** The user's own file in place of an equal copy. */
  shown(path: string): string {
    return this.chosen.get(path) ?? path;
  }

  /** Imports are followed among the copies, where no module has been edited or deleted. */
  kept(path: string): string {
    return this.copies.get(path) ?? path;
  }

  /** The copy that stands in for a file which the user has edited since. */
  replacing(path: string): string | undefined {
    return this.edited.get(resolve(path));
  }
}
