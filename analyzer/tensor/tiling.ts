/** Reads an array in C order from a file that holds it in another, leaving out the padding. */
import type { TiledAxis } from './types';

type Reader = (target: Uint8Array, start: number) => void;

// One row of a tiled matrix touches a page for each block, and the next rows touch the same pages.
const PAGE_ELEMENTS = 2048;
const CACHED_BYTES = 2 ** 25;

const placeOf = ({ block, blockStride, stride }: TiledAxis, index: number): number =>
  Math.floor(index / block) * blockStride + (index % block) * stride;

/** `read` gives the elements as they lie in the file. Those of the result count from the array's element `first`. */
export function untile(read: Reader, axes: readonly TiledAxis[], width: number, first: number): Reader {
  const inner = axes.at(-1) ?? { size: 1, block: 1, blockStride: 0, stride: 0 };
  const outer = axes.slice(0, -1).reverse();
  const end = axes.reduce((last, axis) => last + placeOf(axis, axis.size - 1), 1);
  const pages = new Map<number, Uint8Array>();

  function load(number: number): Uint8Array {
    if (pages.size * PAGE_ELEMENTS * width >= CACHED_BYTES) pages.clear();
    const page = new Uint8Array(Math.min(PAGE_ELEMENTS, end - number * PAGE_ELEMENTS) * width);
    read(page, number * PAGE_ELEMENTS);
    pages.set(number, page);
    return page;
  }

  function placeOfRow(row: number): number {
    let place = 0;
    for (const axis of outer) {
      place += placeOf(axis, row % axis.size);
      row = Math.floor(row / axis.size);
    }
    return place;
  }

  return (target, start) => {
    let page: Uint8Array = new Uint8Array();
    let current = -1;
    let column = (first + start) % inner.size;
    for (let to = 0, row = Math.floor((first + start) / inner.size); to < target.length; row++, column = 0) {
      for (const base = placeOfRow(row); column < inner.size && to < target.length; column++) {
        const place = base + placeOf(inner, column);
        const number = Math.floor(place / PAGE_ELEMENTS);
        if (number !== current) page = pages.get((current = number)) ?? load(number);
        const from = (place - number * PAGE_ELEMENTS) * width;
        for (let byte = 0; byte < width; byte++) target[to++] = page[from + byte]!;
      }
    }
  };
}
