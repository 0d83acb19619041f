/** The orders of messages are those that VS Code 1.114 sent on a busy machine. */
import assert from 'node:assert/strict';
import { test, type TestContext } from 'node:test';
import { type Sight, StopCheck } from '../../extension/stop-check';

function editor(t: TestContext, sight: Sight = 'line and values') {
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const sent: string[] = [];
  const check = new StopCheck({
    noteEditors() {},
    revealInNewEditor() {},
    sightOf: () => sight,
    send: (remedy) => sent.push(remedy.split('/')[1]!),
  });
  let seq = 0;
  const ask = (command: string, args?: object) =>
    check.request({ type: 'request', seq: ++seq, command, arguments: args });
  return {
    ask,
    stop(reason: string, id: number, beforeFrames = () => {}) {
      check.message({ event: 'stopped', body: { reason, threadId: 1 } });
      beforeFrames();
      ask('stackTrace', { threadId: 1 });
      check.message({ request_seq: seq, body: { stackFrames: [{ id, line: 19, source: { path: 'train.py' } }] } });
      check.start();
    },
    /** What is sent when the next timer ends. */
    wait() {
      t.mock.timers.tick(60_000);
      return sent.splice(0);
    },
  };
}

test('a stop that was drawn whole is left alone', (t) => {
  const { stop, ask, wait } = editor(t);
  stop('exception', 3);
  ask('exceptionInfo');
  ask('graphstep/inlineValues', { frameId: 3 });
  assert.deepEqual(wait(), []);
});

test('a stop is sent again until its explanation is asked for', (t) => {
  const { stop, ask, wait } = editor(t, 'line');
  for (let turn = 0; turn < 2; turn++) {
    stop('exception', 3);
    assert.deepEqual(wait(), ['repeatQuietly']);
  }
  stop('exception', 3);
  ask('exceptionInfo');
  assert.deepEqual(wait(), []);
});

test('late requests about the last stop do not count for this one', (t) => {
  const { stop, ask, wait } = editor(t);
  stop('exception', 3, () => ask('exceptionInfo'));
  assert.deepEqual(wait(), ['repeatQuietly']);
  stop('step', 5);
  ask('graphstep/inlineValues', { frameId: 3 });
  assert.deepEqual(wait(), ['repeatValues']);
});

test('missing inline values are offered a few times, and afresh at the next stop', (t) => {
  const { stop, wait } = editor(t);
  stop('entry', 1);
  assert.deepEqual(Array.from({ length: 20 }, wait).flat(), Array(7).fill('repeatValues'));
  stop('step', 3);
  assert.deepEqual(wait(), ['repeatValues']);
});

test('a stop whose frame never got the focus is sent again', (t) => {
  const { stop, wait } = editor(t, 'unfocused');
  stop('goto', 3);
  assert.deepEqual(wait(), ['repeatQuietly']);
});

test('nothing is sent once the user has turned away', (t) => {
  const { stop, wait } = editor(t, 'left');
  stop('exception', 3);
  assert.deepEqual(wait(), []);
});

test('nothing is sent once the user has stepped on', (t) => {
  const { stop, ask, wait } = editor(t);
  stop('exception', 3);
  ask('next', { threadId: 1 });
  assert.deepEqual(wait(), []);
});
