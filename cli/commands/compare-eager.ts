/** `graphstep compare --eager`: records a script eagerly and compiled, from the same weights and batches, and compares the two. */
import { UserError } from '../../analyzer/common/errors';
import { recordFirstSteps, type RecordOptions, startRecorder } from '../../analyzer/record';
import type { ExitCode } from '../exit-code';
import { warn } from '../output';
import { compare, type CompareOptions } from './compare';

export interface EagerOptions extends CompareOptions {
  readonly eager?: boolean;
  readonly python?: string;
  /** How many to run. */
  readonly steps?: number;
}

const DEFAULT_STEPS = 3;

/** Standard output is for the comparison, so the script's goes to standard error. */
async function record(options: RecordOptions, steps: number, how: string): Promise<string> {
  const notice = (text: string): void => warn(`graphstep: ${text}`);
  notice(`Running ${options.program} ${how}.`);
  const recorder = await startRecorder(options, {
    stdio: ['inherit', 2, 2],
    output: (_stream, text) => void process.stderr.write(text),
    notice,
  });
  const { empty, killed, exitCode, diagnosis } = await recordFirstSteps(recorder, steps);
  if (empty || diagnosis || (!killed && exitCode !== 0))
    throw new UserError(diagnosis ?? `The script failed when it ran ${how}.`);
  notice(`The recording is in ${recorder.folder.path}`);
  return recorder.folder.path;
}

export async function compareWithEager(program: string, args: string[], options: EagerOptions): Promise<ExitCode> {
  const { python, step = 0, steps = Math.max(DEFAULT_STEPS, step + 1) } = options;
  const eager = await record({ program, args, python, eager: true }, steps, 'eagerly');
  return compare(eager, await record({ program, args, python, feedFrom: eager }, steps, 'compiled'), options);
}
