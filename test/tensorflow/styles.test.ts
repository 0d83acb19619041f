/** Recordings of TensorFlow and Keras code in styles that inference gets wrong or declines. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { describe, test } from 'node:test';
import { assertExact, eagerTruth, recorded, recordedUnchanged } from '../record/exact';
import { graphstep } from '../record/support';
import { sampleFolder } from '../support/fixtures';
import { needs, tensorflowPythonPath } from '../support/requirements';

const style = (name: string) => ({ python: tensorflowPythonPath(), script: `test/tensorflow/styles/${name}.py` });
const printed = async (...args: string[]) => (await graphstep('.', ...args)).stdout.trim();

describe('a TensorFlow recording', needs('tensorflow'), () => {
  // Inference declines some of these.
  for (const name of ['dict_inputs', 'keywords', 'distiller', 'wrapped', 'strategic', 'callers']) {
    test(`of ${name} replays as the eager run`, async (t) => {
      const folder = sampleFolder(`tensorflow/${name}`);
      const args = fs.readFileSync(`${folder}/train.py`, 'utf8').includes('enable_dump_debug_info') ? ['unused'] : [];
      const subject = { python: tensorflowPythonPath(), script: `${folder}/train.py`, args };
      const [{ dump }, truth] = await Promise.all([recorded(subject), eagerTruth(subject, 'tensorflow')]);
      t.diagnostic(await assertExact(subject, dump, truth));
    });
  }

  test('leaves losses, weights, statistics and the optimizer bit for bit as they are', async () => {
    const { stdout, stderr } = await recordedUnchanged(style('stateful'));
    assert.match(stdout, /^calls 6\.0$/m);
    assert.doesNotMatch(stderr, /rounding/);
  });

  test('shows the weight of the instance that is running', async () => {
    const { dump } = await recorded(style('two_gates'));
    const shape = (...choice: string[]) => printed('eval', dump, '--at', 'two_gates.py:18', ...choice, 'self.w.shape');
    assert.deepEqual([await shape('--visit', '1'), await shape('--visit', '2')], ['(3, 4)', '(4, 4)']);
    assert.equal(await shape('--instance', 'gate_1'), '(4, 4)');
  });

  test('names weights by their Keras paths, and says that fusion can change the rounding', async () => {
    const { dump, stderr } = await recorded(style('diverging'));
    assert.match(stderr, /differ from a plain run in rounding/);
    assert.match(await printed('trace', dump), /It breaks the parameter sequential\/dense_1\/bias in step 2/);
    const { hits } = JSON.parse(await printed('check', dump, '--watch', 'weight_overflow', '--json'));
    const paths = ['dense', 'dense_1', 'dense_2'].flatMap((layer) =>
      ['bias', 'kernel'].map((w) => `sequential/${layer}/${w}`),
    );
    assert.deepEqual([...new Set(hits.map(({ node }) => node))].filter((name) => name !== 'loss/total').sort(), paths);
  });

  test("has the second result of a framework's layer", async () => {
    const { dump } = await recorded(style('attention'));
    const at = (expression: string) => printed('eval', dump, '--at', 'attention.py:29', '--visit', '2', expression);
    // Under the causal mask, the first position attends to itself alone.
    assert.equal(await at('scores.shape'), '(4, 2, 5, 5)');
    // TensorFlow's softmax multiplies by a reciprocal, whose last bit depends on the processor.
    assert.ok(Math.abs(Number(await at('scores[3, 1, 0, 0]')) - 1) < 2 ** -22);
  });

  test('puts the origin in a stock layer at the line that declares it', async () => {
    const { origin } = JSON.parse(await printed('trace', (await recorded(style('stock_lstm'))).dump, '--json'));
    assert.deepEqual([origin.op, origin.line, origin.instance], ['Exp', 7, 'sequential/lstm']);
  });
});
