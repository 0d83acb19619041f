/** The statistics that a recording keeps of a step whose tensors it has deleted: a `statistic.csv`, compressed. */
import fs from 'node:fs';
import path from 'node:path';
import zlib from 'node:zlib';
import { stringify } from 'csv-stringify/sync';
import { readWhole } from '../../../common/read-file';
import type { ProblemLog } from '../../common/problem-log';
import { writeWhole } from '../../../common/write-whole';
import type { RecordedStatistics, SummaryTensor } from '../../../tensor/types';
import type { Entry } from './entry';
import { COLUMNS, readStatistics } from './statistics';

const MAX_TABLE_BYTES = 500 * 2 ** 20;
const KEYS = Object.keys(COLUMNS) as (keyof RecordedStatistics)[];
const HEADER = [
  'Op Type',
  'Op Name',
  'Task ID',
  'Stream ID',
  'Timestamp',
  'IO',
  'Slot',
  'Data Type',
  'Shape',
  'Format',
  'Overflow',
  ...Object.values(COLUMNS),
];

/** `summary` is absent for a file that holds no tensor. */
export interface SummaryRow {
  readonly entry: Entry;
  readonly summary?: SummaryTensor;
}

export const readCompressed = (file: string): Buffer =>
  zlib.gunzipSync(readWhole(file), { maxOutputLength: MAX_TABLE_BYTES });

export const readSummary = (file: string, stepFolder: string, log: ProblemLog): Entry[] =>
  readStatistics(stepFolder, log, file, () => readCompressed(file));

export function writeSummary(file: string, rows: readonly SummaryRow[]): void {
  const cells = rows.map(({ entry: { type, name, task = '0.0', time, side, slot, format, overflowed }, summary }) => [
    ...[
      type,
      name,
      ...task.split('.'),
      time,
      side,
      slot,
      summary?.dtype ?? 'unsupported',
      `(${summary?.shape.join() ?? ''})`,
      format,
      overflowed ? 1 : '',
    ],
    ...KEYS.map((key) => String(summary?.statistics[key] ?? '')),
  ]);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  writeWhole(file, zlib.gzipSync(stringify([HEADER, ...cells])));
}
