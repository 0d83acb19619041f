/** Activates the conda environment of an interpreter that the editor starts, where no shell has done so. */
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { causeOf, UserError } from '../common/errors';
import { checkOptions, resolveIn, type RecordOptions } from './options';

/** Packages such as CUDA's set their variables in these scripts. */
const ACTIVATE = 'for script in "$CONDA_PREFIX"/etc/conda/activate.d/*.sh; do . "$script"; done >/dev/null; env -0';

/** What `conda env config vars set` has stored. */
function storedVariables(prefix: string): Record<string, string> {
  const file = path.join(prefix, 'conda-meta', 'state');
  const state = fs.existsSync(file) ? (JSON.parse(fs.readFileSync(file, 'utf8')) as { env_vars?: object }) : {};
  return { ...state.env_vars };
}

async function activated(prefix: string): Promise<Record<string, string>> {
  const env = {
    ...process.env,
    CONDA_PREFIX: prefix,
    CONDA_DEFAULT_ENV: path.basename(prefix),
    PATH: path.join(prefix, 'bin') + path.delimiter + process.env.PATH,
    ...storedVariables(prefix),
  };
  const { stdout } = await promisify(execFile)('bash', ['-O', 'nullglob', '-c', ACTIVATE], { env });
  const entries = [...stdout.matchAll(/([^=\0]+)=([^\0]*)\0/g)].map(([, name = '', value = '']) => [name, value]);
  return Object.fromEntries(entries.filter(([name = '', value]) => process.env[name] !== value)) as typeof env;
}

/** The options' own variables win over the environment's. */
export async function withConda(options: RecordOptions): Promise<RecordOptions> {
  checkOptions(options);
  const prefix = path.resolve(resolveIn(options, options.python ?? 'python'), '../..');
  const isConda = options.python?.includes('/') && fs.existsSync(path.join(prefix, 'conda-meta'));
  if (!isConda || process.env.CONDA_PREFIX === prefix) return options;
  const variables = await activated(prefix).catch((error: unknown) => {
    throw new UserError(`Cannot activate the conda environment ${prefix}: ${causeOf(error)}.`);
  });
  return { ...options, env: { ...variables, ...options.env } };
}
