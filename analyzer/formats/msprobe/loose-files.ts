/** msprobe writes each tensor at once and its records in batches, so a crash leaves files that no record names. */
import fs from 'node:fs';
import path from 'node:path';
import { ensure } from '../../common/collections';
import type { ProblemLog } from '../common/problem-log';
import type { Fields } from './json';
import { RECORDS_FILE, TENSOR_FOLDER } from './layout';

interface LooseCall {
  time: number;
  readonly fields: Record<string, Fields[] | Record<string, Fields>>;
}

const TENSOR_FILE = /^(.+?\.(?:forward|backward)(?:\.\d+)?)\.(input|kwargs|output|parameters)\.(.+)\.npy$/;
const GRADIENT_FILE = /^(.+\.(parameters_grad)(?:\.\d+)?)\.(.+)\.npy$/;
const FIELD_OF: Readonly<Record<string, string>> = { input: 'input_args', kwargs: 'input_kwargs' };

/** Records for those files, in the order in which their calls returned. */
export function recordsOfLooseFiles(folder: string, described: Fields, log: ProblemLog): [string, Fields][] {
  const tensors = path.join(folder, TENSOR_FOLDER);
  const names = (fs.existsSync(tensors) && log.attempt(tensors, () => fs.readdirSync(tensors))) || [];
  const found = new Map<string, LooseCall>();
  for (const fileName of names.sort((a, b) => a.localeCompare(b, 'en', { numeric: true }))) {
    const [, name, side = '', place = ''] = TENSOR_FILE.exec(fileName) ?? GRADIENT_FILE.exec(fileName) ?? [];
    if (!name || Object.hasOwn(described, name)) continue;
    const call = ensure(found, name, (): LooseCall => ({ time: 0, fields: {} }));
    const file = path.join(tensors, fileName);
    call.time = Math.max(call.time, log.attempt(file, () => fs.statSync(file).mtimeMs) ?? 0);
    const group = (call.fields[FIELD_OF[side] ?? side] ??= /^\d/.test(place) ? [] : {});
    if (Array.isArray(group)) group.push({ data_name: fileName });
    else Object.assign(group, Object.fromEntries([[place, { data_name: fileName }]]));
  }
  if (found.size > 0) log.report(path.join(folder, RECORDS_FILE), `it lacks ${found.size} calls, whose files are used`);
  // A cell's files can have the time of its last operator's, and it returns after that.
  const order = (name: string, time: number): number => time + (name.startsWith('Cell.') ? 1e-3 : 0);
  return [...found]
    .sort(([a, x], [b, y]) => order(a, x.time) - order(b, y.time))
    .map(([name, { fields }]) => [name, fields]);
}
