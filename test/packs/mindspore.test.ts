/** A packed step must give what MindSpore's own files gave. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { GrowingRun, openRun } from '../../analyzer/open';
import type { Run } from '../../analyzer/run/run';
import { statistics, type StoredTensor } from '../../analyzer/tensor';
import { asPlainFile } from '../../analyzer/tensor/storage';
import { sourceOf, storedArray } from '../../analyzer/viewer/source';
import { graphstep } from '../record/support';
import { temporaryFolder } from '../support/temporary-folder';
import { allValues, bytesIn, filesIn, packAll, readingsOf, recordingOf, textOf, valuesOf } from './support';

/** An optimizer's old state is read from the step before, so it goes with that step whether or not there are packs. */
async function valuesWithout(deleted: readonly number[], step: number): Promise<string[]> {
  const folder = recordingOf('nan_log');
  const growing = new GrowingRun(folder);
  growing.reveal(3);
  for (const one of deleted) await growing.summarise(one);
  return valuesOf(openRun(folder), step);
}

const CASES = [
  ['dtypes', '2.10'],
  ['mint_ops', '2.10'],
  ['long_names', '2.10'],
  ['sliced', '2.10'],
  ['accumulate', '2.10'],
  ['two_ranks', '2.10'],
  ['control_flow', '2.0'],
  ['gan', '2.7'],
] as const;
for (const [name, version] of CASES) {
  test(`${name} on ${version} has the same values and statistics once it is packed`, async () => {
    const folder = recordingOf(name, version);
    const before = allValues(folder);
    await packAll(folder);
    assert.deepEqual(
      filesIn(folder).filter((file) => /\/\d+\/\d+\/[^/]+$/.test(file)),
      [],
    );
    assert(before.flat().some((text) => text.startsWith('float')));
    assert.deepEqual(allValues(folder), before);
    assert.deepEqual(openRun(folder).problems, []);
  });
}

test('each tensor is stored once, also where an earlier step has it', async () => {
  const folder = recordingOf('reuse');
  const payloads = filesIn(folder, '.npy').map((file) => {
    const bytes = fs.readFileSync(file);
    return `${/'descr': '(.*?)'/.exec(bytes.toString('latin1'))![1]}${bytes.toString('hex', 10 + bytes.readUInt16LE(8))}`;
  });
  const padded = [...new Set(payloads)].reduce((sum, text) => sum + 16 * Math.ceil((text.length - 3) / 32), 0);
  await packAll(folder);
  const stored = bytesIn(folder, '.tensors');
  assert(stored <= padded && stored > padded - 16 * filesIn(folder, '.pack').length, `${stored} of ${padded}`);
});

test('handles, listings and open viewers outlive the packing of their step, and the deletion of the one before', async () => {
  const folder = recordingOf('nan_log');
  const ownOf = (run: Run) =>
    readingsOf(run, 2).filter((one): one is StoredTensor => one.kind === 'stored' && /-2.pack$/.test(one.member!.pack));
  const [stored, listed] = [ownOf(openRun(folder)), openRun(folder)];
  const expected = stored.map(textOf);
  listed.ranks[0]!.recordings(2);
  const view = (source: ReturnType<typeof sourceOf>) => [...storedArray(source).take({ start: 0, length: 1 })];
  const sources = stored.map((one) => JSON.parse(JSON.stringify(sourceOf(one))));
  const [firsts, bytes] = [sources.map(view), stored.map(({ file, offset }) => fs.readFileSync(file)[offset])];
  const statisticsBefore = await statistics(stored[0]!);

  const growing = await packAll(folder);
  const [packed, fromListing] = [ownOf(openRun(folder)), ownOf(listed)];
  for (const step of [0, 1]) await growing.summarise(step);
  assert(packed.some((one) => !fs.existsSync(one.file)));
  for (const readings of [stored, packed, fromListing]) assert.deepEqual(readings.map(textOf), expected);
  assert.deepEqual(sources.map(view), firsts);
  assert.deepEqual(await statistics(stored[0]!), statisticsBefore);
  const plain = stored.map((one) => asPlainFile(one) as StoredTensor);
  assert.deepEqual(
    plain.map(({ file, offset }) => fs.readFileSync(file)[offset]),
    bytes,
  );
  assert.deepEqual(listed.problems, []);
});

test('a deleted step frees its room, and takes nothing from the steps that are kept', async () => {
  const folder = recordingOf('nan_log');
  const growing = new GrowingRun(folder);
  growing.reveal(3);
  for (const step of [0, 1]) await growing.pack(step);
  await growing.summarise(1);
  for (const step of [2, 3]) await growing.pack(step);
  for (const step of [0, 2]) await growing.summarise(step);
  assert.deepEqual(valuesOf(openRun(folder), 3), await valuesWithout([0, 1, 2], 3));
  assert(valuesOf(openRun(folder), 1).includes('statistics'));
  assert.deepEqual(openRun(folder).problems, []);
  await growing.summarise(3);
  assert.deepEqual(fs.readdirSync(path.join(folder, 'rank_0/packs')), []);
});

test('a kill before any change on disk leaves every step whole', async (t) => {
  const folder = recordingOf('nan_log');
  const expected = allValues(folder);
  const copies: string[] = [];
  let [changes, isCopying] = [0, false];
  for (const name of ['writeSync', 'writeFileSync', 'renameSync', 'unlinkSync', 'rmSync', 'rmdirSync'] as const) {
    const original = fs[name] as (...args: unknown[]) => unknown;
    t.mock.method(fs, name, (...args: unknown[]) => {
      // Nothing new is learnt from each of the tensors being written and deleted in turn.
      if (!isCopying && (!/^(write|unlink)Sync$/.test(name) || changes++ % 60 === 0)) {
        isCopying = true;
        copies.push(temporaryFolder());
        fs.cpSync(folder, copies.at(-1)!, { recursive: true });
        isCopying = false;
      }
      return original(...args);
    });
  }
  const growing = new GrowingRun(folder);
  growing.reveal(3);
  for (const step of [1, 2]) await growing.pack(step);
  await growing.summarise(1);
  t.mock.restoreAll();
  assert(copies.length > 15);
  const withoutFirst = await valuesWithout([1], 2);
  for (const copy of copies) {
    const run = openRun(copy);
    const [first, second] = [valuesOf(run, 1), valuesOf(run, 2)];
    if (first.includes('statistics')) assert.deepEqual(second, withoutFirst);
    else assert.deepEqual([first, second], expected.slice(1, 3));
    assert.deepEqual([first.includes('damaged'), run.problems], [false, []]);
  }
});

test('a file that comes after its step was packed is read with it', async () => {
  const folder = recordingOf('reuse');
  const expected = allValues(folder);
  const late = filesIn(folder, '.npy').find((file) => /\/1\/MatMul.*output/.test(file))!;
  const bytes = fs.readFileSync(late);
  fs.rmSync(late);
  await packAll(folder);
  fs.mkdirSync(path.dirname(late));
  fs.writeFileSync(late, bytes);
  assert.deepEqual(allValues(folder), expected);
});

test('trace, check and an index say the same of a recording before and after it is packed', async () => {
  const folder = recordingOf('nan_log');
  const reports = async () => {
    const index = path.join(temporaryFolder(), 'index');
    await graphstep(folder, 'index', '.', '--out', index);
    const outputs = [];
    for (const args of [
      ['trace', '.'],
      ['check', '.'],
      ['check', index],
    ])
      outputs.push(await graphstep(folder, ...args));
    return outputs.map(({ status, stdout }) => [status, stdout.replaceAll(index, '')] as const);
  };
  const before = await reports();
  await packAll(folder);
  assert.match(before[0]![1], /Origin: Log .*step 2/);
  assert.deepEqual(await reports(), before);
});
