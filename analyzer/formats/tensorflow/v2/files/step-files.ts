/** The traces of a recording that keeps only some steps' tensors: one file for each step. */
import fs from 'node:fs';
import path from 'node:path';
import protobuf from 'protobufjs';
import { maskedChecksum } from '../../../common/record-file';
import type { Measure } from '../../../../run/run';
import { writeWhole } from '../../../../common/write-whole';
import type { StoredTensor } from '../../../../tensor/types';
import { withFile } from '../../../../common/read-file';
import { Mode, statisticsVector } from './modes';
import type { Series, TraceIndex } from './traces';

/** Tensors that take no more room than their statistics stay. The conditions of branches and loops are among them. */
const LONGEST_KEPT = 64;

const fileOf = (root: string, step: number, kind: 'traces' | 'statistics'): string =>
  path.join(root, 'steps', `${step}.${kind}`);

export function stepFile(root: string, step: number): string {
  const summary = fileOf(root, step, 'statistics');
  return fs.existsSync(summary) ? summary : fileOf(root, step, 'traces');
}

function encodeTrace(
  time: number,
  { graphId, opName, slot, mode, code, shape }: Series,
  content: Uint8Array,
): Uint8Array {
  const writer = protobuf.Writer.create().uint32(9).double(time).uint32(82).fork();
  writer.uint32(10).string(graphId).uint32(18).string(opName).uint32(24).int32(slot).uint32(32).int32(mode);
  writer.uint32(42).fork().uint32(8).int32(code).uint32(18).fork();
  for (const size of shape) writer.uint32(18).fork().uint32(8).int64(size).ldelim();
  return writer.ldelim().uint32(34).bytes(content).ldelim().ldelim().finish();
}

function framed(payload: Uint8Array): Buffer {
  const record = Buffer.alloc(payload.length + 16);
  record.writeBigUInt64LE(BigInt(payload.length));
  record.writeUInt32LE(maskedChecksum(record.subarray(0, 8)), 8);
  record.set(payload, 12);
  record.writeUInt32LE(maskedChecksum(payload), 12 + payload.length);
  return record;
}

/** Replaces a step's tensors by their statistics, trace for trace, and deletes the file that held them. */
export async function summariseStep(traces: TraceIndex, root: string, step: number, measure: Measure): Promise<void> {
  const [whole, summary] = [fileOf(root, step, 'traces'), fileOf(root, step, 'statistics')];
  const numbers = traces.numbersIn(whole);
  if (numbers.length === 0) return;
  const readings = numbers.map((trace) => traces.read(trace));
  const isKept = (i: number): boolean => traces.seriesOf(numbers[i]!).length <= LONGEST_KEPT;
  const large = readings.filter((reading, i): reading is StoredTensor => reading.kind === 'stored' && !isKept(i));
  const measured = (await measure(large)).values();
  const records = withFile(whole, (read) =>
    numbers.map((trace, i) => {
      const [time, series, reading] = [traces.timeOf(trace), traces.seriesOf(trace), readings[i]!];
      if (reading.kind !== 'stored') return encodeTrace(time, series, Buffer.alloc(0));
      if (isKept(i)) return encodeTrace(time, series, read(reading.offset, series.length));
      const statistics = measured.next().value;
      const content = statisticsVector(!statistics || statistics instanceof Error ? {} : statistics);
      return encodeTrace(time, { ...series, mode: Mode.statistics }, content);
    }),
  );
  writeWhole(summary, Buffer.concat(records.map(framed)));
  traces.replace(whole, summary);
  fs.rmSync(whole);
}
