/** The real files, and a writer of synthetic ones for scale and for damage. */
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import protobuf from 'protobufjs';
import { maskedChecksum } from '../../analyzer/formats/common/record-file';
import { SummaryServer } from '../../analyzer/summary/server';
import { temporaryFolder } from '../support/temporary-folder';

export const VERSIONS = ['2.0', '2.10'];
export const real = (...parts: string[]) => path.resolve('test/fixtures/summary', ...parts);
export const expectedOf = (folder: string) => JSON.parse(fs.readFileSync(real(folder, 'expected.json'), 'utf8'));
export const fromPython = (value: any) =>
  ({ nan: NaN, inf: Infinity, '-inf': -Infinity })[value as string] ?? Number(value);

export const logIn = (folder: string, suffix: string) =>
  path.join(
    folder,
    fs
      .readdirSync(folder)
      .sort()
      .find((name) => name.endsWith(suffix))!,
  );

export function copyOf(...parts: string[]): string {
  const folder = temporaryFolder();
  fs.cpSync(real(...parts), folder, { recursive: true });
  return folder;
}

export function flipByte(file: string, at: number): void {
  const bytes = fs.readFileSync(file);
  bytes[at] ^= 0xff;
  fs.writeFileSync(file, bytes);
}

export function recordOffsets(bytes: Buffer): number[] {
  const offsets = [];
  for (let at = 0; at < bytes.length; at += 16 + bytes.readUInt32LE(at)) offsets.push(at);
  return offsets;
}

/** Fields by number. A number is a varint, a list a message, and `{ float }` a float32. */
export type Fields = [number, number | string | Uint8Array | Fields | { float: number }][];

export function message(fields: Fields): Buffer {
  const writer = protobuf.Writer.create();
  for (const [id, value] of fields) {
    if (typeof value === 'number') writer.uint32(id << 3).int64(value);
    else if (typeof value === 'string') writer.uint32((id << 3) | 2).string(value);
    else if ('float' in value) writer.uint32((id << 3) | 5).float(value.float);
    else writer.uint32((id << 3) | 2).bytes(Array.isArray(value) ? message(value) : value);
  }
  return Buffer.from(writer.finish());
}

export function framed(payload: Uint8Array): Buffer {
  const record = Buffer.alloc(payload.length + 16);
  record.writeUInt32LE(payload.length);
  record.writeUInt32LE(maskedChecksum(record.subarray(0, 8)), 8);
  record.set(payload, 12);
  record.writeUInt32LE(maskedChecksum(payload), 12 + payload.length);
  return record;
}

// prettier-ignore
export const valueRecord = (step: number, tag: string, value: Fields[number]) =>
  framed(message([[2, step], [5, [[1, [[1, tag], value]]]]]));

export const scalarRecord = (step: number, value: number, tag = 'loss') =>
  valueRecord(step, tag, [3, { float: value }]);

export function writeLog(records: Buffer[], { folder = temporaryFolder(), name = '1.0.host_MS' } = {}): string {
  const file = path.join(folder, `events.out.events.summary.${name}`);
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(file, Buffer.concat(records));
  return file;
}

export const SPIKE = { step: 333_333, value: 50 };
export const NAN_STEP = 777_777;

/** A million points of a noisy, falling loss, with one spike and one NaN. */
export function writeMillion(folder: string): void {
  const lossAt = (step: number) =>
    step === SPIKE.step ? SPIKE.value : step === NAN_STEP ? NaN : 5 / (1 + step / 1e5) + 0.2 * Math.sin(step * step);
  const blocks = Array.from({ length: 1000 }, (_, block) =>
    Buffer.concat(
      Array.from({ length: 1000 }, (_, i) => scalarRecord(1000 * block + i + 1, lossAt(1000 * block + i + 1))),
    ),
  );
  writeLog(blocks, { folder });
}

/** Asks as the page does: through JSON. */
export function serving(...folders: string[]) {
  const server = new SummaryServer();
  const ask = async (kind: string, args: object) =>
    JSON.parse(JSON.stringify(await server.answer({ kind, arguments: args } as any)));
  server.answer({ kind: 'update', arguments: { folders } });
  return ask;
}

export const graphstep = (...args: string[]) =>
  spawnSync(process.execPath, ['dist/cli.js', ...args], { encoding: 'utf8' });
