/**
 * SYNTHETIC dumps, made from real CPU dumps: for scale, and for hardware that the tests lack. Each `asSynthetic`
 * function rewrites an unpacked dump in place, after the framework's source and manual, and returns its folder.
 */
import fs from 'node:fs';
import path from 'node:path';
import protobuf from 'protobufjs';
import { unpackDump } from './fixtures';

const TENSOR_NAME = /^([^.]+)\.(.+)\.0\.0\.(\d+)\.(input|output)\.(\d+)\.DefaultFormat(?:\.(\w+))?\.npy$/;

/** The absolute paths of the files under `dump` whose path matches. */
export function filesOf(dump: string, pattern = /\.npy$/): string[] {
  return (fs.readdirSync(dump, { recursive: true }) as string[])
    .map((name) => path.join(dump, name))
    .filter((file) => pattern.test(file) && fs.statSync(file).isFile())
    .sort();
}

/** Writes over a file, although the framework makes its files read-only. */
export function replaceFile(file: string, content: string | Uint8Array): void {
  fs.rmSync(file, { force: true });
  fs.writeFileSync(file, content);
}

/** Splits a version 1 `.npy` file. */
export function splitNpy(file: string): { header: string; payload: Buffer } {
  const bytes = fs.readFileSync(file);
  const offset = 10 + bytes.readUInt16LE(8);
  return { header: bytes.toString('latin1', 0, offset), payload: bytes.subarray(offset) };
}

/** Changes the configuration that the dump says it was recorded with. */
export function editSettings(dump: string, edit: (settings: any) => void): void {
  for (const file of filesOf(dump, /data_dump\.json$/)) {
    const settings = JSON.parse(fs.readFileSync(file, 'utf8'));
    edit(settings);
    replaceFile(file, JSON.stringify(settings));
  }
}

function renameTensors(dump: string, rename: (name: string) => string): void {
  for (const file of filesOf(dump)) fs.renameSync(file, path.join(path.dirname(file), rename(path.basename(file))));
}

function setDevice(dump: string, device: string): void {
  for (const file of filesOf(dump, /config\.json$/)) {
    replaceFile(file, JSON.stringify({ ...JSON.parse(fs.readFileSync(file, 'utf8')), device_target: device }));
  }
}

/** GPU in whole-graph mode: every graph files its tensors under graph 0, and dtypes are in lower case. */
export function asSyntheticGpu(dump: string): string {
  setDevice(dump, 'GPU');
  renameTensors(dump, (name) =>
    name.replace(/\.DefaultFormat\.\w+\.npy$/, (end) => end.replace(/\.\w+\.npy/, (dtype) => dtype.toLowerCase())),
  );
  // A message that is given twice is merged, so appending a graph with one field overrides its root_name.
  const rootName = protobuf.Writer.create().uint32(0x22).fork().uint32(0x32).string('0').ldelim().finish();
  for (const file of filesOf(dump, /\.pb$/)) replaceFile(file, Buffer.concat([fs.readFileSync(file), rootName]));
  for (const file of filesOf(dump, /Net[\\/][1-9]\d*[\\/]\d+[\\/]/)) {
    const [graphFolder, step] = [path.dirname(path.dirname(file)), path.basename(path.dirname(file))];
    const target = path.join(graphFolder, '..', '0', step);
    fs.mkdirSync(target, { recursive: true });
    fs.renameSync(file, path.join(target, path.basename(file)));
    if (fs.readdirSync(path.dirname(file)).length === 0) fs.rmdirSync(path.dirname(file));
  }
  return dump;
}

/** Ascend from 2.4 on: real task and stream numbers, the ND format, and no metadata, history or parameter files. */
export function asSyntheticAscend(dump: string): string {
  for (const file of filesOf(dump, /[\\/](\.dump_metadata[\\/]|Parameter\.|ms_global_execution_order)/))
    fs.rmSync(file);
  for (const rank of fs.readdirSync(dump)) fs.rmdirSync(path.join(dump, rank, '.dump_metadata'));
  renameTensors(dump, (name) =>
    name.replace(TENSOR_NAME, (_, type, op, time, side, slot, dtype = 'float32') =>
      [type, op, 17, 2, time, side, slot, 'ND', dtype.toLowerCase(), 'npy'].join('.'),
    ),
  );
  return dump;
}

const STATISTICS_HEADER =
  'Op Type,Op Name,Task ID,Stream ID,Timestamp,IO,Slot,Data Size,Data Type,Shape,Max Value,Min Value,Avg Value,' +
  'NaN Count,Negative Inf Count,Positive Inf Count,Zero Count\n';

function printLikeCpp(value: number): string {
  if (Number.isNaN(value)) return 'nan';
  return String(Number(value.toPrecision(6))).replace('Infinity', 'inf');
}

/** `saved_data: "statistic"`: a row of `statistic.csv` for each float32 tensor, and no tensor files. */
export function asSyntheticStatistics(dump: string): string {
  setDevice(dump, 'GPU');
  editSettings(dump, (settings) => (settings.common_dump_settings.saved_data = 'statistic'));
  for (const file of filesOf(dump)) {
    const { header, payload } = splitNpy(file);
    fs.rmSync(file);
    const [, type, op, time, side, slot] = TENSOR_NAME.exec(path.basename(file)) ?? [];
    if (!type || !header.includes('<f4')) continue;
    const values = [...new Float32Array(new Uint8Array(payload).buffer)];
    const count = (wanted: number) => values.filter((value) => [wanted].includes(value)).length;
    const mean = values.reduce((sum, value) => sum + value, 0) / values.length;
    const shape = `"[${/\((.*?),?\)/.exec(header)![1]}]"`;
    const measures = [Math.max(...values), Math.min(...values), mean].map(printLikeCpp);
    const counts = [NaN, -Infinity, Infinity, 0].map(count);
    const table = path.join(path.dirname(file), 'statistic.csv');
    if (!fs.existsSync(table)) fs.writeFileSync(table, STATISTICS_HEADER);
    fs.appendFileSync(
      table,
      `${[type, op, 0, 0, time, side, slot, payload.length, 'float32', shape, ...measures, ...counts].join()},\n`,
    );
  }
  return dump;
}

const TIMESTAMP = /\d+(?=\.(?:input|output)\.\d+\.)/;
const MICROSECONDS_PER_ROUND = 3_600_000_000;

/** Repeats the steps of a fixture with one rank and one graph until the dump has at least `minFiles` tensor files. */
export function repeatSteps(name: string, version: string, minFiles: number) {
  const dump = unpackDump(name, version);
  const graph = path.join(dump, 'rank_0', 'Net', '0');
  const realSteps = fs.readdirSync(graph).map((_, step) => fs.readdirSync(path.join(graph, `${step}`)));
  let steps = realSteps.length;
  let files = realSteps.flat().length;
  for (; files < minFiles; steps++) {
    const original = steps % realSteps.length;
    const delay = Math.floor(steps / realSteps.length) * MICROSECONDS_PER_ROUND;
    fs.mkdirSync(path.join(graph, `${steps}`));
    for (const file of realSteps[original]!) {
      const later = file.replace(TIMESTAMP, (time) => `${Number(time) + delay}`);
      fs.linkSync(path.join(graph, `${original}`, file), path.join(graph, `${steps}`, later));
      files++;
    }
  }
  return { dump, steps, files };
}

/** Copies a folder as hard links. */
export function linkTree(from: string, to: string): void {
  fs.mkdirSync(to, { recursive: true });
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    (entry.isDirectory() ? linkTree : fs.linkSync)(path.join(from, entry.name), path.join(to, entry.name));
  }
}
