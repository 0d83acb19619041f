import type { Writable } from 'node:stream';
import type { Rewind, Run } from '../run/run';
import type { Orders } from './orders';

/** A run that is still being written. Only finished steps show, and they appear only in `reveal`. */
export interface LiveRun {
  /** Undefined until a step has finished. It gains steps in place, and is replaced when a graph first runs. */
  readonly run: Run | undefined;
  /** True once `reveal` has shown the last of it. */
  readonly ended: boolean;
  /** Whether the job waits for us at the end of each step. */
  readonly canHold: boolean;
  /** Whether it has been let go on, and nothing has been revealed since. */
  readonly isRunning?: boolean;
  /** Set for a job that may train without a dump. */
  readonly orders?: Orders;
  /** Set once it has done so. */
  readonly rewind?: Rewind;
  /** How often a launcher has given way to a process that it started. The steps then begin anew. */
  readonly takeovers?: number;
  /** Its standard input, if that is a pipe. */
  readonly input?: Writable;
  /** Lets the job go on until there may be more to reveal. Until `reveal`, further calls join the same wait. */
  wait(): Promise<void>;
  /** Call it after `wait` has resolved. Returns the new steps. */
  reveal(): number[];
  /** Ends the job, if it is ours. */
  close(): Promise<void>;
}
