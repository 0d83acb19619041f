/** `compare --eager`, on scripts whose compiled code reads a Python number only once. */
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { graphstep, project } from '../record/support';
import { needs, pythonPath, tensorflowPythonPath } from '../support/requirements';

for (const [framework, python, script, line] of [
  ['mindspore', pythonPath, 'frozen_counter.py', 14],
  ['tensorflow', tensorflowPythonPath, 'frozen_counter_tf.py', 16],
] as const) {
  describe(framework, needs(framework), () => {
    const compare = (factor: string) =>
      graphstep(project('test/eager/scripts'), 'compare', '--eager', '--python', python(), script, factor);

    test('the two agree while the number stays', async () => {
      const { status, stdout, stderr } = await compare('1');
      assert.equal(status, 0, stdout + stderr);
      assert.match(stdout, /^The runs agree\.\n\d+ values were compared in 3 steps/);
    });

    test('they part at the line that reads it, in the first step after it has changed', async () => {
      const { status, stdout, stderr } = await compare('0.5');
      assert.equal(status, 1, stdout + stderr);
      assert.match(stdout, new RegExp(`^First divergence: ${script}:${line} \\(step 1, forward`));
    });
  });
}
