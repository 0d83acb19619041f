/** What a recording's manifest holds. */
import type { RecordingNotes } from '../../run/run';

export interface Manifest extends Omit<RecordingNotes, 'wasStopped' | 'batchOf' | 'resultsOf'> {
  readonly formatVersion: number;
  /** Set where the job was started as a module or a command. `program` is then the file of the process that trained. */
  readonly module?: string;
  readonly command?: readonly string[];
  readonly args: readonly string[];
  readonly cwd: string;
  /** In ISO 8601. */
  readonly startedAt: string;
  readonly framework?: { readonly name: string; readonly version: string; readonly device: string };
  /** The copy of each source, relative to the recording, by the path that the source had during the run. */
  readonly sources: Readonly<Record<string, string>>;
  /** The last whole step of a script that Graphstep ended. What follows it was cut off, and is not read. */
  readonly stoppedAfter?: number;
  /** Set for a job that ran without Graphstep. The rest of the manifest is then in the journals of its processes. */
  readonly hasJournals?: boolean;
}
