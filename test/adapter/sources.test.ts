import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { unpackDump } from '../support/fixtures';
import { assertClose, eager, replay, scriptOf, temporaryFolder } from './replay';

const SCRIPT = fs.readFileSync(scriptOf('nan_log'), 'utf8');

function writeScript(folder: string, text = SCRIPT): string {
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, 'train.py'), text);
  return path.join(folder, 'train.py');
}

test('a source is found beside the dump', async (t) => {
  const project = temporaryFolder(t);
  const script = writeScript(project);
  const dump = path.join(project, 'runs', 'dump');
  fs.cpSync(unpackDump('nan_log', '2.10'), dump, { recursive: true });
  const { client, stop } = await replay(t, 'nan_log', [], { dump, sourceRoot: undefined, stopOnEntry: true });
  assert.equal(stop.frames[0].source.path, script);
  assert.equal(client.output, '');
});

test('a moved source is found through a path mapping, or through a breakpoint in it', async (t) => {
  const localRoot = path.join(temporaryFolder(t), 'my 项目');
  const script = writeScript(localRoot);
  const pathMappings = [{ localRoot, remoteRoot: '/home/user/project/nan_log' }];
  const mapped = await replay(t, 'nan_log', [], { sourceRoot: undefined, pathMappings, stopOnEntry: true });
  assert.equal(mapped.stop.frames[0].source.path, script);

  const { client, stop } = await replay(t, 'nan_log', [18], { sourceRoot: undefined, script });
  assertClose(await client.evaluate('logits.sum()', stop.frameId), eager('nan_log', 18, 'logits').sum);
  assert.doesNotMatch(client.output, /not found/);
});

test('a source with a byte order mark and Windows line ends replays like the original', async (t) => {
  const sourceRoot = temporaryFolder(t);
  const script = writeScript(sourceRoot, `\uFEFF${SCRIPT.replaceAll('\n', '\r\n')}`);
  const { client, stop } = await replay(t, 'nan_log', [18], { sourceRoot, script });
  assert.match(await client.evaluate('logits@18:28', stop.frameId, 'hover'), /^float32 \(5, 3\)/);
  assert.equal(client.output, '');
});

test('a changed line is reported once and never bound, until a restart finds it restored', async (t) => {
  const sourceRoot = temporaryFolder(t);
  const script = writeScript(sourceRoot, SCRIPT.replace('ops.log(probs)', 'ops.log(probs + 1e-7)'));
  const { client, stop, breakpoints } = await replay(t, 'nan_log', [17, 19], { sourceRoot, script });
  assert.deepEqual(
    breakpoints.map(({ verified }) => verified),
    [true, false],
  );
  assert.match(breakpoints[1].message, /changed/);
  assertClose(await client.evaluate('hidden.sum()', stop.frameId), eager('nan_log', 17, 'hidden').sum);
  const next = await client.move('continue');
  assert.deepEqual([next.step, next.line], [1, 17]);
  assert.equal(client.output.match(/train\.py has changed since the run, at line 19/g)!.length, 1);

  writeScript(sourceRoot);
  await client.move('restart');
  assert.equal((await client.move('continue')).line, 19);
});

test('without its source a dump steps through a listing of operators, until the user hovers in the file', async (t) => {
  const { client, stop } = await replay(t, 'nan_log', [], { sourceRoot: temporaryFolder(t), stopOnEntry: true });
  assert.match(client.output, /nan_log\/train\.py: the source was not found/);
  const [{ name, source, line }] = stop.frames;
  assert.match(name, /MatMul.*\(step 0, forward\)/);
  const { content } = await client.request('source', { source, sourceReference: source.sourceReference });
  assert.match(content.split('\n')[line - 1], /= MatMul\(.*train\.py:16/);
  const result = await client.scope(stop.frameId, 'Result');
  assert.match(result['MatMul output'].value, /^float32 \(5, 8\)/);
  assert.equal((await client.move('next')).reason, 'step');

  const found = await client.move('graphstep/hoverRange', { file: scriptOf('nan_log'), line: 16, column: 35 });
  assert.equal(found.frames[0].source.path, scriptOf('nan_log'));
});
