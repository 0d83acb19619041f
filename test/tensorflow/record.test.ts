/** Recording, live pause and what-if, with real TensorFlow running an unmodified script. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { assertClose, connect, replay } from '../adapter/replay';
import { graphstep, project, start } from '../record/support';
import type { DapClient } from '../support/dap-client';
import { needs, tensorflowPythonPath as python } from '../support/requirements';
import { areClose } from '../what-if/support';

const SCRIPTS = 'test/tensorflow/scripts';
const record = (cwd: string, ...args: string[]) =>
  graphstep(cwd, 'record', '--python', python(), '--out', 'out', ...args);
const runPlainly = async (cwd: string, ...args: string[]) => (await start(cwd, python(), args).done).stdout;
const losses = (output: string) => output.match(/(?<=^\d+ )\S+$/gm)!;

async function assign(client: DapClient, expression: string): Promise<string> {
  const [{ body }, { result }] = await Promise.all([
    client.next('stopped'),
    client.request('evaluate', { expression, context: 'repl' }),
  ]);
  await client.inspect(body);
  return result;
}

describe('recording TensorFlow', needs('tensorflow'), () => {
  test('it leaves the results alone, keeps the first NaN, and what-if gives those of the edited script', async (t) => {
    const cwd = project(SCRIPTS);
    const recorded = await record(cwd, 'annealing.py', '3');
    assert.deepEqual([recorded.status, recorded.stdout], [0, await runPlainly(cwd, 'annealing.py', '3')]);
    const { origin } = JSON.parse((await graphstep(cwd, 'trace', 'out', '--json')).stdout);
    assert.deepEqual([origin.step, origin.op, origin.line], [2, 'Log', 21]);

    const truth = JSON.parse((await runPlainly(cwd, 'annealing.py', '3', '0.2')).trim().split('\n').at(-1)!);
    const client = await connect(t);
    await client.request('launch', { dump: path.join(cwd, 'out'), python: python() });
    await client.setBreakpoints(path.join(cwd, 'annealing.py'), [{ line: 25, condition: 'step == 2' }]);
    await client.move('configurationDone');
    assert.doesNotMatch(await assign(client, 'probs = clip(probs, 0.2, 1)'), /Stopped/);
    assertClose(parseFloat(await client.evaluate('loss')), truth.loss);
    const makers = ['dense', 'dense_1'].flatMap((layer) => [
      `${layer}/MatMul/MatMul${layer === 'dense' ? '' : '_1'}`,
      `${layer}/BiasAdd/BiasAddGrad`,
    ]);
    for (const [i, expected] of (truth.gradients as number[][]).entries()) {
      const elements = `\`gradient_tape/sequential/${makers[i]}:0\`.flatten()`;
      const actual = [];
      for (const k of expected.keys())
        actual.push(parseFloat(await client.evaluate(`${elements}[${k}]`, undefined, 'repl')));
      assert(expected.some((value) => Math.abs(value) > 1e-3) && areClose(actual, expected), `${actual} in ${i}`);
    }
  });

  test('a run until its NaN keeps few steps, and the statistics of the others', async () => {
    const cwd = project(SCRIPTS);
    const { status, stdout } = await record(cwd, '--until-nan', '--keep-steps', '6', 'annealing.py', '60');
    assert.equal(status, 1);
    assert.match(stdout, /Origin: Log at annealing.py:21 \(step 59, forward\)/);
    assert(fs.readdirSync(path.join(cwd, 'out/steps')).filter((name) => /\.(traces|pack)$/.test(name)).length <= 6);
    const at = (expression: string) =>
      graphstep(cwd, 'eval', 'out', '--at', 'annealing.py:23', '--step', '5', expression);
    assertClose((await at('loss')).stdout, losses(stdout)[5]!);
    assertClose((await at('probs.mean()')).stdout, 1 / 3);
    assert.match((await at('probs[0]')).stderr, /statistics/);
  });

  test('chosen steps keep their numbers', async () => {
    const cwd = project(SCRIPTS);
    const { stdout } = await record(cwd, '--steps', '1,4-', 'annealing.py', '6');
    assert.deepEqual(JSON.parse((await graphstep(cwd, 'info', 'out', '--json')).stdout).ranks[0].steps, [1, 4, 5]);
    const loss = await graphstep(cwd, 'eval', 'out', '--at', 'annealing.py:23', '--step', '4', 'loss');
    assertClose(loss.stdout, losses(stdout)[4]!);
  });

  test('a breakpoint holds Keras in `fit`, before the step that follows', async (t) => {
    const cwd = project('test/fixtures/tensorflow/keras_fit');
    const client = await connect(t);
    await client.request('launch', { program: 'train.py', cwd, python: python() });
    await client.setBreakpoints(path.join(cwd, 'train.py'), [55]);
    const stop = await client.move('configurationDone');
    assert.deepEqual([stop.reason, stop.step, stop.line], ['breakpoint', 0, 55]);
    assert.equal(await client.evaluate('logits.shape', stop.frameId), '(2, 3)');
    assert.deepEqual([(await client.request('graphstep/steps')).steps, client.bodiesOf('exited')], [[0], []]);
    assert.equal((await client.move('continue')).step, 1);
    assert.deepEqual([(await client.move('continue')).reason, client.bodiesOf('exited')], ['end', [{ exitCode: 0 }]]);
  });

  test('in a dump made by hand, what-if stops where it would have to guess an attribute', async (t) => {
    const options = { version: '2.19', python: python() };
    const { client } = await replay(t, 'tensorflow/nan_loss', [{ line: 33, condition: 'step == 2' }], options);
    const report = await assign(client, 'probs = clip(probs, 1e-7, 1)');
    assert.match(report, /Stopped at Sum .*keep_dims is in the dump only if Graphstep records the script/);
    assertClose(parseFloat(await client.evaluate('log_probs.min()')), Math.log(1e-7));
  });
});
