import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CLI } from '../support/dap-client';
import { needs, pythonPath, tensorflowPythonPath } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';
import { planOf } from './plan';
import { mistakesOn, mistakesUntilNan } from './trial';

for (const plan of [2, 3, 4, 10, 63].map(planOf)) {
  const { seed, framework, loop, kind } = plan;
  test(
    `a planted fault is found, and its twin is healthy: ${seed} ${framework} ${loop} ${kind}`,
    needs(framework),
    async () => {
      const python = framework === 'mindspore' ? pythonPath() : tensorflowPythonPath();
      assert.deepEqual(await mistakesOn(plan, temporaryFolder(), { cli: CLI, python }), []);
    },
  );
}

for (const plan of [2, 9].map(planOf)) {
  const { seed, framework, loop, kind } = plan;
  test(`so it is by rewinding: ${seed} ${framework} ${loop} ${kind}`, needs(framework), async () => {
    const python = framework === 'mindspore' ? pythonPath() : tensorflowPythonPath();
    assert.deepEqual(await mistakesUntilNan(plan, temporaryFolder(), { cli: CLI, python }), []);
  });
}
