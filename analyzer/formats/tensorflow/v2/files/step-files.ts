/** A recording has a file of traces for each step, which is then packed, and may be reduced to statistics. */
import fs from 'node:fs';
import path from 'node:path';
import protobuf from 'protobufjs';
import { maskedChecksum } from '../../../common/record-file';
import type { Measure } from '../../../../run/run';
import { writeWhole } from '../../../../common/write-whole';
import type { StoredTensor } from '../../../../tensor/types';
import { ensure } from '../../../../common/collections';
import { likenessOf, type Loose, type PackWriters } from '../../../common/packs';
import { bytesOf } from '../../../common/stored-bytes';
import { storedTensor } from '../../tensors';
import { Mode, statisticsVector } from './modes';
import { memberKey, type PackNote, seriesText } from './pack-note';
import type { Series, TraceIndex } from './traces';

/** Tensors that take no more room than their statistics stay. The conditions of branches and loops are among them. */
const LONGEST_KEPT = 64;

const fileOf = (root: string, step: number, kind: 'traces' | 'pack' | 'statistics'): string =>
  path.join(root, 'steps', `${step}.${kind}`);

/** The file that has a step's traces, and the pack that may have taken its place. */
export function stepFiles(root: string, step: number): [file: string, pack?: string] {
  const summary = fileOf(root, step, 'statistics');
  return fs.existsSync(summary) ? [summary] : [fileOf(root, step, 'traces'), fileOf(root, step, 'pack')];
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

/** A file that is damaged or unfinished stays as it is. */
export async function packStep(traces: TraceIndex, root: string, step: number, writers: PackWriters): Promise<void> {
  const [file, pack] = [fileOf(root, step, 'traces'), fileOf(root, step, 'pack')];
  const numbers = traces.numbersIn(file);
  const all = numbers.map((trace) => traces.seriesOf(trace));
  if (all.length === 0 || all.some(({ mode }) => mode !== Mode.tensor) || !traces.isWhole(file)) return;
  const times = numbers.map((trace) => traces.timeOf(trace));
  const tensors = all.map(({ code, shape, length }, i): Loose => {
    const offset = traces.offsetOf(numbers[i]!);
    const reading = storedTensor(code, shape, file, offset, length);
    const dtype = reading.kind === 'stored' ? reading.dtype : undefined;
    return { key: memberKey(i, times[i]!), about: [], file, offset, length, dtype };
  });
  const places = new Map<Series, number>();
  const order = all.map((one) => ensure(places, one, () => places.size));
  const series = [...places.keys()].map((one) => seriesText(one, one.length));
  await writers.for(pack).add(pack, tensors, (members): PackNote => {
    return { series, order, times, likeness: likenessOf(members, (_, i) => series[order[i]!]!) };
  });
  traces.notePacked(file);
  fs.rmSync(file);
}

/** Replaces a step's tensors by their statistics, trace for trace, and deletes the file or the pack that held them. */
export async function summariseStep(
  traces: TraceIndex,
  root: string,
  step: number,
  measure: Measure,
  writers: PackWriters,
): Promise<void> {
  const [whole, pack] = [fileOf(root, step, 'traces'), fileOf(root, step, 'pack')];
  const numbers = traces.numbersIn(whole);
  if (numbers.length === 0) return;
  const readings = numbers.map((trace) => traces.read(trace));
  const isKept = (i: number): boolean => traces.seriesOf(numbers[i]!).length <= LONGEST_KEPT;
  const large = readings.filter((reading, i): reading is StoredTensor => reading.kind === 'stored' && !isKept(i));
  const measured = (await measure(large)).values();
  const records = numbers.map((trace, i) => {
    const [time, series, reading] = [traces.timeOf(trace), traces.seriesOf(trace), readings[i]!];
    if (reading.kind !== 'stored') return encodeTrace(time, series, Buffer.alloc(0));
    if (isKept(i)) return encodeTrace(time, series, bytesOf(reading, series.length));
    const statistics = measured.next().value;
    const content = statisticsVector(!statistics || statistics instanceof Error ? {} : statistics);
    return encodeTrace(time, { ...series, mode: Mode.statistics }, content);
  });
  const summary = fileOf(root, step, 'statistics');
  writeWhole(summary, Buffer.concat(records.map(framed)));
  traces.replace(whole, summary);
  fs.rmSync(whole, { force: true });
  await writers.for(pack).remove(pack);
}
