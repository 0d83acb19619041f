import fs from 'node:fs';
import { causeOf } from '../../common/errors';
import type { Missing } from '../../tensor/types';
import type { Problem } from '../../run/run';

/** Collects what could not be read, each file and cause once. */
export class ProblemLog {
  readonly problems: Problem[] = [];
  private readonly seen = new Set<string>();

  /** Records the problem, and returns the reading that stands for the file's value. */
  report(file: string, cause: string): Missing {
    const reason = `${file} cannot be read: ${cause}`;
    if (!this.seen.has(reason)) this.problems.push({ file, cause });
    this.seen.add(reason);
    return { kind: 'missing', reason, damaged: true };
  }

  /** Runs `read`. If it throws, records that against `file` and returns undefined. */
  attempt<T>(file: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      this.report(file, causeOf(error));
      return undefined;
    }
  }

  /** The same for a file or folder that need not exist. */
  optional<T>(file: string, read: () => T): T | undefined {
    try {
      return read();
    } catch (error) {
      if (!/^(ENOENT|ENOTDIR)$/.test(String((error as NodeJS.ErrnoException).code))) this.report(file, causeOf(error));
      return undefined;
    }
  }

  /** What a folder holds that need not exist. */
  readonly namesIn = (folder: string): string[] => this.optional(folder, () => fs.readdirSync(folder)) ?? [];
}
