/** Feeds the WebAssembly kernel in assembly/scan.ts. */
import type { ByteReader } from '../storage';
import { BYTES_PER_ELEMENT, type DType } from '../types';
import { WASM_BASE64 } from './wasm.generated';

interface Kernel {
  readonly memory: { readonly buffer: ArrayBuffer };
  readonly INPUT: { readonly value: number };
  readonly INPUT_BYTES: { readonly value: number };
  readonly TOTALS: { readonly value: number };
  reset(): void;
  scan(format: number, count: number, countsOnly: boolean): void;
}

// Node has this global, but TypeScript declares it only for browsers.
declare const WebAssembly: {
  Module: new (bytes: Uint8Array) => object;
  Instance: new (module: object) => { exports: Kernel };
};

/** Running totals, in the kernel's order. The last five cover finite elements only. */
export type Totals = [
  nanCount: number,
  positiveInfCount: number,
  negativeInfCount: number,
  zeroCount: number,
  sum: number,
  absSum: number,
  squareSum: number,
  min: number,
  max: number,
];

/** The types that the kernel reads, in the order of its format numbers. */
export const SIMD_TYPES: readonly DType[] = ['float32', 'float16', 'bfloat16'];

function load(): { kernel: Kernel; input: Uint8Array; totals: Float64Array } {
  const kernel = new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(WASM_BASE64, 'base64'))).exports;
  return {
    kernel,
    input: new Uint8Array(kernel.memory.buffer, kernel.INPUT.value, kernel.INPUT_BYTES.value),
    totals: new Float64Array(kernel.memory.buffer, kernel.TOTALS.value, 9),
  };
}

let loaded: ReturnType<typeof load> | undefined;

/** Totals of the first `count` elements. With `countsOnly`, only the NaN and infinity counts are filled in. */
export function simdTotals(read: ByteReader, dtype: DType, count: number, countsOnly: boolean): Totals {
  const { kernel, input, totals } = (loaded ??= load());
  const width = BYTES_PER_ELEMENT[dtype];
  kernel.reset();
  for (let start = 0; start < count; start += input.length / width) {
    const length = Math.min(input.length / width, count - start);
    read(input.subarray(0, length * width), start);
    kernel.scan(SIMD_TYPES.indexOf(dtype), length, countsOnly);
  }
  // Array.from would take longer than the scan of a small tensor.
  const copy = new Array<number>(totals.length);
  for (let i = 0; i < copy.length; i++) copy[i] = totals[i]!;
  return copy as Totals;
}
