/** Each fixture's script says where it goes wrong, and `printed.txt` shows the symptom. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { traceText, type Link } from '../../analyzer/watch/trace';
import { listDumps, unpackDump } from '../support/fixtures';
import { asSyntheticStatistics, filesOf, replaceFile } from '../support/synthetic-dump';
import { traceOf } from './support';

const place = ({ step, rank, pass, file, line }: Link) =>
  `step ${step} rank ${rank} ${pass} ${path.basename(file ?? '')}:${line}`;

const ORIGINS: Record<string, [string, ...RegExp[]]> = {
  nan_log: [
    'step 2 rank 0 forward train.py:19',
    /the log of 0/,
    /train.py:20: 0 × -inf/,
    /log_softmax/,
    /Other origins/,
  ],
  nan_backward: ['step 1 rank 0 backward train.py:17', /sqrt's gradient at 0/, /project.weight/, /output in step 2/],
  overflow_cast: ['step 3 rank 0 forward train.py:12', /140625.*65504/, /train.py:13: inf - inf/, /9 \(step 0\) → 225/],
  two_ranks: ['step 1 rank 1 forward train.py:16', /inf at \[2\].*1 \/ 0/, /train.py:18: inf \/ inf/],
  empty_mask: ['step 1 rank 0 forward train.py:18', /NaN at \[2, 0\].*0 \/ 0/],
  where_branch: ['step 2 rank 0 forward train.py:18', /exponential of 100/, /0 × inf/, /Both branches of a where/],
  adam_half: ['step 0 rank 0 optimizer train.py:25', /NaN at \[2\].*0 \/ 0/, /is 0 in float16/],
  padded: ['step 1 rank 0 forward train.py:10', /-inf at \[1, 1\].*the log of 0/],
  gathered: ['step 1 rank 0 forward train.py:10', /-inf at \[1, 1\].*the log of 0/],
  accumulate: ['step 4 rank 0 forward train.py:14', /a division by zero/],
  nan_batch: ['step 1 rank 0 input train.py:12', /features already held NaN at \[2, 1\]/, /input data/],
};
const HEALTHY = ['reuse', 'jit_layers', 'control_flow', 'attention', 'residual', 'recurrent', 'gan', 'branches'];

for (const { name, version } of listDumps()) {
  const [where, ...phrases] = ORIGINS[name] ?? [];
  if (where) {
    test(`the origin in ${name} ${version}`, async () => {
      const trace = await traceOf(name, version);
      assert.equal(place(trace.origin!), where);
      for (const phrase of phrases) assert.match(traceText(trace), phrase);
      assert.deepEqual(trace.gaps, []);
    });
  } else if (HEALTHY.includes(name) && /^[\d.]+(-debug)?$/.test(version)) {
    test(`${name} ${version} is clean`, async () => {
      const { origin, complete, harmless } = await traceOf(name, version);
      assert.deepEqual([origin?.reason, complete], [undefined, true]);
      assert.deepEqual(harmless.map(place), name === 'attention' ? ['step 0 rank 0 forward layers.py:28'] : []);
    });
  }
}

test('a chain crosses the optimizer, the step boundary and the ranks', async () => {
  const stages = (await traceOf('nan_backward')).chain.map(({ step, pass }) => `${step} ${pass}`);
  assert.deepEqual([...new Set(stages)], ['1 backward', '1 optimizer', '2 input', '2 forward']);
  const links = (await traceOf('two_ranks')).chain.map(({ rank, line }) => `${rank}:${line}`);
  assert.deepEqual(links, ['1:16', '0:17', '0:18']);
});

test('an overflow that a where masks is harmless, and is listed apart', async () => {
  const { harmless } = await traceOf('where_branch');
  assert.deepEqual(harmless.map(place), ['step 1 rank 0 forward train.py:15']);
  assert.match(harmless[0]!.reason, /exponential of 95 .* Select at train.py:16 masks it/);
});

for (const name of ['padded', 'gathered']) {
  test(`infinities that share a tensor with the harmful one are still harmless in ${name}`, async () => {
    const { others, harmless } = await traceOf(name);
    assert.deepEqual(others.map(place), []);
    assert.deepEqual(
      harmless.map(({ line, steps }) => `${line}: ${steps}`),
      ['8: 0,1', '9: 0,1', '10: 0'],
    );
  });
}

test('an origin whose elements may have been dropped is not given as certain', async () => {
  const { origin, others, gaps } = await traceOf('picked');
  assert.deepEqual(
    [origin!, ...others].map(({ line }) => line),
    [8, 9],
  );
  assert.match(gaps.join(), /GatherNd at train.py:10 keeps only some elements/);
});

test('a step that a loss scaler skips is harmless', async () => {
  const { origin, complete, harmless } = await traceOf('loss_scale');
  assert.deepEqual([origin?.reason, complete], [undefined, true]);
  assert.deepEqual(harmless.map(place), ['step 0 rank 0 backward train.py:18']);
});

test('a late overflow shows its growth over the dumped steps', async () => {
  const trace = await traceOf('late_overflow', '2.10-sparse');
  assert.equal(place(trace.origin!), 'step 5 rank 0 forward train.py:15');
  assert.match(traceText(trace), /20 \(step 0\) → 8e\+9 \(step 2\) → 3.2e\+18 \(step 4\) → 6.4e\+22 \(step 5\)/);
  assert.match(traceText(trace), /Steps 1, 3 are not in the dump/);
});

test('a weight that broke in undumped steps is not blamed on its initial value', async () => {
  const text = traceText(await traceOf('late_overflow', '2.10-ends'));
  assert.match(text, /finite at the end of step 1\b/);
  assert.match(text, /Steps 2-9 are not in the dump. The origin may lie in that gap/);
  assert.doesNotMatch(text, /initial/);
});

test('missing operators on the path are named as a gap', async () => {
  const dump = unpackDump('nan_log', '2.10');
  for (const file of filesOf(dump, /[\\/](Log\.|Mul\.[^/]*\.input\.)/)) fs.rmSync(file);
  const { origin, gaps } = await traceOf('nan_log', '2.10', dump);
  assert.equal(origin?.step, 2);
  assert.match(gaps.join(' '), /Log-op0.*origin may lie in that gap/);
});

test('a run with unreadable or unrecorded outputs is not clean', async () => {
  const dump = unpackDump('reuse', '2.10');
  for (const file of filesOf(dump, /[\\/]Tanh\./)) replaceFile(file, 'cut');
  for (const trace of [await traceOf('reuse', '2.10', dump), await traceOf('reuse', '2.10-selected')]) {
    assert.deepEqual([trace.origin, trace.complete], [undefined, false]);
  }
});

test('a synthetic dump of statistics gives the same origin', async () => {
  const dump = asSyntheticStatistics(unpackDump('nan_log', '2.10'));
  assert.equal(place((await traceOf('nan_log', '2.10', dump)).origin!), ORIGINS['nan_log']![0]);
});
