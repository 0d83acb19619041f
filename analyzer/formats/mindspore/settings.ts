/** What `.dump_metadata` says about a recording. Some versions do not write it, so every field can be absent. */
import path from 'node:path';
import { readWhole } from '../../common/read-file';
import type { ProblemLog } from '../common/problem-log';

export interface Settings {
  readonly version?: string;
  readonly device?: string;
  /** False when only chosen operators, or only those that overflowed, were recorded. */
  readonly everyKernel?: boolean;
  readonly inputs?: boolean;
  readonly outputs?: boolean;
  /** True when files hold only the head and tail of large tensors. */
  readonly sampled: boolean;
}

function field(object: unknown, key: string): unknown {
  return typeof object === 'object' && object !== null ? (object as Record<string, unknown>)[key] : undefined;
}

const text = (value: unknown) => (typeof value === 'string' ? value : undefined);

export function readSettings(rank: string, log: ProblemLog): Settings {
  const read = (name: string): unknown => {
    const file = path.join(rank, '.dump_metadata', name);
    return log.optional(file, (): unknown => JSON.parse(new TextDecoder().decode(readWhole(file))));
  };
  const platform = read('config.json');
  const configuration = read('data_dump.json');
  const common = field(configuration, 'common_dump_settings');
  const sides = field(common, 'input_output');
  return {
    version: text(field(platform, 'ms_version')),
    device: text(field(platform, 'device_target')),
    everyKernel: common === undefined ? undefined : !field(common, 'dump_mode') && !field(common, 'op_debug_mode'),
    inputs: sides === undefined ? undefined : sides !== 2,
    outputs: sides === undefined ? undefined : sides !== 1,
    sampled: field(field(configuration, 'e2e_dump_settings'), 'sample_mode') === 1,
  };
}
