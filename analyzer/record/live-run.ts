import type { Run } from '../run/run';

/** A run that is still being written. Only finished steps show, and they appear only in `reveal`. */
export interface LiveRun {
  /** Undefined until a step has finished. It gains steps in place, and is replaced when a graph first runs. */
  readonly run: Run | undefined;
  /** True once `reveal` has shown the last of it. */
  readonly ended: boolean;
  /** Whether the job waits for us at the end of each step. */
  readonly canHold: boolean;
  /** Lets the job go on until there may be more to reveal. Until `reveal`, further calls join the same wait. */
  wait(): Promise<void>;
  /** Call it after `wait` has resolved. Returns the new steps. */
  reveal(): number[];
  /** Ends the job, if it is ours. */
  close(): Promise<void>;
}
