import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import * as tensors from '../../analyzer/tensor';
import { folder, inline, sparse, stored } from './support';

const { describe, formatElements, missing, preview, readElements, sliceFirstAxis, tensorValue, writeNpy } = tensors;
const counting = (...shape) => stored('int32', Int32Array.from(Array(tensors.elementCount(shape)).keys()), shape);

test('a tensor is described in one line, with NaN and Inf first', async () => {
  const rows = [
    [
      inline('float32', Float32Array.of(0.1, NaN, -Infinity, 2), [2, 2]),
      'float32 (2, 2) 1 NaN, 1 -Inf, min 0.1, max 2.0, mean 1.05',
    ],
    [inline('float32', Float32Array.of(NaN, NaN)), 'float32 (2,) 2 NaN'],
    [inline('float32', Float32Array.of(1e-9), []), '1e-09'],
    [inline('float32', new Float32Array(), [0, 3]), 'float32 (0, 3) empty'],
    [inline('bool', Uint8Array.of(1, 0, 0)), 'bool (3,) min False, max True, mean 0.333333'],
    [inline('int64', BigInt64Array.of(2n ** 62n + 1n, 0n)), 'int64 (2,) min 0, max 4.61169e+18, mean 2.30584e+18'],
    [inline('complex64', Float32Array.of(3, 4), [1]), 'complex64 (1,) abs min 5.0, abs max 5.0, abs mean 5.0'],
  ];
  for (const [tensor, expected] of rows) assert.equal(await describe(tensorValue(tensor)), expected);
});

test('a sequence describes its items, missing ones included', async () => {
  const items = [tensorValue(counting(2)), missing('it was fused away'), { kind: 'constant', value: 2, float: true }];
  assert.equal(
    await describe({ kind: 'sequence', type: 'list', items }),
    '[<int32 (2,) min 0, max 1, mean 0.5>, <not in the dump: it was fused away>, 2.0]',
  );
});

test('a preview is laid out as NumPy lays it out', () => {
  assert.equal(preview(counting(2, 2, 3)), '[[[ 0  1  2]\n  [ 3  4  5]]\n\n [[ 6  7  8]\n  [ 9 10 11]]]');
  assert.equal(preview(counting(2000)), '[   0    1    2 ... 1997 1998 1999]');
  assert.deepEqual(preview(counting(40, 40)).split('\n').slice(2, 5), [
    ' [  80   81   82 ...  117  118  119]',
    ' ...',
    ' [1480 1481 1482 ... 1517 1518 1519]',
  ]);
  assert.equal(preview(counting()), '0');
  assert.ok(preview(sparse(Array(30).fill(2))).length < 10_000);
});

test('pages are exact, and end with the tensor', () => {
  assert.deepEqual([...readElements(sliceFirstAxis(counting(3, 4), -1), 2, 100)], [10, 11]);
  assert.deepEqual(formatElements(counting(3), 7, 2), []);
  assert.deepEqual(formatElements(inline('uint64', BigUint64Array.of(2n ** 64n - 1n)), 0, 1), ['18446744073709551615']);
  assert.deepEqual(formatElements(inline('complex64', Float32Array.of(0.1, -2, 1, NaN), [2]), 0, 2), [
    '(0.1-2j)',
    '(1+nanj)',
  ]);
  assert.throws(() => sliceFirstAxis(counting(3), 3), /out of range/);
  assert.throws(() => readElements(counting(3), -1, 1), /from position -1/);
  assert.throws(() => readElements(sparse([2 ** 21]), 0, 2 ** 21), /At most 1048576/);
});

test('a failed export leaves the earlier file as it was, and never touches its source', async () => {
  const output = fs.mkdtempSync(path.join(folder, 'out-'));
  const file = path.join(output, 'kept.npy');
  fs.writeFileSync(file, 'earlier');
  const tensor = counting(50_000);
  await assert.rejects(writeNpy(tensor, tensor.file), /the dump's own file/);
  await assert.rejects(writeNpy(tensor, path.join(output, 'absent', 'x.npy')), /Cannot write .*x\.npy/);
  fs.truncateSync(tensor.file, 100_000);
  await assert.rejects(writeNpy(tensor, file), /cut off/);
  assert.deepEqual(fs.readdirSync(output), ['kept.npy']);
  assert.equal(fs.readFileSync(file, 'utf8'), 'earlier');
});
