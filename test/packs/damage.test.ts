/** Damage to a pack is named. It never passes as clean, and never shows as a value. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import zlib from 'node:zlib';
import { openRun } from '../../analyzer/open';
import { openProgram } from '../../analyzer/source';
import { parseWatchpoint } from '../../analyzer/watch';
import { auditRun } from '../../analyzer/watch/audit';
import { tracerOf } from '../../analyzer/watch/trace';
import { graphstep } from '../record/support';
import { temporaryFolder } from '../support/temporary-folder';
import { allValues, filesIn, packAll, readingsOf, recordingOf, textOf } from './support';

async function verdicts(folder: string) {
  const [traced, checked] = [openRun(folder), openRun(folder)];
  const { complete, origin, gaps } = await tracerOf(await openProgram(traced, {})).findFirst();
  const options = { program: () => openProgram(checked, {}) };
  const { hits, unchecked, tallies } = await auditRun(checked, [parseWatchpoint('tensor_overflow')], options);
  return {
    traceIsClean: complete && !origin,
    checkIsClean: hits.length + unchecked.length + checked.problems.length === 0,
    count: tallies[0]!.checked,
    text: [...gaps, ...traced.problems.map(({ file, cause }) => `${path.basename(file)}: ${cause}`)].join('\n'),
  };
}

async function packed(name: string) {
  const folder = recordingOf(name);
  await packAll(folder);
  const lists = filesIn(folder, '.pack');
  return { folder, list: lists.at(-1)!, data: lists.at(-1)!.replace(/pack$/, 'tensors') };
}

function change(file: string, edit: (bytes: Buffer) => Uint8Array): void {
  fs.writeFileSync(file, edit(fs.readFileSync(file)));
}

const editList = (file: string, edit: (text: string) => string) =>
  change(file, (bytes) => zlib.gzipSync(edit(zlib.gunzipSync(bytes).toString())));

test('a clean recording is cleared from its statistics, and only its first step is joined', async (t) => {
  const folder = recordingOf('reuse');
  const before = await verdicts(folder);
  await packAll(folder);
  assert.deepEqual([before.traceIsClean, await verdicts(folder)], [true, before]);
  const run = openRun(folder);
  const program = await openProgram(run, {});
  const step = t.mock.method(run.ranks[0]!, 'step');
  await tracerOf(program).findFirst();
  assert.equal(Math.max(...step.mock.calls.map((call) => call.arguments[0])), 0);
});

test('a step that lacked a file when it was packed is not taken to be like the others', async () => {
  const folder = recordingOf('reuse');
  for (const file of filesIn(folder, '.npy').filter((one) => /\/2\/(?!MatMul)/.test(one))) fs.rmSync(file);
  await packAll(folder);
  const { traceIsClean, checkIsClean } = await verdicts(folder);
  assert.deepEqual([traceIsClean, checkIsClean], [false, false]);
});

type Files = Awaited<ReturnType<typeof packed>>;
const DAMAGE: [string, (files: Files) => void, RegExp][] = [
  ['data that is cut off', ({ data }) => change(data, (bytes) => bytes.subarray(0, -1)), /tensors: it is cut off/],
  ['data that is gone', ({ data }) => fs.rmSync(data), /tensors: it does not exist/],
  ['a list that is cut off', ({ list }) => change(list, (bytes) => bytes.subarray(0, -9)), /pack: it is cut off/],
  ['a list with a wrong byte', ({ list }) => change(list, (bytes) => bytes.fill(7, 900, 901)), /pack: .*checksum/],
  ['an empty list', ({ list }) => fs.truncateSync(list), /pack: it is cut off/],
  [
    'a list of a later format',
    ({ list }) => editList(list, (text) => text.replace('"formatVersion":1', '"formatVersion":2')),
    /newer Graphstep/,
  ],
  [
    'a list that names a file elsewhere',
    ({ list }) => editList(list, (text) => text.replace('[["', '[["../packs/')),
    /not the list of a pack/,
  ],
  [
    'data that is a link out of the recording',
    ({ data }) => {
      const outside = path.join(temporaryFolder(), 'data');
      fs.copyFileSync(data, outside);
      fs.rmSync(data);
      fs.symlinkSync(outside, data);
    },
    /leads out of the dump/,
  ],
];
for (const [name, damage, cause] of DAMAGE) {
  test(`${name} keeps the last step from passing`, async () => {
    const files = await packed('reuse');
    damage(files);
    const { traceIsClean, checkIsClean, text } = await verdicts(files.folder);
    assert.deepEqual([traceIsClean, checkIsClean], [false, false]);
    assert.match(text, cause);
  });
}

test('a list that is gone is missed, also where another function has the step', async () => {
  const [alone, shared] = [await packed('reuse'), await packed('gan')];
  fs.rmSync(alone.list);
  fs.rmSync(filesIn(shared.folder, '-1.pack')[1]!);
  const [first, second] = [await verdicts(alone.folder), await verdicts(shared.folder)];
  assert.deepEqual([first.traceIsClean, second.traceIsClean], [false, false]);
  assert.match(first.text, /is not in the dump/);
  assert.match(second.text, /-1.pack: it does not exist/);
});

test('overwritten elements are refused, and their step does not pass', async () => {
  const folder = recordingOf('nan_log');
  const expected = allValues(folder)[2]!;
  await packAll(folder);
  change(path.join(folder, 'rank_0/packs/0-2.tensors'), (bytes) => bytes.fill(0));
  let refused = 0;
  for (const [i, reading] of readingsOf(openRun(folder), 2).entries()) {
    let text;
    try {
      text = textOf(reading);
    } catch (error) {
      assert.match(String(error), /0-2.tensors: the tensor at byte \d+ fails its checksum/);
      refused++;
    }
    assert([undefined, 'damaged', 'missing', expected[i]].includes(text));
  }
  assert(refused > 10);
  const [traced, checked] = [await graphstep(folder, 'trace', '.'), await graphstep(folder, 'check', '.')];
  assert.match(traced.stderr, /fails its checksum/);
  assert(traced.status === 2 && checked.status > 0);
});
