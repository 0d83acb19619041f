/** The command that starts a job, and the variables that bring the recorder into each of its Python processes. */
import path from 'node:path';
import { eagerSettings } from './eager';
import { FRAMEWORKS } from './frameworks';
import { resolveIn, type RecordOptions } from './options';
import { recorderFile } from './python';

export const logsOf = (folder: string): string => path.join(folder, 'logs');

export function commandOf(folder: string, options: RecordOptions): string[] {
  const { command, module, program = '', python = 'python', ranks, args = [] } = options;
  if (command) return [...command];
  const launcher = ranks ? [recorderFile('record_ranks.py'), String(ranks), logsOf(folder)] : [];
  return [python, ...launcher, ...(module ? ['-m', module] : [program]), ...args];
}

/** What `recorder/graphstep_recorder/start.py` reads. */
export function settingsOf(folder: string, scratch: string, options: RecordOptions): object {
  const wait = options.rewind ?? false;
  const frameworks = FRAMEWORKS.map((one) => [one.module, { ...one.prepare(scratch, options), wait }] as const);
  return { folder, eager: eagerSettings(options), ...Object.fromEntries(frameworks) };
}

const ahead = (folder: string, list?: string | null): string => (list ? folder + path.delimiter + list : folder);

export function environmentOf(folder: string, options: RecordOptions, settings: object): NodeJS.ProcessEnv {
  const { command, python = '' } = options;
  // The editor sets ELECTRON_RUN_AS_NODE for the adapter alone.
  const own: RecordOptions['env'] = { ELECTRON_RUN_AS_NODE: null, PYTHONUNBUFFERED: '1', ...options.env };
  const inherited = { ...process.env, ...own };
  const variables = {
    ...inherited,
    ...Object.fromEntries(FRAMEWORKS.flatMap((one) => Object.entries(one.environment(folder, options)))),
    ...(command && python.includes('/') && { PATH: ahead(path.dirname(resolveIn(options, python)), inherited.PATH) }),
    PYTHONPATH: ahead(recorderFile('startup'), inherited.PYTHONPATH),
    GRAPHSTEP_RECORDER: JSON.stringify(settings),
    GRAPHSTEP_SCRIPT: command ? null : '1',
  };
  return Object.fromEntries(Object.entries(variables).map(([name, value]) => [name, value ?? undefined]));
}
