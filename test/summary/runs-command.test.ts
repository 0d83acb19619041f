import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { parse } from 'csv-parse/sync';
import { filterRows, sortRows } from '../../analyzer/common/table';
import { temporaryFolder } from '../support/temporary-folder';
import { copyOf, expectedOf, flipByte, graphstep, logIn, real, recordOffsets } from './support';

const expected = expectedOf('2.10');

test('--json gives each run with its lineage and scalars', () => {
  const { status, stdout } = graphstep('runs', real('2.10'), '--json', '--sort', 'accuracy', '--descending');
  const { runs, differing, problems } = JSON.parse(stdout);
  assert.deepEqual([status, problems, runs.map(({ name }: any) => name)], [0, [], ['lr_0.1', 'lr_0.01', 'manual']]);
  assert.deepEqual(runs[0].evaluationLineage.metrics, expected['lr_0.1'].metrics);
  assert.equal(runs[0].scalars[0].lastValue, expected['lr_0.1'].steps.at(-1).loss);
  assert.deepEqual(
    [runs[2].trainLineage, runs[2].scalars.find(({ tag }: any) => tag === 'nan').lastValue],
    [null, 'nan'],
  );
  assert.deepEqual(differing, ['learningRate', 'loss', 'metrics.accuracy', 'checkpoint', 'checkpointSize']);
});

test('--filter and --diff leave what differs between the chosen runs', () => {
  const lines = graphstep('runs', real('2.10'), '--filter', 'momentum', '--diff').stdout.trimEnd().split('\n');
  assert.deepEqual(lines[0].split(/ +/), [
    'run',
    'learningRate',
    'loss',
    'metrics.accuracy',
    'checkpoint',
    'checkpointSize',
  ]);
  assert.deepEqual(lines[1].split(/ +/), ['lr_0.01', '0.01', '1.2371048', '0.25']);
});

test('a space after an operator joins the next word only if the column could hold it', () => {
  const cell = (text: string) => (text ? { text, ...(Number(text) && { number: Number(text) }) } : null);
  const rows = ['a,Momentum,0.5,2', 'b,Adam,0.25,3', 'c,Momentum,,2'].map((row) => row.split(','));
  const columns = ['run', 'optimizer', 'metrics.accuracy', 'epochs'];
  const table = { columns, rows: rows.map((row) => ({ folder: row[0]!, cells: row.map(cell) })) };
  const expected = {
    'accuracy!= momentum': 'a',
    'accuracy != momentum': 'a',
    'accuracy= momentum': 'c',
    'accuracy!= epochs=3': 'b',
    'accuracy!= epochs > 2': 'b',
    'optimizer!= 0.25': 'b',
    'optimizer= adam': 'b',
    'optimizer != "S G D"': 'abc',
    'epochs!= 2': 'b',
    'accuracy >= 0.3 epochs <3': 'a',
  };
  for (const [filter, kept] of Object.entries(expected)) {
    assert.equal(
      filterRows(table, filter)
        .map(({ folder }) => folder)
        .join(''),
      kept,
      filter,
    );
  }
});

test('a folder that is trained again never shows the old accuracy beside the new settings', () => {
  const folder = copyOf('2.10/lr_0.01');
  const [training] = fs
    .readdirSync(real('2.10/lr_0.1'))
    .filter((name) => name.endsWith('_lineage'))
    .sort();
  const bytes = fs.readFileSync(real('2.10/lr_0.1', training!));
  const lineageAfter = (length: number) => {
    fs.writeFileSync(
      path.join(folder, 'events.out.events.summary.9999999999.0.host_lineage'),
      bytes.subarray(0, length),
    );
    const [{ trainLineage, evaluationLineage }] = JSON.parse(graphstep('runs', folder, '--json').stdout).runs;
    return [trainLineage?.learningRate, evaluationLineage?.metrics.accuracy];
  };
  assert.deepEqual(lineageAfter(0), [0.01, 0.25]);
  assert.deepEqual(lineageAfter(recordOffsets(bytes).at(-1)!), [undefined, undefined]);
  assert.deepEqual(lineageAfter(bytes.length), [0.1, undefined]);
});

test('in CSV a missing field is blank, a real zero is 0, and a formula is text', () => {
  const root = temporaryFolder();
  fs.cpSync(real('full/summary'), path.join(root, '@home'), { recursive: true });
  fs.cpSync(real('2.10/lr_0.01'), path.join(root, 'plain'), { recursive: true });
  const rows = parse<any>(graphstep('runs', root, '--csv').stdout, { columns: true });
  assert.deepEqual(
    rows.map((row) => [
      row.run,
      row['userDefined.note'],
      row['userDefined.warmup'],
      row['metrics.accuracy'],
      row.checkpointSize,
    ]),
    [
      ["'@home", "'=1+1 <b>bold</b>", '0', '', ''],
      ['plain', 'größe', '', '0.25', ''],
    ],
  );
});

test('a bad record is named and the rest is printed, but an unfinished one is no damage', () => {
  const root = copyOf('2.10');
  const file = logIn(path.join(root, 'lr_0.1'), '_MS');
  const offsets = recordOffsets(fs.readFileSync(file));
  fs.truncateSync(file, offsets.at(-1)! + 20);
  assert.equal(graphstep('runs', root).status, 0);
  flipByte(file, offsets[3] + 20);
  const { status, stdout, stderr } = graphstep('runs', root);
  assert.equal(status, 2);
  assert.ok(stderr.includes(`${file}: the record at offset ${offsets[3]} is left out`), stderr);
  assert.match(stdout, /lr_0.1 +Net +Momentum/);
});

test('a folder without runs, and an unknown column, are errors', () => {
  const outcomes = [graphstep('runs', temporaryFolder()), graphstep('runs', real('2.10'), '--sort', 'speed')];
  assert.deepEqual(
    outcomes.map(({ status }) => status),
    [2, 2],
  );
  assert.match(outcomes[0].stderr, /No summary, lineage or event file/);
  assert.match(outcomes[1].stderr, /There is no column speed/);
});

test('a blank sorts last and meets no bound', () => {
  const losses = {
    a: { text: '10', number: 10 },
    b: null,
    c: { text: 'nan' },
    d: { text: '9', number: 9 },
    e: { text: 'inf' },
  };
  const rows = Object.entries(losses).map(([folder, cell]) => ({ folder, cells: [{ text: `run ${folder}` }, cell] }));
  const names = (chosen: readonly { folder: string }[]) => chosen.map(({ folder }) => folder).join('');
  assert.deepEqual(
    [false, true].map((descending) => names(sortRows(rows, 1, descending))),
    ['daecb', 'eadcb'],
  );
  const filters = ['loss < 10', 'loss>=10', 'loss=nan', 'loss=', 'loss!=9', '"run a"', 'run="run d" loss=9.0'];
  assert.deepEqual(
    filters.map((filter) => names(filterRows({ columns: ['run', 'loss'], rows }, filter))),
    ['d', 'ae', 'c', 'b', 'abce', 'a', 'd'],
  );
});
