import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { assertClose, connect, eager, replay, stopsOf, temporaryFolder } from './replay';

const GRAPH = 'rank_0/graphs/ms_output_trace_code_graph_0.pb';
const STEP = 'rank_0/Net/0/0';

/** Every entry's name, time and content. */
function fingerprint(dump: string): string[] {
  return (fs.readdirSync(dump, { recursive: true }) as string[]).sort().map((name) => {
    const stats = fs.statSync(path.join(dump, name));
    const content = stats.isFile() ? fs.readFileSync(path.join(dump, name)) : '';
    return `${name} ${stats.mtimeMs} ${createHash('sha1').update(content).digest('hex')}`;
  });
}

/** Replaces a file, which the framework made read-only, or removes it. */
function damage(file: string, change: (bytes: Buffer) => Buffer | undefined): void {
  const bytes = change(fs.readFileSync(file));
  fs.rmSync(file);
  if (bytes) fs.writeFileSync(file, bytes);
}

test('a launch that cannot work says why, and a later one still works', async (t) => {
  const client = await connect(t);
  const empty = temporaryFolder(t);
  const dump = unpackDump('nan_log', '2.10');
  const refusals: [object, RegExp][] = [
    [{ dump: empty }, new RegExp(`${path.basename(empty)}.*empty`)],
    [{ dump: path.join(empty, 'absent') }, /absent.*does not exist/],
    [{}, /"dump"/],
    [{ program: 'train.py' }, /The script .*train.py is not a file/],
    [{ dump, sourceRoot: path.join(empty, 'typo') }, /typo does not exist/],
    [{ dump, pathMappings: { a: 'b' } }, /"pathMappings" must be a list/],
  ];
  for (const [attributes, message] of refusals) await assert.rejects(client.request('launch', attributes), message);
  await assert.rejects(client.request('next', { threadId: 1 }), /No dump is open/);
  await assert.rejects(client.request('disassemble'), /not supported/);
  await client.request('launch', { dump, sourceRoot: sampleFolder('nan_log') });
  assert.equal((await client.move('configurationDone')).reason, 'end');
  await assert.rejects(client.request('stackTrace', { threadId: 9 }), /no thread 9/);
});

const GRAPH_DAMAGE = {
  missing: () => undefined,
  'cut off': (bytes: Buffer) => bytes.subarray(0, bytes.length >> 1),
  overwritten: () => Buffer.from('<html>Not Found</html>'),
};

for (const [how, change] of Object.entries(GRAPH_DAMAGE)) {
  test(`a graph file that is ${how} is named once, and its tensors can still be stepped through`, async (t) => {
    const dump = unpackDump('nan_log', '2.10');
    damage(path.join(dump, GRAPH), change);
    const before = fingerprint(dump);
    const { client, stop } = await replay(t, 'nan_log', [], { dump, stopOnEntry: true });
    const result = await client.scope(stop.frameId, 'Result');
    assert(Object.values(result).some(({ value }) => value.startsWith('float32 (5, 8)')));
    assert.equal((await client.move('next')).reason, 'step');
    assert.equal((await client.move('continue')).reason, 'end');
    assert.equal(client.output.match(/ms_output_trace_code_graph_0\.pb: \S+/g)!.length, 1);
    assert.deepEqual(fingerprint(dump), before);
  });
}

const TENSOR_DAMAGE: Record<string, [(bytes: Buffer) => Buffer | undefined, RegExp]> = {
  empty: [() => Buffer.alloc(0), /Softmax.*\.npy.*empty/],
  'cut off': [(bytes) => bytes.subarray(0, -10), /Softmax.*\.npy.*cut off/],
  absent: [() => undefined, /Softmax/],
};

for (const [how, [change, message]] of Object.entries(TENSOR_DAMAGE)) {
  test(`a tensor whose files are ${how} gives the cause, and the rest is right`, async (t) => {
    const dump = unpackDump('nan_log', '2.10');
    // The tensor is also in the input files of the operators that read it.
    const files = fs.readdirSync(path.join(dump, STEP)).map((name) => path.join(dump, STEP, name));
    const probs = fs.readFileSync(files.find((file) => /^Softmax\..*\.output\./.test(path.basename(file)))!);
    for (const file of files.filter((file) => fs.readFileSync(file).equals(probs))) damage(file, change);
    const before = fingerprint(dump);

    const { client, stop } = await replay(t, 'nan_log', [20], { dump });
    await assert.rejects(client.evaluate('probs.sum()', stop.frameId), message);
    assert.match(await client.evaluate('probs@19:23', stop.frameId, 'hover'), message);
    assert.match((await client.scope(stop.frameId, 'Locals')).probs.value, message);
    assertClose(await client.evaluate('logp.sum()', stop.frameId), eager('nan_log', 20, 'logp').sum);
    const next = await client.move('continue');
    assertClose(await client.evaluate('probs.sum()', next.frameId), eager('nan_log', 20, 'probs', 1).sum);
    assert.equal((await stopsOf(client, 'continue')).length, 3);
    assert.deepEqual(fingerprint(dump), before);
  });
}

test('a dump that is deleted during the replay leaves the adapter alive', async (t) => {
  const dump = unpackDump('nan_log', '2.10');
  const { client, stop } = await replay(t, 'nan_log', [20], { dump });
  fs.rmSync(dump, { recursive: true });
  await assert.rejects(client.evaluate('logp.sum()', stop.frameId), /not in the dump|does not exist/);
  await client.move('continue');
  assert.match(client.output, /does not exist/);
  assert.doesNotMatch(client.output, /Internal error/);
});

test('a parent of several dumps opens one and names the others', async (t) => {
  const parent = temporaryFolder(t);
  for (const name of ['first', 'second'])
    fs.cpSync(unpackDump('nan_log', '2.10'), path.join(parent, name), { recursive: true });
  const { client } = await replay(t, 'nan_log', [16], { dump: parent });
  await client.move('continue');
  assert.match(client.output, /^Reading .*(first|second)\. Other dumps there: .*(first|second)\n$/);
});
