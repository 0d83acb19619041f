/** Debugging a script while the real framework runs it. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test, type TestContext } from 'node:test';
import { assertClose, eager } from '../adapter/replay';
import { stepsOnDisk } from '../packs/support';
import { DapClient, type BreakpointSpec } from '../support/dap-client';
import { sampleFolder } from '../support/fixtures';
import { needs, pythonPath } from '../support/requirements';
import { eventually, isRunning, processesIn, project, scarceDisk } from './support';

async function launch(t: TestContext, cwd: string, program: string, specs: BreakpointSpec[] = [], more: object = {}) {
  const client = new DapClient();
  t.after(() => client.close().catch(() => {}));
  await client.initialize();
  await client.request('launch', { program, cwd, python: pythonPath(), ...more });
  await client.setBreakpoints(path.join(cwd, program), specs);
  return client;
}

const ended = (client: DapClient) =>
  eventually('the processes to end', () => !processesIn(client.output).some(isRunning));

describe('a live session', needs('mindspore'), () => {
  test('a breakpoint holds the script at the end of its step, and the replay outlives the script', async (t) => {
    const cwd = project(sampleFolder('nan_log'));
    const client = await launch(t, cwd, 'train.py', [{ line: 19, condition: 'step == 1' }]);
    const stop = await client.move('configurationDone');
    assert.deepEqual([stop.reason, stop.step, stop.line], ['breakpoint', 1, 19]);
    assert.equal(stop.frames[0].source.path, path.join(cwd, 'train.py'));
    assertClose(await client.evaluate('logits.sum()', stop.frameId), eager('nan_log', 19, 'logits', 1).sum);
    assert.deepEqual((await client.request('graphstep/steps')).steps, [0, 1]);
    assert.deepEqual(client.output.match(/^\d(?= )/gm), ['0']);

    await client.setBreakpoints(path.join(cwd, 'train.py'), []);
    let next = stop;
    while (next.step === 1) next = await client.move('stepOut');
    assert.deepEqual([next.reason, next.step, next.line], ['step', 2, 16]);

    assert.deepEqual([(await client.move('continue')).reason, client.bodiesOf('exited')], ['end', [{ exitCode: 0 }]]);
    assert.match(client.output, /^3 \S+$/m);
    assert.equal((await client.move('reverseContinue')).reason, 'entry');
    const again = await client.move('restart', { arguments: { stopOnEntry: true } });
    assert.deepEqual([again.reason, (await client.request('graphstep/steps')).steps], ['entry', [0]]);
  });

  test('a function that is first compiled later gets its breakpoint; Pause holds; Stop ends everything', async (t) => {
    const client = await launch(t, project(), 'endless.py', [24]);
    const stop = await client.move('configurationDone');
    assert.deepEqual([stop.reason, stop.line], ['breakpoint', 24]);
    assert.equal(await client.evaluate('less.sum()', stop.frameId), '4.0');

    await client.request('continue', { threadId: 1 });
    await eventually('more steps', () => client.output.includes('passed 40'));
    const paused = await client.move('pause');
    assert.equal(paused.reason, 'pause');
    const { steps } = await client.request('graphstep/steps');
    assert.equal(paused.step, steps.at(-1));
    assert.match(client.output, /Tensors are kept for at most 20 steps/);

    const recording = /Recording to (.*)/.exec(client.output)![1]!;
    await client.close();
    await ended(client);
    assert.equal(
      JSON.parse(fs.readFileSync(path.join(recording, 'graphstep-recording.json'), 'utf8')).stoppedAfter,
      paused.step,
    );
  });

  test('no process is left when the adapter is killed, or its client goes', async (t) => {
    for (const die of [(c: DapClient) => c.process.kill('SIGKILL'), (c: DapClient) => c.process.stdin.end()]) {
      const client = await launch(t, project(), 'endless.py', [], { stopOnEntry: true, args: ['stubborn'] });
      await client.move('configurationDone');
      assert(processesIn(client.output).every(isRunning));
      die(client);
      await ended(client);
    }
  });

  test('Pause before the first step stops at that step', async (t) => {
    const client = await launch(t, project(), 'endless.py');
    await client.request('configurationDone');
    const [thread] = (await client.request('threads')).threads;
    assert.equal((await client.move('pause', { threadId: thread.id })).step, 0);
  });

  test('a low disk holds the script until there is room again', async (t) => {
    const cwd = project();
    const disk = scarceDisk(cwd);
    const client = await launch(t, cwd, 'endless.py', [18], { minFreeMb: disk.minFreeMb });
    await client.move('configurationDone');
    await disk.fill();
    const held = await client.move('continue');
    disk.free();
    assert.deepEqual([held.reason, held.step], ['pause', 0]);
    assert.match(client.output, /the disk is low/);
    assert.equal((await client.move('continue')).step, 1);
  });

  test('the NaN watchpoint stops a run of more than 1,000 steps at its line', async (t) => {
    const client = await launch(t, project(), 'annealing.py');
    await client.request('setExceptionBreakpoints', { filters: ['tensor_overflow'] });
    const { reason, line, step } = await client.move('configurationDone');
    assert.deepEqual([reason, line], ['exception', 17]);
    assert(step > 1000 && !/ (nan|-?inf)$/m.test(client.output), `It stopped in step ${step}.`);
    const recording = /Recording to (.*)/.exec(client.output)![1]!;
    assert(stepsOnDisk(recording).length <= 20);
  });

  test('each rank is a thread, and both are held', async (t) => {
    const cwd = project(sampleFolder('two_ranks'));
    const client = await launch(t, cwd, 'train.py', [{ line: 16, condition: 'isinf(share).any()' }], { ranks: 2 });
    const stop = await client.move('configurationDone');
    assert.deepEqual([stop.rank, stop.step, (await client.request('threads')).threads.length], [1, 1, 2]);
    assert.deepEqual([(await client.move('continue')).reason, client.bodiesOf('exited')], ['end', [{ exitCode: 0 }]]);
  });

  test('a breakpoint stops in the first step of a trainer that has taken over from its launcher', async (t) => {
    const cwd = project('test/record/launchers');
    const client = await launch(t, cwd, 'warm.py');
    await client.setBreakpoints(path.join(cwd, 'pkg/root.py'), [6]);
    const { reason, step, line } = await client.move('configurationDone');
    assert.deepEqual([reason, step, line], ['breakpoint', 0, 6]);
    await client.setBreakpoints(path.join(cwd, 'pkg/root.py'), []);
    assert.deepEqual([(await client.move('continue')).step, client.bodiesOf('exited')], [3, [{ exitCode: 0 }]]);
    assert.match(client.output, /^after \[3\.\]/m);
  });

  test('a script that compiles nothing ends the session with the reason', async (t) => {
    const client = await launch(t, project(), 'unrecordable.py', [], { args: ['eager'] });
    await Promise.all([client.next('terminated'), client.request('configurationDone')]);
    assert.match(client.output, /Nothing was compiled/);
  });
});
