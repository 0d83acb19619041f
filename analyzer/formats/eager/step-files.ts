/** The files of one step's eager code: a record for each stretch of it, and the tensors, or else their statistics. */
import fs from 'node:fs';
import path from 'node:path';
import { once } from '../../common/collections';
import { readWhole } from '../../common/read-file';
import { writeWhole } from '../../common/write-whole';
import type { TensorType } from '../../run/graph';
import type { Measure } from '../../run/run';
import { BYTES_PER_ELEMENT, elementCount, missing } from '../../tensor/types';
import type { Reading, RecordedStatistics, StoredTensor } from '../../tensor/types';
import type { ProblemLog } from '../common/problem-log';
import { type Fields, fieldsOf } from '../trace/values';

export const EAGER_FOLDER = 'eager';
const RECORDS = /^(0|[1-9]\d*)\.jsonl$/;

const NOT_KEPT = missing('its elements could not be read while it was recorded');
const NOT_NUMBERS: Reading = { kind: 'missing', reason: 'it is no dense tensor of numbers', neverWritten: true };

const keyOf = ({ offset, dtype, shape }: StoredTensor): string => `${offset} ${dtype} ${elementCount(shape)}`;

export const stepsIn = (folder: string, log: ProblemLog): number[] =>
  log
    .namesIn(folder)
    .flatMap((name) => RECORDS.exec(name)?.[1] ?? [])
    .map(Number)
    .sort((a, b) => a - b);

export class StepFiles {
  readonly recordsFile: string;
  private readonly dataFile: string;
  private readonly statisticsFile: string;
  private readonly dataSize = once(() => sizeOf(this.dataFile));

  private readonly statistics = once(() =>
    this.log.optional(this.statisticsFile, () => fieldsOf(JSON.parse(String(readWhole(this.statisticsFile))))),
  );

  constructor(
    folder: string,
    step: number,
    private readonly log: ProblemLog,
  ) {
    const stem = path.join(folder, String(step));
    [this.recordsFile, this.dataFile, this.statisticsFile] = [
      `${stem}.jsonl`,
      `${stem}.bin`,
      `${stem}.statistics.json`,
    ];
  }

  get bytes(): number {
    return sizeOf(this.recordsFile) + sizeOf(this.dataFile);
  }

  /** Throws the cause. */
  records(): Fields[] {
    const lines = String(readWhole(this.recordsFile)).split('\n');
    if (lines.pop() !== '' || lines.length === 0) throw new Error('it is cut off');
    return lines.map((line) => fieldsOf(JSON.parse(line)));
  }

  read({ dtype, shape = [] }: TensorType, offset: unknown): Reading {
    if (!dtype) return NOT_NUMBERS;
    if (offset === null) return NOT_KEPT;
    if (!Number.isSafeInteger(offset) || Number(offset) < 0)
      return this.log.report(this.recordsFile, 'an offset is malformed');
    const storedAs = dtype === 'bfloat16' ? 'float32' : dtype;
    const place = { file: this.dataFile, offset: Number(offset) };
    const tensor: StoredTensor = { kind: 'stored', dtype, shape, ...place, ...(storedAs !== dtype && { storedAs }) };
    const measured = this.statistics()?.[keyOf(tensor)];
    if (measured instanceof Object) {
      const statistics = Object.fromEntries(Object.entries(measured).map(([name, value]) => [name, Number(value)]));
      return { kind: 'summary', dtype, shape, statistics };
    }
    const isWhole = tensor.offset + elementCount(shape) * BYTES_PER_ELEMENT[storedAs] <= this.dataSize();
    return isWhole ? tensor : this.log.report(this.dataFile, 'it is absent or cut off');
  }

  /** Replaces the tensors by their statistics. */
  async summarise(readings: readonly Reading[], measure: Measure): Promise<void> {
    const stored = new Map(readings.flatMap((one) => (one.kind === 'stored' ? [[keyOf(one), one] as const] : [])));
    if (stored.size === 0) return;
    const results = await measure([...stored.values()]);
    const entries = [...stored.keys()].flatMap((key, i): [string, RecordedStatistics][] => {
      const result = results[i];
      return result && !(result instanceof Error) ? [[key, result]] : [];
    });
    // JSON has no NaN or infinity.
    const asText = (_key: string, value: unknown) => (typeof value === 'number' ? String(value) : value);
    writeWhole(this.statisticsFile, JSON.stringify(Object.fromEntries(entries), asText));
    fs.rmSync(this.dataFile);
  }
}

const sizeOf = (file: string): number => fs.statSync(file, { throwIfNoEntry: false })?.size ?? 0;
