/** The statistics cache, on synthetic tensors of one repeated number. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { beforeEach, test } from 'node:test';
import { setTimeout } from 'node:timers/promises';
import { Store } from '../../analyzer/tensor/cache/store';
import { sweepStatistics } from '../../analyzer/tensor/statistics';
import { start } from '../record/support';
import { filesOf } from '../support/synthetic-dump';
import { temporaryFolder } from '../support/temporary-folder';

const COUNT = 2 ** 15;
let cache: string;
beforeEach(() => void (process.env.GRAPHSTEP_CACHE = cache = temporaryFolder()));

/** A file is cached only once it is older than a tick of the file system's clock. */
async function tensorOf(value: number, file = path.join(temporaryFolder(), 'tensor')) {
  fs.writeFileSync(file, new Float32Array(COUNT).fill(value));
  fs.utimesSync(file, 1000.5, 1000.5);
  await setTimeout(150);
  return { kind: 'stored', dtype: 'float32', shape: [COUNT], file, offset: 0 } as const;
}
const maxOf = async (tensor: any) => ((await sweepStatistics([tensor]))[0] as any).max;

test('a second sweep reads no element', async (t) => {
  const tensor = await tensorOf(3);
  await maxOf(tensor);
  const opened = t.mock.method(fs, 'openSync');
  assert.equal(await maxOf(tensor), 3);
  assert(!opened.mock.calls.some((call) => call.arguments[0] === tensor.file));
});

test('a file that is rewritten with the same size and time is read again', async () => {
  const tensor = await tensorOf(3);
  assert.deepEqual([await maxOf(tensor), await maxOf(await tensorOf(4, tensor.file))], [3, 4]);
});

test('the cache can be deleted, or be out of reach', async () => {
  await maxOf(await tensorOf(1));
  fs.rmSync(cache, { recursive: true });
  fs.writeFileSync(cache, '');
  assert.equal(await maxOf(await tensorOf(2)), 2);
});

const store = (limitBytes = 1e9) => new Store({ folder: cache, limitBytes });

test('a line that was cut off or changed is a miss, and the next writer is not harmed', () => {
  store().add('bucket', [['a', '1']]);
  const [file] = filesOf(cache, /[0-9a-f]{40}$/);
  const whole = fs.readFileSync(file, 'utf8');
  for (const damaged of [whole.replace('"1"', '"7"'), ...[...whole].map((_, length) => whole.slice(0, length))]) {
    fs.writeFileSync(file, damaged);
    store().add('bucket', [['b', '2']]);
    assert.deepEqual([store().get('bucket', 'a'), store().get('bucket', 'b')], [undefined, '2']);
  }
});

test('two processes that write at once lose nothing', async () => {
  const script = `const store = new (require('./analyzer/tensor/cache/store').Store)({ folder: process.argv[1], limitBytes: 1e9 });
    for (let i = 0; i < 3000; i++) store.add('bucket', [[process.argv[2] + i, String(i)]]);`;
  await Promise.all(
    ['a', 'b'].map((name) => start('.', process.execPath, ['--import=tsx', '-e', script, cache, name]).done),
  );
  const reader = store();
  for (let i = 0; i < 3000; i++)
    assert.deepEqual([reader.get('bucket', `a${i}`), reader.get('bucket', `b${i}`)], [`${i}`, `${i}`]);
});

test('it keeps to its limit', () => {
  for (let i = 0; i < 200; i++) store(100_000).add(`bucket ${i}`, [['key', 'x'.repeat(3000)]]);
  assert(filesOf(cache, /./).reduce((sum, file) => sum + fs.statSync(file).size, 0) <= 100_000);
  assert.equal(store().get('bucket 199', 'key')?.length, 3000);
});
