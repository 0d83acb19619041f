/** What recording needs to know of a framework. Its other half is a module of `recorder/`, named in `start.py`. */
import type { RecordOptions } from './options';

/** What was seen of the script while it ran. */
export interface Observations {
  python?: string;
  /** The modules of the frameworks that it imported. */
  readonly imported: Set<string>;
  /** Keys of `Framework.warnings`. */
  readonly warnings: Set<string>;
  /** Whether it called any compiled code. */
  compiled: boolean;
  /** Whether it trained without a dump, to be recorded by rewinding. */
  isWaiting?: boolean;
  /** The number of steps that it finished, recorded or not. */
  steps: number;
  /** The traceback of the exception that ended it. */
  failure?: string;
}

/** Every framework is prepared for every script, because only its imports tell which it uses. */
export interface Framework {
  readonly name: string;
  /** The name under which a script imports it. */
  readonly module: string;
  /** The words for what its recorder can warn of. */
  readonly warnings: Readonly<Record<string, string>>;
  /** Throws a `UserError` for options that it cannot follow, before anything is made on disk. */
  check(options: RecordOptions): void;
  /** The settings of its recorder. `scratch` is a private folder whose path is short and plain. */
  prepare(scratch: string, options: RecordOptions): object;
  environment(recording: string, options: RecordOptions): Record<string, string>;
  /** Why it is no use to go on, if the first step on this device shows that. */
  refusal?(recording: string, device: string): string | undefined;
  /** What to change, if the traceback is one that recording causes. */
  explainFailure(traceback: string): string | undefined;
  /** Why no step was written, unless the script's own failure is reason enough. */
  explainEmptiness(seen: Observations, options: RecordOptions, exitCode: number): string | undefined;
}
