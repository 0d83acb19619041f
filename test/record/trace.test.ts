/** What each surface makes of a recording's trace. `format-2` is a stored recording of scripts/traced.py. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test, type TestContext } from 'node:test';
import { DumpAnalyzer } from '../../library';
import { assertClose, connect } from '../adapter/replay';
import type { BreakpointSpec, DapClient } from '../support/dap-client';
import { temporaryFolder } from '../support/temporary-folder';
import { graphstep } from './support';

function unpack(name = 'format-2'): string {
  const folder = temporaryFolder();
  execFileSync('tar', ['-xzf', `test/fixtures/recordings/${name}.tar.gz`, '-C', folder]);
  return folder;
}

const recordsIn = (dump: string) => path.join(dump, 'rank_0/trace/records.jsonl');
const scriptIn = (dump: string) => path.join(dump, 'sources/home/user/project/traced.py');
const json = async (...args: string[]) => JSON.parse((await graphstep('.', ...args, '--json')).stdout);

/** Element [0, 1] in step 0 after each block: the log of x * 2 + shift. */
const AFTER_FIRST = Math.log(2 * 2 + 1);
const AFTER_SECOND = Math.log(AFTER_FIRST * 2 + 0.5);

async function stopAt(t: TestContext, breakpoint: BreakpointSpec) {
  const [dump, client] = [unpack(), await connect(t)];
  await client.request('launch', { dump });
  await client.setBreakpoints(scriptIn(dump), [breakpoint]);
  return { client, file: scriptIn(dump), stop: await client.move('configurationDone') };
}

const frameNames = async (client: DapClient) =>
  (await client.request('stackTrace', { threadId: 1 })).stackFrames.map(({ name }) => name);

test('a condition selects an instance, and its frame names it and has its own attributes', async (t) => {
  const { client, stop } = await stopAt(t, { line: 23, condition: "instance == 'blocks.1'" });
  assert.deepEqual((await frameNames(client)).slice(0, 2), [
    'Block.construct [blocks.1] (step 0, forward)',
    'Net.construct',
  ]);
  const ask = (expression: string) => client.evaluate(expression, stop.frameId);
  assert.deepEqual([await ask('self.shift'), await ask('rows'), await ask("parts['pair'][1]")], ['0.5', '2', '2']);
  assertClose(await ask("parts['pair'][0][0, 1]"), AFTER_FIRST);
  assertClose(await ask('y[0, 1]'), AFTER_SECOND);
  assert.equal(await ask('ones.sum()'), '3.0');
  assert.deepEqual(Object.keys(await client.scope(stop.frameId, 'Locals')).sort(), [
    'columns',
    'ones',
    'parts',
    'rows',
    'self',
    'x',
    'y',
  ]);
});

test('a hover on a rebound name shows what that token held', async (t) => {
  const { client, file } = await stopAt(t, 33);
  const hover = async (line: number, column: number) => {
    const { text, range } = await client.request('graphstep/hoverRange', { file, line, column });
    const expression = `${text}@${line}:${range.column}`;
    return (await client.request('evaluate', { expression, context: 'hover', source: { path: file } })).result;
  };
  assertClose(/max (\S+),/.exec(await hover(33, 22))![1]!, 6);
  assertClose(/max (\S+),/.exec(await hover(33, 12))![1]!, Math.log(6 * 3 + 1));
});

test('eval takes an instance by its path or its end, and lists the others when it fails', async () => {
  const dump = unpack();
  const at = (instance: string) =>
    graphstep('.', 'eval', dump, '--at', 'traced.py:23', '--instance', instance, 'y[0, 1]');
  assertClose((await at('blocks.0')).stdout, AFTER_FIRST);
  assertClose((await at('1')).stdout, AFTER_SECOND);
  const { status, stderr } = await at('blocks.2');
  assert.deepEqual([status, /It ran in: (.*)\./.exec(stderr)?.[1]], [2, 'blocks.0, blocks.1']);
});

test('origins and hits name the instance, in the backward pass too', async () => {
  const dump = unpack();
  const { origin } = await json('trace', dump);
  assert.deepEqual([origin.step, origin.op, origin.line, origin.instance], [1, 'Log', 22, 'blocks.1']);
  const { hits } = await json('check', dump, '--watch', 'tensor_overflow');
  const placesIn = (pass: string) =>
    new Set(hits.flatMap((hit) => (hit.pass === pass && hit.instance ? `${hit.instance}:${hit.line}` : [])));
  assert(placesIn('forward').has('blocks.1:22') && !placesIn('forward').has('blocks.0:22'));
  assert(['blocks.1:22', 'blocks.0:22', 'blocks.0:21'].every((place) => placesIn('backward').has(place)));
});

test("the library gives each use of a function its own stack, and each node its cell's path", () => {
  const analyzer = new DumpAnalyzer(unpack());
  const ofType = (wanted: string) => analyzer.selectNodes('').filter(({ type }) => type === wanted);
  const own = ({ stack }) => stack.filter(({ filePath }) => filePath.endsWith('traced.py'));
  assert.deepEqual(
    ofType('Tanh').map((node) => own(node).map(({ lineNo }) => lineNo)),
    [
      [9, 34],
      [9, 35],
    ],
  );
  assert.deepEqual(
    ofType('Log').map(({ instance }) => instance),
    ['blocks.0', 'blocks.1'],
  );
  const found = analyzer.selectNodes('twice = squash', { selectBy: 'code_stack' });
  assert.equal(found.filter(({ type }) => type === 'Tanh').length, 1);
});

const DAMAGE: [string, (text: string) => string | undefined][] = [
  ['is gone', () => undefined],
  ['is cut off', (text) => text.slice(0, text.length / 2)],
  ['has a line that is no record', (text) => text.replace(/^.*"statement".*$/m, '{"statement": 1}')],
];
for (const [name, damage] of DAMAGE) {
  test(`a trace that ${name} is reported, and no value is wrong`, async () => {
    const dump = unpack();
    const text = damage(fs.readFileSync(recordsIn(dump), 'utf8'));
    fs.rmSync(recordsIn(dump));
    if (text !== undefined) fs.writeFileSync(recordsIn(dump), text);
    const { stdout, stderr } = await graphstep('.', 'eval', dump, '--at', 'traced.py:23', '--visit', '2', 'y[0, 1]');
    assert.match(stderr, /records\.jsonl/);
    assertClose(stdout, AFTER_SECOND);
  });
}

test('a trace saved with a byte-order mark and CRLF gives the same walk', async () => {
  const dump = unpack();
  const clean = await json('walk', dump);
  fs.writeFileSync(recordsIn(dump), `\uFEFF${fs.readFileSync(recordsIn(dump), 'utf8').replaceAll('\n', '\r\n')}`);
  assert.deepEqual(await json('walk', dump), clean);
});

test('a stored TensorFlow recording with notes of version 2 has its instances and weights', async () => {
  const dump = unpack('tensorflow-2');
  const at = async (instance: string, expression: string) =>
    (await graphstep('.', 'eval', dump, '--at', 'two_gates.py:18', '--instance', instance, expression)).stdout;
  // The first draw of np.random.default_rng(2).normal(0, 0.5).
  assertClose(await at('gate', 'self.w[0, 0]'), 0.09452669);
  assert.deepEqual([await at('gate_1', 'self.w.shape'), await at('gate_1', 'self.units')], ['(4, 4)\n', '4\n']);
});
