/** The timeline's loss, against what the training scripts printed. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { openProgram } from '../../analyzer/source';
import { scalarsOf } from '../../debug-adapter/timeline/scalars';
import { assertClose, scriptOf } from '../adapter/replay';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { asSyntheticStatistics } from '../support/synthetic-dump';

const CASES = [
  ['Model.train', 'residual', (dump: string) => dump],
  ['control flow', 'branches', (dump: string) => dump],
  ['two optimizers', 'gan', (dump: string) => dump],
  ['a synthetic dump of statistics', 'helpers', asSyntheticStatistics],
] as const;

for (const [what, name, prepare] of CASES) {
  test(`finds the loss with ${what}`, async () => {
    const run = openRun(prepare(unpackDump(name, '2.10')));
    const program = await openProgram(run, { sourceRoot: sampleFolder(name) });
    const [rank] = run.ranks;
    const losses: any[] = [];
    for (const step of rank.stepNumbers()) losses.push(...(await scalarsOf(program, rank.step(step))));
    const printed = fs.readFileSync(scriptOf(name, 'printed.txt'), 'utf8').match(/\d+\.\d+/g)!;
    assert.equal(losses.length, printed.length);
    losses.forEach(({ role, measured }, i) => {
      assert.equal(role, 'loss');
      assertClose(measured.value ?? measured.reason, printed[i]);
    });
  });
}
