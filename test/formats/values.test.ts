/** The ways in which a real dump misleads, each against a value from an eager run, NumPy or arithmetic. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { openRun } from '../../analyzer/open';
import type { Run } from '../../analyzer/run/run';
import { formatElements } from '../../analyzer/tensor';
import type { Reading } from '../../analyzer/tensor/types';
import { sampleFolder } from '../support/fixtures';
import { temporaryFolder } from '../support/temporary-folder';
import { allResults, assertMissing, floatsOf, nodeNamed, open, outputOf, runsOf } from './reading';

const readJson = (name: string, file: string) =>
  JSON.parse(fs.readFileSync(path.join(sampleFolder(name), file), 'utf8'));
const graphIds = (run: Run, step: number) =>
  run.ranks[0].step(step).calls.map((call) => call.runs.map(({ graph }) => graph.id));

function assertMatchesEagerRun(reading: Reading, truth: { shape: number[]; sum: string }): void {
  assert.deepEqual(reading.kind !== 'missing' && reading.shape, truth.shape);
  const sum = floatsOf(reading).reduce((a, b) => a + b, 0);
  assert.ok(Math.abs(sum - Number(truth.sum)) < 1e-3, `${sum} is not ${truth.sum}`);
}

for (const version of ['2.10', '2.7', '2.10-outputs', '2.10-inputs']) {
  test(`the variables of an eager run are found in reuse ${version}`, () => {
    const { locals } = readJson('reuse', 'truth.json').find((entry: any) => entry.line === 43);
    const [run] = runsOf(open('reuse', version), 0);
    assertMatchesEagerRun(outputOf(run, 'Flatten-op0'), locals.f);
    assertMatchesEagerRun(outputOf(run, 'block-Block/Add-op1'), locals.z);
    assertMatchesEagerRun(outputOf(run, 'block-Block/Add-op2'), locals.p);
    assertMatchesEagerRun(outputOf(run, 'block-Block/Add-op3'), locals.q);
    assertMatchesEagerRun(outputOf(run, 'out-Dense/BiasAdd-op0'), locals.logits);
  });
}

test('every dtype gives the values that NumPy put in', () => {
  const expected = readJson('dtypes', 'expected.json');
  const [run] = runsOf(open('dtypes'), 0);
  const names = ['flags', 'i8', 'i16', 'i32', 'i64', 'u8', 'u16', 'u32', 'u64', 'f16', 'f32', 'f64'].map(
    (name) => `${name}_twice`,
  );
  assert.equal(run.graph.results.length, names.length + 2);
  [...names, 'bf16', 'widened'].forEach((name, i) => {
    const tensor = run.output(run.graph.results[i]);
    assert.ok(tensor.kind === 'stored', name);
    assert.deepEqual([tensor.dtype, tensor.shape], [expected[name].dtype, expected[name].shape]);
    if (tensor.dtype.includes('int')) assert.deepEqual(formatElements(tensor, 0, 99), expected[name].values);
  });
});

test('a header that names the wrong type is corrected', () => {
  const [run] = runsOf(open('overflow_cast'), 0);
  const maximum = outputOf(run, 'ReduceMax-op0');
  assert.ok(maximum.kind === 'stored');
  assert.deepEqual([maximum.dtype, maximum.storedAs], ['float16', 'float32']);
  assert.deepEqual(floatsOf(maximum), [Math.max(...floatsOf(outputOf(run, 'Mul-op0')))]);
});

test("a strided view has the elements that the framework's next kernel saw", () => {
  const dump = temporaryFolder();
  execFileSync('tar', ['-xzf', 'test/formats/views/dump-2.10.tar.gz', '-C', dump]);
  const opened = openRun(dump);
  const [run] = runsOf(opened);
  const negations = run.graph.nodes.filter(({ type }) => type === 'Neg');
  assert.equal(negations.length, 16);
  for (const node of negations) {
    const negated = run.output({ node, slot: 0 });
    for (const view of [run.operand(node, 0), run.output(node.operands[0])]) {
      assert.deepEqual(
        floatsOf(view),
        floatsOf(negated).map((value) => -value),
        node.operands[0].node.name,
      );
      assert.deepEqual(view.kind !== 'missing' && view.shape, negated.kind !== 'missing' && negated.shape);
    }
  }
  assert.deepEqual(opened.problems, []);
});

for (const version of ['2.10', '2.10-outputs']) {
  test(`a weight has its value before and after the update in ${version}`, () => {
    const [run] = runsOf(open('reuse', version), 1);
    const [weight, update] = [nodeNamed(run, 'net.out.bias'), nodeNamed(run, 'ApplyMomentum-op0')];
    const before = floatsOf(run.output({ node: weight, slot: 0 }));
    const velocity = floatsOf(run.updated(nodeNamed(run, 'moments.net.out.bias')));
    const [rate] = floatsOf(outputOf(run, 'learning_rate'));
    assert.deepEqual(floatsOf(run.operand(update, 0)), before);
    floatsOf(run.updated(weight)).forEach((after, i) => {
      assert.notEqual(after, before[i]);
      assert.ok(Math.abs(after - (before[i] - rate * velocity[i])) < 1e-6);
    });
  });
}

test('a value from before an update is declined when only the value after it was recorded', () => {
  assertMissing(outputOf(runsOf(open('reuse'), 0)[0], 'global_step'), /updated in place/, false);
  assertMissing(outputOf(runsOf(open('reuse', '2.10-gaps'), 2)[0], 'global_step'), /updated in place/, false);
});

test('results that a kernel never writes are not read from their files', () => {
  const [run] = runsOf(open('nan_backward'), 1);
  assert.ok(floatsOf(run.operand(nodeNamed(run, 'Adam-op0'), 0)).every(Number.isFinite));
  assert.ok(floatsOf(outputOf(run, 'Adam-op0')).every(Number.isNaN));
  assertMissing(outputOf(runsOf(open('jit_layers'), 0)[0], 'BatchNorm-op0', 1), /working memory/, false);
});

for (const version of ['2.0', '2.10']) {
  test(`a loop has a run for each turn, and its constant, in ${version}`, () => {
    const run = open('control_flow', version);
    assert.deepEqual(graphIds(run, 0), [[0, 5, 1, 2, 3, 2, 3, 2, 3, 2, 4]]);
    let expected = [1, 2, 3, 4, 5, 6].map((i) => Math.sin(i / 3) + 4);
    for (const turn of runsOf(run, 0).filter(({ graph }) => graph.id === 3)) {
      const node = turn.graph.nodes.find(({ type }) => type === 'Mul')!;
      expected = expected.map((value) => value / 2);
      floatsOf(turn.output({ node, slot: 0 })).forEach((value, i) => assert.ok(Math.abs(value - expected[i]) < 1e-5));
      assert.deepEqual(floatsOf(turn.output(node.operands[1])), [0.5]);
      assertMissing(turn.output(node.operands[0]), /control flow/, false);
    }
  });
}

test('two compiled functions in one step are two calls, each with its own argument', () => {
  const run = open('jit_layers');
  assert.deepEqual(
    [0, 1, 3].map((step) => graphIds(run, step)),
    [[[0]], [[1], [0]], [[1]]],
  );
  const [[train], [energy, nextTrain]] = [runsOf(run, 0), runsOf(run, 1)];
  assert.deepEqual(floatsOf(outputOf(energy, 'x')), floatsOf(outputOf(train, 'x')));
  assert.notDeepEqual(floatsOf(outputOf(nextTrain, 'x')), floatsOf(outputOf(train, 'x')));
});

test('ranks, gaps and metadata are as recorded', () => {
  const run = open('two_ranks');
  assert.deepEqual([run.framework, run.version, run.device], ['MindSpore', '2.10.0', 'CPU']);
  const [first, second] = runsOf(run, 0).map((graphRun) => floatsOf(outputOf(graphRun, 'Reciprocal-op0')));
  assert.deepEqual(
    floatsOf(outputOf(runsOf(run, 0)[1], 'AllReduce-op0')),
    first.map((value, i) => Math.fround(value + second[i])),
  );
  const [rank] = open('reuse', '2.10-gaps').ranks;
  assert.deepEqual([rank.stepNumbers(), rank.step(1).calls], [[0, 2], []]);
});

test('partial dumps give the values of the full one, and say what they leave out', () => {
  const full = allResults(open('reuse'));
  const floats = (result = '') => new Float32Array(new Uint8Array(Buffer.from(result.split(' ')[1], 'hex')).buffer);
  for (const [variant, share] of Object.entries({ outputs: 1, inputs: 0.8, selected: 0.3 })) {
    const partial = allResults(open('reuse', `2.10-${variant}`));
    assert.ok(partial.size >= share * full.size, variant);
    for (const [key, result] of partial) {
      // Separate runs round differently.
      const expected = floats(full.get(key));
      assert.ok(
        floats(result).every((value, i) => Math.abs(value - expected[i]) < 1e-4 * Math.max(1, Math.abs(value))),
        `${variant} ${key}`,
      );
    }
  }
  assertMissing(outputOf(runsOf(open('reuse', '2.10-selected'), 0)[0], 'Log-op0'), /only selected operators/, false);
  assertMissing(outputOf(runsOf(open('reuse', '2.10-inputs'), 0)[0], '_Divs/Div-op0'), /only the inputs/, false);
});
