/** Single elements of a tensor of any size, for readers that test one file against another. */
import { LRUCache } from 'lru-cache';
import { ensure } from '../../common/collections';
import { UserError } from '../../common/errors';
import { readElements } from '../../tensor/elements';
import type { Reading, Shape } from '../../tensor/types';

const PAGE = 4096;
const MOST_PAGES = 256;

export interface Paged {
  readonly shape: Shape;
  /** NaN where the element cannot be read. */
  at(index: number): number;
}

/** Absent unless the dump holds the elements. */
export function paged(reading: Reading | undefined): Paged | undefined {
  if (reading?.kind !== 'stored' && reading?.kind !== 'inline') return undefined;
  // A checksum covers far more than a page, and damaged elements fail the test that they are read for.
  const unsealed =
    reading.kind === 'stored' && reading.member
      ? { ...reading, member: { ...reading.member, seal: undefined } }
      : reading;
  const pages = new LRUCache<number, Float64Array>({ max: MOST_PAGES });
  const load = (start: number): Float64Array => {
    try {
      return readElements(unsealed, start, PAGE);
    } catch (error) {
      if (error instanceof UserError) return new Float64Array();
      throw error;
    }
  };
  let [first, page]: [number, Float64Array?] = [NaN];
  return {
    shape: reading.shape,
    at(index) {
      if (!(index >= 0)) return NaN;
      const start = index - (index % PAGE);
      if (start !== first) [first, page] = [start, ensure(pages, start, () => load(start))];
      return page?.[index - start] ?? NaN;
    },
  };
}
