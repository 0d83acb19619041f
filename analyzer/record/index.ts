/** Runs that are still being written: a script that Graphstep records, or a folder that another job fills. */
export { withConda } from './conda';
export { startRecorder } from './feed';
export { recordFirstSteps } from './first-steps';
export { Follower } from './follower';
export type { LiveRun } from './live-run';
export { mayRewind, type RecordOptions, type Selection } from './options';
export { type Outcome, Recorder } from './recorder';
