import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { assertClose, connect, eager, replay, scriptOf, stopsOf } from './replay';

const places = (stops) => stops.map(({ reason, step, pass }) => (reason === 'breakpoint' ? `${step} ${pass}` : reason));

test('a plain breakpoint stops once in each forward pass, in both directions', async (t) => {
  const { client, stop, breakpoints } = await replay(t, 'nan_log', [21]);
  assert.deepEqual(stop.hitBreakpointIds, [breakpoints[0].id]);
  const forwards = ['0 forward', '1 forward', '2 forward', '3 forward'];
  assert.deepEqual(places([stop, ...(await stopsOf(client, 'continue'))]), [...forwards, 'end']);
  assert.deepEqual(places(await stopsOf(client, 'reverseContinue')), [...forwards.toReversed(), 'entry']);
});

test("a condition sees the line's results, while the stop is before the line", async (t) => {
  const { client, stop } = await replay(t, 'nan_log', [{ line: 19, condition: 'isinf(logp).any()' }]);
  assert.deepEqual([stop.reason, stop.step, stop.line], ['breakpoint', 2, 19]);
  assert.match(client.output, /^logp = float32 \(5, 3\) 8 -Inf/m);
  await assert.rejects(client.evaluate('logp', stop.frameId), /logp/);
  assert.equal(await client.evaluate('result.min()', stop.frameId), '-inf');
});

test('`step` is the step number although the script has a global of that name', async (t) => {
  const { client, stop } = await replay(t, 'nan_log', [{ line: 20, condition: 'step == 1' }]);
  assert.deepEqual(places([stop, ...(await stopsOf(client, 'continue'))]), ['1 forward', 'end']);
});

test('a condition on `result` finds a NaN that only the backward pass of the line has', async (t) => {
  const { stop } = await replay(t, 'nan_backward', [{ line: 17, condition: 'not isfinite(result).all()' }]);
  assert.deepEqual([stop.reason, stop.step, stop.pass, stop.line], ['breakpoint', 1, 'backward', 17]);
});

test('a condition that cannot be evaluated stops and is reported, once', async (t) => {
  const { client, stop } = await replay(t, 'nan_log', [{ line: 19, condition: 'prob.min() == 0' }]);
  assert.deepEqual([stop.reason, stop.step], ['breakpoint', 0]);
  assert.match(stop.text!, /prob is not defined/);
  assert.equal((await client.move('continue')).reason, 'end');
  assert.equal(client.output.match(/could not be evaluated/g)!.length, 1);
});

test('hit counts number the hits from the start, whichever way the replay came', async (t) => {
  const { client, stop } = await replay(t, 'reuse', [{ line: 17, hitCondition: '4' }]);
  assertClose(await client.evaluate('h.sum()', stop.frameId), eager('reuse', 17, 'h', 3).sum);
  assert.equal((await client.move('continue')).reason, 'end');
  const back = await client.move('reverseContinue');
  assertClose(await client.evaluate('h.sum()', back.frameId), eager('reuse', 17, 'h', 3).sum);

  await client.move('continue');
  await client.setBreakpoints(scriptOf('reuse'), [{ line: 17, condition: 'step != 1', hitCondition: '% 3' }]);
  const third = await client.move('reverseContinue');
  assertClose(await client.evaluate('h.sum()', third.frameId), eager('reuse', 17, 'h', 4).sum);
  assert.equal((await client.move('reverseContinue')).reason, 'entry');
});

test('a log point prints its expressions and does not stop', async (t) => {
  const logMessage = '{{{step}}} {logits.shape} {logits.sum()} {nothing} {y[0, :2] * 0}';
  const { client, stop } = await replay(t, 'nan_log', [{ line: 17, condition: 'step < 2', logMessage }]);
  assert.equal(stop.reason, 'end');
  const lines = client.output.trim().split('\n');
  assert.equal(lines.length, 2);
  lines.forEach((line, step) => {
    const [, number, sum] =
      /^\{(\d)\} \(5, 3\) (\S+) <nothing is not defined here\.> float32 \(2,\) \[0\.0, 0\.0\]$/.exec(line)!;
    assert.equal(Number(number), step);
    assertClose(sum, eager('nan_log', 18, 'logits', step).sum);
  });
});

test('a breakpoint that cannot stop says why', async (t) => {
  const { stop, breakpoints } = await replay(t, 'nan_log', [
    7,
    12,
    { line: 17, condition: 'logits.max( >' },
    { line: 18, hitCondition: 'often' },
    { line: 19, logMessage: 'value {logp' },
  ]);
  assert.equal(stop.reason, 'end');
  assert(breakpoints.every(({ verified, message }) => !verified && message.length > 10));
  const causes = breakpoints.slice(2).map(({ message }) => /The (.*) is not valid/.exec(message)![1]);
  assert.deepEqual(causes, ['condition', 'hit count', 'log message']);
});

test('a breakpoint moves to the start of its statement, and two statements on a line stop once', async (t) => {
  const script = scriptOf('attention', 'layers.py');
  const { client, stop, breakpoints } = await replay(t, 'attention', [26, { line: 29, condition: 'mixed.size > 0' }], {
    script,
  });
  assert.equal(breakpoints[0].line, 24);
  const stops = [stop, ...(await stopsOf(client, 'continue')).slice(0, -1)];
  assert.deepEqual(
    stops.map(({ line }) => line),
    [24, 29, 24, 29, 24, 29],
  );
});

test('breakpoints set before the launch are verified by an event', async (t) => {
  const client = await connect(t);
  const [pending] = await client.setBreakpoints(scriptOf('nan_log'), [18]);
  assert.equal(pending.verified, false);
  await client.request('configurationDone');
  const stop = await client.move('launch', { dump: unpackDump('nan_log', '2.10') });
  assert.equal(stop.line, 18);
  assert.deepEqual(client.bodiesOf('breakpoint').at(-1).breakpoint, { id: pending.id, verified: true, line: 18 });
});

test('a client may count from 0 and name files by URI', async (t) => {
  const client = await connect(t, { linesStartAt1: false, columnsStartAt1: false, pathFormat: 'uri' });
  const uri = pathToFileURL(scriptOf('nan_log')).href;
  await client.request('launch', { dump: unpackDump('nan_log', '2.10'), sourceRoot: sampleFolder('nan_log') });
  const [breakpoint] = await client.setBreakpoints(uri.replace('file://', 'vscode-remote://host:8080'), [15]);
  const { frames, frameId } = await client.move('configurationDone');
  assert.deepEqual([breakpoint.line, frames[0].line, frames[0].column, frames[0].source.path], [15, 15, 8, uri]);
  assert.deepEqual(Object.keys(await client.scope(frameId, 'Locals')).sort(), ['self', 'x', 'y']);
});
