/** Models that other people wrote, recorded afresh. GRAPHSTEP_ALL_MODELS=1 takes every folder here, and not only a few. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { describe, test } from 'node:test';
import { assertExact, eagerTruth, recorded, recordedUnchanged } from '../record/exact';
import { graphstep } from '../record/support';
import { librariesPath, needs, pythonPath, tensorflowPythonPath } from '../support/requirements';

const FEW = { mindspore: ['swin', 'yolov8'], tensorflow: ['llama', 'mobilenet'] };

for (const framework of ['mindspore', 'tensorflow'] as const) {
  const folder = `test/real-models/${framework}`;
  const all = fs.readdirSync(folder).filter((name) => fs.existsSync(`${folder}/${name}/train.py`));
  describe(`real ${framework} models`, needs(`${framework} models`), () => {
    for (const name of process.env.GRAPHSTEP_ALL_MODELS === '1' ? all : FEW[framework]) {
      test(`${name} replays as its eager run, and raises no alarm`, async (t) => {
        const python = framework === 'mindspore' ? pythonPath() : tensorflowPythonPath();
        const subject = { python, script: `${folder}/${name}/train.py`, libraries: librariesPath(framework) };
        // Grappler's fusions round otherwise in TensorFlow's plain runs.
        const recording = framework === 'mindspore' ? recordedUnchanged(subject) : recorded(subject);
        const [{ dump }, truth] = await Promise.all([recording, eagerTruth(subject, framework)]);
        t.diagnostic(await assertExact(subject, dump, truth));
        for (const command of ['trace', 'check']) {
          const { status, stdout, stderr } = await graphstep('.', command, dump);
          assert.equal(status, 0, stdout + stderr);
        }
      });
    }
  });
}
