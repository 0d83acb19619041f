/** Dumps in which each way through the code is a graph of its own. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DumpAnalyzer, TensorOverflowCondition, TensorUnchangedCondition, Watchpoint } from '../../library';
import { unpackDump } from '../support/fixtures';

const controlFlow = new DumpAnalyzer(unpackDump('tensorflow/control_flow', '2.19'));

test('a step that takes another branch than the first is checked too', async () => {
  // The script divides by zero in steps 2 and 3, and only its even steps branch as the first does.
  const tensors = controlFlow.selectTensors('while/truediv');
  const hits = await controlFlow.checkWatchpoints([new Watchpoint(tensors, new TensorOverflowCondition())]);
  assert.deepEqual([...new Set(hits.map(({ tensor }) => tensor.iteration))], [2, 3]);
});

test('a weight is compared with the step before, whichever way that went', async () => {
  const weights = controlFlow.selectTensors('^weight$', { useRegex: true, iterations: 1 });
  const hits = await controlFlow.checkWatchpoints([
    new Watchpoint(weights, new TensorUnchangedCondition({ atol: 10 })),
  ]);
  assert.deepEqual(
    hits.map(({ errorCode }) => errorCode),
    [0],
  );
});

test("each of msprobe's steps has its values", () => {
  const analyzer = new DumpAnalyzer(unpackDump('msprobe/branches', 'tensor-mix'));
  const held = analyzer.selectTensors('forward').filter((tensor) => tensor.whyNoValue() === undefined);
  assert.deepEqual([...new Set(held.map(({ iteration }) => iteration))].sort(), [0, 1, 2]);
});

test('counts of NaN and Inf alone do not show that a tensor is within range', async () => {
  const soundRows = async (version: string) => {
    const analyzer = new DumpAnalyzer(unpackDump('tensorflow/nan_loss', version));
    const summary = analyzer.summaryStatistics(await analyzer.selectTensorStatistics({ iterations: 1 }));
    return summary.find(({ tensorName }) => tensorName === 'Log:output:0')!.noneOverflowNumber;
  };
  assert.deepEqual([await soundRows('2.19'), await soundRows('2.19-full_health')], [1, 0]);
});
