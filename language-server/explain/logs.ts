/** Finding log files and those of the Running Data Recorder, and filtering records. */
import path from 'node:path';
import { causeOf, UserError } from '../../analyzer/common/errors';
import { expandPaths, findFiles, type Problem, readText } from '../files';
import { LOG_LEVELS, type LogFilter, type RdrFile } from '../../protocol/language';
import { lanesOf, type Log, type LogRecord } from './blocks';

const LARGEST_LOG_MIB = 256;
const LOG_FILE = /\.(log|out|err)$|\.log\.|^(std(err|out)|log\d*)$|^(?![A-Z_]+\.|requirements).*\.txt$/;
const RDR_FILE = /^([A-Z_]+)\.(.+?)(?:\.\d{14})?(?:_\d+)?\.(ir|dat|pb|txt|json)$/;
const RDR_CONTENTS: readonly [RegExp, string][] = [
  [/\.(ir|dat)$/, 'graph as text'],
  [/\.pb$/, 'graph'],
  [/exec_order/, 'kernels in execution order'],
  [/mem_address/, "addresses of the kernels' inputs and outputs"],
  [/somas/, 'memory plan'],
];

/** The files given, and the logs in the folders given. */
export function readLogs(paths: readonly string[], problems: Problem[]): Log[] {
  const logs = expandPaths(paths, LOG_FILE, problems).flatMap((file) => {
    try {
      return { file, text: readText(file, LARGEST_LOG_MIB) };
    } catch (error) {
      problems.push({ file, cause: causeOf(error) });
      return [];
    }
  });
  if (logs.length === 0 && problems[0]) throw new UserError(`${problems[0].file} cannot be read: ${problems[0].cause}`);
  return logs;
}

/** The records of all the logs in order of time, each once. */
export function filterRecords(logs: readonly Log[], { level = 'debug', modules = [] }: LogFilter): LogRecord[] {
  const wanted = new Set(modules.map((module) => module.toUpperCase()));
  const records = logs
    .flatMap((log) => lanesOf(log).flat())
    .filter((block) => block.kind === 'record')
    .filter((record) => LOG_LEVELS.indexOf(record.level) >= LOG_LEVELS.indexOf(level))
    .filter(({ module }) => wanted.size === 0 || wanted.has(module));
  const distinct = new Map(records.map((record) => [record.head + record.body[0], record]));
  return [...distinct.values()].sort((a, b) => a.time.localeCompare(b.time));
}

export const formatRecord = ({ rank, head, body }: LogRecord): string =>
  `${rank === undefined ? '' : `[rank ${rank}] `}${head}${body.join('\n').trimEnd()}`;

/** In the order of the compiler's stages, which their names give. */
export function rdrFiles(folder: string): RdrFile[] {
  return findFiles(folder, RDR_FILE).map((file) => {
    const name = path.basename(file);
    const [, module = '', record = ''] = RDR_FILE.exec(name) ?? [];
    return { file, module, record, content: RDR_CONTENTS.find(([pattern]) => pattern.test(name))?.[1] ?? 'other data' };
  });
}
