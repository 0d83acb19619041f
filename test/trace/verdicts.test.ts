/** What counts as clean, and what as the cause, on fresh recordings. A comment in the script marks each case's line. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { valuesOf } from '../packs/support';
import { graphstep } from '../record/support';
import { needs, pythonPath, tensorflowPythonPath } from '../support/requirements';
import { filesOf } from '../support/synthetic-dump';
import { temporaryFolder } from '../support/temporary-folder';

async function recordCase(framework: string, name: string, ...flags: string[]) {
  const [folder, script] = [temporaryFolder(), path.resolve(`test/trace/scripts/${framework}_cases.py`)];
  const python = framework === 'mindspore' ? pythonPath() : tensorflowPythonPath();
  const recorded = await graphstep(folder, 'record', '--python', python, '--out', 'run', ...flags, script, name);
  const lines = fs.readFileSync(script, 'utf8').split('\n');
  const line = lines.findIndex((text) => text.endsWith(`# ${name === 'stalled' ? 'scaled' : name}`)) + 1;
  return {
    recorded,
    line,
    dump: path.join(folder, 'run'),
    run: (command: string, ...rest: string[]) => graphstep(folder, command, 'run', ...rest),
  };
}

/** Both commands must exit with `status`, and the trace must say all of `phrases`. */
function verdict(framework: string, title: string, name: string, status: number, ...phrases: RegExp[]) {
  test(title, async () => {
    const { run, line } = await recordCase(framework, name);
    const [traced, checked] = [await run('trace'), await run('check', '--watch', 'tensor_overflow')];
    assert.deepEqual(
      [traced.status, checked.status],
      [status, status],
      traced.stdout + checked.stdout + checked.stderr,
    );
    for (const phrase of phrases) assert.match(traced.stdout, phrase);
    if (line > 0) assert.match(traced.stdout, new RegExp(`${status === 1 ? '^Origin: .*' : ''}cases\\.py:${line}\\b`));
  });
}

describe('in MindSpore', needs('mindspore'), () => {
  const is = verdict.bind(null, 'mindspore');
  is('a NaN behind an argmax is a fault', 'argmax', 1, /Argmax at .* makes ordinary numbers of it/i);
  is('a NaN that is compared is a fault', 'compared', 1, /Greater at/);
  is('an infinity that is cast to integers is a fault', 'cast', 1, /Cast at/);
  is('an overflow that tanh saturates is a fault', 'saturated', 1, /Tanh at/);
  is('a where, a mask, a clamp and a logistic curve are none', 'on_purpose', 0, /Harmless:/);
  is('a NaN weight is a fault behind a ReLU too', 'dead_weight', 1, /parameter 0\.bias already held NaN/);
  is('a returned argument is checked', 'returned', 1, /input x already held NaN/);
  is('a result that the compiler folded is checked', 'folded', 1, /returns NaN as a constant/);
  is('a target too long for CTC is named', 'ctc', 1, /\[1, 2, 2\], needs 4 frames, and its input has 3/);
  is(
    'a label out of range is named',
    'out_of_range',
    1,
    /label of sample 1 is 3, and there are only the classes 0 to 2/,
  );
  is('one step that a loss scaler skips is harmless', 'one_skip', 0, /No weight takes it/);
  is(
    'a loss scaler that is stuck at its floor is a fault',
    'stalled',
    1,
    /skipped for it in step 1 and in every later/,
  );
  is('a NaN of eager arithmetic is traced to its line', 'eager_loss', 1, /the log of a negative number/);
  is('eager code that only moves values is no gap', 'eager_moves', 0);

  test('a run that crashed is not called clean: nor is its index, nor does it agree with another', async () => {
    const { run, dump } = await recordCase('mindspore', 'crash');
    const index = temporaryFolder();
    assert.equal((await run('index', '--out', index)).status, 0);
    for (const args of [
      ['trace', dump],
      ['check', dump],
      ['trace', index],
      ['check', index],
      ['compare', dump, dump],
    ]) {
      const { status, stdout, stderr } = await graphstep('.', ...args);
      assert.equal(status, 2, args.join(' '));
      assert.match(stdout + stderr, /failed with exit code 1/);
    }
  });

  test('one fault is one hit of the recommended set', async () => {
    const { hits } = JSON.parse((await (await recordCase('mindspore', 'dead_weight')).run('check', '--json')).stdout);
    assert.deepEqual(
      hits.map(({ node }) => node),
      ['0.bias'],
    );
  });

  test('--until-nan fires when the first steps are left out', async () => {
    const { recorded } = await recordCase('mindspore', 'late', '--until-nan', '--steps', '2-');
    assert.equal(recorded.status, 1);
    assert.match(recorded.stderr, /Stopped after step 4\./);
  });

  test('steps left out are not clean, unless others were asked for', async () => {
    const { recorded, run } = await recordCase('mindspore', 'late', '--until-nan', '--steps', '0-1');
    const index = temporaryFolder();
    await run('index', '--out', index);
    const others = [
      await run('check', '--watch', 'tensor_too_large(max_gt=1e30)'),
      await graphstep('.', 'trace', index),
    ];
    const results = [recorded, await run('trace'), await run('check'), ...others];
    for (const { status, stdout, stderr } of results) {
      assert.equal(status, 2);
      assert.match(stdout + stderr, /Steps 2-5 are not in the dump/);
    }
    assert.equal((await run('check', '--steps', '0-1')).status, 0);
  });

  test('a healthy recording that kept few steps is clean', async () => {
    const { run } = await recordCase('mindspore', 'healthy', '--keep-steps', '4');
    assert.deepEqual([(await run('trace')).status, (await run('check')).status], [0, 0]);
  });

  test('--until-nan stops a child process at its NaN', async () => {
    const { recorded } = await recordCase('mindspore', 'launcher', '--until-nan');
    assert.equal(recorded.status, 1);
    assert.match(recorded.stderr, /Stopped after step 4\./);
  });

  test('--until-nan exits with 2 if nothing was recorded', async () => {
    const folder = temporaryFolder();
    fs.writeFileSync(path.join(folder, 'launch.py'), 'print("another process trains")\n');
    assert.equal((await graphstep(folder, 'record', '--python', pythonPath(), '--until-nan', 'launch.py')).status, 2);
  });

  test('any module that is missing names the interpreter, and how to choose another', async () => {
    const folder = temporaryFolder();
    fs.writeFileSync(path.join(folder, 'train.py'), 'import no_such_library\n');
    const { stderr } = await graphstep(folder, 'record', '--python', pythonPath(), 'train.py');
    assert.match(stderr, /no_such_library is not installed for \S+python\. .*--python/);
  });
});

describe('in TensorFlow', needs('tensorflow'), () => {
  const is = verdict.bind(null, 'tensorflow');
  is('a variable that is updated twice leads back to the first gradient', 'updated_twice', 1, /^Origin: SqrtGrad/);
  is(
    'bad data is named by argument, sample and batch, and its chain ends at the loss',
    'bad_label',
    1,
    /input y already held NaN .* in sample 2\./,
    /epoch 1, validation batch 2\./,
    /reaches the loss/,
    /^(?!.*(AssignVariableOp|Harmless))/s,
  );
  is('a constant that float16 cannot hold is named', 'half_mask', 1, /infinite in float16/, /Remedy: .*-1e4/);

  test('a captured tensor leaves the call whole, and its weights their names', async () => {
    const { run } = await recordCase('tensorflow', 'captured');
    assert.equal((await run('trace')).status, 0);
    const { hits } = JSON.parse((await run('check', '--watch', 'weight_initialization', '--json')).stdout);
    assert.deepEqual([...new Set(hits.map(({ node }) => node))], ['scores/bias']);
  });

  test('a gate that starts near zero raises no alarm in float16', async () => {
    const { run } = await recordCase('tensorflow', 'fresh_gate');
    assert.deepEqual([(await run('check')).status, (await run('check', '--watch', 'tensor_all_zero')).status], [0, 1]);
  });

  test('a zero gradient is an alarm behind a dead ReLU, and none in a head that the loss did not use', async () => {
    const statuses = async (name: string) => {
      const { run } = await recordCase('tensorflow', name);
      const watch = (filters: string) => run('check', '--watch', `gradient_vanishing(weights=True${filters})`);
      return [(await watch('')).status, (await watch(', used=True')).status];
    };
    assert.deepEqual(await statuses('unused_head'), [1, 0]);
    assert.deepEqual(await statuses('dead_head'), [1, 1]);
  });

  test("a large tensor's checksum is tested when it is read", async () => {
    const { run, dump } = await recordCase('tensorflow', 'large');
    assert.equal((await run('trace')).status, 0);
    const [file] = filesOf(dump, /0\.tensors$/);
    const bytes = fs.readFileSync(file);
    bytes[bytes.length >> 1] ^= 1;
    fs.writeFileSync(file, bytes);
    assert.throws(() => valuesOf(openRun(dump), 0), /fails its checksum/);
  });

  test('a result that the choice of operators left out is not clean', async () => {
    const { run } = await recordCase('tensorflow', 'filtered', '--operators', 'Log');
    assert.deepEqual([(await run('trace')).status, (await run('check')).status], [2, 2]);
  });

  test('a label that only XLA lets pass is named', async () => {
    const { recorded, run } = await recordCase('tensorflow', 'xla_label');
    const { status, stdout } = await run('trace');
    assert.deepEqual([recorded.status, status], [0, 1]);
    assert.match(stdout, /the label of sample 1 is 3, and there are only the classes 0 to 2/);
  });

  test('a function that fails to trace is not taken for eager code', async () => {
    const { recorded, run } = await recordCase('tensorflow', 'wrong_shape');
    assert.doesNotMatch(recorded.stderr, /Put @tf\.function/);
    assert.equal((await run('trace')).status, 2);
  });
});
