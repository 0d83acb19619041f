/** The calls of `accumulate` ran in the order A A B A A B A A, and MindSpore filed them under 0 1 2 1 3 4 2 5. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { openRun } from '../../analyzer/open';
import type { Rank } from '../../analyzer/run/run';
import { graphstep } from '../record/support';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { filesOf } from '../support/synthetic-dump';
import { temporaryFolder } from '../support/temporary-folder';
import { floatsOf } from './reading';

const GRAPHS = [[0], [0], [1, 0], [0], [1, 0], [0]];
const graphsIn = (rank: Rank, step: number) => rank.step(step).calls.map(({ runs }) => runs[0].graph.id);

test('each call is in the step in which it ran, and returns what the script printed', () => {
  const { ranks, problems } = openRun(unpackDump('accumulate', '2.10'));
  const [rank] = ranks;
  assert.deepEqual(
    rank.stepNumbers().map((step) => graphsIn(rank, step)),
    GRAPHS,
  );
  const runs = rank.stepNumbers().flatMap((step) => rank.step(step).calls.map(({ runs }) => runs[0]));
  const printed = fs
    .readFileSync(path.join(sampleFolder('accumulate'), 'printed.txt'), 'utf8')
    .trim()
    .split('\n');
  assert.deepEqual(
    runs.map((run) => floatsOf(run.output(run.graph.results[0]))[0].toFixed(4)),
    printed.map((text) => Number(text).toFixed(4)),
  );
  assert.deepEqual(problems, []);
});

test('a step has its calls whichever is opened first, and in an index too', async () => {
  const [dump, index] = [unpackDump('accumulate', '2.10'), temporaryFolder()];
  assert.equal((await graphstep('.', 'index', dump, '--out', index)).status, 0);
  for (const folder of [dump, index]) {
    assert.deepEqual(
      GRAPHS.map((_, step) => graphsIn(openRun(folder).ranks[0], step)),
      GRAPHS,
    );
  }
});

test('a second run of two functions in the same folder is still reported', () => {
  const dump = unpackDump('accumulate', '2.10');
  for (const file of filesOf(dump)) {
    fs.copyFileSync(
      file,
      file.replace(/\d{16}(?=\.(in|out)put)/, (time) => `${Number(time) + 3.6e9}`),
    );
  }
  const { ranks, problems } = openRun(dump);
  ranks[0].step(0);
  assert.match(problems[0].cause, /more than one run/);
});
