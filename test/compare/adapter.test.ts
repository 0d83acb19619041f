/** A replay with a baseline. The runs differ in `h = h * 0.6` against `h = h * 0.5`, on line 25. */
import assert from 'node:assert/strict';
import { test, type TestContext } from 'node:test';
import { assertClose, connect, replay, scriptOf } from '../adapter/replay';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { temporaryFolder } from '../support/temporary-folder';

const baseline = { baseline: unpackDump('compare/base', '2.10'), baselineSourceRoot: sampleFolder('compare/base') };

async function diverge(t: TestContext, name: string) {
  const client = await connect(t);
  const dump = unpackDump(`compare/${name}`, '2.10');
  await client.request('launch', {
    dump,
    sourceRoot: sampleFolder(`compare/${name}`),
    stopOnEntry: false,
    ...baseline,
  });
  await client.request('setExceptionBreakpoints', { filters: ['diverges'] });
  return { client, stop: await client.move('configurationDone') };
}

test('the checkbox stops at the changed line, and base(x) and the hover give the other value', async (t) => {
  const { client, stop } = await diverge(t, 'constant');
  assert.deepEqual([stop.reason, stop.step, stop.line], ['exception', 0, 25]);
  assert.match(
    (await client.request('exceptionInfo', { threadId: 1 })).description,
    /The inputs agree, and h does not/,
  );
  assert.match(await client.evaluate('h', stop.frameId, 'hover'), /^baseline: float32 .*\nThe two are equal/m);

  const { frameId } = await client.move('next');
  assertClose(await client.evaluate('abs(h).sum() / abs(base(h)).sum()', frameId), 0.6 / 0.5);
  assert.match(await client.evaluate('h', frameId, 'hover'), /^cosine 1, .*max rel error 0\.2,/m);

  const scratch = temporaryFolder();
  const subject = await client.request('graphstep/tensorSubject', { pointer: { expression: 'h', frameId }, scratch });
  const { content } = await client.request('graphstep/tensorContent', {
    subject,
    rank: 0,
    step: 1,
    baseline: true,
    scratch,
  });
  assert(
    content.source.file.startsWith(baseline.baseline) && /\/1\/Mul/.test(content.source.file),
    content.source.file,
  );
});

test('a run that was only tidied never stops', async (t) => {
  assert.equal((await diverge(t, 'tidied')).stop.reason, 'end');
});

test('a condition can use the baseline', async (t) => {
  const condition = { line: 25, condition: 'step == 1 and abs(h - base(h)).max() > 0' };
  const options = { version: '2.10', script: scriptOf('compare/constant'), ...baseline };
  assert.equal((await replay(t, 'compare/constant', [condition], options)).stop.step, 1);
});

test('without a baseline each part says what it lacks, and a wrong one fails the launch', async (t) => {
  const { client, stop } = await replay(t, 'compare/constant', [25], { version: '2.10' });
  const { breakpoints } = await client.request('setExceptionBreakpoints', { filters: ['diverges'] });
  assert.deepEqual([breakpoints[0].verified, /"baseline"/.test(breakpoints[0].message)], [false, true]);
  await assert.rejects(client.evaluate('base(h)', stop.frameId), /"baseline"/);
  await assert.rejects(
    replay(t, 'compare/constant', [], { version: '2.10', baseline: temporaryFolder() }),
    /No dump in/,
  );
});

test('a comparison gives its verdict, and the baseline answers hovers only for the stop that it was asked about', async (t) => {
  const same = await replay(t, 'compare/base', [], { version: '2.10', stopOnEntry: true, ...baseline });
  assert.equal((await same.client.request('graphstep/compare')).verdict, 'agree');

  const { client } = await replay(t, 'compare/constant', [], { version: '2.10', stopOnEntry: true, ...baseline });
  assert.equal(await client.request('graphstep/counterpart', { anywhere: false }), undefined);
  assert.equal((await client.move('graphstep/compare')).line, 25);
  const { file, text, line } = await client.request('graphstep/counterpart', { anywhere: false });
  assert.equal(text.split('\n')[line - 1].trim(), 'h = h * 0.5');
  const hover = (column: number) => client.request('graphstep/baselineHover', { file, line, column });
  const meanAt = async (column: number) => Number(/mean (\S+)/.exec((await hover(column)).text)![1]);
  assertClose((await meanAt(8)) / (await meanAt(12)), 0.5);
  await client.move('next');
  assert.equal(await hover(8), undefined);
});
