import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { UserError } from '../../analyzer/common/errors';
import * as tensors from '../../analyzer/tensor';
import { inline, randomNumbers, sparse, stored } from './support';

const { countInRange, countNonFiniteSync, measureChange, statistics, statisticsSync } = tensors;
const { readElements, sweepNonFinite, sweepStatistics } = tensors;

/** Exponent and fraction bits of each format. */
const FORMATS = { float32: [8, 23], float16: [5, 10], bfloat16: [8, 7] };

/** The value of a bit pattern, straight from the definition in IEEE 754. */
function valueOf(bits, dtype) {
  const [exponentBits, fractionBits] = FORMATS[dtype];
  const sign = bits >>> (exponentBits + fractionBits) ? -1 : 1;
  const exponent = (bits >>> fractionBits) % 2 ** exponentBits;
  const fraction = (bits % 2 ** fractionBits) / 2 ** fractionBits;
  if (exponent === 2 ** exponentBits - 1) return fraction ? NaN : sign * Infinity;
  return sign * (Math.min(exponent, 1) + fraction) * 2 ** (Math.max(exponent, 1) - 2 ** (exponentBits - 1) + 1);
}

function plainLoop(values) {
  const finite = values.filter(Number.isFinite);
  const count = (passes) => values.filter(passes).length;
  const sum = (term) => finite.reduce((total, value) => total + term(value), 0);
  return {
    counts: {
      nanCount: count(Number.isNaN),
      positiveInfCount: count((value) => value === Infinity),
      negativeInfCount: count((value) => value === -Infinity),
    },
    exact: {
      count: values.length,
      zeroCount: count((value) => value === 0),
      min: finite.length ? finite.reduce((a, b) => Math.min(a, b)) : NaN,
      max: finite.length ? finite.reduce((a, b) => Math.max(a, b)) : NaN,
    },
    sums: { sum: sum(Number), absSum: sum(Math.abs), l2Norm: Math.sqrt(sum((value) => value * value)) },
  };
}

function checkAgainstLoop(tensor, values, label) {
  const { counts, exact, sums } = plainLoop(values);
  const got = statisticsSync(tensor);
  assert.deepEqual(countNonFiniteSync(tensor), counts, label);
  for (const [name, value] of Object.entries({ ...counts, ...exact }))
    assert.equal(got[name] + 0, value + 0, `${label} ${name}`);
  for (const [name, value] of Object.entries(sums)) {
    assert.ok(Math.abs(got[name] - value) <= 1e-12 * sums.absSum, `${label} ${name}: ${got[name]}, not ${value}`);
  }
}

for (const [dtype, [exponentBits, fractionBits]] of Object.entries(FORMATS)) {
  test(`the ${dtype} kernel agrees with a plain loop on random data`, () => {
    const random = randomNumbers(7);
    const pick = (options) => options[Math.floor(random() * options.length)];
    const signBit = 2 ** (exponentBits + fractionBits);
    const infinity = signBit - 2 ** fractionBits;
    // The lengths lie around those of a vector, a block and a read.
    const edges = [0, 4, 16, 32, 2048, 4096, 65536, 131072];
    for (let round = 0; round < 80; round++) {
      const length = Math.max(0, edges[round % edges.length] + Math.floor(random() * 7) - 3);
      const [specialRate, negativeRate, ceiling] = [pick([0, 1e-4, 0.1, 1]), pick([0, 0.5, 1]), pick([1, 0.5, 0.01])];
      const bits = (dtype === 'float32' ? Uint32Array : Uint16Array).from({ length }, () => {
        const size =
          random() < specialRate ? pick([0, 1, infinity, infinity + 1, signBit - 1]) : random() * infinity * ceiling;
        return Math.floor(size) + (random() < negativeRate ? signBit : 0);
      });
      const values = Array.from(bits, (pattern) => valueOf(pattern, dtype));
      checkAgainstLoop(pick([stored, inline])(dtype, bits), values, `round ${round}`);
    }
  });
}

for (const dtype of ['float16', 'bfloat16']) {
  test(`all 65,536 ${dtype} patterns have the right value`, async () => {
    const patterns = Uint16Array.from({ length: 65536 }, (_, bits) => bits);
    const values = Array.from(patterns, (bits) => valueOf(bits, dtype));
    assert.deepEqual([...readElements(inline(dtype, patterns), 0, 65536)], values);
    for (const [bits, value] of values.entries()) {
      const tensor = inline(dtype, new Uint16Array(bits % 2 ? 4 : 1).fill(bits));
      const { max, nanCount, positiveInfCount, negativeInfCount } = statisticsSync(tensor);
      assert.equal(nanCount ? NaN : positiveInfCount ? Infinity : negativeInfCount ? -Infinity : max, value);
      assert.deepEqual(countNonFiniteSync(tensor), { nanCount, positiveInfCount, negativeInfCount });
    }
  });
}

test('other types, and types stored as another, agree with a plain loop', () => {
  const numbers = [3, 0, -7, 100];
  checkAgainstLoop(stored('int8', Int8Array.from(numbers)), numbers, 'int8');
  checkAgainstLoop(stored('int64', BigInt64Array.from(numbers, BigInt)), numbers, 'int64');
  checkAgainstLoop(stored('bool', Uint8Array.of(0, 1, 255)), [0, 1, 1], 'bool');
  checkAgainstLoop(stored('complex64', Float32Array.of(3, 4, NaN, Infinity), [2]), [5, NaN], 'complex64');
  checkAgainstLoop({ ...stored('int64', Int32Array.from(numbers)), storedAs: 'int32' }, numbers, 'as int32');
  checkAgainstLoop({ ...stored('bfloat16', Float32Array.from(numbers)), storedAs: 'float32' }, numbers, 'as float32');
  const doubles = Array.from({ length: 40000 }, (_, i) => [i / 7, NaN, -Infinity, -i][i % 4]);
  checkAgainstLoop(stored('float64', Float64Array.from(doubles)), doubles, 'float64');
});

test('a sweep on the workers keeps order, and puts an error in the place of each unreadable tensor', async () => {
  const large = sparse([20_000_001], { 0: -2, 1048576: NaN, 9_000_000: Infinity, 20_000_000: 5 });
  const small = Array.from({ length: 600 }, (_, i) => stored('float32', Float32Array.of(i, NaN)));
  const [gone, cut, cutIntegers] = [sparse([4]), sparse([3_000_000]), stored('int32', new Int32Array(9))];
  fs.rmSync(gone.file);
  fs.truncateSync(cut.file, 5_000_000);
  fs.truncateSync(cutIntegers.file, 20);
  const hugeClaim = { ...small[0], shape: [2 ** 50] };
  const all = [large, gone, cut, cutIntegers, hugeClaim, inline('float32', Float32Array.of(NaN)), ...small];

  const progress = [];
  const full = await sweepStatistics(all, { onProgress: (...report) => progress.push(report) });
  const counts = await sweepNonFinite(all);
  assert.deepEqual([full[0].min, full[0].max, full[0].sum, full[0].zeroCount], [-2, 5, 3, 19_999_997]);
  assert.deepEqual(counts[0], { nanCount: 1, positiveInfCount: 1, negativeInfCount: 0 });
  for (const results of [full, counts]) {
    for (const i of [1, 2, 3, 4])
      assert.ok(results[i] instanceof UserError && results[i].message.includes(all[i].file));
    assert.ok(results.slice(5).every((result) => result.nanCount === 1));
  }
  assert.deepEqual(
    full.slice(6).map((result) => result.max),
    [...small.keys()],
  );
  assert.ok(progress.length > 2);
  assert.deepEqual(progress.at(-1), [all.length, 1]);
});

test('a sweep stops when aborted, and the pool still works afterwards', async () => {
  const controller = new AbortController();
  let reports = 0;
  const onProgress = () => (reports++, controller.abort());
  await assert.rejects(sweepStatistics([sparse([2 ** 29])], { signal: controller.signal, onProgress }), {
    name: 'AbortError',
  });
  assert.equal(reports, 1);
  assert.equal((await statistics(sparse([2 ** 24], { 77: 3 }))).max, 3);
});

test('workers keep a process alive while they work, and no longer', () => {
  const script = `require('./analyzer/tensor').statistics(JSON.parse(process.argv[1])).then((s) => console.log(s.max))`;
  const args = ['--require', 'tsx/cjs', '-e', script, JSON.stringify(sparse([2 ** 25], { 5: 9 }))];
  assert.equal(execFileSync(process.execPath, args, { encoding: 'utf8', timeout: 120_000 }), '9\n');
});

test('statistics are cached until the file changes', async () => {
  const tensor = stored('float32', Float32Array.of(1, 2));
  assert.equal(await statistics(tensor), await statistics({ ...tensor }));
  fs.truncateSync(tensor.file, 8);
  await assert.rejects(statistics(tensor), { message: new RegExp(`${tensor.file}.*cut off`) });
  fs.rmSync(tensor.file);
  await assert.rejects(statistics(tensor), { message: new RegExp(`${tensor.file}.*does not exist`) });
});

test('a summary gives only what was recorded', async () => {
  const summary = { kind: 'summary', dtype: 'float32', shape: [2, 3], statistics: { max: 4 } };
  assert.deepEqual(await statistics(summary), { count: 6, max: 4 });
  await assert.rejects(countInRange(summary, 0, 1), /Only statistics were dumped/);
});

test('ranges include both bounds, and no NaN', async () => {
  assert.equal(await countInRange(stored('float32', Float32Array.of(-1, -0, 0.5, 1, 2, NaN)), 0, 1), 3);
  assert.equal(await countInRange(sparse([2 ** 24 + 1], { 3: 2, [2 ** 24]: 2 }), 1, Infinity), 2);
});

test('a change is measured against the previous tensor', async () => {
  const floats = (...values) => stored('float32', Float32Array.from(values));
  const change = await measureChange(floats(1, -4), stored('int8', Int8Array.of(2, -2)));
  assert.deepEqual(change, { meanAbsDifference: 1.5, previousAbsMean: 2, allClose: false });
  const allClose = async (a, b, options = {}) => (await measureChange(floats(a), floats(b), options)).allClose;
  assert.equal(await allClose(1, 2, { rtol: 0.5, atol: 0 }), true);
  assert.equal(await allClose(2, 1, { rtol: 0.5, atol: 0 }), false);
  assert.equal(await allClose(Infinity, Infinity), true);
  assert.equal(await allClose(1, Infinity), false);
  assert.equal(await allClose(NaN, NaN), false);
  const large = await measureChange(sparse([2 ** 24], { [2 ** 24 - 1]: 2 ** 24 }), sparse([2 ** 24]));
  assert.deepEqual(large, { meanAbsDifference: 1, previousAbsMean: 0, allClose: false });
  await assert.rejects(measureChange(floats(1), floats(1, 2)), /previous one has 2/);
});
