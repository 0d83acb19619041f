/** TensorFlow's eager code, against what the script itself prints. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { assertClose } from '../adapter/replay';
import { graphstep, project } from '../record/support';
import { needs, tensorflowPythonPath } from '../support/requirements';

const SCRIPT = 'eager_loss_tf.py';

for (const options of [[], ['--eager']]) {
  test(
    `an eager loss and update have stops and values, and are traced ${options.join()}`,
    needs('tensorflow'),
    async () => {
      const folder = project('test/eager/scripts');
      const { stdout } = await graphstep(
        folder,
        'record',
        ...options,
        '--python',
        tensorflowPythonPath(),
        '--out',
        'out',
        SCRIPT,
      );
      const [shifted, change] = stdout.split('\n')[1]!.split(' ').map(Number);
      for (const [line, text, expected] of [
        [16, 'shifted.sum()', shifted],
        [19, 'change.sum()', change],
      ] as const) {
        const value = await graphstep(folder, 'eval', 'out', '--at', `${SCRIPT}:${line}`, '--step', '1', text);
        assert.equal(value.status, 0, value.stderr);
        assertClose(value.stdout.trim(), expected!);
      }
      assert.match(
        (await graphstep(folder, 'trace', 'out')).stdout,
        /^Origin: Log at eager_loss_tf\.py:16 \(step 2, forward\)/,
      );
    },
  );
}
