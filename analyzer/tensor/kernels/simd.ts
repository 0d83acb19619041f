/** Feeds the WebAssembly kernel in assembly/scan.ts. */
import type { ByteReader } from '../storage';
import { BYTES_PER_ELEMENT, type DType } from '../types';
import { WASM_BASE64 } from './wasm.generated';

interface Kernel {
  readonly memory: { readonly buffer: ArrayBuffer };
  readonly INPUT: { readonly value: number };
  readonly PREVIOUS: { readonly value: number };
  readonly INPUT_BYTES: { readonly value: number };
  readonly TOTALS: { readonly value: number };
  reset(): void;
  scan(format: number, count: number, countsOnly: boolean): void;
  countBetween(format: number, count: number, low: number, high: number): number;
  addDifference(format: number, count: number, rtol: number, atol: number): void;
  addChange(format: number, count: number, rtol: number, atol: number): void;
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

function load() {
  const kernel = new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(WASM_BASE64, 'base64'))).exports;
  const { buffer } = kernel.memory;
  return {
    kernel,
    inputs: [kernel.INPUT, kernel.PREVIOUS].map(({ value }) => new Uint8Array(buffer, value, kernel.INPUT_BYTES.value)),
    totals: new Float64Array(buffer, kernel.TOTALS.value, 9),
  };
}

let loaded: ReturnType<typeof load> | undefined;

/** The first `count` elements of one tensor, or of one and its previous value, which are stored as `dtype`. */
export interface Elements {
  readonly readers: readonly ByteReader[];
  readonly dtype: DType;
  readonly count: number;
}

/** Fills the kernel's inputs again and again, and gives its totals after the last `scan`. */
function feed({ readers, dtype, count }: Elements, scan: (kernel: Kernel, format: number, length: number) => void) {
  const { kernel, inputs, totals } = (loaded ??= load());
  const width = BYTES_PER_ELEMENT[dtype];
  const capacity = inputs[0]!.length / width;
  kernel.reset();
  for (let start = 0; start < count; start += capacity) {
    const length = Math.min(capacity, count - start);
    readers.forEach((read, i) => read(inputs[i]!.subarray(0, length * width), start));
    scan(kernel, SIMD_TYPES.indexOf(dtype), length);
  }
  return totals;
}

/** With `countsOnly`, only the NaN and infinity counts are filled in. */
export function simdTotals(elements: Elements, countsOnly: boolean): Totals {
  const totals = feed(elements, (kernel, format, length) => kernel.scan(format, length, countsOnly));
  // Array.from would take longer than the scan of a small tensor.
  const copy = new Array<number>(totals.length);
  for (let i = 0; i < copy.length; i++) copy[i] = totals[i]!;
  return copy as Totals;
}

export function simdCountBetween(elements: Elements, low: number, high: number): number {
  let inside = 0;
  feed(elements, (kernel, format, length) => (inside += kernel.countBetween(format, length, low, high)));
  return inside;
}

/** The sums of `abs(x - p)` and of `abs(p)`, and the number of elements that are not close. */
export function simdChange(elements: Elements, rtol: number, atol: number): number[] {
  const totals = feed(elements, (kernel, format, length) => kernel.addChange(format, length, rtol, atol));
  return [totals[0]!, totals[1]!, elements.count - totals[2]!];
}

/** The totals of a difference, in the kernel's order. */
export function simdDifference(elements: Elements, rtol: number, atol: number): number[] {
  return [...feed(elements, (kernel, format, length) => kernel.addDifference(format, length, rtol, atol))];
}
