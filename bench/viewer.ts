/** The tensor viewer on a synthetic 4 GB tensor, beside the same work on a small one. */
import path from 'node:path';
import type { Content } from '../protocol/adapter/tensor';
import { Reader } from '../extension/tensor/reader';
import { sparseArray } from '../test/viewer/support';
import { type Benchmark, ratio, timed } from './measure';

const ROUNDS = 25;
const PAGE = [64, 48];

export const benchmark: Benchmark = {
  description: 'the shape and a page of a 4 GB tensor',
  async run() {
    const reader = new Reader(path.resolve('dist/viewer.worker.js'));
    const [huge, small] = [sparseArray([32768, 32768], {}), sparseArray([256, 256], {})];
    async function regionOf(file: string, sizes: number[]) {
      const content = (await reader.ask({ kind: 'file', arguments: { file } })) as Content;
      if (content.kind !== 'elements') throw new Error(`${file} has no elements.`);
      const { source } = content;
      return { source, ranges: sizes.map((size) => ({ first: 0, step: 1, size })) };
    }
    const firstPage = (file: string) => () =>
      timed(async () => reader.ask({ kind: 'cells', arguments: { region: await regionOf(file, PAGE) } }));
    try {
      return [await ratio('first page of 4 GB, against 256 kB', 3, ROUNDS, firstPage(huge), firstPage(small))];
    } finally {
      reader.dispose();
    }
  },
};
