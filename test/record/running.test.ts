/** F5 trains without a dump while nothing needs one. Expected values come from plain runs. */
import assert from 'node:assert/strict';
import path from 'node:path';
import { describe, test, type TestContext } from 'node:test';
import { stepsFor } from '../../analyzer/replay/rules/wanted-steps';
import { mayBeLocal } from '../../analyzer/source/local-names';
import { assertClose } from '../adapter/replay';
import { DapClient, type BreakpointSpec } from '../support/dap-client';
import { needs, pythonPath, tensorflowPythonPath } from '../support/requirements';
import { eventually, project, start } from './support';

async function launch(
  t: TestContext,
  python: string,
  [program, ...args]: string[],
  specs: BreakpointSpec[] = [],
  more = {},
) {
  const cwd = project('test/record/rewind');
  const client = new DapClient();
  t.after(() => client.close().catch(() => {}));
  await client.initialize();
  await client.request('launch', { program, args, cwd, python, ...more });
  const setBreakpoints = (all: BreakpointSpec[]) => client.setBreakpoints(path.join(cwd, program!), all);
  await setBreakpoints(specs);
  await client.request('setExceptionBreakpoints', { filters: ['tensor_overflow', 'diverges'] });
  return {
    client,
    cwd,
    setBreakpoints,
    steps: async (): Promise<number[]> => (await client.request('graphstep/steps')).steps,
    plain: async () => (await start(cwd, python, [program!, ...args]).done).stdout,
    printed: () =>
      client
        .bodiesOf('output')
        .flatMap((body) => (body.category === 'stdout' ? body.output : []))
        .join(''),
    /** Does something while the script waits for a line at a step, and then gives it one. */
    async at(step: number, act: () => Promise<unknown>) {
      const stopped = client.next('stopped');
      await eventually(`step ${step}`, () => client.output.includes(`before ${step}?`));
      await act();
      await client.evaluate('go', undefined, 'repl');
      return client.inspect((await stopped).body);
    },
  };
}

const lossIn = (output: string, step: number) => new RegExp(`^${step} (\\S+)`, 'm').exec(output)![1]!;

for (const [name, python, script, line] of [
  ['mindspore', pythonPath, 'ms_train.py', 38],
  ['tensorflow', tensorflowPythonPath, 'tf_loop.py', 21],
] as const) {
  test(`${name}: Pause, Go to Step and breakpoints record what they need of a plain run`, needs(name), async (t) => {
    const { client, setBreakpoints, steps, plain, printed, at } = await launch(t, python(), [script, '60', 'ask']);
    const expected = await plain();
    const recorded = async () => (await steps()).filter((step) => step > 0);
    const assertLoss = async ({ step, frameId }) =>
      assertClose(await client.evaluate('loss', frameId), lossIn(expected, step));

    await client.request('configurationDone');
    const paused = await at(20, () => client.request('pause', { threadId: 1 }));
    // TensorFlow's step ends when the next one begins.
    const last = name === 'tensorflow' ? 19 : 20;
    assert.deepEqual([paused.reason, paused.step, await recorded()], ['pause', last, [last - 2, last - 1, last]]);

    await client.request('continue', { threadId: 1 });
    const hit = await at(40, () => setBreakpoints([{ line, condition: 'step == 45 and loss > 0' }]));
    assert.deepEqual([hit.reason, hit.step, (await recorded()).slice(3)], ['breakpoint', 45, [45]]);
    await assertLoss(hit);
    await setBreakpoints([line]);
    const next = await client.move('continue');
    assert.equal(next.step, 46);
    await assertLoss(next);

    assert((await client.request('graphstep/steps')).kept.includes(30));
    const back = await client.move('graphstep/goToStep', { step: 30 });
    assert.deepEqual([back.step, back.line], [30, line]);
    // The twin's dropout has gone past that step, and cannot go back.
    if (name === 'tensorflow') await assertLoss(back);
    await assert.rejects(client.request('graphstep/goToStep', { step: 5 }), /not in the dump/);
    assert.doesNotMatch(printed(), /^48 /m);

    await setBreakpoints([]);
    assert.equal((await client.move('continue')).reason, 'end');
    assert.equal(printed(), expected);
    assert.deepEqual((await recorded()).slice(3), [30, 45, 46, 57, 58, 59]);

    const timeline = (kind: string, args: object) =>
      client.request('graphstep/timeline', { kind, arguments: { rank: 0, ...args } });
    assert.equal((await timeline('outline', {})).steps.length, 60);
    const losses = [];
    for (const step of [7, 45]) losses.push((await timeline('track', { track: 'scalars', steps: [step] }))[0].data[0]);
    assert.equal(losses[0].key, losses[1].key);
    assertClose(losses[0].measured.value, lossIn(expected, 7));
  });
}

describe('F5 on MindSpore', { ...needs('mindspore'), concurrency: true }, () => {
  test('ranks record a kept step together, and train on', async (t) => {
    const specs = [{ line: 26, condition: 'step == 12' }];
    const { client, steps } = await launch(t, pythonPath(), ['ms_ranks.py', '30', 'data'], specs, { ranks: 2 });
    assert.equal((await client.move('configurationDone')).step, 12);
    const back = await client.move('graphstep/goToStep', { step: 7 });
    assert.deepEqual(await steps(), [0, 7, 12]);
    assertClose(await client.evaluate('loss', back.frameId), /rank 0 step 7 (\S+)/.exec(client.output)![1]!);
    let stop = back;
    while (stop.step <= 12) stop = await client.move('continue');
    assert.deepEqual([stop.reason, stop.rank, stop.step, stop.line], ['exception', 1, 20, 24]);
    assert.doesNotMatch(client.output, /other numbers/);
  });

  test('a run that began with a breakpoint leaves the dump, and takes it up again with the same dropout', async (t) => {
    const { client, setBreakpoints, steps, printed, plain } = await launch(
      t,
      pythonPath(),
      ['ms_train.py', '40', 'data'],
      [38],
    );
    assert.equal((await client.move('configurationDone')).step, 0);
    await setBreakpoints([{ line: 38, condition: 'step % 20 == 0' }]);
    const hit = await client.move('continue');
    assert.deepEqual([hit.step, await steps()], [20, [0, 20]]);
    const expected = await plain();
    assertClose(await client.evaluate('loss', hit.frameId), lossIn(expected, 20));

    const broken = await client.move('continue');
    assert.deepEqual([broken.reason, broken.step, broken.line], ['exception', 30, 34]);
    assert.deepEqual((await steps()).slice(-3), [28, 29, 30]);
    assert.equal((await client.move('continue')).reason, 'end');
    assert.equal(printed(), expected);
    assert.doesNotMatch(client.output, /other numbers/);
    assert((await steps()).length < 15);
  });

  test("a second run with other masks says so, and another script's breakpoint costs one step", async (t) => {
    const { client, cwd, steps } = await launch(t, pythonPath(), ['ms_train.py', '40', 'data', 'unseeded']);
    await client.setBreakpoints(path.join(cwd, 'ms_model.py'), [16]);
    const { reason, step, line } = await client.move('configurationDone');
    assert.deepEqual([reason, step, line], ['exception', 30, 34]);
    assert.match(client.output, /steps .*28, 29.* gave other numbers than the training/);
    assert(!(await steps()).includes(1));
  });
});

test(
  'Keras leaves the dump when its breakpoint is removed, and stops at a late NaN',
  needs('tensorflow'),
  async (t) => {
    const { client, setBreakpoints, steps } = await launch(
      t,
      tensorflowPythonPath(),
      ['tf_train.py', '5', 'late'],
      [28],
    );
    assert.equal((await client.move('configurationDone')).step, 0);
    await setBreakpoints([]);
    const { reason, step, line } = await client.move('continue');
    assert.deepEqual([reason, step, line], ['exception', 32, 27]);
    assert(!(await steps()).includes(29));
    assert.doesNotMatch(client.output, /other numbers|Every step/);
  },
);

test('a condition needs only the steps in which it can hold', async () => {
  const among = async (condition: string) => {
    const test = stepsFor(condition);
    if (typeof test === 'string') return test;
    const holds = await Promise.all(Array.from({ length: 10 }, (_, step) => test(step)));
    return holds.flatMap((one, step) => (one ? step : []));
  };
  assert.deepEqual(await among('h.max() > 1 and step % 4 == 0'), [0, 4, 8]);
  assert.deepEqual(await among('step == 2 or (7 < step <= 9 and rank == 1)'), [2, 8, 9]);
  assert.deepEqual(await among('step == 5 and h.max() > prev(h).max()'), [4, 5]);
  for (const any of ['', 'step == 2 or h.max() > 1', 'step > limit', 'self.step == 2', 'step ==']) {
    assert.equal(await among(any), 'all');
  }
});

test('a variable can hide the number of the step', async () => {
  const lines = ['def step(x):', '    return opt.step(x)', 'def other(x, step=0):', '    return x', 'step(1)'];
  assert.deepEqual(await Promise.all([2, 4, undefined].map((line) => mayBeLocal('step', lines, line))), [
    false,
    true,
    true,
  ]);
});
