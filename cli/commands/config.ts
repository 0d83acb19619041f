/** `graphstep config`: the JSON goes to standard output alone, so that it can be redirected to a file. */
import path from 'node:path';
import { UserError } from '../../analyzer/common/errors';
import type { Selection } from '../../analyzer/record';
import { dumpConfig, isDumpPath } from '../../analyzer/record/mindspore/dump-config';
import { printJson, warn } from '../output';

export interface ConfigFlags extends Selection {
  readonly out?: string;
}

const FALLBACK = '/tmp/graphstep-dump';

const refusal = (folder: string): string =>
  `MindSpore cannot dump to ${folder}: it takes only ASCII letters, digits, "_", "-" and "/".`;

export function config({ out, ...selection }: ConfigFlags): void {
  const wanted = path.resolve(out ?? 'dump');
  const isValid = isDumpPath(wanted);
  if (!isValid && out !== undefined) throw new UserError(`${refusal(wanted)} Give a link to it as --out.`);
  printJson(dumpConfig(isValid ? wanted : FALLBACK, selection));
  if (!isValid) warn(`${refusal(wanted)} This dumps to ${FALLBACK}, unless you give --out.`);
  warn('Save this as dump.json, and run the job with MINDSPORE_DUMP_CONFIG set to its absolute path.');
}
