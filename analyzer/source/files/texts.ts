/** The text of source files as they are edited, on the disk or in an editor. */
import { statSync } from 'node:fs';
import { ensure } from '../../common/collections';
import { splitLines } from '../../python/encoding';
import { readLines } from './lines';
import { attemptRead } from './locate';

interface Saved {
  readonly stamp: string;
  /** Absent when the file cannot be read. */
  readonly lines?: readonly string[];
}

function stampOf(path: string): string {
  const stats = attemptRead(() => statSync(path));
  return [stats?.ino, stats?.size, stats?.mtimeMs, stats?.ctimeMs].join();
}

export class SourceTexts {
  private readonly saved = new Map<string, Saved>();
  private readonly unsaved = new Map<string, readonly string[]>();

  /** The same array until the text is set or `poll` finds it changed. Absent when the file cannot be read. */
  linesOf(path: string): readonly string[] | undefined {
    const read = (): Saved => ({ stamp: stampOf(path), lines: attemptRead(() => readLines(path)) });
    return this.unsaved.get(path) ?? ensure(this.saved, path, read).lines;
  }

  /** Lays an editor's text over the file, or takes it away. */
  set(path: string, text: string | undefined): void {
    if (text === undefined) this.unsaved.delete(path);
    else this.unsaved.set(path, splitLines(text));
  }

  /** Looks at the disk again, and gives the files that have changed there. */
  poll(): string[] {
    const changed = [...this.saved].flatMap(([path, { stamp }]) => (stamp === stampOf(path) ? [] : path));
    for (const path of changed) this.saved.delete(path);
    return changed;
  }
}
