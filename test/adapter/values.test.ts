import assert from 'node:assert/strict';
import { test } from 'node:test';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { assertClose, assertDescribes, connect, eager, replay, scriptOf } from './replay';

test('Locals hold what Python would before the line, and Result what the line takes and makes', async (t) => {
  const { client, stop } = await replay(t, 'nan_log', [19]);
  const locals = await client.scope(stop.frameId, 'Locals');
  assert.deepEqual(Object.keys(locals).sort(), ['hidden', 'logits', 'probs', 'self', 'x', 'y']);
  assertDescribes(locals.probs.value, eager('nan_log', 19, 'probs'));
  const result = await client.scope(stop.frameId, 'Result');
  assert.deepEqual(Object.keys(result), ['logp', 'Log output', 'Log input']);
  assertDescribes(result['Log input'].value, eager('nan_log', 19, 'probs'));
  assertDescribes(result['Log output'].value, eager('nan_log', 20, 'logp'));
  const parameters = await client.scope(stop.frameId, 'Parameters');
  assert.match(parameters['fc1.weight'].value, /^float32 \(8, 4\)/);
});

test('a tensor expands axis by axis, in pages, into the elements that the eager run summed', async (t) => {
  const { client, stop } = await replay(t, 'nan_log', [18]);
  const { logits } = await client.scope(stop.frameId, 'Locals');
  assert.equal(logits.indexedVariables, 5);
  assert.deepEqual(await client.variables(logits.variablesReference, { filter: 'named' }), []);
  const page = (start, count) => client.variables(logits.variablesReference, { filter: 'indexed', start, count });
  const rows = [...(await page(0, 3)), ...(await page(3, 3))];
  assert.deepEqual(
    rows.map(({ name }) => name),
    ['[0]', '[1]', '[2]', '[3]', '[4]'],
  );
  const elements = (await Promise.all(rows.map((row) => client.variables(row.variablesReference)))).flat();
  assertClose(
    elements.reduce((sum, { value }) => sum + Number(value), 0),
    eager('nan_log', 18, 'logits').sum,
  );
  assert.equal(await client.evaluate(elements[7].evaluateName, stop.frameId), elements[7].value);
});

test('a long axis opens as ranges for a client that does not page', async (t) => {
  const { client, stop } = await replay(t, 'reuse', [32]);
  const flat = await client.request('evaluate', { expression: 'c.reshape(-1)', frameId: stop.frameId });
  const ranges = await client.variables(flat.variablesReference);
  assert.deepEqual(
    ranges.map(({ name }) => name),
    ['[0:100]', '[100:128]'],
  );
  const elements = (await Promise.all(ranges.map((range) => client.variables(range.variablesReference)))).flat();
  assertClose(
    elements.reduce((sum, { value }) => sum + Number(value), 0),
    eager('reuse', 32, 'c').sum,
  );
});

test('a hover answers for its token, also in a calling frame', async (t) => {
  const { client, stop } = await replay(t, 'reuse', [17]);
  const file = scriptOf('reuse');
  const hover = (expression) => client.evaluate(expression, stop.frameId, 'hover');
  assertDescribes(await hover('h@17:8'), eager('reuse', 18, 'h'));
  assertDescribes(await hover('h@17:21'), eager('reuse', 17, 'h'));
  assertDescribes(await hover('h'), eager('reuse', 17, 'h'));
  assertDescribes(await hover('x@31:22'), eager('reuse', 31, 'x'));
  assertDescribes(await hover('x@16:20'), eager('reuse', 16, 'x'));
  assert.match(await hover('self.act@17:12'), /ReLU/);
  assert.match(await hover('h@17:8'), /\n\[\[/);

  assert.deepEqual(await client.request('graphstep/hoverRange', { file, line: 17, column: 18 }), {
    range: { line: 17, column: 12, endLine: 17, endColumn: 20 },
    text: 'self.act',
  });
  assert.equal(await client.request('graphstep/hoverRange', { file, line: 1, column: 5 }), undefined);
  const refused = await client.send('evaluate', { expression: 'rng@59:0', frameId: stop.frameId, context: 'hover' });
  assert.deepEqual([refused.success, refused.body.error.showUser], [false, false]);
});

test('a value that was fused away fails in Watch and gives its reason in a hover', async (t) => {
  const { client, stop } = await replay(t, 'reuse', [17], { version: '2.0' });
  await assert.rejects(client.evaluate('h.sum()', stop.frameId), /h is not in the dump: .*fused/);
  assert.match(await client.evaluate('h@17:21', stop.frameId, 'hover'), /not in the dump: .*fused/);
  assert.match((await client.scope(stop.frameId, 'Locals')).h.value, /not in the dump: .*fused/);
});

test('inline values cover only the lines above, in this call', async (t) => {
  const { client, stop } = await replay(t, 'reuse', [16, 18]);
  const inline = ({ frameId }) => client.request('graphstep/inlineValues', { frameId });
  assert.deepEqual(await inline(stop), []);
  const atReturn = await inline(await client.move('continue'));
  assert.deepEqual(
    atReturn.map(({ line }) => line),
    [16, 17],
  );
  assert.match(atReturn[1].text, /^h = \(4, 8\) 0 … /);
  assert.deepEqual(await inline(await client.move('continue')), []);
});

test('NaN and Inf show at a glance', async (t) => {
  const { client, stop } = await replay(t, 'nan_log', [{ line: 21, condition: 'step == 2' }]);
  const locals = await client.scope(stop.frameId, 'Locals');
  assert.match(locals.logp.value, /\d+ -Inf/);
  assert.match(locals.picked.value, /\d+ NaN/);
  const inline = await client.request('graphstep/inlineValues', { frameId: stop.frameId });
  assert.match(inline.at(-1).text, /^picked = \(5, 3\) \d+ NaN/);
});

test('the console completes names and members, and survives nonsense', async (t) => {
  const { client, stop } = await replay(t, 'nan_log', [20]);
  const completions = async (text) =>
    (await client.request('completions', { frameId: stop.frameId, text, column: text.length + 1 })).targets;
  assert.deepEqual(await completions('abs(logit'), [{ label: 'logits', type: 'variable', length: 5 }]);
  assert.deepEqual(
    (await completions('self.fc')).map(({ label }) => label),
    ['fc1', 'fc2'],
  );
  for (const expression of ['', '{_message}', 'x[', 'x[99]', '__import__("os")']) {
    await assert.rejects(
      client.evaluate(expression, stop.frameId, 'repl'),
      (error: Error) => !/Internal/.test(error.message),
    );
  }
  assert.equal(await client.evaluate('x.shape'), '(5, 4)');
});

test('the panel is told where the replay stands, and its requests are answered', async (t) => {
  const { client, stop } = await replay(t, 'nan_log', [19]);
  const { rank, step, graph, nodes } = stop;
  const { at } = await client.request('graphstep/panel', { kind: 'locate', arguments: { rank, step, graph, nodes } });
  const details = await client.request('graphstep/panel', { kind: 'node', arguments: { at, node: nodes[0] } });
  assert.match(details.name, /Log-op\d+$/);
});

test('a tensor that is only known to be finite or not shows that, and no type or shape', async (t) => {
  const sample = 'tensorflow/nan_loss';
  const client = await connect(t, { supportsVariableType: true });
  await client.request('launch', { dump: unpackDump(sample, '2.19-curt_health'), sourceRoot: sampleFolder(sample) });
  await client.setBreakpoints(scriptOf(sample), [{ line: 33, condition: '1 <= step <= 2' }]);
  const texts = [];
  for (const command of ['configurationDone', 'continue']) {
    const { frameId } = await client.move(command);
    texts.push((await client.request('graphstep/inlineValues', { frameId }))[0].text);
    assert.equal((await client.scope(frameId, 'Locals')).log_probs.type, undefined);
  }
  assert.equal(eager(sample, 33, 'log_probs', 2).sum, '-inf');
  assert.deepEqual(texts, ['log_probs = finite', 'log_probs = NaN or Inf']);
});
