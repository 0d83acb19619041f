import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { unpackDump } from '../support/fixtures';
import { replay, stopsOf } from './replay';

const VERSION = { version: '2.10' };
const places = (stops) => stops.slice(0, -1).map(({ step, rank }) => `${step}/${rank}`);

test('continue goes step by step, and rank by rank within a step', async (t) => {
  const { client, stop } = await replay(t, 'two_ranks', [17], VERSION);
  const order = ['0/0', '0/1', '1/0', '1/1', '2/0', '2/1'];
  assert.deepEqual(places([stop, ...(await stopsOf(client, 'continue'))]), order);
  assert.deepEqual(places(await stopsOf(client, 'reverseContinue')), order.toReversed());
});

test('a condition finds the rank that divides by zero, and the other stands at the same line', async (t) => {
  const { client, stop } = await replay(t, 'two_ranks', [{ line: 16, condition: 'isinf(share).any()' }], VERSION);
  assert.deepEqual([stop.rank, stop.step], [1, 1]);
  assert.equal(await client.evaluate('counts[2]', stop.frameId), '0.0');
  const { threads } = await client.request('threads');
  assert.deepEqual(
    threads.map(({ name }) => name),
    ['Rank 0: step 1', 'Rank 1: step 1, forward'],
  );

  const other = await client.inspect({ threadId: threads[0].id });
  assert.equal(other.line, 16);
  assert.equal(await client.evaluate('(rank, step, counts[2])', other.frameId), '(0, 1, 3.0)');
  await client.request('scopes', { frameId: other.frameId });
  assert.equal(client.bodiesOf('graphstep/position').at(-1).rank, 0);
  const stepped = await client.move('next', { threadId: threads[0].id });
  assert.deepEqual([stepped.rank, stepped.step, stepped.line], [0, 1, 17]);
});

test('a step that one rank lacks is passed over on that rank only', async (t) => {
  const dump = unpackDump('two_ranks', '2.10');
  fs.rmSync(path.join(dump, 'rank_0/Net/0/0'), { recursive: true });
  const { client, stop } = await replay(t, 'two_ranks', [17], { dump });
  assert.deepEqual(places([stop, ...(await stopsOf(client, 'continue'))]), ['0/1', '1/0', '1/1', '2/0', '2/1']);
});
