/** The ways in which a job can start. In each, the square root of a negative number is first taken in step 2. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { sampleFolder } from '../support/fixtures';
import {
  needs,
  olderPythonPath,
  oldestPythonPath,
  pytestPath,
  pythonPath,
  tensorflowPythonPath,
} from '../support/requirements';
import { eventually, graphstep, project, record, start, startRecording } from './support';

const launchers = () => project('test/record/launchers');
const shell = (line: string) => ['--', 'bash', '-c', line];

function assertStopped({ status, stdout, stderr }, place = 'pkg/root.py:6') {
  assert.equal(status, 1, stderr);
  assert(stdout.includes(`Origin: Sqrt at ${place} (step 2`), stdout + stderr);
  assert.doesNotMatch(stdout, /^step 3/m);
}

describe('starting MindSpore', needs('mindspore'), () => {
  const STARTS = {
    'as a module, with arguments that look like ours': ['-m', 'pkg.train', '4', '--steps'],
    'from a shell, after a helper that imports it': shell('python -c "import pkg.root"; python -m pkg.train; true'),
    'in the background of a shell': shell('python -m pkg.train &'),
    'in a spawned process': ['spawner.py', 'spawn'],
    'in a forked process': ['spawner.py', 'fork'],
    'from a launcher that calls compiled code itself': ['warm.py'],
  };
  for (const [title, args] of Object.entries(STARTS)) {
    test(title, async () => {
      const folder = launchers();
      assertStopped(await record(folder, '--until-nan', ...args));
      assert(!fs.existsSync(path.join(folder, 'out/.pending')));
    });
  }

  test('under msrun, which does not wait for its workers', async () => {
    const folder = project(sampleFolder('two_ranks'));
    const probe = 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])';
    const port = (await start(folder, pythonPath(), ['-c', probe]).done).stdout.trim();
    const msrun = ['msrun', '--worker_num=2', '--local_worker_num=2', `--master_port=${port}`, 'train.py'];
    const { status, stdout, stderr } = await record(folder, '--until-nan', '--', ...msrun);
    assert.equal(status, 1, stderr);
    assert.match(stdout, /Origin: \w+ at train\.py:16 \(step 1, rank 1, forward\)/);
    assert.equal(openRun(path.join(folder, 'out')).ranks.length, 2);
  });

  test('a second trainer is left out, and the run is not called clean', async () => {
    const folder = launchers();
    const recorded = await record(folder, '--until-nan', ...shell('python -m pkg.train 2 && python -m pkg.train 4'));
    for (const { status, stdout, stderr } of [recorded, await graphstep(folder, 'trace', 'out')]) {
      assert.equal(status, 2);
      assert.match(stdout + stderr, /also ran in another process \(train\.py\)/);
    }
    assert.match(recorded.stdout, /^step 3/m);
    assert.deepEqual(openRun(path.join(folder, 'out')).ranks[0]!.stepNumbers(), [0, 1]);
  });

  test('a trainer that fails or dies behind a launcher that exits with 0 is a failure', async () => {
    const failed = await record(launchers(), 'spawner.py', 'fork', '2', 'fails');
    assert.match(failed.stderr, /the process that trained failed[^]*graphstep explain/);
    const killed = await record(launchers(), ...shell('python -m pkg.train 2 killed; true'));
    const well = await record(launchers(), 'spawner.py', 'fork', '2');
    assert.deepEqual([failed.status, killed.status, well.status], [1, 1, 0]);
  });

  for (const args of [['saver.py'], shell('python saver.py; true')]) {
    test(`SIGTERM lets ${args.join(' ')} save its checkpoint`, async () => {
      const { child, output, done } = startRecording(launchers(), ...args);
      await eventually('the training', () => output.stdout.includes('training'));
      child.kill('SIGTERM');
      assert.match((await done).stdout, /^saved$/m);
    });
  }

  // MindSpore gives the operators of bytecode no line of the user's.
  for (const [mode, place] of Object.entries({ trace: 'capture.py:12', bytecode: 'Default/Sqrt-op0' })) {
    test(`capture_mode="${mode}" is recorded, whichever dump the script names`, async () => {
      const recorded = await record(launchers(), '--until-nan', 'capture.py', mode);
      assertStopped(recorded, place);
      assert.match(recorded.stderr, /own MINDSPORE_DUMP_CONFIG is ignored/);
    });
  }

  test('bytecode that stays in Python is not called clean', async () => {
    const { status, stderr } = await record(launchers(), '--until-nan', 'capture.py', 'broken');
    assert.equal(status, 2);
    assert.match(stderr, /Eager code computed .* capture\.py:16/);
  });

  test("the script's path and its own sitecustomize are as without recording", async () => {
    const folder = launchers();
    fs.mkdirSync(path.join(folder, 'site'));
    fs.writeFileSync(path.join(folder, 'site/sitecustomize.py'), 'print("customized")\n');
    fs.writeFileSync(path.join(folder, 'paths.py'), 'import sys, sitecustomize\nprint(sys.path, sitecustomize)\n');
    const run = (...args: string[]) => start(folder, args[0]!, args.slice(1), { PYTHONPATH: 'site' }).done;
    const recorded = await run(
      process.execPath,
      path.resolve('dist/cli.js'),
      'record',
      '--python',
      pythonPath(),
      'paths.py',
    );
    assert.equal(recorded.stdout, (await run(pythonPath(), 'paths.py')).stdout);
  });
});

test('MindSpore starts under pytest', needs('pytest'), async () => {
  assertStopped(
    await record(launchers(), '--until-nan', '--', pytestPath(), '-s', '-p', 'no:cacheprovider', 'test_train.py'),
  );
});

test('MindSpore 2.7 starts as a module', needs('older mindspore'), async () => {
  assertStopped(
    await graphstep(launchers(), 'record', '--python', olderPythonPath(), '--until-nan', '-m', 'pkg.train'),
  );
});

test('MindSpore 2.0 is recorded without marks, and its lines are inferred', needs('oldest mindspore'), async () => {
  const flags = ['--python', oldestPythonPath(), '--until-nan'];
  const { status, stdout, stderr } = await graphstep(project(sampleFolder('nan_log')), 'record', ...flags, 'train.py');
  assert.equal(status, 1, stderr);
  assert.match(stdout, /^Origin: Log at train\.py:19 \(step 2/m);
  assert.match(stderr, /MindSpore 2\.0\.0 .* inferred/);
});

test('TensorFlow starts from a shell, after a helper that uses it', needs('tensorflow'), async () => {
  const line = 'python -c "import tensorflow as tf; tf.ones(3) * 2"; python -m tf_train';
  const flags = ['--python', tensorflowPythonPath(), '--until-nan'];
  assertStopped(await graphstep(launchers(), 'record', ...flags, ...shell(line)), 'tf_train.py:6');
});
