/** Compares every traced tensor with what TensorFlow's own reader and NumPy make of the same files. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { before, describe, test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { type Reading, statistics } from '../../analyzer/tensor';
import { unpackDump } from '../support/fixtures';
import { needs, tensorflowPythonPath } from '../support/requirements';

const DUMPS = [
  ['nan_loss', '2.19'],
  ['nan_loss', '2.19-full_health'],
  ['nan_loss', '2.19-concise_health'],
  ['nan_loss', '2.19-curt_health'],
  ['nan_loss', '2.19-shape'],
  ['control_flow', '2.19'],
  ['control_flow', '2.19-full_health'],
  ['dtypes', '2.19'],
  ['dtypes', '2.19-full_health'],
  ['dtypes', '2.19-shape'],
  ['session', '2.19'],
  ['session', '2.19-numericsummary'],
];
const ASK = `import json, sys, tensorflow_oracle
runs = tensorflow_oracle.v1_run_dirs
read = lambda folder: tensorflow_oracle.read_v1(runs(folder), {}) if runs(folder) else tensorflow_oracle.read_v2(folder)
json.dump([read(folder)["tensors"] for folder in sys.argv[1:]], sys.stdout)`;

async function assertAgrees(reading: Reading, expected: any): Promise<void> {
  const label = `${expected.op_name} in step ${expected.iteration}`;
  if (expected.dtype === 'string' || (expected.dtype ?? expected.has_inf_or_nan) === null)
    return assert.equal(reading.kind, 'missing', label);
  assert.ok(reading.kind !== 'missing', label);
  const lacks = reading.kind === 'summary' ? (reading.lacks ?? []) : [];
  assert.equal(lacks.includes('dtype') ? null : reading.dtype, expected.dtype, label);
  if (expected.shape && !expected.shape.includes(null)) assert.deepEqual(reading.shape, expected.shape, label);
  else if (!lacks.includes('shape')) assert.equal(reading.shape.length, expected.rank, label);
  const found = await statistics(reading);
  if (expected.size !== null) assert.equal(found.count, expected.size, label);
  const counts = [found.nanCount, found.negativeInfCount, found.positiveInfCount];
  if (expected.nan !== null) assert.deepEqual(counts, [expected.nan, expected.neg_inf, expected.pos_inf], label);
  const isBad = counts.some(Boolean) || (reading.kind === 'summary' && reading.hasNonFinite === true);
  if (expected.has_inf_or_nan !== null) assert.equal(isBad, expected.has_inf_or_nan, label);
  if (expected.min !== null)
    assert.deepEqual([found.min! + 0, found.max! + 0], [expected.min + 0, expected.max + 0], label);
}

describe("TensorFlow's reader", needs('tensorflow'), () => {
  const folders = DUMPS.map(([name, version]) => unpackDump(`tensorflow/${name}`, version));
  let answers: any[][];
  before(() => {
    const options = { cwd: 'test/tools', encoding: 'utf8', maxBuffer: 1 << 28, stdio: 'pipe' } as const;
    answers = JSON.parse(execFileSync(tensorflowPythonPath(), ['-B', '-c', ASK, ...folders], options));
  });

  for (const [i, [name, version]] of DUMPS.entries()) {
    test(`agrees on the step and value of every trace in ${name} ${version}`, async () => {
      const run = openRun(folders[i]);
      const [rank] = run.ranks;
      const ours = rank
        .stepNumbers()
        .flatMap((step) => rank.recordings(step).map((recording) => ({ step, ...recording })));
      assert.equal(ours.length, answers[i].length);
      for (const expected of answers[i]) {
        const found = ours.findIndex(({ series }) => series.startsWith(`${expected.op_name}:${expected.slot}:`));
        const [{ step, read }] = ours.splice(name === 'session' ? found : 0, 1);
        assert.equal(step, expected.iteration);
        await assertAgrees(read(), expected);
      }
      assert.deepEqual(run.problems, []);
    });
  }

  for (const i of [5, 6]) {
    test(`agrees on each turn of a loop in ${DUMPS[i].join(' ')}`, async () => {
      const [run] = openRun(folders[i]).ranks[0].step(2).calls.at(-1)!.runs;
      const turns = run.graph.nodes.filter(({ name }) => /^while\/truediv(#\d)?$/.test(name));
      const expected = answers[i].filter((trace) => trace.iteration === 2 && trace.op_name === 'while/truediv');
      assert.equal(turns.length, 3);
      for (const [turn, node] of turns.entries()) {
        await assertAgrees(run.output({ node, slot: 0 }), expected[turn]);
        assert.equal(node.stacks[0].find(({ library }) => !library)?.line, expected[turn].line);
      }
    });
  }
});
