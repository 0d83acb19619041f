import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test } from 'node:test';
import { sampleFolder } from '../support/fixtures';
import { needs, pythonPath } from '../support/requirements';
import { assertReplayScore, MIN_PERCENT } from '../tools/score';

test('a dump that MindSpore has just written replays with the values of an eager run', needs('mindspore'), (t) => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'graphstep-fresh-'));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  fs.copyFileSync(path.join(sampleFolder('reuse'), 'train.py'), path.join(folder, 'train.py'));

  execFileSync(pythonPath(), ['test/tools/record_fixture.py', folder, 'truth', 'default']);

  t.diagnostic(assertReplayScore(folder, '2.10', MIN_PERCENT['2.10']));
});
