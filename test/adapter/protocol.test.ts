/** What the Debug Adapter Protocol's specification asks of any adapter. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test, type TestContext } from 'node:test';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { assertClose, assertDescribes, connect, eager, replay, scriptOf } from './replay';

async function stopAt(t: TestContext, sample: string, line: number, capabilities: object) {
  const client = await connect(t, capabilities);
  await client.request('launch', { dump: unpackDump(sample, '2.10-debug'), sourceRoot: sampleFolder(sample) });
  await client.setBreakpoints(scriptOf(sample), [line]);
  return { client, stop: await client.move('configurationDone') };
}

/** Over a thousand million elements, which takes far longer than a cancel does to arrive. */
const SLOW = `exp(${[0, 1, 2, 3, 4, 5, 6, 7].map((axes) => `logits.reshape(-1${', 1'.repeat(axes)})`).join(' + ')}).max()`;

test('a request is cancelled by its number, and says so', async (t) => {
  const { client, stop } = await stopAt(t, 'nan_log', 18, {});
  const requestId = (await client.send('threads')).request_seq + 1;
  const slow = client.send('evaluate', { expression: SLOW, frameId: stop.frameId, context: 'watch' });
  await client.request('threads');
  await client.request('cancel', { requestId });
  const { success, message, body } = await slow;
  assert.deepEqual([success, message, body.error.showUser], [false, 'cancelled', false]);
  assertClose(await client.evaluate('logits.sum()', stop.frameId), eager('nan_log', 18, 'logits').sum);
});

test('each progress has an id of its own, by which it is cancelled, and ends', async (t) => {
  const { client } = await stopAt(t, 'nan_log', 18, { supportsProgressReporting: true });
  await client.evaluate('ri', undefined, 'repl');
  const started = client.next('progressStart');
  const slow = client.send('evaluate', { expression: `ev ${SLOW}`, context: 'repl' });
  await client.request('cancel', { progressId: (await started).body.progressId });
  assert.equal((await slow).message, 'cancelled');
  const idsOf = (event: string) => client.bodiesOf(event).map(({ progressId }) => progressId);
  assert.equal(new Set(idsOf('progressStart')).size, 2);
  assert.deepEqual(idsOf('progressEnd'), idsOf('progressStart'));
});

test('a page has as many rows as were asked for, and none beyond the end', async (t) => {
  const { client, stop } = await stopAt(t, 'reuse', 32, { supportsVariablePaging: true });
  const flat = await client.request('evaluate', { expression: 'c.reshape(-1)', frameId: stop.frameId });
  const page = (start: number, count: number) => client.variables(flat.variablesReference, { start, count });
  const rows = await page(3, 120);
  assert.deepEqual([rows.length, rows[0].name, rows.at(-1).name], [120, '[3]', '[122]']);
  assert.deepEqual(await page(500, 10), []);
});

test('a result has a type only for a client that shows types', async (t) => {
  for (const supportsVariableType of [true, false]) {
    const { client, stop } = await stopAt(t, 'nan_log', 18, { supportsVariableType });
    const { type } = await client.request('evaluate', { expression: 'logits', frameId: stop.frameId });
    const { logits } = await client.scope(stop.frameId, 'Locals');
    assert.deepEqual([type, logits.type], Array(2).fill(supportsVariableType ? 'float32' : undefined));
  }
});

test("a hover with a line and a column is about that token, in the client's way of counting", async (t) => {
  const column = fs.readFileSync(scriptOf('nan_log'), 'utf8').split('\n')[18]!.indexOf('logp');
  for (const base of [0, 1]) {
    const { client, stop } = await stopAt(t, 'nan_log', 18 + base, {
      linesStartAt1: base === 1,
      columnsStartAt1: base === 1,
    });
    const place = { source: { path: scriptOf('nan_log') }, line: 18 + base, column: column + base };
    const hover = { expression: 'logp', frameId: stop.frameId, context: 'hover' };
    const { result } = await client.request('evaluate', { ...hover, ...place });
    assertDescribes(result, eager('nan_log', 20, 'logp'));
  }
});

test('an error is not marked as fit for telemetry, and holds no link', async (t) => {
  const client = await connect(t);
  const { message, body } = await client.send('launch', { dump: '/absent/{0}/[Open](command:run)' });
  assert.match(message, /\/absent\/\{0\}\/\[Open\] \(command:run\)/);
  assert.deepEqual([body.error.format, body.error.variables], ['{message}', { message }]);
});

test('breakpoints may come as bare lines, twice over, or for a source without a file', async (t) => {
  const { client } = await replay(t, 'nan_log', [19]);
  const set = async (source: object, lines: number[]) =>
    (await client.request('setBreakpoints', { source, lines })).breakpoints;
  const [first, second] = await set({ path: scriptOf('nan_log') }, [19, 19]);
  assert.deepEqual([first.verified, first.line, second.verified], [true, 19, true]);
  assert.notEqual(first.id, second.id);
  const [inListing] = await set({ sourceReference: 1 }, [3]);
  assert.deepEqual([inListing.verified, /function breakpoint/.test(inListing.message)], [false, true]);
});

test('a URI that names no file is refused in plain words, also under a mapping', async (t) => {
  const pathMappings = [{ localRoot: path.resolve('/absent/copy'), remoteRoot: sampleFolder('nan_log') }];
  const { client } = await replay(t, 'nan_log', [], { pathMappings, stopOnEntry: true });
  await assert.rejects(client.setBreakpoints('file:///a%2Fb.py', [1]), /^Error: file:\S+ is not a file of this/);
});

test('a restart takes the latest configuration in place of the first', async (t) => {
  const dump = unpackDump('nan_log', '2.10');
  const { client, stop } = await replay(t, 'nan_log', [], { dump, stopOnEntry: true });
  const again = await client.move('restart', { arguments: { dump, sourceRoot: sampleFolder('nan_log') } });
  assert.deepEqual([stop.reason, again.reason], ['entry', 'end']);
});

test('a restart ends the old stop first, and one that fails stops there again', async (t) => {
  const { client, stop } = await replay(t, 'nan_log', [19]);
  const moves = () => client.events.map(({ event }) => event).filter((name) => /^(stopped|continued)$/.test(name));
  await client.move('restart');
  assert.deepEqual(moves(), ['stopped', 'continued', 'stopped']);
  const [{ body }, response] = await Promise.all([
    client.next('stopped'),
    client.send('restart', { arguments: { dump: '/no/dump' } }),
  ]);
  assert.deepEqual([response.success, (await client.inspect(body)).line], [false, stop.line]);
});
