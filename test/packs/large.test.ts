/** Tensors of several blocks and chunks, which no fixture has. The data is synthetic. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { readElements, statistics, type StoredTensor } from '../../analyzer/tensor';
import { placeOf } from '../../analyzer/tensor/pack/follow';
import { readList } from '../../analyzer/tensor/pack/list';
import { PackWriter } from '../../analyzer/tensor/pack/writer';
import { countInRange } from '../../analyzer/tensor/statistics';
import { subTensor } from '../../analyzer/tensor/storage';
import { temporaryFolder } from '../support/temporary-folder';

const COUNT = 2 ** 22 + 1000;
const ODD_ONE = COUNT - 500;

test('large tensors that differ in one element stay apart, and damage costs only its block', async () => {
  const folder = temporaryFolder();
  const loose = [1, 1, NaN, 1].map((odd, i) => {
    const elements = new Float32Array(COUNT).fill(1);
    elements[ODD_ONE] = odd;
    const file = path.join(folder, `${i}.raw`);
    fs.writeFileSync(file, elements);
    return { key: `${i}`, about: [], file, offset: 0, length: 4 * COUNT, dtype: 'float32' as const };
  });
  const [pack, data] = [path.join(folder, '0.pack'), path.join(folder, '0.tensors')];
  await new PackWriter(folder).add(pack, loose, () => null);
  assert.equal(fs.statSync(data).size, 2 * 4 * COUNT);

  const tensors = [...readList(pack).members().values()].map((member): StoredTensor => ({
    kind: 'stored',
    dtype: 'float32',
    shape: [COUNT],
    ...placeOf(pack, member),
  }));
  assert.equal(readElements(tensors[0]!, 3 * 2 ** 18, 1)[0], 1);
  await setTimeout(20);
  const descriptor = fs.openSync(data, 'r+');
  fs.writeSync(descriptor, 'x', 3 * 2 ** 20);
  fs.closeSync(descriptor);
  assert.deepEqual(
    tensors.map((one) => readElements(one, ODD_ONE, 1)[0]),
    [1, 1, NaN, 1],
  );
  assert.throws(() => readElements(tensors[0]!, 3 * 2 ** 18 + 9, 1), /fails its checksum/);
  const [whole, odd] = [await statistics(tensors[0]!), await statistics(tensors[2]!)];
  assert.deepEqual([whole.sum, whole.nanCount, odd.sum, odd.nanCount], [COUNT, 0, COUNT - 1, 1]);
  const inRange = [countInRange(tensors[0]!, 1, 2), countInRange(tensors[0]!, 2, 3), countInRange(tensors[2]!, 1, 2)];
  assert.deepEqual(await Promise.all(inRange), [COUNT, 0, COUNT - 1]);
  const part = await statistics(subTensor(tensors[2]!, 0, [10]));
  assert.deepEqual([part.sum, part.nanCount], [10, 0]);
});
