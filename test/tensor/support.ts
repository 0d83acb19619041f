import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { describe, evaluate, parseExpression, tensorValue } from '../../analyzer/tensor';

export const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'graphstep-tensor-'));
process.on('exit', () => fs.rmSync(folder, { recursive: true, force: true }));

let files = 0;

export function inline(dtype, data, shape = [data.length]) {
  return { kind: 'inline', dtype, shape, bytes: new Uint8Array(data.buffer, data.byteOffset, data.byteLength) };
}

/** Writes the elements after a header of odd length, so that nothing can rely on alignment. */
export function stored(dtype, data, shape = [data.length]) {
  const file = path.join(folder, `tensor-${files++}.bin`);
  fs.writeFileSync(file, Buffer.concat([Buffer.from('hdr'), inline(dtype, data).bytes]));
  return { kind: 'stored', dtype, shape, file, offset: 3 };
}

/** A synthetic float32 tensor of zeros in a sparse file, but for `values` at their positions. */
export function sparse(shape, values = {}) {
  const tensor = stored('float32', new Float32Array(), shape);
  const descriptor = fs.openSync(tensor.file, 'r+');
  fs.ftruncateSync(descriptor, tensor.offset + shape.reduce((bytes, size) => bytes * size, 4));
  for (const [position, value] of Object.entries(values)) {
    fs.writeSync(descriptor, Float32Array.of(value), 0, 4, tensor.offset + 4 * Number(position));
  }
  fs.closeSync(descriptor);
  return tensor;
}

/** Takes values, or tensors that it wraps as values. */
export function scopeOf(variables) {
  const entries = Object.entries(variables).map(([name, value]) => [name, value.dtype ? tensorValue(value) : value]);
  const values = new Map(entries);
  return { names: () => [...values.keys()], lookup: (name) => values.get(name) };
}

export const run = async (text, variables = {}, signal = undefined) =>
  evaluate(parseExpression(text), scopeOf(variables), signal);

export const show = async (text, variables = {}) => describe(await run(text, variables));

/** A seeded generator of numbers from 0 to 1. */
export function randomNumbers(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}
