/** `graphstep config`: the JSON, or the variables, go to standard output alone, so that they can be redirected to a file. */
import path from 'node:path';
import { UserError } from '../../analyzer/common/errors';
import { dumpConfig, isDumpPath } from '../../analyzer/record/mindspore/dump-config';
import { mayRewind, type Selection } from '../../analyzer/record/options';
import { writeRecorder } from '../../analyzer/record/standalone';
import { print, printJson, warn } from '../output';

export interface ConfigFlags extends Selection {
  readonly out?: string;
  readonly recorder?: string;
  readonly untilNan?: boolean;
  readonly minFreeMb?: number;
}

const FALLBACK = '/tmp/graphstep-dump';

const refusal = (folder: string): string =>
  `MindSpore cannot dump to ${folder}: it takes only ASCII letters, digits, "_", "-" and "/".`;

function withRecorder(recorder: string, { out = 'recording', untilNan = false, ...options }: ConfigFlags): void {
  if (untilNan && !mayRewind(options))
    throw new UserError('--until-nan chooses its own steps, and records them whole.');
  for (const line of writeRecorder(path.resolve(recorder), path.resolve(out), { ...options, rewind: untilNan }))
    print(line);
  warn('Run the job with these variables on each host. mpirun passes one on with -x NAME.');
}

export function config(flags: ConfigFlags): void {
  const { out, recorder, untilNan, minFreeMb, ...selection } = flags;
  if (recorder !== undefined) return withRecorder(recorder, flags);
  if (untilNan || minFreeMb !== undefined) throw new UserError('--until-nan and --min-free-mb need --recorder.');
  const wanted = path.resolve(out ?? 'dump');
  const isValid = isDumpPath(wanted);
  if (!isValid && out !== undefined) throw new UserError(`${refusal(wanted)} Give a link to it as --out.`);
  printJson(dumpConfig(isValid ? wanted : FALLBACK, selection));
  if (!isValid) warn(`${refusal(wanted)} This dumps to ${FALLBACK}, unless you give --out.`);
  warn('Save this as dump.json, and run the job with MINDSPORE_DUMP_CONFIG set to its absolute path.');
}
