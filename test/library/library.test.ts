/** Where the library goes beyond MindInsight, or does not follow it. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import * as library from '../../library';
import { unpackDump } from '../support/fixtures';
import { asSyntheticAscend, filesOf, repeatSteps } from '../support/synthetic-dump';
import { replaceFile, splitNpy } from '../support/synthetic-dump';
import { temporaryFolder } from '../support/temporary-folder';
import { asSelectedStatistics } from '../watch/statistics-dump';

const { DumpAnalyzer, TensorOverflowCondition, Watchpoint } = library;
const open = (name: string, version = '2.10') => new DumpAnalyzer(unpackDump(name, version));
const check = (analyzer, query, condition, options = {}) =>
  analyzer.checkWatchpoints([new Watchpoint(analyzer.selectTensors(query), condition)], options);
const codes = (hits) => hits.map(({ tensor, errorCode }) => [tensor.iteration, errorCode]);
const nanLog = open('nan_log');

test('a 2.10 dump, in which MindInsight finds nothing, has its hits', async () => {
  const [first] = await check(nanLog, '', new TensorOverflowCondition());
  assert.deepEqual([first.tensor.node.type, first.tensor.iteration], ['Log', 2]);
});

test("the user's epsilon goes in the denominator", async () => {
  const [before, after] = nanLog.selectTensors('fc2.weight', { iterations: [0, 1] }).map((one) => one.value().data);
  const mean = (term) => before.reduce((sum, _, i) => sum + Math.abs(term(i)), 0) / before.length;
  const condition = new library.TensorChangeAboveThresholdCondition({ absMeanUpdateRatioGt: 0, epsilon: 2 });
  const hit = (await check(nanLog, 'fc2.weight', condition)).find(({ errorCode }) => errorCode === 0);
  const expected = mean((i) => after[i] - before[i]) / (mean((i) => before[i]) + 2);
  assert.ok(Math.abs(hit.getHitDetail().paramDict.abs_mean_update_ratio_gt - expected) < 1e-12);
});

test('hits come in step order past step 9', async () => {
  const { dump, steps } = repeatSteps('reuse', '2.10', 3000);
  assert.ok(steps > 10);
  const hits = await check(new DumpAnalyzer(dump), 'Softmax-op', new library.TensorTooLargeCondition({ maxGt: 0 }));
  assert.deepEqual([...new Set(codes(hits).map(([step]) => step))], [...Array(steps).keys()]);
});

test('a late NaN in a long synthetic run is found, also in a tensor that earlier iterations did not select', async () => {
  const { dump, steps } = repeatSteps('reuse', '2.10-outputs', 1000);
  const [file] = filesOf(dump, new RegExp(`[\\\\/]${steps - 1}[\\\\/]Softmax\\.`));
  replaceFile(file, Buffer.concat([fs.readFileSync(file).subarray(0, -4), Buffer.alloc(4, 0xff)]));
  const analyzer = new DumpAnalyzer(dump);
  const late = [
    ...analyzer.selectTensors('/Log-op'),
    ...analyzer.selectTensors('/Softmax-op', { iterations: steps - 1 }),
  ];
  for (const tensors of [analyzer.selectTensors(''), late]) {
    const hits = await analyzer.checkWatchpoints([new Watchpoint(tensors, new TensorOverflowCondition())]);
    assert.deepEqual(codes(hits), [[steps - 1, 0]]);
  }
});

test('a damaged file is always reported, and its value throws', async () => {
  const dump = unpackDump('reuse', '2.10-outputs');
  const [file] = filesOf(dump, /[\\/]1[\\/]Softmax\./);
  replaceFile(file, fs.readFileSync(file).subarray(0, -4));
  const analyzer = new DumpAnalyzer(dump);
  const hits = await check(analyzer, '', new TensorOverflowCondition());
  assert.deepEqual(codes(hits), [[1, 32]]);
  assert.ok(hits[0].reason.includes(file));
  assert.throws(() => hits[0].tensor.value(), /cut off/);
  await assert.rejects(analyzer.selectTensorStatistics(), /cut off/);
});

test('tensors outside the dump are reported on request, or when nothing else was checked', async () => {
  const analyzer = open('reuse', '2.10-selected');
  const condition = new TensorOverflowCondition();
  assert.deepEqual(await check(analyzer, '', condition), []);
  for (const hits of [
    await check(analyzer, '', condition, { errorOnNoValue: true }),
    await check(analyzer, '/Log-op', condition),
  ]) {
    assert.deepEqual([...new Set(hits.map(({ errorCode }) => errorCode))], [32]);
  }
});

test('a step after a gap has no previous value', async () => {
  const hits = await check(open('reuse', '2.10-gaps'), '/Softmax-op', new library.TensorUnchangedCondition());
  assert.deepEqual(codes(hits).flat(), [0, 4, 2, 4]);
});

test('ranks are selected', async () => {
  const analyzer = open('two_ranks');
  assert.deepEqual(analyzer.getRanks(), [0, 1]);
  assert.deepEqual([...new Set(analyzer.selectTensors('', { ranks: 1 }).map(({ rank }) => rank))], [1]);
  const [first] = await check(analyzer, '', new TensorOverflowCondition());
  assert.deepEqual([first.tensor.rank, first.tensor.iteration], [1, 1]);
});

test("OperatorOverflow goes by the device's marks (synthetic Ascend dump)", async () => {
  const dump = asSyntheticAscend(unpackDump('nan_log', '2.10'));
  for (const file of filesOf(dump, /[\\/]2[\\/]Log\./)) fs.renameSync(file, file.replace('.17.2.', '.18.2.'));
  fs.writeFileSync(path.join(dump, 'rank_0/Net/0/2/Opdebug.Node_OpDebug.18.2.1'), '');
  const hits = await check(new DumpAnalyzer(dump), '', new library.OperatorOverflowCondition());
  assert.deepEqual(
    hits.map(({ tensor }) => `${tensor.node.type} ${tensor.iteration}`),
    ['Log 2'],
  );
});

test('statistics are summed up over iterations, from tensors or from a synthetic statistics dump', async () => {
  for (const analyzer of [nanLog, new DumpAnalyzer(asSelectedStatistics(unpackDump('nan_log', '2.10')))]) {
    const rows = await analyzer.selectTensorStatistics({ iterations: [0, 1, 2] });
    const outPath = temporaryFolder();
    const log = analyzer
      .summaryStatistics(rows, { outPath })
      .find(({ tensorName }) => /\/Log-op\d+:output/.test(tensorName));
    assert.deepEqual([log.infNumber, log.nanNumber, log.noneOverflowNumber, log.totalIterations], [1, 0, 2, 3]);
    assert.match(
      fs.readFileSync(path.join(outPath, 'statistics_summary.csv'), 'utf8'),
      /^op_type,op_name,tensor_name,inf_number/,
    );
  }
});

test('input tensors are the outputs of the input nodes, and can be saved', async () => {
  const dump = unpackDump('nan_log', '2.10');
  const [log] = new DumpAnalyzer(dump).selectNodes('/Log-op');
  const [input] = log.getInputTensors({ iterations: 1 });
  const file = path.join(temporaryFolder(), 'probs.npy');
  await input.save(file);
  assert.deepEqual(splitNpy(file).payload, splitNpy(filesOf(dump, /[\\/]1[\\/]Log\..*input\.0/)[0]).payload);
  assert.ok(Math.abs((await input.statistics()).mean - 1 / 3) < 1e-6);
});

test('a check can be cancelled', async () => {
  await assert.rejects(check(nanLog, '', new TensorOverflowCondition(), { signal: AbortSignal.abort() }), /abort/);
});

test('mistakes are named', () => {
  const mistakes: [() => unknown, RegExp][] = [
    [() => new DumpAnalyzer(temporaryFolder()), /No dump in/],
    [() => new DumpAnalyzer('.', { memLimit: 100 }), /from 2048/],
    [() => nanLog.selectNodes('', { use_regex: true }), /no option use_regex/],
    [() => nanLog.selectNodes('(', { useRegex: true }), /Invalid regular expression/],
    [() => nanLog.selectTensors('', { iterations: 9 }), /Iteration 9 is not in the dump/],
    [() => nanLog.getIterations(3), /Rank 3 is not in the dump/],
    [() => new Watchpoint([], new TensorOverflowCondition()), /needs a tensor/],
    [() => new library.TensorTooLargeCondition({}), /needs one of absMeanGt/],
    [() => new library.TensorAllZeroCondition({ zeroPercentageGe: '1' }), /must be a number/],
    [() => new library.TensorRangeCondition({ rangePercentageGt: 1 }), /needs rangeStartInclusive/],
  ];
  for (const [make, message] of mistakes) assert.throws(make, message);
});

test('reading a selection node by node opens each iteration a few times, and gives the values of one by one', (t) => {
  const analyzer = new DumpAnalyzer(repeatSteps('reuse', '2.10', 3000).dump);
  const tensors = analyzer.selectTensors('');
  const step = t.mock.method(tensors[0].node.view.rank, 'step');
  const values = tensors.map((tensor) => tensor.value());
  const asked = step.mock.calls.map((call) => call.arguments[0]);
  const changes = asked.filter((number, i) => Math.abs(number - asked[i - 1]) > 2 || number > asked[i - 1]).length;
  assert.ok(changes < tensors.length / 10, `${changes} of ${tensors.length}`);
  const last = tensors.findLastIndex((_, i) => values[i]);
  const [alone] = tensors[last].node.getOutputTensors({
    iterations: tensors[last].iteration,
    slots: tensors[last].slot,
  });
  assert.deepEqual(values[last], alone.value());
});
