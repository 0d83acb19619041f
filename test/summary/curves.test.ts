import assert from 'node:assert/strict';
import path from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { fuzz } from '../support/fuzz';
import { smooth } from '../../analyzer/summary/lines';
import { thin } from '../../analyzer/summary/thin';
import { serving, valueRecord, writeLog } from './support';

const FUZZ = fuzz(200);

test('thinning keeps the extremes and each kind of bad value in every column, and stays small', () => {
  const value = fc.oneof(
    { weight: 30, arbitrary: fc.double({ noNaN: true }) },
    fc.constantFrom(NaN, Infinity, -Infinity),
  );
  const points = fc.array(fc.tuple(fc.nat(5), value), { minLength: 1, maxLength: 600, size: 'max' });
  const property = fc.property(
    points,
    fc.nat(500),
    fc.integer({ min: 1, max: 1500 }),
    fc.integer({ min: 1, max: 12 }),
    (list, from, width, columns) => {
      let step = 0;
      const steps = Float64Array.from(list, ([gap]) => (step += gap));
      const values = Float64Array.from(list, ([, value]) => value);
      const kept = thin({ steps, values, wallTimes: steps }, [from, from + width], columns);
      assert.ok(kept.length <= 8 * columns + 2 && kept.every((at, i) => i === 0 || at > kept[i - 1]));
      const edge = (column: number) => from + (width * column) / columns + Number(column === columns);
      for (let column = 0; column < columns; column++) {
        const outline = (positions: number[]) => {
          const own = positions
            .filter((at) => steps[at] >= edge(column) && steps[at] < edge(column + 1))
            .map((at) => values[at] + 0);
          const finite = own.filter(Number.isFinite);
          return [
            Math.min(...finite),
            Math.max(...finite),
            ...[NaN, Infinity, -Infinity].map((bad) => own.includes(bad)),
          ];
        };
        assert.deepEqual(outline(kept), outline([...steps.keys()]));
      }
    },
  );
  fc.assert(property, FUZZ);
});

test('smoothing is a weighted mean of the finite values so far', () => {
  // np.average([4, 2, 1][:n], weights=0.5 ** np.arange(n)[::-1]) for n = 1, 2, 3
  assert.deepEqual([...smooth(Float64Array.of(4, 2, NaN, 1), 0.5)], [4, 2.6666666666666665, NaN, 1.7142857142857142]);
});

test('a sample of histograms keeps both ends, and the one with a NaN', async () => {
  const records = Array.from({ length: 500 }, (_, step) =>
    valueRecord(step, 'w', [
      9,
      [
        [2, Number(step === 123)],
        [8, 1],
      ],
    ]),
  );
  const folder = path.dirname(writeLog(records));
  const sample = await serving(folder)('histograms', { folder, tag: 'w', most: 4 });
  assert.deepEqual(
    sample.map(({ step }: any) => step),
    [0, 123, 125, 250, 375, 499],
  );
});
