/** A packed step must give what TensorFlow's own file gave. The stored recording has one for steps 0, 6 and 7. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { GrowingRun, openRun } from '../../analyzer/open';
import { openProgram } from '../../analyzer/source';
import { tracerOf } from '../../analyzer/watch/trace';
import { temporaryFolder } from '../support/temporary-folder';
import { allValues, filesIn, packAll, readingsOf, storedRecording, textOf, valuesOf } from './support';

const recording = () => storedRecording('tensorflow-1');

const traceOf = async (folder: string) => tracerOf(await openProgram(openRun(folder), {})).findFirst();

test('values, statistics and the trace are the same once the steps are packed, also for one who had them open', async () => {
  const folder = recording();
  const originOf = async () => {
    const { step, line } = (await traceOf(folder)).origin!;
    return [step, line];
  };
  const [expected, origin] = [allValues(folder), await originOf()];
  const [held, opened] = [readingsOf(openRun(folder), 7), openRun(folder)];
  await packAll(folder);
  assert.deepEqual(filesIn(folder, '.traces'), []);
  assert.deepEqual(allValues(folder), expected);
  assert.deepEqual([held.map(textOf), valuesOf(opened, 7)], [expected[7], expected[7]]);
  assert.deepEqual([origin, await originOf(), openRun(folder).problems], [[7, 21], [7, 21], []]);
});

test('a step that was half read when it was packed is read to its end', async () => {
  const folder = recording();
  const expected = allValues(folder)[7];
  const file = path.join(folder, 'steps/7.traces');
  const bytes = fs.readFileSync(file);
  fs.writeFileSync(file, bytes.subarray(0, bytes.length >> 1));
  const follower = new GrowingRun(folder);
  follower.reveal(6);
  fs.writeFileSync(file, bytes);
  await packAll(folder);
  follower.reveal(Infinity);
  assert.deepEqual([valuesOf(follower.run!, 7), follower.run!.problems], [expected, []]);
});

test('a deleted step keeps the same statistics as without packs, and the next keeps its weights', async () => {
  const [plain, packed] = [new GrowingRun(recording()), await packAll(recording())];
  plain.reveal(7);
  for (const growing of [plain, packed]) for (const step of [0, 6]) await growing.summarise(step);
  const [expected, actual] = [plain.run!.root, packed.run!.root];
  assert.deepEqual(allValues(actual), allValues(expected));
  assert.deepEqual(
    ...([actual, expected].map((root) => fs.readFileSync(`${root}/steps/6.statistics`)) as [Buffer, Buffer]),
  );
  assert(!['0.pack', '0.tensors', '6.pack', '6.tensors'].some((name) => fs.existsSync(`${actual}/steps/${name}`)));
});

test('a file that is cut off is not packed, and a damaged pack is named', async () => {
  const folder = recording();
  const at = (name: string) => path.join(folder, 'steps', name);
  fs.truncateSync(at('7.traces'), fs.statSync(at('7.traces')).size - 3);
  await packAll(folder);
  assert.deepEqual(filesIn(folder, '.traces'), [at('7.traces')]);
  fs.truncateSync(at('6.tensors'), 100);
  fs.truncateSync(at('0.pack'), 100);
  const run = openRun(folder);
  assert.deepEqual(run.problems.map(({ file }) => path.basename(file)).sort(), ['0.pack', '6.tensors', '7.traces']);
  for (const step of [0, 6]) assert(valuesOf(run, step).includes('damaged'));
  assert.equal((await traceOf(folder)).complete, false);
});

test('one who attaches early follows the recording, and not the folder in which its process began', () => {
  const [source, folder] = [recording(), temporaryFolder()];
  fs.cpSync(source, path.join(folder, '.pending/1'), { recursive: true });
  const follower = new GrowingRun(folder);
  assert.equal(follower.lastFinished(), -1);
  fs.cpSync(source, folder, { recursive: true });
  fs.rmSync(path.join(folder, '.pending'), { recursive: true });
  assert.equal(follower.reveal(follower.lastFinished()).length, 8);
});
