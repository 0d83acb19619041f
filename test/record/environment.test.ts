/** What a launch from the editor takes from its surroundings. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { withConda } from '../../analyzer/record';
import { isCodeOf } from '../../extension/record/imports';
import { temporaryFolder } from '../support/temporary-folder';

test("a conda environment's scripts and stored variables apply, under the launch's own", async () => {
  const prefix = path.join(temporaryFolder(), 'my env');
  const files = {
    'conda-meta/state': '{"env_vars": {"STORED": "a", "OWN": "stored"}}',
    'etc/conda/activate.d/cuda.sh': 'echo activating; export LIBRARIES="$CONDA_PREFIX/lib=64"',
  };
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(prefix, name)), { recursive: true });
    fs.writeFileSync(path.join(prefix, name), text);
  }
  const { env } = await withConda({ module: 'train', python: `${prefix}/bin/python`, env: { OWN: 'launch' } });
  assert.deepEqual([env!.STORED, env!.OWN, env!.LIBRARIES], ['a', 'launch', `${prefix}/lib=64`]);
  assert(env!.PATH!.startsWith(`${prefix}/bin:`));
  assert.equal((await withConda({ module: 'train', python: `${prefix}/venv/bin/python` })).env, undefined);
});

test("a script's code is its own file and what it imports, and not another folder's script of the same name", () => {
  const code = 'import net\nfrom mindspore.train import Model\nfrom models.heads import Head\n';
  const isOwn = (file: string) => isCodeOf('/p/tools/train.py', code, file);
  assert(['/p/tools/train.py', '/p/tools/net.py', '/p/models/layers.py'].every(isOwn));
  assert(!['/p/example/train.py', '/p/example/net.py', '/p/tools/other.py'].some(isOwn));
});
