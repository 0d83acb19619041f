/** Damaged, growing and hostile files. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { fuzz } from '../support/fuzz';
import { readPrints } from '../../analyzer/formats/summary/prints';
import { maskedChecksum } from '../../analyzer/formats/common/record-file';
import { TrainingRun } from '../../analyzer/summary/training-run';
import { findRuns, readLineage, readScalars } from '../../library';
import { temporaryFolder } from '../support/temporary-folder';
import {
  type Fields,
  framed,
  logIn,
  message,
  real,
  recordOffsets,
  scalarRecord,
  serving,
  valueRecord,
  writeLog,
} from './support';

const FUZZ = fuzz(100);
const folder = temporaryFolder();
const stepsOf = (run: TrainingRun) => run.scalars('loss').map(({ steps }) => [...steps]);
const RECORDS = [1, 2, 3, 4, 5].map((step) => scalarRecord(step, step / 2));
const WHOLE = Buffer.concat(RECORDS);
const SIZE = RECORDS[0].length;

test('any one wrong byte costs only its record, which is reported with its file and offset', () => {
  for (let at = 0; at < WHOLE.length; at++) {
    const bytes = Buffer.from(WHOLE);
    bytes[at] ^= 1 << (at % 8);
    const file = writeLog([bytes], { folder });
    const { scalars, problems } = readScalars(file);
    const hit = Math.floor(at / SIZE);
    assert.deepEqual([...scalars[0].steps], [1, 2, 3, 4, 5].toSpliced(hit, 1));
    assert.deepEqual(
      problems.map(({ file, offset }) => [file, offset]),
      [[file, hit * SIZE]],
    );
  }
});

test('a file that grows in any pieces is never damaged, and ends up whole', () => {
  const property = fc.property(fc.array(fc.nat(WHOLE.length), { maxLength: 8 }), (cuts) => {
    const file = writeLog([], { folder });
    const run = new TrainingRun(folder);
    let written = 0;
    for (const cut of [...cuts.sort((a, b) => a - b), WHOLE.length]) {
      fs.appendFileSync(file, WHOLE.subarray(written, (written = cut)));
      run.update('summary');
      assert.deepEqual(run.problems, []);
      assert.equal(stepsOf(run).flat().length, Math.floor(cut / SIZE));
      assert.equal(run.unfinished.length, Number(cut % SIZE > 0));
    }
  });
  fc.assert(property, FUZZ);
});

test('a file that is replaced or removed is forgotten', () => {
  const file = writeLog(RECORDS.slice(0, 2));
  const run = new TrainingRun(path.dirname(file)).update('summary');
  fs.writeFileSync(file, Buffer.concat(RECORDS.slice(2)));
  assert.deepEqual(stepsOf(run.update('summary')), [[3, 4, 5]]);
  fs.rmSync(file);
  assert.deepEqual(stepsOf(run.update('summary')), []);
});

test('a resumed run is one line, and a restarted one is two', () => {
  const own = temporaryFolder();
  writeLog(RECORDS.slice(0, 2), { folder: own, name: '9.0.host_MS' });
  writeLog(RECORDS.slice(2), { folder: own, name: '10.0.host_MS' });
  writeLog([RECORDS[2], RECORDS[1]], { folder: own, name: '11.0.host_MS' });
  assert.deepEqual(stepsOf(new TrainingRun(own).update('summary')), [
    [1, 2, 3, 4, 5],
    [2, 3],
  ]);
});

/** Real records with some bytes changed or cut off, and good checksums, so that they reach the decoders. */
function mutated(...files: string[]) {
  const payloads = files.flatMap((file) => {
    const bytes = fs.readFileSync(file);
    return recordOffsets(bytes).map((at) => bytes.subarray(at + 12, at + 12 + bytes.readUInt32LE(at)));
  });
  return fc.array(changed(fc.constantFrom(...payloads)).map(framed), { minLength: 1, maxLength: 6 });
}

function changed(original: fc.Arbitrary<Buffer>) {
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { maxLength: 4 });
  return fc.tuple(original, edits, fc.option(fc.nat(), { freq: 2 })).map(([whole, changes, cut]) => {
    const bytes = Buffer.from(whole);
    for (const [at, value] of changes) bytes[at % bytes.length] = value;
    return bytes.subarray(0, cut === null ? undefined : cut % bytes.length);
  });
}

test('no summary record keeps the others from being read, and every item gives data or a reason', async () => {
  const landscapes = fs.readdirSync(real('full/summary')).sort().at(-1)!;
  const records = mutated(logIn(real('2.10/manual'), '_MS'), real('full/summary', landscapes));
  const property = fc.asyncProperty(records, async (garbled) => {
    writeLog([...garbled, scalarRecord(7, 0.5, 'intact')], { folder });
    const ask = serving();
    const [{ tags }] = await ask('update', { folders: [folder] });
    for (const tag of tags.scalar) await ask('curves', { folders: [folder], tag, columns: 50, smoothing: 0.5 });
    for (const kind of ['histogram', 'image', 'tensor', 'landscape']) {
      for (const tag of tags[kind]) {
        const { data, error } = await ask('item', { folder, kind, tag });
        assert.ok(data?.kind === kind || /cannot be read: (it|the)/.test(error), error);
      }
    }
    const [intact] = await ask('curves', { folders: [folder], tag: 'intact', columns: 50, smoothing: 0 });
    assert.deepEqual([intact.steps, intact.values], [[7], [0.5]]);
  });
  await fc.assert(property, FUZZ);
});

test('no lineage record keeps the table or the pipeline from being made', async () => {
  const own = temporaryFolder();
  const intact = framed(
    message([
      [
        10,
        [
          [
            4,
            [
              [1, 'intact'],
              [2, 'yes'],
            ],
          ],
        ],
      ],
    ]),
  );
  const property = fc.asyncProperty(mutated(logIn(real('full/summary'), '_lineage')), async (garbled) => {
    writeLog([...garbled, intact], { folder: own, name: '1.0.host_lineage' });
    const ask = serving(own);
    const { table } = await ask('table', { runs: [{ name: 'run', folder: own }] });
    assert.equal(table.rows[0].cells[table.columns.indexOf('userDefined.intact')].text, 'yes');
    if (readLineage(own).datasetGraph) assert.equal((await ask('pipeline', { first: own })).status, 'same');
  });
  await fc.assert(property, FUZZ);
});

test('a changed Print file lists its values, or is refused by name', async () => {
  const file = path.join(temporaryFolder(), 'print.pb');
  const property = fc.asyncProperty(changed(fc.constant(fs.readFileSync(real('prints/print.pb')))), async (bytes) => {
    fs.writeFileSync(file, bytes);
    const reading = serving()('prints', { file, from: 0, count: 100 });
    if (bytes.length > 0 && bytes[0] !== 0x0a) return assert.rejects(reading, /ops.Print did not write it/);
    const { total, entries } = await reading;
    assert.equal(entries.length, total);
  });
  await fc.assert(property, FUZZ);
});

test('a Print file that is cut off keeps its whole values, and a scalar may have the size 0', () => {
  const file = path.join(temporaryFolder(), 'print.pb');
  const tensor = (content: Uint8Array): Fields[number] => [
    1,
    [
      [
        2,
        [
          [1, 0],
          [2, 'Uint8'],
          [3, content],
        ],
      ],
    ],
  ];
  fs.writeFileSync(
    file,
    message([tensor(Uint8Array.of(7)), tensor(Uint8Array.of()), [1, [[1, 'cut off']]]]).subarray(0, -2),
  );
  const { values, stop } = readPrints(file);
  assert.deepEqual(
    values.map(({ shape }: any) => shape),
    [[], [0]],
  );
  assert.match(stop!, /at offset \d+ is still being written/);
});

const lineageOf = (...events: Fields[]) =>
  readLineage(writeLog(events.map(message).map(framed), { name: '1.0.host_lineage' }));

test('lineage keeps a real zero, NaN metrics, nested values and any name', () => {
  const { trainLineage, evaluationLineage, userDefined } = lineageOf(
    [[6, [[3, [[2, { float: 0 }]]]]]],
    [[7, [[2, '{"a": NaN, "b": -Infinity, "NaN": "Infinity", "c": [1, 2]}']]]],
    [
      [
        10,
        [
          [
            1,
            [
              [
                2,
                [
                  [1, 'outer'],
                  [
                    2,
                    [
                      [
                        3,
                        [
                          [1, 'inner'],
                          [2, -3],
                        ],
                      ],
                    ],
                  ],
                ],
              ],
            ],
          ],
          [
            1,
            [
              [
                4,
                [
                  [1, '__proto__'],
                  [2, 'x'],
                ],
              ],
            ],
          ],
        ],
      ],
    ],
  );
  assert.deepEqual(trainLineage, { loss: 0 });
  assert.deepEqual(evaluationLineage, { metrics: { a: NaN, b: -Infinity, NaN: 'Infinity', c: [1, 2] } });
  assert.deepEqual(Object.entries(userDefined), [
    ['__proto__', 'x'],
    ['outer', { inner: -3 }],
  ]);
});

test('what is past a limit is refused, and the rest is kept', async () => {
  const deep = Array.from({ length: 200 }).reduce<Fields>((inner) => [[1, inner]], []);
  assert.match(lineageOf([[9, deep]]).problems[0].cause, /offset 0 .* cannot be decoded/);

  const header = framed(Buffer.alloc(0)).subarray(0, 12);
  header.writeUInt32LE(2 ** 28 + 1);
  header.writeUInt32LE(maskedChecksum(header.subarray(0, 8)), 8);
  const file = writeLog([header]);
  fs.truncateSync(file, 2 ** 28 + 17);
  fs.appendFileSync(file, WHOLE);
  const { scalars, problems } = readScalars(file);
  assert.deepEqual([scalars[0].steps.length, problems.length], [5, 1]);
  assert.match(problems[0].cause, /longer than 256 MiB/);

  const many = readScalars(writeLog(Array(150).fill(framed(Buffer.of(0xff))))).problems;
  assert.deepEqual([many.length, many.at(-1)!.cause], [101, '50 more records are left out']);

  const png = Buffer.concat([Buffer.from('\x89PNG', 'latin1'), Buffer.alloc(20, 0x10)]);
  const vast = path.dirname(writeLog([valueRecord(1, 'vast', [4, [[4, png]]])]));
  assert.match(
    (await serving(vast)('item', { folder: vast, kind: 'image', tag: 'vast' })).error,
    /over 64000000 pixels/,
  );
});

test('files that only have such a name are no run', () => {
  const own = temporaryFolder();
  for (const name of ['summary.1.json', '._events.out.events.summary.1.0.host_MS'])
    fs.writeFileSync(path.join(own, name), '{}');
  assert.deepEqual(findRuns(own), []);
  assert.throws(() => readLineage(real('2.10')), /holds several runs: lr_0.01, lr_0.1, manual/);
});
