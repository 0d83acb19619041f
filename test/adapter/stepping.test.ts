import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { unpackDump } from '../support/fixtures';
import { repeatSteps } from '../support/synthetic-dump';
import { assertClose, eager, replay, scriptOf, stopsOf, truthOf } from './replay';

test('without breakpoints the replay runs to the end, and can still go back', async (t) => {
  const { client, stop } = await replay(t, 'nan_log');
  assert.deepEqual([stop.reason, stop.step], ['end', 3]);
  assert.match(stop.description, /step 3, optimizer/);
  assert.equal((await client.move('next')).reason, 'end');
  const entry = await client.move('reverseContinue');
  assert.deepEqual([entry.reason, entry.step, entry.line], ['entry', 0, 16]);
  assert.equal((await client.move('stepBack')).reason, 'entry');
  assert.deepEqual(client.bodiesOf('terminated'), []);
});

for (const sample of ['reuse', 'control_flow']) {
  test(`stepping into everything in ${sample} visits the lines of the eager run`, async (t) => {
    const { client, stop } = await replay(t, sample, [], { stopOnEntry: true });
    const stops = [stop, ...(await stopsOf(client, 'stepIn')).slice(0, -1)];
    const lines = stops
      .filter(({ pass, frames }) => pass === 'forward' && frames[0].source.path)
      .map(({ line }) => line);
    assert.deepEqual(
      lines,
      truthOf(sample).map(({ line }) => line),
    );
  });
}

test('step over, into, out and back follow the calls', async (t) => {
  const { client } = await replay(t, 'reuse', [33]);
  const lines = [];
  for (const command of ['next', 'next', 'stepIn', 'next', 'stepOut', 'stepBack', 'stepBack', 'stepIn', 'stepBack']) {
    lines.push((await client.move(command)).line);
  }
  assert.deepEqual(lines, [34, 35, 16, 17, 36, 35, 34, 16, 34]);
});

test('a breakpoint inside a call stops a step over it', async (t) => {
  const { client } = await replay(t, 'reuse', [34, 17]);
  const stop = await client.move('next');
  assert.deepEqual([stop.reason, stop.line], ['breakpoint', 17]);
});

test('stepping out of the outermost function goes to the next pass', async (t) => {
  const { client } = await replay(t, 'nan_log', [], { stopOnEntry: true });
  const stop = await client.move('stepOut');
  assert.deepEqual([stop.step, stop.pass], [0, 'backward']);
  assert.match(stop.frames[0].name, /step 0, backward/);
});

test('the call stack holds the user frames, with their own variables', async (t) => {
  const { client } = await replay(t, 'reuse', [17]);
  const { frames } = await client.move('continue');
  const own = frames.filter((frame) => frame.source);
  assert.deepEqual(
    own.map(({ name, line }) => [name, line]),
    [
      ['Block.construct (step 0, forward)', 17],
      ['Net.construct', 35],
      ['WithLoss.construct', 53],
    ],
  );
  assertClose(await client.evaluate('z.sum()', own[1].id), eager('reuse', 35, 'z').sum);
});

test('framework frames between two user frames fold into one label', async (t) => {
  const { stop } = await replay(t, 'nan_log', [17]);
  const labels = stop.frames.slice(1);
  assert.equal(labels.length, 1);
  assert.equal(labels[0].presentationHint, 'label');
  assert.match(labels[0].name, /^\d+ framework frames?$/);
});

test('kernel stepping follows the timestamps of the files, both ways', async (t) => {
  const dump = unpackDump('nan_log', '2.10-debug');
  const recorded = fs
    .readdirSync(path.join(dump, 'rank_0/Net/0/0'))
    .filter((file) => file.includes('.output.0.') && !file.startsWith('Parameter.'))
    .sort((a, b) => Number(a.split('.')[4]) - Number(b.split('.')[4]))
    .map((file) => file.split('.')[0]);
  const { client } = await replay(t, 'nan_log', [], { dump, stopOnEntry: true });
  const typeAt = (stop) => stop.frames[0].name.split(' ')[0];
  const forwards = [];
  for (let stop; (stop = await client.move('next', { granularity: 'instruction' })).step === 0;) {
    assert.equal(stop.nodes.length, 1);
    forwards.push(typeAt(stop));
  }
  assert.deepEqual(forwards, recorded);

  await client.request('graphstep/setKernelStepping', { enabled: true });
  assert.equal(client.bodiesOf('graphstep/position').at(-1).kernelStepping, true);
  assert.deepEqual((await stopsOf(client, 'stepBack')).slice(0, -1).map(typeAt), recorded.toReversed());
});

test('Go to Step keeps the line and its turn, and refuses a step that was not dumped', async (t) => {
  const dump = unpackDump('reuse', '2.10-debug');
  fs.rmSync(path.join(dump, 'rank_0/Net/0/1'), { recursive: true });
  const { client } = await replay(t, 'reuse', [17], { dump });
  await client.move('continue');
  assert.deepEqual(await client.request('graphstep/steps'), { steps: [0, 2], current: 0 });
  await assert.rejects(client.request('graphstep/goToStep', { step: 1 }), /Step 1 .*not in the dump.*0 and 2/);
  const stop = await client.move('graphstep/goToStep', { step: 2 });
  assert.deepEqual([stop.reason, stop.step, stop.line], ['goto', 2, 17]);
  assertClose(await client.evaluate('h.sum()', stop.frameId), eager('reuse', 17, 'h', 5).sum);
});

test('restart runs to the first breakpoint again, and old frames are refused', async (t) => {
  const { client } = await replay(t, 'nan_log', [16]);
  const old = await client.move('continue');
  const stop = await client.move('restart');
  assert.deepEqual([old.step, stop.step, stop.line, stop.reason], [1, 0, 16, 'breakpoint']);
  await assert.rejects(client.evaluate('x', old.frameId), /moved on/);
});

test('pause interrupts a long continue on a synthetic dump, and no place is passed twice or missed', async (t) => {
  const { dump, steps } = repeatSteps('nan_log', '2.10-debug', 20_000);
  const { client } = await replay(t, 'nan_log', [], { dump, stopOnEntry: true });
  await client.setBreakpoints(scriptOf('nan_log'), [{ line: 17, logMessage: '{step}' }]);
  const logged = client.next('output');
  await client.request('continue', { threadId: 1 });
  await logged;
  const paused = await client.move('pause');
  assert.equal(paused.reason, 'pause');
  assert(paused.step < steps - 1);
  assert.equal((await client.move('continue')).reason, 'end');
  assert.deepEqual(client.output.trim().split('\n').map(Number), [...Array(steps).keys()]);
});
