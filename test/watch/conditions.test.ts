/** Every threshold of every condition, on both sides of NumPy's value. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import fc from 'fast-check';
import { countInRange, measureChange, readElements } from '../../analyzer/tensor';
import { CONDITIONS, isThreshold } from '../../analyzer/watch/conditions';
import { judge } from '../../analyzer/watch/judge';
import { inline, stored } from '../tensor/support';

const { range, epsilon, cases } = JSON.parse(fs.readFileSync('test/watch/numpy-statistics.json', 'utf8'));
const SETTINGS = { range_start_inclusive: range[0], range_end_inclusive: range[1], epsilon };
/** These are the same to the last bit, so a threshold can sit right on them. */
const EXACT = /^(max|min|max_min|\w+_percentage)$/;

async function verdictOf(name, parameters, current, previous = current) {
  const [verdict] = await judge([{ condition: { name, parameters }, current, previous: () => previous }]);
  return verdict;
}

for (const one of cases) {
  test(`${one.dtype}, ${one.name}`, async () => {
    const tensors = [one.current, one.previous].map((text) =>
      stored(one.dtype, Buffer.from(text, 'base64'), one.shape),
    );
    const outcome = async (name, parameters) => (await verdictOf(name, parameters, ...tensors)).outcome;
    assert.equal(await outcome('TensorOverflow', {}), one.finite ? 'clear' : 'hit');
    for (const [rtol, atol, close] of one.close) {
      assert.equal(await outcome('TensorUnchanged', { rtol, atol }), close ? 'hit' : 'clear', `${rtol} ${atol}`);
    }
    for (const [name, parameters] of Object.entries(CONDITIONS)) {
      for (const parameter of parameters.filter(isThreshold)) {
        const [, statistic, comparison] = /^(.*)_(..)$/.exec(parameter);
        const actual = Number(one.statistics[statistic]);
        const centre = Number.isFinite(actual) ? actual : 0;
        for (const threshold of [centre - 1e-9, centre + 1e-9, ...(EXACT.test(statistic) ? [centre] : [])]) {
          const hits = { gt: actual > threshold, lt: actual < threshold, ge: actual >= threshold }[comparison];
          const expected = Number.isNaN(actual) ? 'undecided' : hits ? 'hit' : 'clear';
          const got = await outcome(name, { ...SETTINGS, [parameter]: threshold });
          assert.equal(got, expected, `${name} ${parameter}=${threshold}, where NumPy has ${actual}`);
        }
      }
    }
  });
}

test('a hit names the thresholds that were passed, with the actual values', async () => {
  const tensor = inline('float32', Float32Array.of(-4, 12.5, 0, 1.5));
  const { detail } = await verdictOf('TensorTooLarge', { abs_mean_gt: 1, max_gt: 10, min_gt: 0 }, tensor);
  assert.equal(detail, 'mean of abs 4.5 > 1, max 12.5 > 10');
});

test('a file that is cut off is undecided under every condition', async () => {
  const tensor = stored('float32', new Float32Array(3), [4]);
  for (const name of Object.keys(CONDITIONS)) {
    const { outcome, reason } = await verdictOf(name, {}, tensor);
    assert.equal(outcome, 'undecided', name);
    assert.match(reason, /cut off/);
  }
});

for (const dtype of ['float32', 'float16', 'bfloat16']) {
  test(`the ${dtype} kernels for a range and a change agree with a plain loop`, async () => {
    const Bits = dtype === 'float32' ? Uint32Array : Uint16Array;
    const patterns = fc.array(fc.integer({ min: 0, max: 2 ** (8 * Bits.BYTES_PER_ELEMENT) - 1 }), { minLength: 1 });
    // The lengths lie around those of a vector, a block and a read.
    const lengths = fc.tuple(fc.constantFrom(3, 2048, 65536, 131072), fc.integer({ min: -2, max: 2 }));
    const property = fc.asyncProperty(patterns, patterns, lengths, fc.boolean(), async (a, b, [edge, off], same) => {
      const length = edge + off;
      const tensors = [a, same ? a : b].map((bits) =>
        inline(
          dtype,
          new Bits(length).map((_, i) => bits[i % bits.length]),
        ),
      );
      const [x, p] = tensors.map((tensor) => [...readElements(tensor, 0, length)]);
      const [low, high] = [Math.min(x[0], p[0], 0), Math.max(x[0], 1e-3)];
      assert.equal(await countInRange(tensors[0], low, high), x.filter((v) => v >= low && v <= high).length);
      const change = await measureChange(tensors[0], tensors[1], { rtol: 0.5, atol: 1 });
      const isClose = (v, i) => v === p[i] || (Number.isFinite(p[i]) && Math.abs(v - p[i]) <= 1 + 0.5 * Math.abs(p[i]));
      assert.equal(change.allClose, x.every(isClose));
      const mean = (term) => x.reduce((sum, _, i) => sum + Math.abs(term(i)), 0) / length;
      for (const [got, expected] of [
        [change.meanAbsDifference, mean((i) => x[i] - p[i])],
        [change.previousAbsMean, mean((i) => p[i])],
      ]) {
        assert.ok(Object.is(got, expected) || Math.abs(got - expected) <= 1e-10 * expected, `${got}, not ${expected}`);
      }
    });
    await fc.assert(property, { numRuns: 25 });
  });
}
