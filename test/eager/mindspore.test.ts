/** MindSpore's eager code: around compiled calls, and with nothing compiled. */
import assert from 'node:assert/strict';
import path from 'node:path';
import { describe, test } from 'node:test';
import { assertClose } from '../adapter/replay';
import { assertExact, eagerTruth } from '../record/exact';
import { graphstep, project, record } from '../record/support';
import { sampleFolder } from '../support/fixtures';
import { needs, olderPythonPath, pythonPath } from '../support/requirements';

const scripts = () => project('test/eager/scripts');

describe('eager code around compiled calls', needs('mindspore'), () => {
  test('is checked, and has stops and values in the step of its call', async () => {
    const folder = scripts();
    const { status, stdout, stderr } = await record(folder, '--until-nan', 'eager_loss.py', 'none');
    assert.equal(status, 0, stderr);
    for (const [step, line] of stdout.trim().split('\n').entries()) {
      const value = await graphstep(
        folder,
        'eval',
        'out',
        '--at',
        'eager_loss.py:13',
        '--step',
        `${step}`,
        'shifted.sum()',
      );
      assertClose(value.stdout.trim(), Number(line.split(' ')[1]));
    }
  });

  test('stops the script in the first step that has any, although that had been shown', async () => {
    const { status, stdout } = await record(scripts(), '--until-nan', 'eager_loss.py', '0');
    assert.equal(status, 1);
    assert.match(stdout, /^nan [^\n]*\nOrigin: Log at eager_loss\.py:13 \(step 0, forward\)/);
  });

  test('is traced into an update that is written by hand', async () => {
    const folder = scripts();
    await record(folder, 'eager_gradient.py');
    assert.match((await graphstep(folder, 'trace', 'out')).stdout, /^Origin: Div at eager_gradient\.py:22 \(step 1, /);
  });

  test('is traced through a compiled optimizer that it hands a tuple of gradients', async () => {
    const folder = project('test/record/rewind');
    const { status, stdout } = await record(folder, '--until-nan', '--steps', 'all', 'ms_eager.py');
    assert.equal(status, 1);
    assert.match(stdout, /^Origin: Sqrt at ms_eager\.py:18 \(step 12, forward\)/);
    assert.doesNotMatch(stdout, /Harmless|Other origins/);
  });

  test('is said to be unchecked where only some operators are recorded', async () => {
    const { status, stderr } = await record(scripts(), '--until-nan', '--operators', 'BiasAdd', 'eager_loss.py', '1');
    assert.equal(status, 2);
    assert.match(stderr, /Eager code computed between the compiled calls, first at eager_loss\.py:12/);
  });
});

for (const [requirement, python, sample] of [
  ['mindspore', pythonPath, 'attention'],
  ['older mindspore', olderPythonPath, 'jit_layers'],
] as const) {
  test(`${sample}, recorded with --eager, replays as the eager run (${requirement})`, needs(requirement), async (t) => {
    const subject = { python: python(), script: path.join(sampleFolder(sample), 'train.py') };
    const folder = scripts();
    const { status, stderr } = await graphstep(
      folder,
      'record',
      '--eager',
      '--python',
      python(),
      '--out',
      'out',
      path.resolve(subject.script),
    );
    assert.equal(status, 0, stderr);
    t.diagnostic(await assertExact(subject, path.join(folder, 'out'), await eagerTruth(subject, 'mindspore')));
  });
}
