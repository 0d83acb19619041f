/** Layouts of GPU, Ascend and statistics-only dumps. All are synthetic, made from real CPU dumps. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { unpackDump } from '../support/fixtures';
import {
  asSyntheticAscend,
  asSyntheticGpu,
  asSyntheticStatistics,
  editSettings,
  filesOf,
  replaceFile,
  splitNpy,
} from '../support/synthetic-dump';
import { allResults, assertMissing, floatsOf, open, outputOf, runsOf, shareKept } from './reading';

const firstRun = (dump: string) => runsOf(openRun(dump), 0)[0];

for (const [name, version] of [
  ['control_flow', '2.10'],
  ['control_flow', '2.0'],
  ['branches', '2.10'],
  ['reuse', '2.10'],
]) {
  test(`${name} ${version}: sub-graphs that share their root's folder keep their own tensors`, () => {
    const run = openRun(asSyntheticGpu(unpackDump(name, version)));
    assert.equal(shareKept(allResults(run), allResults(open(name, version))), 1);
    assert.deepEqual([run.device, run.ranks[0].step(0).calls.length, run.problems], ['GPU', 1, []]);
  });
}

test('an Ascend dump opens without metadata and parameter files', () => {
  const run = openRun(asSyntheticAscend(unpackDump('jit_layers', '2.10')));
  const real = open('jit_layers');
  assert.equal(shareKept(allResults(run), allResults(real)), 1);
  assert.deepEqual([run.ranks[0].step(1).calls.length, run.problems], [2, []]);
  for (const name of ['x', 'head.0.weight']) {
    assert.deepEqual(floatsOf(outputOf(runsOf(run, 0)[0], name)), floatsOf(outputOf(runsOf(real, 0)[0], name)));
  }
});

test('a statistics-only dump gives summaries', () => {
  const run = openRun(asSyntheticStatistics(unpackDump('nan_log', '2.10')));
  const summary = outputOf(runsOf(run, 2)[0], 'Log-op0');
  const values = floatsOf(outputOf(runsOf(open('nan_log'), 2)[0], 'Log-op0'));
  assert.ok(summary.kind === 'summary');
  assert.deepEqual([summary.dtype, summary.shape], ['float32', [5, 3]]);
  assert.equal(summary.statistics.min, -Infinity);
  assert.equal(summary.statistics.negativeInfCount, values.filter((value) => value === -Infinity).length);
  assert.equal(summary.statistics.l2Norm, undefined);
  assert.deepEqual(run.problems, []);
});

test('statistics read the same with a BOM and CRLF, and a cut-off row is reported', () => {
  const dump = asSyntheticStatistics(unpackDump('reuse', '2.10'));
  const expected = outputOf(firstRun(dump), 'Conv2D-op0');
  const [table] = filesOf(dump, /statistic\.csv$/);
  replaceFile(table, `\ufeff${fs.readFileSync(table, 'utf8').replaceAll('\n', '\r\n').slice(0, -9)}`);
  const run = openRun(dump);
  assert.deepEqual(outputOf(runsOf(run, 0)[0], 'Conv2D-op0'), expected);
  assert.deepEqual(run.problems, [{ file: table, cause: 'its last row is cut off' }]);
});

test('a file that is not in the layout that its name gives is declined', () => {
  const dump = unpackDump('reuse', '2.10-outputs');
  const [convolution] = filesOf(dump, /Conv2D-op0/);
  fs.renameSync(convolution, convolution.replace('DefaultFormat', 'NC1HWC0'));
  const [logarithm] = filesOf(dump, /Log-op0/);
  fs.renameSync(logarithm, logarithm.replace(/\.output.*/, ''));
  assertMissing(outputOf(firstRun(dump), 'Log-op0'), /Log-op0.*header/, true);
  const [flattened] = filesOf(dump, /Flatten-op0/);
  fs.rmSync(flattened);
  assertMissing(outputOf(firstRun(dump), 'Conv2D-op0'), /NC1HWC0.*trans_flag/, true);
});

test('a sample is not shown as the tensor', () => {
  const dump = unpackDump('reuse', '2.10-outputs');
  editSettings(dump, (settings) => (settings.e2e_dump_settings.sample_mode = 1));
  const [file] = filesOf(dump, /Log-op0/);
  const { header, payload } = splitNpy(file);
  replaceFile(
    file,
    Buffer.concat([Buffer.from(header.replace('(4,3,)', '(4,)  '), 'latin1'), payload.subarray(0, 16)]),
  );
  assertMissing(outputOf(firstRun(dump), 'Log-op0'), /only a sample/, false);
});
