/** Event files that Keras and TensorFlow wrote, against what TensorBoard's own reader found in them. */
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { TrainingRun } from '../../analyzer/summary/training-run';
import { findRuns, readLineage, readScalars } from '../../library/training-runs';
import { temporaryFolder } from '../support/temporary-folder';
import { copyOf, flipByte, framed, fromPython, graphstep, message, recordOffsets, serving } from './support';

const LOGS = path.resolve('test/fixtures/tensorboard/logs');
const expected: Record<string, any> = JSON.parse(fs.readFileSync(`${LOGS}/../expected.json`, 'utf8'));
const fileIn = (run: string) => path.join(LOGS, run, fs.readdirSync(path.join(LOGS, run)).sort()[0]!);
const lastOf = (run: string, tag: string) => fromPython(expected[run].scalars[tag].at(-1)[1]);

function pointsIn(target: string) {
  const points: Record<string, number[][]> = {};
  for (const { tag, steps, values, wallTimes } of readScalars(target).scalars) {
    (points[tag] ??= []).push(...[...steps].map((step, i) => [step, values[i]!, wallTimes[i]!]));
  }
  return points;
}

test('every folder with an event file is a run, with the scalars that TensorBoard finds', () => {
  assert.deepEqual(
    findRuns(LOGS).map(({ name, problems }) => [name, problems]),
    Object.keys(expected).map((name) => [name, []]),
  );
  for (const [name, { scalars }] of Object.entries(expected)) {
    const wanted = Object.entries<any>(scalars).map(([tag, points]) => [
      tag,
      points.map((point) => point.map(fromPython)),
    ]);
    assert.deepEqual(pointsIn(path.join(LOGS, name)), Object.fromEntries(wanted), name);
  }
});

test("histograms have TensorBoard's buckets, and images its bytes", async () => {
  const seen = { histograms: 0, images: 0 };
  for (const [name, { histograms, images }] of Object.entries(expected)) {
    const folder = path.join(LOGS, name);
    const ask = serving(folder);
    const [{ tags }] = await ask('update', { folders: [folder] });
    assert.deepEqual(tags.histogram.toSorted(), Object.keys(histograms).sort());
    for (const [tag, events] of Object.entries<any>(histograms)) {
      for (const [index, [step, rows]] of events.entries()) {
        const { histogram } = (await ask('item', { folder, kind: 'histogram', tag, index })).data;
        const wanted = rows.flat().map(fromPython);
        const found = histogram.buckets.flatMap(({ left, width, count }) => [left, left + width, count]);
        assert.deepEqual([histogram.step, histogram.isSpoiled ?? false], [step, wanted.includes(NaN)]);
        assert.equal(found.length, histogram.isSpoiled ? 0 : wanted.length, `${name} ${tag}`);
        assert.ok(
          found.every((value, i) => Math.abs(value - wanted[i]) < 1e-6),
          `${name} ${tag}`,
        );
        seen.histograms++;
      }
    }
    for (const [tag, events] of Object.entries<any>(images)) {
      for (const [index, [step, digests]] of events.entries()) {
        for (const [sample, digest] of digests.entries()) {
          const item = await ask('item', { folder, kind: 'image', tag: sample ? `${tag} [${sample}]` : tag, index });
          assert.deepEqual(
            [item.step, createHash('sha256').update(item.data.base64, 'base64').digest('hex')],
            [step, digest],
          );
          seen.images++;
        }
      }
    }
  }
  assert.ok(seen.histograms > 20 && seen.images === 9, JSON.stringify(seen));
});

test("a row has a fit's hyperparameters beside its last metrics", () => {
  for (const name of ['adam', 'sgd', 'by_hand']) {
    assert.deepEqual(readLineage(path.join(LOGS, name)).hyperparameters, expected[name].hparams);
  }
  const filter = 'learning_rate<0.05 accuracy!= adam/validation';
  const { runs } = JSON.parse(graphstep('runs', LOGS, '--json', '--filter', filter).stdout);
  assert.deepEqual(
    runs.map((run) => [run.name, run.hyperparameters, run.evaluationLineage.metrics.epoch_accuracy]),
    [['adam/validation', expected.adam.hparams, lastOf('adam/validation', 'epoch_accuracy')]],
  );
});

test("a setting's name finds it in the runs of both frameworks", () => {
  const root = copyOf('2.10');
  fs.cpSync(path.join(LOGS, 'adam'), path.join(root, 'keras'), { recursive: true });
  const { runs } = JSON.parse(graphstep('runs', root, '--json', '--filter', 'learning_rate=0.01').stdout);
  assert.deepEqual(
    runs.map(({ name }) => name),
    ['keras', 'keras/train', 'keras/validation', 'lr_0.01'],
  );
});

test('a folder that is fitted again shows nothing of the first fit beside the second', () => {
  const [train, validation] = ['train', 'validation'].map((part) => readLineage(path.join(LOGS, 'twice', part)));
  assert.deepEqual(
    [train!.hyperparameters!.optimizer, train!.evaluationLineage!.metrics.epoch_loss, validation!.evaluationLineage],
    ['Adam', lastOf('twice/train', 'epoch_loss'), undefined],
  );
  const withoutSecond = (part: string) => {
    const folder = temporaryFolder();
    fs.cpSync(path.join(LOGS, 'twice'), folder, { recursive: true });
    const logs = fs.readdirSync(path.join(folder, part)).filter((name) => name.includes('tfevents'));
    fs.rmSync(path.join(folder, part, logs.sort().at(-1)!));
    const { hyperparameters, evaluationLineage } = readLineage(path.join(folder, 'train'));
    return [hyperparameters?.optimizer, evaluationLineage?.metrics.epoch_loss];
  };
  assert.deepEqual(withoutSecond('train'), ['Adam', undefined]);
  assert.deepEqual(withoutSecond('.'), [undefined, lastOf('twice/train', 'epoch_loss')]);
});

test('a log is followed as it grows, and a damaged record costs only itself', () => {
  const bytes = fs.readFileSync(fileIn('sgd/train'));
  const file = path.join(temporaryFolder(), 'events.out.tfevents.1.host');
  const run = new TrainingRun(path.dirname(file));
  for (let at = 0; at < bytes.length; at += 701) {
    fs.appendFileSync(file, bytes.subarray(at, at + 701));
    assert.deepEqual(run.update().problems, []);
  }
  const wanted = expected['sgd/train'].scalars.epoch_loss.map(([, value]) => Number(value));
  assert.deepEqual([...run.scalars('epoch_loss')[0]!.values], wanted);
  const record = recordOffsets(bytes).findLast((offset) => offset < bytes.lastIndexOf('epoch_loss'))!;
  flipByte(file, record + 14);
  const { scalars, problems } = readScalars(file);
  assert.deepEqual(
    problems.map(({ offset }) => offset),
    [record],
  );
  assert.deepEqual([...scalars.find(({ tag }) => tag === 'epoch_loss')!.values], wanted.slice(0, -1));
});

test('SYNTHETIC: tags of one length, in any order and at any step, keep their own points', () => {
  const point = fc.tuple(
    fc.constantFrom('a', 'b', 'c', 'ab'),
    fc.constantFrom(1, 127, 300, 2 ** 48, 2 ** 50),
    fc.float({ noNaN: true }),
  );
  const file = path.join(temporaryFolder(), 'events.out.tfevents.1.host');
  const property = fc.property(fc.array(point, { maxLength: 7 }), (drawn) => {
    let step = -1;
    const points = drawn.map(([tag, gap, value]) => ({ tag, step: (step += gap), value }));
    const time = Buffer.from('09000000000000f03f', 'hex');
    const records = points.map(({ tag, step, value }) =>
      framed(
        Buffer.concat([
          time,
          message([
            [2, step],
            [
              5,
              [
                [
                  1,
                  [
                    [1, tag],
                    [2, { float: value }],
                  ],
                ],
              ],
            ],
          ]),
        ]),
      ),
    );
    fs.writeFileSync(file, Buffer.concat(records));
    const wanted: Record<string, number[][]> = {};
    for (const { tag, step, value } of points) (wanted[tag] ??= []).push([step, value, 1]);
    assert.deepEqual(pointsIn(file), wanted);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
