/** Each script marks the line at which it goes wrong. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { traceText } from '../../analyzer/watch/trace';
import { traceOf } from '../trace/support';

const ORIGINS: [string, string[], number, RegExp][] = [
  ['nan_loss', [''], 32, /the log of 0. The 0 came from Softmax/],
  ['nan_loss', ['-full_health', '-concise_health'], 32, /the log of 0[^]*FULL_TENSOR/],
  ['nan_loss', ['-curt_health'], 32, /Log made a NaN or Inf/],
  ['control_flow', ['', '-full_health'], 27, /a division by/],
  ['eager_tape', [''], 20, /the square root of a negative number/],
];

for (const [name, modes, line, phrase] of ORIGINS) {
  for (const mode of modes) {
    test(`the origin in ${name}${mode}`, async () => {
      const trace = await traceOf(`tensorflow/${name}`, `2.19${mode}`);
      const { origin, others, complete } = trace;
      assert.deepEqual([origin?.step, origin?.pass, origin?.line, complete], [2, 'forward', line, true]);
      assert.match(traceText(trace), phrase);
      assert.deepEqual(
        others.filter((other) => other.line !== line).map(({ reason }) => reason),
        [],
      );
    });
  }
}

for (const name of ['gan', 'keras_fit', 'recurrent', 'transformer']) {
  test(`${name} is clean`, async () => {
    const { origin, complete, gaps } = await traceOf(`tensorflow/${name}`, '2.19');
    assert.deepEqual([origin?.reason, complete, gaps], [undefined, true, []]);
  });
}

test('a mode that would not show a NaN is not clean', async () => {
  for (const mode of ['shape', 'no_tensor']) {
    const { origin, complete } = await traceOf('tensorflow/nan_loss', `2.19-${mode}`);
    assert.deepEqual([origin?.reason, complete], [undefined, false]);
  }
});

test('calls that the ring buffer dropped are a gap', async () => {
  const { gaps } = await traceOf('tensorflow/nan_loss', '2.19-ring');
  assert.match(gaps.join(' '), /lost traces of this call\). The origin may lie in that gap/);
});

test('a bad argument, which is never dumped, is not blamed on the operator that copies it', async () => {
  assert.equal((await traceOf('tensorflow/dtypes', '2.19')).origin?.pass, 'input');
});
