/** Reads `statistic.csv`, which has a row for each tensor of a step. */
import path from 'node:path';
import { parse } from 'csv-parse/sync';
import { readWhole } from '../../../common/read-file';
import type { ProblemLog } from '../../common/problem-log';
import type { RecordedStatistics } from '../../../tensor/types';
import { encodeName } from '../graph/names';
import { dtypeNamed, type Entry } from './entry';

export const STATISTICS_FILE = 'statistic.csv';

type Row = Readonly<Record<string, string | undefined>>;

export const COLUMNS: Readonly<Record<keyof RecordedStatistics, string>> = {
  min: 'Min Value',
  max: 'Max Value',
  mean: 'Avg Value',
  absMean: 'Abs Avg Value',
  l2Norm: 'L2Norm Value',
  nanCount: 'NaN Count',
  positiveInfCount: 'Positive Inf Count',
  negativeInfCount: 'Negative Inf Count',
  zeroCount: 'Zero Count',
};

/** Reads a number as C++ prints it. Anything else, such as `null`, was not recorded. */
function parseNumber(text = ''): number | undefined {
  if (/^-?nan$/i.test(text)) return NaN;
  if (/^(true|false)$/i.test(text)) return Number(/^t/i.test(text));
  const value = Number(text.replace(/inf$/i, 'Infinity'));
  return text === '' || Number.isNaN(value) ? undefined : value;
}

function toEntry(folder: string, row: Row): Entry | undefined {
  const { 'Op Type': type, 'Op Name': name, Shape: shape } = row;
  const side = row['IO'] ?? row['Input/Output'];
  const [time, slot] = [parseNumber(row['Timestamp']), parseNumber(row['Slot'])];
  if (!type || !name || shape === undefined || time === undefined || slot === undefined) return undefined;
  if ((side !== 'input' && side !== 'output') || !/^\d{1,5}$/.test(String(slot))) return undefined;
  const dtype = dtypeNamed(row['Data Type']);
  const statistics = Object.fromEntries(
    Object.entries(COLUMNS).flatMap(([key, column]) => {
      const value = parseNumber(row[column]);
      return value === undefined ? [] : [[key, value] as const];
    }),
  );
  return {
    folder,
    fileName: STATISTICS_FILE,
    type,
    name: name.includes('/') ? encodeName(name) : name,
    task: `${row['Task ID'] ?? 0}.${row['Stream ID'] ?? 0}`,
    time,
    side,
    slot,
    format: row['Format'] || 'DefaultFormat',
    ...(row['Overflow'] === '1' && { overflowed: true }),
    summary: dtype && { kind: 'summary', dtype, shape: (shape.match(/\d+/g) ?? []).map(Number), statistics },
  };
}

/** Returns the rows that are whole, and reports the others. */
export function readStatistics(
  folder: string,
  log: ProblemLog,
  file = path.join(folder, STATISTICS_FILE),
  read = () => readWhole(file),
): Entry[] {
  const rows = log.attempt(file, () => {
    const bytes = read();
    if (bytes.length === 0) throw new Error('it is empty');
    // A row without its line end may have lost digits.
    const whole = bytes.subarray(0, Math.max(bytes.lastIndexOf('\n'), bytes.lastIndexOf('\r')) + 1);
    if (whole.length < bytes.length) log.report(file, 'its last row is cut off');
    return parse<Row>(whole, {
      bom: true,
      columns: true,
      // A spreadsheet may have saved it.
      delimiter: [',', ';', '\t'],
      record_delimiter: ['\r\n', '\n', '\r'],
      relax_column_count: true,
      skip_empty_lines: true,
      trim: true,
    });
  });
  const entries = (rows ?? []).flatMap((row) => toEntry(folder, row) ?? []);
  if (rows && entries.length < rows.length)
    log.report(file, `${rows.length - entries.length} of its rows are malformed`);
  return entries;
}
