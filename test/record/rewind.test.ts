/** `--until-nan` trains without a dump, and goes back for the last steps. Expected values come from plain runs. */
import assert from 'node:assert/strict';
import path from 'node:path';
import { describe, test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { assertClose } from '../adapter/replay';
import { needs, olderPythonPath, pythonPath, tensorflowPythonPath } from '../support/requirements';
import { graphstep, project, start } from './support';

async function rewound(python: string, ...args: string[]) {
  const folder = project('test/record/rewind');
  const result = await graphstep(folder, 'record', '--python', python, '--out', 'out', '--until-nan', ...args);
  return {
    ...result,
    steps: () => openRun(path.join(folder, 'out')).ranks[0]!.stepNumbers(),
    plain: async () => (await start(folder, python, args).done).stdout,
    run: (command: string, ...rest: string[]) => graphstep(folder, command, 'out', ...rest),
  };
}

const lossIn = (output: string, step: number) => new RegExp(`^${step} (\\S+)`, 'm').exec(output)![1]!;
const OTHER_NUMBERS = /gave other numbers than the training/;

describe('rewinding MindSpore', needs('mindspore'), () => {
  const train = (...args: string[]) => rewound(pythonPath(), 'ms_train.py', ...args);

  test('a late NaN is traced to its line, and the steps before it have the values of the training', async () => {
    const { status, stdout, stderr, steps, run } = await train('40', 'data', 'evaluate');
    assert.equal(status, 1, stderr);
    assert.match(stdout, /^Origin: Log at ms_train\.py:34 \(step 30, forward\)/m);
    assert.doesNotMatch(stdout + stderr, /gap|other numbers/);
    assert.deepEqual(steps(), [28, 29, 30]);
    assertClose(
      (await run('eval', '--at', 'ms_train.py:38', '--step', '29', 'loss')).stdout.trim(),
      lossIn(stdout, 29),
    );
  });

  test('a healthy run is that of a plain one, and its last steps are recorded', async () => {
    const { status, stdout, stderr, steps, plain, run } = await train('20');
    assert.deepEqual([status, stdout, steps()], [0, await plain(), [17, 18, 19]]);
    assert.match(stderr, /Only the last steps were recorded/);
    assert.equal((await run('trace')).status, 2);
  });

  test('a second run with other dropout masks says so, wherever the recording is opened', async () => {
    const { status, stdout, stderr, run } = await train('40', 'data', 'unseeded');
    assert.equal(status, 1);
    assert.match(stdout, /^Origin: Log at ms_train\.py:34 \(step 30/m);
    for (const text of [stderr, (await run('walk')).stderr]) assert.match(text, OTHER_NUMBERS);
  });

  test('a NaN that depends on the mask comes back once the random operators have caught up', async () => {
    const { status, stdout, stderr, plain } = await train('300', 'mask', 'slow');
    const broken = /^(\d+) -?(nan|inf)/m.exec(await plain())![1];
    assert.equal(status, 1, stderr);
    assert.match(stdout, new RegExp(`^Origin: Log at ms_train\\.py:34 \\(step ${broken},`, 'm'));
    assert.doesNotMatch(stderr, OTHER_NUMBERS);
  });

  test('a NaN that is swallowed in every step is found in the last ones', async () => {
    const { status, stdout } = await train('10', 'swallowed');
    assert.equal(status, 1);
    assert.match(stdout, /^Origin: Sqrt at ms_train\.py:36/m);
  });

  test('after steps that a loss scaler skips, training goes on from exactly where it was', async () => {
    const { status, stdout, stderr, steps, plain } = await rewound(pythonPath(), 'ms_scaled.py');
    assert.equal(stdout, await plain());
    assert.deepEqual([status, steps()[0]], [0, 0], stderr);
  });

  test('a scaler that skips every step from a late one on ends the run', async () => {
    const { status, stdout, stderr } = await rewound(pythonPath(), 'ms_scaled.py', 'stuck');
    assert.equal(status, 1, stderr);
    assert.match(stdout, /^Origin: .* at ms_scaled\.py:25 \(step 20, backward/m);
    assert.doesNotMatch(stdout, /^40 /m);
  });

  test('eager code before the update is recorded as it runs', async () => {
    const { status, stdout, stderr } = await rewound(pythonPath(), 'ms_eager.py');
    assert.equal(status, 1, stderr);
    assert.match(stdout, /ms_eager\.py:18 \(step 12/);
    assert.match(stderr, /eager code takes part in its training/);
  });

  test('earlier steps are recorded too where values have been growing', async () => {
    const { status, stdout, stderr, steps } = await rewound(pythonPath(), 'ms_growing.py');
    // The square of 3 to the 41st is the first that float32 cannot hold.
    assert.deepEqual([status, steps()], [1, [10, 25, 33, 37, 39, 40, 41]], stderr);
    assert.match(stdout, /grew over time: 5\.56e\+15 \(step 33\)/);
  });

  test('Model.train is told by epoch and batch', async () => {
    const { status, stdout, stderr, steps } = await rewound(pythonPath(), 'ms_model.py');
    assert.deepEqual([status, steps()], [1, [10, 11, 12]], stderr);
    assert.match(stdout, /^Origin: Log at ms_model\.py:16[^]*epoch 2, training batch 3/m);
  });
});

test('MindSpore 2.7 rewinds', needs('older mindspore'), async () => {
  const { status, stdout, stderr, steps } = await rewound(olderPythonPath(), 'ms_train.py', '40', 'data');
  assert.deepEqual([status, steps()], [1, [28, 29, 30]], stderr);
  assert.match(stdout, /^Origin: Log at ms_train\.py:34 \(step 30/m);
});

describe('rewinding Keras', needs('tensorflow'), () => {
  const fit = (...args: string[]) => rewound(tensorflowPythonPath(), 'tf_train.py', ...args);

  test('a late NaN is traced to its line, epoch and batch, with the same dropout masks', async () => {
    const { status, stdout, stderr, steps } = await fit('5', 'late');
    assert.deepEqual([status, steps().slice(-3)], [1, [30, 31, 32]], stderr);
    assert.match(stdout, /^Origin: Log at tf_train\.py:27 \(step 32[^]*epoch 4, training batch 3/m);
    assert.doesNotMatch(stdout + stderr, /gap|other numbers/);
  });

  for (const cases of [[], ['xla']]) {
    test(`a healthy run ends with the bits of a plain one ${cases}`, async () => {
      const { status, stdout, stderr, plain, run } = await fit('2', ...cases);
      assert.deepEqual([status, stdout], [0, await plain()], stderr);
      assert.match((await run('trace')).stdout, /Steps 0-16 are not in the dump/);
    });
  }

  test('a label that XLA turns into NaN is traced', async () => {
    const { status, stdout, stderr } = await fit('1', 'xla', 'label');
    assert.equal(status, 1, stderr);
    assert.match(stdout, /^Origin: SparseSoftmaxCrossEntropyWithLogits .*\(step 6[^]*the label of sample 2 is 7/m);
  });

  test('a NaN in eager code is not called clean', async () => {
    const { status, stderr } = await fit('1', 'eager');
    assert.equal(status, 2);
    assert.match(stderr, /left NaN or Inf in Sqrt, but it is eager code/);
  });

  test('a step that takes its batch from an iterator gets the same one again', async () => {
    const { status, stdout, stderr, run } = await rewound(tensorflowPythonPath(), 'tf_iterator.py');
    assert.equal(status, 1, stderr);
    assert.match(stdout, /^Origin: Log at tf_iterator\.py:14 \(step 20/m);
    assertClose(
      (await run('eval', '--at', 'tf_iterator.py:17', '--step', '18', 'loss')).stdout.trim(),
      lossIn(stdout, 18),
    );
  });

  test('a call that takes several batches is recorded as it runs', async () => {
    const { status, stderr, steps } = await fit('1', 'many');
    assert.deepEqual([status, steps()[1]], [0, 1]);
    assert.match(stderr, /Every step is recorded as it runs.*IteratorGetNext/);
  });
});
