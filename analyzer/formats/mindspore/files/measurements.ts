/** What an index keeps of a step besides statistics: a JSON object of lists of numbers, compressed. */
import zlib from 'node:zlib';
import type { ProblemLog } from '../../common/problem-log';
import type { Measurements } from '../../../run/run';
import { writeWhole } from '../../../common/write-whole';
import { readCompressed } from './summary';

export function readMeasurements(file: string, log: ProblemLog): Measurements {
  const read = () => {
    const lists = JSON.parse(readCompressed(file).toString()) as Record<string, unknown>;
    return Object.entries(lists).map(([key, list]) => [key, String(list).split(',').map(Number)] as const);
  };
  return new Map(log.optional(file, read));
}

/** The numbers are text, since JSON has no NaN. */
export function writeMeasurements(file: string, measurements: Measurements): void {
  const lists = Object.fromEntries([...measurements].map(([key, numbers]) => [key, numbers.join()]));
  writeWhole(file, zlib.gzipSync(JSON.stringify(lists)));
}
