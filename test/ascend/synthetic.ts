/** SYNTHETIC Ascend files, made from real CPU dumps after the vendor's description. No Ascend hardware checked them. */
import fs from 'node:fs';
import path from 'node:path';
import protobuf from 'protobufjs';
import { groupBy } from '../../analyzer/common/collections';
import { filesOf, splitNpy } from '../support/synthetic-dump';

const B = 16;
const up = (size: number) => Math.ceil(size / B);
const over = (index: number) => Math.floor(index / B);

type Layout = { code: number; shape(s: number[]): number[]; at(i: number[], s: number[]): number[] };

export const LAYOUTS: Record<string, Layout> = {
  ND: { code: 2, shape: (s) => s, at: (i) => i },
  NHWC: { code: 1, shape: ([n, c, h, w]) => [n, h, w, c], at: ([n, c, h, w]) => [n, h, w, c] },
  NC1HWC0: { code: 3, shape: ([n, c, h, w]) => [n, up(c), h, w, B], at: ([n, c, h, w]) => [n, over(c), h, w, c % B] },
  NDC1HWC0: {
    code: 32,
    shape: ([n, c, d, h, w]) => [n, d, up(c), h, w, B],
    at: ([n, c, d, h, w]) => [n, d, over(c), h, w, c % B],
  },
  FRACTAL_NZ: {
    code: 29,
    shape: (s) => [...s.slice(0, -2), up(s.at(-1)!), up(s.at(-2)!), B, B],
    at: (i) => [...i.slice(0, -2), over(i.at(-1)!), over(i.at(-2)!), i.at(-2)! % B, i.at(-1)! % B],
  },
  FRACTAL_Z: {
    code: 4,
    shape: ([n, c, h, w]) => [up(c) * h * w, up(n), B, B],
    at: ([n, c, h, w], [, , H, W]) => [(over(c) * H + h) * W + w, over(n), n % B, c % B],
  },
};

export interface DeviceTensor {
  format: string;
  shape: number[];
  values: ArrayLike<number>;
}

/** The padding is NaN, so that any of it that is read shows. */
function onDevice({ format, shape, values }: DeviceTensor): { stored: number[]; bytes: Buffer } {
  const stored = LAYOUTS[format].shape(shape);
  const cells = new Float32Array(stored.reduce((a, b) => a * b, 1)).fill(NaN);
  for (let flat = 0; flat < values.length; flat++) {
    const index = shape.map((size, axis) => Math.floor(flat / shape.slice(axis + 1).reduce((a, b) => a * b, 1)) % size);
    cells[LAYOUTS[format].at(index, shape).reduce((place, i, axis) => place * stored[axis] + i, 0)] = values[flat];
  }
  return { stored, bytes: Buffer.from(cells.buffer) };
}

export function packed(inputs: DeviceTensor[], outputs: DeviceTensor[]): Buffer {
  const writer = protobuf.Writer.create().uint32(10).string('2.0');
  const shapeField = (field: number, sizes: number[]) => {
    writer.uint32(field * 8 + 2).fork();
    for (const size of sizes) writer.uint32(8).uint64(size);
    writer.ldelim();
  };
  const payloads = [...inputs, ...outputs].map((tensor, i) => {
    const [field, sizeField] = i < inputs.length ? [4, 5] : [3, 6];
    const { stored, bytes } = onDevice(tensor);
    writer
      .uint32(field * 8 + 2)
      .fork()
      .uint32(8)
      .int32(1)
      .uint32(16)
      .int32(LAYOUTS[tensor.format].code);
    shapeField(3, stored);
    writer.uint32(sizeField * 8).uint64(bytes.length);
    shapeField(sizeField + 1, tensor.shape);
    writer.ldelim();
    return bytes;
  });
  const header = writer.finish();
  return Buffer.concat([Buffer.from(BigUint64Array.of(BigInt(header.length)).buffer), header, ...payloads]);
}

function deviceTensorOf(file: string) {
  const { header, payload } = splitNpy(file);
  const shape = (/\((.*)\)/.exec(header)![1].match(/\d+/g) ?? []).map(Number);
  const values = new Float32Array(new Uint8Array(payload).buffer);
  return { format: ['ND', 'ND', 'FRACTAL_NZ', 'FRACTAL_NZ', 'NC1HWC0'][shape.length], shape, values };
}

/** `"trans_flag": false`: the float32 files that match keep the device's layout, and their headers give its shape. */
export function asSyntheticTiled(dump: string, pattern: RegExp): string {
  for (const file of filesOf(dump, pattern)) {
    const tensor = deviceTensorOf(file);
    const { stored, bytes } = onDevice(tensor);
    const text = `{'descr': '<f4', 'fortran_order': False, 'shape': (${stored.join(', ')},), }`.padEnd(117);
    const header = Buffer.from(`\x93NUMPY\x01\x00\x76\x00${text}\n`, 'latin1');
    fs.writeFileSync(file.replace('DefaultFormat', tensor.format), Buffer.concat([header, bytes]));
    fs.rmSync(file);
  }
  return dump;
}

/** Packs the files of each float32 operator into one, in device layouts, with a task number of its own. */
export function asSyntheticPacked(dump: string, change = (value: number) => value): string {
  const groups = groupBy(filesOf(dump, /\.(in|out)put\.\d+\..*npy$/), (file) =>
    file.replace(/\.0\.0\.\d+\.(in|out)put\..*/, ''),
  );
  for (const [task, [stem, files]] of [...groups].entries()) {
    if (/Parameter\.[^/]*$/.test(stem) || !files.every((file) => splitNpy(file).header.includes('<f4'))) continue;
    const tensorsOf = (side: string) =>
      files
        .filter((file) => file.includes(`.${side}.`))
        .sort((a, b) => parseInt(a.split(`.${side}.`)[1]) - parseInt(b.split(`.${side}.`)[1]))
        .map((file) => {
          const tensor = deviceTensorOf(file);
          return { ...tensor, values: tensor.values.map(change) };
        });
    const time = /\.0\.0\.(\d+)\./.exec(path.basename(files[0]))![1];
    fs.writeFileSync(`${stem}.${task + 1}.2.${time}`, packed(tensorsOf('input'), tensorsOf('output')));
    for (const file of files) fs.rmSync(file);
  }
  for (const file of filesOf(dump, /[\\/]config\.json$/)) fs.rmSync(file);
  return dump;
}
