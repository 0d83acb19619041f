/** Edits before and during a replay. The values are those of an eager run of the script as it was. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { before, describe, test, type TestContext } from 'node:test';
import { openRun } from '../../analyzer/open';
import { graphstep, project, record } from '../record/support';
import type { DapClient } from '../support/dap-client';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { needs } from '../support/requirements';
import { assertClose, assertDescribes, connect, eager, replay, scriptOf, temporaryFolder } from './replay';

const textOf = (sample: string) => fs.readFileSync(scriptOf(sample), 'utf8');
const SCRIPT = textOf('reuse');
/** Lines 37 to 40 are `u = ops.tanh(a)`, `v = ops.tanh(b)`, `p = u + v` and `q = p + u`. */
const COMMENTED = SCRIPT.replace('        u = ops', '        # two halves\n        u = ops');
const CHANGED = COMMENTED.replace('ops.tanh(b)', 'ops.sigmoid(b)');

async function hover(client: DapClient, file: string, line: number, column = 8): Promise<string | undefined> {
  const token = await client.request('graphstep/hoverRange', { file, line, column });
  const expression = token && `${token.text}@${line}:${token.range.column}`;
  return token && (await client.request('evaluate', { expression, context: 'hover', source: { path: file } })).result;
}

const topFrame = async (client: DapClient) => (await client.request('stackTrace', { threadId: 1 })).stackFrames[0];
const lastBreakpoint = (client: DapClient) => client.bodiesOf('breakpoint').at(-1).breakpoint;
const truth = (name: string) => eager('reuse', 41, name);

/** The same tests for each kind of dump. `open` gives it and the folder of its script. */
function followsEdits(open: () => { dump: string; folder: string }): void {
  function write(text: string): string {
    const script = path.join(open().folder, 'train.py');
    fs.writeFileSync(script, text);
    return script;
  }
  async function start(t: TestContext, text: string, lines: number[]) {
    const script = write(text);
    const started = await replay(t, 'reuse', lines, { dump: open().dump, sourceRoot: open().folder, script });
    const type = (text?: string) => started.client.request('graphstep/setText', { file: script, text });
    return { ...started, script, type };
  }
  const run = (command: string, ...args: string[]) =>
    graphstep(open().folder, command, open().dump, '--source-root', '.', ...args);

  test('a typed comment moves the frame, hovers, inline values and breakpoints with their lines', async (t) => {
    const { client, stop, script, type } = await start(t, SCRIPT, [40]);
    await type(COMMENTED);
    assert.deepEqual([(await topFrame(client)).line, lastBreakpoint(client).line], [41, 41]);
    assert.equal(await hover(client, script, 37), undefined);
    assertDescribes((await hover(client, script, 38))!, truth('u'));
    assertDescribes((await hover(client, script, 39))!, truth('v'));
    const inline = await client.request('graphstep/inlineValues', { frameId: stop.frameId });
    assert.deepEqual(
      inline.slice(-3).map(({ line, text }: any) => `${line} ${text[0]}`),
      ['38 u', '39 v', '40 p'],
    );
    assert.deepEqual(client.bodiesOf('graphstep/edited'), [{ files: [] }]);
    const next = await client.move('continue');
    assert.deepEqual([next.step, next.line], [1, 41]);

    // The same request as before now means the statement above.
    await client.setBreakpoints(script, [40]);
    const { frameId } = await client.move('reverseContinue');
    assertClose(await client.evaluate('result.sum()', frameId), eager('reuse', 41, 'p', 1).sum);
  });

  test('a changed line has no value, stop or breakpoint, until the edit is undone', async (t) => {
    const { client, script, type } = await start(t, SCRIPT, [37, 38]);
    await type(CHANGED);
    assert.deepEqual(client.bodiesOf('graphstep/edited').at(-1), { files: [{ file: script, lines: [39] }] });
    assert.match(lastBreakpoint(client).message, /changed since the run\. Record again/);
    assert.equal(await hover(client, script, 39), undefined);
    const asked = { expression: 'b', context: 'hover', line: 39, column: 25, source: { path: script } };
    await assert.rejects(client.request('evaluate', asked), /changed since the run/);
    const stop = await client.move('next');
    assert.equal(stop.line, 40);
    const inline = await client.request('graphstep/inlineValues', { frameId: stop.frameId });
    assert.deepEqual(
      inline.slice(-2).map(({ line }: any) => line),
      [36, 38],
    );
    assert.match(client.output, /train\.py has changed since the run, at line 39\. Record again/);

    await type(undefined);
    assert.deepEqual([lastBreakpoint(client).verified, lastBreakpoint(client).line], [true, 38]);
    assertDescribes((await hover(client, script, 38))!, truth('v'));
  });

  test('a frame whose line is edited stands in the text that ran, and the other lines still answer', async (t) => {
    const { client, script, type } = await start(t, SCRIPT, [38]);
    await type(CHANGED);
    const { source, line } = await topFrame(client);
    assert.deepEqual([source.name, line], ['train.py (as it ran)', 38]);
    assert.equal((await client.request('source', { source })).content, SCRIPT);
    assertDescribes((await hover(client, source.path, 38))!, truth('v'));
    assertDescribes((await hover(client, script, 38))!, truth('u'));
  });

  test('when one of two equal lines is deleted, the other gets neither value', async (t) => {
    const { client, script, type } = await start(t, SCRIPT, [40]);
    await type(SCRIPT.replace('        z = self.block(z)\n', ''));
    assert.equal(await hover(client, script, 34), undefined);
    assert.match((await client.setBreakpoints(script, [34]))[0].message, /cannot be told from an equal line/);
    assertDescribes((await hover(client, script, 36))!, truth('u'));
  });

  test('a change on the disk is followed at the next request, and by a restart', async (t) => {
    const script = write(SCRIPT);
    const client = await connect(t, { supportsInvalidatedEvent: true });
    await client.request('launch', { dump: open().dump, sourceRoot: open().folder });
    await client.setBreakpoints(script, [40]);
    await client.move('configurationDone');
    write(CHANGED);
    assert.equal((await topFrame(client)).line, 41);
    assert.deepEqual(client.bodiesOf('invalidated'), [{ areas: ['stacks'] }]);
    assert.match(
      await client.evaluate('ps -b 38', undefined, 'repl'),
      /ops\.tanh\(a\)(\n +\| \S*Tanh\S*)+\n +39 .*sigmoid\(b\)\n +40 /,
    );
    assert.equal((await client.move('restart')).line, 41);
  });

  test("the graph's links lead to the moved lines and back", async (t) => {
    const { client, stop, script, type } = await start(t, SCRIPT, [37]);
    await type(CHANGED);
    const ask = (kind: string, args: object) =>
      client.request('graphstep/panel', { kind, arguments: { at: { rank: 0, step: 0, run: 0 }, ...args } });
    const at = async (line: number) =>
      (await ask('cursor', { point: { file: script, line, column: 17 } })).map(({ node }: any) => node);
    assert((await at(38)).includes(stop.nodes[0]));
    assert.deepEqual([await at(37), await at(39)], [[], []]);
    const { file, line } = (await ask('node', { node: stop.nodes[0] })).location;
    assert.deepEqual([file, line], [script, 38]);
  });

  test("edits from before the replay leave it in the user's file", async (t) => {
    const added = `class Unused(nn.Cell):\n    def construct(self, x):\n        return ops.tanh(x)\n\n\nclass Block(`;
    const { client, stop, script, breakpoints } = await start(t, CHANGED.replace('class Block(', added), [43, 44]);
    assert.deepEqual(
      breakpoints.map(({ verified }) => verified),
      [true, false],
    );
    assert.deepEqual([stop.frames[0].source.path, stop.line], [script, 43]);
    assertDescribes((await hover(client, script, 43))!, truth('u'));
    assert.equal(await hover(client, script, 44), undefined);
    // Only a recording can tell that the class is new.
    const lines = openRun(open().dump).recording ? [9, 10, 11, 44] : [44];
    assert.deepEqual(client.bodiesOf('graphstep/edited'), [{ files: [{ file: script, lines }] }]);
  });

  test('the commands count lines as they stand now', async () => {
    write(CHANGED);
    assertClose((await run('eval', '--at', 'train.py:38', 'u.sum()')).stdout, truth('u').sum);
    const refused = await run('eval', '--at', 'train.py:39', 'v.sum()');
    assert.deepEqual([refused.status, refused.stdout], [2, '']);
    assert.match(refused.stderr, /train\.py:39 has changed since the run/);
    const { stdout } = await run('walk');
    assert.match(stdout, /^train\.py:38 +u = ops\.tanh\(a\)$/m);
    assert.doesNotMatch(stdout, /sigmoid|^train\.py:39/m);
  });
}

describe('a dump that was made by hand', () => {
  let opened: { dump: string; folder: string };
  before(() => void (opened = { dump: unpackDump('reuse', '2.10-debug'), folder: project(sampleFolder('reuse')) }));
  followsEdits(() => opened);
});

describe('a recording', needs('mindspore'), () => {
  let opened: { dump: string; folder: string };
  before(async () => {
    const folder = project(sampleFolder('reuse'));
    assert.equal((await record(folder, 'train.py')).status, 0);
    opened = { dump: path.join(folder, 'out'), folder };
  });
  followsEdits(() => opened);

  test('its copy answers by its own lines, and stands in for a file that is unrelated or gone', async () => {
    const { dump, folder } = opened;
    const script = path.join(folder, 'train.py');
    const copy = openRun(dump).sourceCopies!.get(script)!;
    const shown = async () => JSON.parse((await graphstep(folder, 'info', dump, '--json')).stdout).sources[0].localPath;
    fs.writeFileSync(script, `\n${CHANGED}`);
    assertClose((await graphstep(folder, 'eval', dump, '--at', `${copy}:38`, 'v.sum()')).stdout, truth('v').sum);
    assert.equal(await shown(), script);
    assert.match((await graphstep(folder, 'walk', dump)).stdout, /^train\.py \(as it ran\):38 +v = ops\.tanh\(b\)$/m);
    fs.writeFileSync(script, 'print("another script")\n');
    assert.equal(await shown(), copy);
    fs.rmSync(script);
    assert.equal(await shown(), copy);
  });

  test('it is made again from the script of the user, and never from its own copy', async (t) => {
    const script = path.join(opened.folder, 'train.py');
    const command = async () => {
      const { client } = await replay(t, 'reuse', [], { dump: opened.dump, sourceRoot: undefined, stopOnEntry: true });
      return client.request('graphstep/recordedCommand');
    };
    fs.writeFileSync(script, CHANGED);
    assert.deepEqual(await command(), { program: script, args: [], cwd: opened.folder });
    fs.rmSync(script);
    assert.equal(await command(), undefined);
  });
});

describe('the origin of a NaN', () => {
  const NAN_SCRIPT = textOf('nan_log');
  const FIXED = `# fixed\n${NAN_SCRIPT.replace('ops.log(probs)', 'ops.log(probs + 1e-7)')}`;
  function scriptWith(t: TestContext, text: string) {
    const sourceRoot = temporaryFolder(t);
    fs.writeFileSync(path.join(sourceRoot, 'train.py'), text);
    return { sourceRoot, script: path.join(sourceRoot, 'train.py') };
  }

  test('the trace and the hits follow an edit', async (t) => {
    const { sourceRoot, script } = scriptWith(t, NAN_SCRIPT);
    const { client } = await replay(t, 'nan_log', [], { sourceRoot, stopOnEntry: true });
    await client.move('graphstep/findFirstNaN');
    await client.request('graphstep/checkRun');
    const hit = client
      .bodiesOf('graphstep/checked')
      .flatMap(({ hits }) => hits)
      .find(({ line }) => line === 19);
    await client.request('graphstep/setText', { file: script, text: `# note\n${NAN_SCRIPT}` });
    assert.match((await client.request('graphstep/traceAgain')).headline, /Log at train\.py:20 /);
    const [{ file, line }] = await client.request('graphstep/follow', { ranges: [hit.ranAt] });
    assert.equal((await client.move('graphstep/goToHit', { ...hit, file, line })).line, 20);
    await client.request('graphstep/setText', { file: script, text: FIXED });
    assert.match((await client.request('graphstep/traceAgain')).headline, /Log at train\.py \(as it ran\):19 /);
  });

  test('trace quotes a line that has been fixed as it ran, and says what cannot be checked', async (t) => {
    const { sourceRoot } = scriptWith(t, FIXED);
    const { stdout, stderr } = await graphstep(
      sourceRoot,
      'trace',
      unpackDump('nan_log', '2.10'),
      '--source-root',
      '.',
    );
    assert.match(stdout, /^Origin: Log at train\.py \(as it ran\):19 .*\n {2}19 \| logp = ops\.log\(probs\)$/m);
    assert.match(stderr, /at line 20\. Record again[^]*quotes only some of its lines/);
  });

  test('the operators of a changed line are not shown on the line that reads their result', async (t) => {
    const { client, stop } = await replay(t, 'nan_log', [21], { ...scriptWith(t, FIXED), version: '2.10' });
    const names = Object.keys(await client.scope(stop.frameId, 'Result'));
    assert.deepEqual(
      names.filter((name) => name.endsWith('output')),
      ['Mul output'],
    );
  });

  test('a TensorFlow dump is followed too', async (t) => {
    const sample = 'tensorflow/nan_loss';
    const [archive] = fs.readdirSync(sampleFolder(sample)).filter((name) => name.endsWith('.tar.gz'));
    const dump = unpackDump(sample, archive.slice('dump-'.length, -'.tar.gz'.length));
    const origin = async (text: string) =>
      JSON.parse(
        (await graphstep(scriptWith(t, text).sourceRoot, 'trace', dump, '--source-root', '.', '--json')).stdout,
      ).origin;
    const text = `import os\n\n\n${textOf(sample)}`;
    const { line, op } = await origin(text);
    assert.deepEqual([op, line], ['Log', text.split('\n').findIndex((row) => row.includes('tf.math.log(')) + 1]);
  });
});

test('compare finds the line that differs, wherever comments have moved it in each text', async (t) => {
  const names = ['constant', 'base'];
  const [own, other] = names.map((name, i) => {
    const folder = temporaryFolder(t);
    fs.writeFileSync(path.join(folder, 'train.py'), '# note\n'.repeat(i + 1) + textOf(`compare/${name}`));
    return folder;
  });
  const [edited, original] = names.map((name) => textOf(`compare/${name}`).split('\n'));
  const index = edited.findIndex((text, i) => i > 0 && text !== original[i]);
  const dumps = names.map((name) => unpackDump(`compare/${name}`, '2.10'));
  const { stdout } = await graphstep(
    own,
    'compare',
    ...dumps.toReversed(),
    '--source-root',
    own,
    '--baseline-source-root',
    other,
  );
  for (const part of [`train.py:${index + 2}`, edited[index].trim(), original[index].trim()])
    assert(stdout.includes(part), `${part} is not in ${stdout}`);
});
