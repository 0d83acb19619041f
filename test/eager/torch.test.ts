/** Recordings of PyTorch, against what a plain run of the same script prints. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { assertClose } from '../adapter/replay';
import { graphstep, project, start } from '../record/support';
import { needs, torchPath } from '../support/requirements';

const SCRIPT = 'torch_train.py';

async function record(options: string[], ...args: string[]) {
  const folder = project('test/eager/scripts');
  return {
    folder,
    ...(await graphstep(folder, 'record', '--python', torchPath(), '--out', 'out', ...options, SCRIPT, ...args)),
  };
}

describe('PyTorch', needs('torch'), () => {
  test('trains as it would, and replays with its values, gradients and writes in place', async () => {
    const { folder, stdout, stderr, status } = await record(['--eager', '--keep-steps', '5']);
    assert.equal(status, 0, stderr);
    assert.equal(stdout, (await start(folder, torchPath(), [SCRIPT]).done).stdout);
    const printed = stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line) as Record<string, number>);
    const valueAt = (step: number, text: string) =>
      graphstep(folder, 'eval', 'out', '--at', `${SCRIPT}:27`, '--step', `${step}`, text);
    for (const [name, sum] of Object.entries(printed[7]!))
      assertClose((await valueAt(7, `abs(${name}).sum()`)).stdout.trim(), sum);
    assert.equal((await valueAt(1, 'h.min()')).stdout.trim(), '0.0');
    assert.match((await valueAt(1, 'h[0]')).stderr, /statistics/);
    assert.equal((await graphstep(folder, 'trace', 'out')).status, 0);
    const eager = path.join(folder, 'out/rank_0/eager');
    assert.doesNotMatch(fs.readFileSync(path.join(eager, 'trace/records.jsonl'), 'utf8'), /not for a recording/);

    for (const [file, cause] of [
      ['7.bin', /7\.bin.*cut off/],
      ['6.jsonl', /6\.jsonl.*cut off/],
    ] as const) {
      fs.truncateSync(path.join(eager, file), 1000);
      const damaged = await graphstep(folder, 'trace', 'out');
      assert.equal(damaged.status, 2);
      assert.match(damaged.stderr, cause);
    }
  });

  test('a NaN in its backward pass is traced to the forward line', async () => {
    const { stdout, status } = await record(['--eager', '--until-nan'], 'nan');
    assert.equal(status, 1);
    assert.match(stdout, /Origin: div at torch_train\.py:37 \(step 2, backward\)[^]*in the gradient of sqrt/);
  });

  test('without --eager, it says to add that', async () => {
    assert.match((await record([])).stderr, /PyTorch runs eagerly\. Add --eager/);
  });
});
