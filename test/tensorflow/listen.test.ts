/** `graphstep listen`, with real TensorFlow sending to it over loopback. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test, type TestContext } from 'node:test';
import { assertClose, connect } from '../adapter/replay';
import { eventually, graphstep, project, start } from '../record/support';
import { CLI } from '../support/dap-client';
import { needs, tensorflowPythonPath } from '../support/requirements';

async function listen(t: TestContext, cwd: string) {
  const listener = start(cwd, process.execPath, [CLI, 'listen', '--port', '0', '--out', 'out']);
  t.after(() => listener.child.kill());
  await eventually('the URL', () => listener.output.stdout.endsWith('\n'));
  return { ...listener, url: listener.output.stdout.trim() };
}

for (const wrapper of ['GrpcDebugWrapperSession', 'TensorBoardDebugWrapperSession']) {
  test(`what ${wrapper} sends can be followed, and then traced`, needs('tensorflow'), async (t) => {
    const cwd = project('test/tensorflow/scripts');
    const listener = await listen(t, cwd);
    const client = await connect(t);
    await client.request('attach', { dump: path.join(cwd, 'out') });
    await client.request('setExceptionBreakpoints', { filters: ['tensor_overflow'] });
    const stopped = client.move('configurationDone');
    const sent = await start(cwd, tensorflowPythonPath(), ['send.py', listener.url, wrapper]).done;
    assert.equal(sent.status, 0, sent.stderr);
    const stop = await stopped;
    assert.deepEqual([stop.reason, stop.step], ['exception', 2]);
    assertClose(await client.evaluate('`large:0`[-1]', stop.frameId, 'repl'), sent.stdout.trim().split(/\s/).at(-1)!);

    listener.child.kill('SIGINT');
    assert.equal((await listener.done).status, 0);
    const { origin } = JSON.parse((await graphstep(cwd, 'trace', 'out', '--json')).stdout);
    assert.deepEqual([origin.step, origin.op], [2, 'Log']);
  });
}

test('it binds to loopback, names a port that is taken, and leaves nothing when nothing came', async (t) => {
  const cwd = project('test/tensorflow/scripts');
  const listener = await listen(t, cwd);
  const port = /^grpc:\/\/127\.0\.0\.1:(\d+)$/.exec(listener.url)![1]!;
  const second = await graphstep(cwd, 'listen', '--port', port, '--out', 'other');
  assert.equal(second.status, 2);
  assert.match(second.stderr, /the port is in use/);
  listener.child.kill('SIGINT');
  assert.match((await listener.done).stderr, /Nothing was received/);
  assert.deepEqual(fs.readdirSync(path.join(cwd, 'out')), []);
});

test('its folder may bear the name of the command', async (t) => {
  const listener = start(project('test/tensorflow/scripts'), process.execPath, [
    CLI,
    'listen',
    '--port',
    '0',
    '--out',
    'listen',
  ]);
  t.after(() => listener.child.kill());
  await eventually('an answer', () => listener.output.stdout.endsWith('\n') || listener.child.exitCode !== null);
  assert.match(listener.output.stdout, /^grpc:/);
});
