/** Following a folder into which a real dump is copied piece by piece. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { assertClose, connect, eager, scriptOf } from '../adapter/replay';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { temporaryFolder } from '../support/temporary-folder';

const listing = (folder: string) => fs.readdirSync(folder, { recursive: true }).sort();

test('attach waits for each step, takes a half-written file for pending, and writes nothing', async (t) => {
  const source = unpackDump('nan_log', '2.10-debug');
  const dump = path.join(temporaryFolder(), 'not yet');
  const stepOf = (root: string, step: number) => path.join(root, 'rank_0/Net/0', `${step}`);
  const copy = (step: number) => fs.cpSync(stepOf(source, step), stepOf(dump, step), { recursive: true });
  const client = await connect(t);
  await client.request('attach', { dump, sourceRoot: sampleFolder('nan_log') });
  await client.setBreakpoints(scriptOf('nan_log'), [19]);

  const first = client.move('configurationDone');
  fs.cpSync(source, dump, { recursive: true, filter: (file) => !/Net\/0\/[123]$/.test(file) });
  assert.equal((await first).step, 0);

  copy(1);
  const name = fs.readdirSync(stepOf(dump, 1)).find((file) => /^Softmax.*output/.test(file))!;
  const [half, whole] = [path.join(stepOf(dump, 1), name), fs.readFileSync(path.join(stepOf(source, 1), name))];
  fs.rmSync(half);
  fs.writeFileSync(half, whole.subarray(0, -8));
  await client.request('continue', { threadId: 1 });
  // A file that has long been quiet is still pending.
  for (const file of fs.readdirSync(stepOf(dump, 1))) fs.utimesSync(path.join(stepOf(dump, 1), file), 1, 1);
  assert.equal((await client.move('pause')).step, 0);
  assert.deepEqual((await client.request('graphstep/steps')).steps, [0]);

  const second = client.move('continue');
  fs.appendFileSync(half, whole.subarray(-8));
  const stop = await second;
  assert.deepEqual([stop.reason, stop.step], ['breakpoint', 1]);
  assertClose(await client.evaluate('probs.sum()', stop.frameId), eager('nan_log', 19, 'probs', 1).sum);

  [2, 3].forEach(copy);
  assert.deepEqual([(await client.move('continue')).step, (await client.move('continue')).step], [2, 3]);
  await client.close();
  assert.doesNotMatch(client.output, /\.npy/);
  assert.deepEqual(listing(dump), listing(source));
});
