/** Recordings of MindSpore code in styles that inference gets wrong or declines. */
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { describe, test } from 'node:test';
import { sampleFolder } from '../support/fixtures';
import { needs, olderPythonPath, pythonPath } from '../support/requirements';
import { assertExact, eagerTruth, recorded, recordedUnchanged } from './exact';
import { graphstep } from './support';

const style = (name: string, python = pythonPath()) => ({ python, script: `test/record/styles/${name}.py` });

async function assertFaithful(subject: ReturnType<typeof style>): Promise<string> {
  const [{ dump, stderr }, truth] = await Promise.all([recordedUnchanged(subject), eagerTruth(subject, 'mindspore')]);
  assert.doesNotMatch(stderr, /with marks|eliminated by mistake/);
  return assertExact(subject, dump, truth);
}

describe('a MindSpore recording', needs('mindspore'), () => {
  for (const name of ['nested_sequences', 'config_layers', 'control_flow', 'derivatives']) {
    test(`of ${name} changes nothing, and replays as the eager run`, async (t) => {
      t.diagnostic(await assertFaithful(style(name)));
    });
  }

  // Inference declines much of these.
  for (const name of ['branches', 'sliced', 'surgery', 'configured', 'folded', 'unseen']) {
    test(`of ${name} replays as the eager run`, async (t) => {
      const subject = { python: pythonPath(), script: `${sampleFolder(name)}/train.py` };
      t.diagnostic(await assertExact(subject, (await recorded(subject)).dump, `${sampleFolder(name)}/truth.json`));
    });
  }

  test('leaves counters, vmap, random operators and exports as they are', async () => {
    const { dump, stdout, stderr } = await recordedUnchanged(style('effects'));
    assert.doesNotMatch(stderr, /with marks/);
    assert.match(stdout, /^marks in the export: 0$/m);
    // The second row of np.arange(12).reshape(3, 4) has the squares 16, 25, 36 and 49.
    assert.equal((await graphstep('.', 'eval', dump, '--at', 'effects.py:24', 'norms[1]')).stdout, '126.0\n');
  });

  test('keeps no text of the settings that the compiled code does not name', async () => {
    const { dump } = await recorded(style('settings'));
    assert.equal(spawnSync('grep', ['-r', 'not-for-sharing', dump]).status, 1);
    const at = (name: string) => graphstep('.', 'eval', dump, '--at', 'settings.py:15', `self.settings.${name}`);
    assert.deepEqual([(await at('reduction')).stdout, (await at('epochs')).stdout], ["'sum'\n", '7\n']);
    assert.match((await at('api_key')).stderr, /a text that the compiled code does not name/);
  });

  test('compiles unmarked what marks would change, says so, and infers its lines', async () => {
    const { dump, stderr } = await recordedUnchanged(style('swapped_seeds'));
    assert.match(stderr, /Net\.construct does not compile with marks.*infer/s);
    assert.equal(
      (await graphstep('.', 'eval', dump, '--at', 'swapped_seeds.py:14', 'second.shape')).stdout,
      '(2, 4)\n',
    );
  });
});

describe('a MindSpore 2.7 recording', needs('older mindspore'), () => {
  for (const name of ['control_flow', 'derivatives']) {
    test(`of ${name} changes nothing, and replays as the eager run`, async (t) => {
      t.diagnostic(await assertFaithful(style(name, olderPythonPath())));
    });
  }
});
