/** Starts the job that a launch asks for, and passes on what it says. */
import path from 'node:path';
import { Follower, mayRewind, startRecorder, withConda, type LiveRun, type RecordOptions } from '../../analyzer/record';
import { UserError } from '../../analyzer/common/errors';
import type { Client } from '../client';
import type { LaunchAttributes } from '../../protocol/adapter';
import { dumpFolder } from '../target';
import '../../protocol/adapter/record';

/** Pressing F5 on a long training must not fill the disk. */
const DEFAULT_KEPT_STEPS = 20;

const WATCHED =
  'Some steps ran without a dump. Their results and weights were watched, but a NaN that an operator swallowed there would not show. ' +
  'To test every value, add "steps": "all" to the launch.';

export const isLive = ({ request, program, module }: LaunchAttributes): boolean =>
  request === 'attach' || (program ?? module) !== undefined;

async function record(options: RecordOptions, client: Client): Promise<LiveRun> {
  const recorder = await startRecorder(await withConda({ keepSteps: DEFAULT_KEPT_STEPS, ...options }), {
    stdio: 'pipe',
    output: (category, output) => client.emit('output', { category, output }),
    notice: (text) => client.print('console', text),
  });
  const folder = recorder.folder.path;
  client.print('console', `Recording to ${folder}`);
  void recorder.outcome.then(({ exitCode, killed, diagnosis, errorLog }) => {
    if (diagnosis) client.print('important', diagnosis);
    if (killed && !diagnosis) return;
    if (recorder.rewind) client.print('console', WATCHED);
    client.print('console', `The script ended with exit code ${exitCode}.`);
    client.emit('graphstep/recorded', { folder, errorLog });
    client.emit('exited', { exitCode });
  });
  return recorder;
}

/** Throws a `UserError` if it cannot be started. */
export async function startLiveRun(attributes: LaunchAttributes, client: Client): Promise<LiveRun> {
  const { request, program, dump } = attributes;
  if (request === 'attach') {
    const folder = dumpFolder(attributes);
    const follower = new Follower(folder);
    client.print('console', `Following ${folder}. Each step shows once it is whole.`);
    return follower;
  }
  if (dump !== undefined) {
    throw new UserError('Give either a "program" to record or a "dump" to replay, not both.');
  }
  // An adapter runs in no particular folder.
  const cwd = typeof program === 'string' && path.isAbsolute(program) ? path.dirname(program) : undefined;
  const options = { cwd, ...attributes, command: undefined, feedPlan: undefined };
  // A run without debugging is for its recording, and a baseline is compared with each step.
  return record({ ...options, rewind: mayRewind(options) && !attributes.noDebug && !attributes.baseline }, client);
}
