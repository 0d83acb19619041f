/** A dump that TensorFlow writes afresh, without Graphstep. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { before, describe, test } from 'node:test';
import { assertClose } from '../adapter/replay';
import { graphstep } from '../record/support';
import { needs, tensorflowPythonPath } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';

const SCRIPT = `import tensorflow as tf
tf.debugging.experimental.enable_dump_debug_info("dump", "FULL_TENSOR", circular_buffer_size=-1)
@tf.function
def step(start, scale):
    x = start + 1.0
    for i in tf.range(100):
        y = scale * x
        x = y + scale
    return x
step(tf.cast(1, "float32"), tf.cast(1.01, "float32"))
tf.function(lambda x: x + 7.0)(tf.zeros(500_000))
`;

describe('a fresh dump made by hand', needs('tensorflow'), () => {
  const folder = temporaryFolder();
  before(() => {
    fs.writeFileSync(path.join(folder, 'train.py'), SCRIPT);
    execFileSync(tensorflowPythonPath(), ['train.py'], { cwd: folder, stdio: 'pipe' });
  });

  test('each turn of a long loop has its own values', async () => {
    for (const visit of [1, 40, 100]) {
      const { stdout, stderr } = await graphstep(
        folder,
        'eval',
        'dump',
        '--at',
        'train.py:8',
        '--visit',
        `${visit}`,
        'y',
      );
      assert.ok(stdout, stderr);
      assertClose(stdout, `${103 * 1.01 ** visit - 102.01}`);
    }
  });

  test('a flipped bit in a large tensor keeps the trace from being clean', async () => {
    assert.equal((await graphstep(folder, 'trace', 'dump')).status, 0);
    const name = fs.readdirSync(path.join(folder, 'dump')).find((one) => one.endsWith('.graph_execution_traces'))!;
    const file = path.join(folder, 'dump', name);
    const bytes = fs.readFileSync(file);
    bytes[bytes.indexOf(Buffer.from(new Float32Array(1000).fill(7).buffer)) + 1_000_000] ^= 1;
    fs.writeFileSync(file, bytes);
    const { status, stdout, stderr } = await graphstep(folder, 'trace', 'dump');
    assert.equal(status, 2);
    assert.match(stdout + stderr, /checksum/);
  });
});
