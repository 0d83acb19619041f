/** Checkpoints that MindSpore wrote, against each other and against the recording of the run that wrote them. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { before, describe, test } from 'node:test';
import { openCheckpoint } from '../../analyzer/open';
import { graphstep, record } from '../record/support';
import { needs } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';

describe('comparing checkpoints', needs('mindspore'), () => {
  const folder = temporaryFolder();
  let largestError = NaN;
  const compare = (...args: string[]) => graphstep(folder, 'compare', ...args);
  async function findings(...args: string[]) {
    const { status, stdout } = await compare(...args, '--json');
    const { weights, ...at } = JSON.parse(stdout);
    const found = Object.fromEntries(weights.map((one: any) => [one.name, one.findings.join()]));
    return { status, weights, found, at };
  }

  before(async () => {
    const { status, stdout, stderr } = await record(
      folder,
      path.resolve('test/compare/scripts/checkpoints.py'),
      folder,
    );
    assert.equal(status, 0, stderr);
    largestError = JSON.parse(stdout);
  });

  test('the two formats agree on the same weights', async () => {
    const { status, stdout } = await compare('start.ckpt', 'start.safetensors');
    assert.deepEqual([status, stdout], [0, 'The weights agree.\n6 of 6 weights agree.\n']);
  });

  test('missing, renamed, reshaped, changed and NaN weights are each named, also in slices', async () => {
    assert.equal(openCheckpoint(path.join(folder, 'edited.ckpt')).get('first.weight')!.pieces.length, 3);
    const { status, weights, found } = await findings('start.safetensors', 'edited.ckpt');
    assert.equal(status, 1);
    assert.deepEqual(found, {
      'first.weight': 'changed',
      'first.bias': 'nonFinite,changed',
      'middle.weight': 'renamed',
      'middle.bias': 'renamed',
      'head.weight': 'reshaped',
      'head.bias': 'missing',
      scale: 'added',
    });
    const named = (name: string) => weights.find((one: any) => one.name === name);
    assert.ok(Math.abs(named('first.weight').maxAbsError - largestError) < 1e-7);
    assert.equal(named('first.weight').withinTolerance, 598 / 600);
    assert.deepEqual([named('first.bias').own.nanCount, named('first.bias').own.infCount], [1, 1]);
    assert.deepEqual(named('scale').own.shape, []);
    assert.match(
      (await compare('start.ckpt', 'edited.ckpt')).stdout,
      /Renamed \(2\):\n {2}second.weight is now middle.weight/,
    );
  });

  test('a prefix and another type are seen through, and a NaN that both have is no agreement', async () => {
    const { found } = await findings('start.ckpt', 'wrapped.ckpt');
    assert.deepEqual([...new Set(Object.values(found))], ['renamed,retyped']);
    assert.equal((await compare('edited.ckpt', 'edited.ckpt')).status, 1);
  });

  test("a checkpoint is set beside a run's first weights, its last, or a step's", async () => {
    const [start, end, second] = [
      await findings('start.ckpt', 'out'),
      await findings('out', 'end.ckpt'),
      await findings('start.ckpt', 'out', '--step', '1'),
    ];
    assert.deepEqual([start.status, start.at, start.weights.length], [0, { step: 0, when: 'before' }, 6]);
    assert.deepEqual(
      [end.at, end.found['first.weight'], end.found['moment1.first.weight']],
      [{ step: 1, when: 'after' }, '', ''],
    );
    assert.deepEqual([second.status, second.found['head.weight']], [1, 'changed']);
  });

  test('a file that cannot be read is refused with its cause', async () => {
    for (const name of ['start.ckpt', 'start.safetensors']) {
      const bytes = fs.readFileSync(path.join(folder, name));
      fs.writeFileSync(path.join(folder, `cut-${name}`), bytes.subarray(0, -100));
    }
    const cause = (name: string, pattern: RegExp) =>
      assert.throws(() => openCheckpoint(path.join(folder, name)), pattern);
    cause('cut-start.ckpt', /cut off/);
    cause('cut-start.safetensors', /cut off/);
    cause('secret.ckpt', /encrypted/);
    const { status, stderr } = await compare('start.ckpt', 'absent.ckpt');
    assert.deepEqual([status, /absent.ckpt cannot be read: it does not exist/.test(stderr)], [2, true]);
  });
});
