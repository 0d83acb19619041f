import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { UserError } from '../../analyzer/common/errors';
import { findDumps, openRun } from '../../analyzer/open';
import { unpackDump } from '../support/fixtures';
import { filesOf, replaceFile } from '../support/synthetic-dump';
import { temporaryFolder } from '../support/temporary-folder';
import { allResults, assertMissing, floatsOf, open, outputOf, runsOf } from './reading';

test('a folder without a dump is refused with its name and the cause', () => {
  const folder = temporaryFolder();
  const refuses = (target: string, cause: string) =>
    assert.throws(
      () => openRun(target),
      (error) => error instanceof UserError && error.message.includes(`${target}: ${cause}`),
    );
  refuses(folder, 'the folder is empty');
  refuses(path.join(folder, 'absent'), 'it does not exist');
  fs.writeFileSync(path.join(folder, 'train.py'), '');
  refuses(path.join(folder, 'train.py'), 'it is not a folder');
  fs.mkdirSync(path.join(folder, 'rank_0'));
  refuses(folder, 'no rank folder');
});

test('a parent opens its newest dump, past link loops and environments', () => {
  const parent = temporaryFolder();
  const [old, recent] = ['runs/b', 'runs/a', 'node_modules/c', 'env/d'].map((name) => {
    fs.cpSync(unpackDump('overflow_cast', '2.10'), path.join(parent, name), { recursive: true });
    return path.join(parent, name);
  });
  fs.writeFileSync(path.join(parent, 'env', 'pyvenv.cfg'), '');
  fs.symlinkSync(parent, path.join(parent, 'runs', 'loop'));
  fs.symlinkSync('self', path.join(parent, 'self'));
  const later = Date.now() / 1000 + 60;
  fs.utimesSync(path.join(recent, 'rank_0', 'Net', '0'), later, later);
  assert.deepEqual(findDumps(parent), [recent, old]);
  const run = openRun(parent);
  assert.deepEqual([run.root, run.otherDumps], [recent, [old]]);
});

test('a rank folder opens as that rank', () => {
  const dump = unpackDump('two_ranks', '2.10');
  const run = openRun(path.join(dump, 'rank_1'));
  assert.deepEqual([run.root, run.ranks.map(({ id }) => id)], [dump, [1]]);
});

test('the first value is read without listing other steps or ranks', (context) => {
  const dump = unpackDump('two_ranks', '2.10');
  const listings = context.mock.method(fs, 'readdirSync');
  const [run] = openRun(dump).ranks[0].step(1).calls[0].runs;
  assert.equal(outputOf(run, 'Div-op0').kind, 'stored');
  const folders = listings.mock.calls.map((call) => path.relative(dump, String(call.arguments[0])));
  assert.deepEqual(
    folders.filter((folder) => /rank_1|Net.0./.test(folder)),
    [path.join('rank_0', 'Net', '0', '1')],
  );
});

const DAMAGE: Record<string, (file: string) => void> = {
  'does not exist': (file) => fs.rmSync(file),
  'is empty': (file) => replaceFile(file, ''),
  'is cut off': (file) => replaceFile(file, fs.readFileSync(file).subarray(0, -3)),
};

for (const [cause, damage] of Object.entries(DAMAGE)) {
  test(`a graph file that ${cause} is reported, and its kernels still run in order`, () => {
    const dump = unpackDump('jit_layers', '2.10');
    const [file] = filesOf(dump, /graph_1\.pb$/);
    damage(file);
    const run = openRun(dump);
    const [energy, train] = runsOf(run, 1);
    assert.deepEqual(
      energy.launched().map(({ type }) => type),
      ['Mul', 'ReduceSum'],
    );
    const [squares, sum] = energy.launched().map((node) => floatsOf(energy.output({ node, slot: 0 })));
    assert.ok(Math.abs(squares.reduce((a, b) => a + b) - sum[0]) < 1e-4);
    assert.equal(outputOf(train, 'Tanh-op3').kind, 'stored');
    assert.deepEqual(
      run.problems.map((problem) => problem.file),
      [file],
    );
    assert.ok(run.problems[0].cause.includes(cause));
  });
}

const TENSOR_DAMAGE: typeof DAMAGE = {
  ...DAMAGE,
  'is cut off inside its header': (file) => replaceFile(file, fs.readFileSync(file).subarray(0, 20)),
  'is not a .npy file': (file) => replaceFile(file, 'some other content'),
};

for (const [cause, damage] of Object.entries(TENSOR_DAMAGE)) {
  test(`a tensor file that ${cause} is reported, and another file stands in if there is one`, () => {
    const dump = unpackDump('reuse', '2.10');
    damage(filesOf(dump, /Div\.Expand__Divs_Div-op0.*output/)[0]);
    damage(filesOf(dump, /Net_Tanh-op1.*output/)[0]);
    const run = openRun(dump);
    const [first] = runsOf(run, 0);
    assertMissing(outputOf(first, '_Divs/Div-op0'), new RegExp(`Div-op0.*npy cannot be read: it ${cause}`), true);
    assert.deepEqual(
      floatsOf(outputOf(first, 'Tanh-op1')),
      floatsOf(outputOf(runsOf(open('reuse'), 0)[0], 'Tanh-op1')),
    );
    assert.deepEqual(run.problems.map(({ file }) => /\w{3}-op\d/.exec(file)![0]).sort(), ['Div-op0', 'anh-op1']);
  });
}

test('mapping.csv cannot lead outside its folder', () => {
  const dump = unpackDump('long_names', '2.10');
  const [mapping] = filesOf(dump, /mapping\.csv$/);
  const outside = temporaryFolder();
  const lines = fs
    .readFileSync(mapping, 'utf8')
    .trim()
    .split('\n')
    .map((line) => {
      const [short, original] = line.split(',');
      fs.renameSync(path.join(path.dirname(mapping), short), path.join(outside, short));
      return `${path.relative(path.dirname(mapping), path.join(outside, short))},${original}\n`;
    });
  replaceFile(mapping, lines.join(''));
  const run = openRun(dump);
  const readings = runsOf(run, 0).flatMap((graphRun) =>
    graphRun.graph.nodes.map((node) => graphRun.output({ node, slot: 0 })),
  );
  assert.ok(readings.every((reading) => reading.kind !== 'stored' || reading.file.startsWith(dump)));
  assert.ok(run.problems.length > 0);
});

test('a graph with changed bytes opens or is reported, and never throws', () => {
  const dump = unpackDump('overflow_cast', '2.10');
  const [file] = filesOf(dump, /\.pb$/);
  const original = fs.readFileSync(file);
  let reported = 0;
  for (let position = 0; position < original.length; position += 29) {
    const bytes = Buffer.from(original);
    bytes[position] ^= 1 << (position % 8);
    replaceFile(file, bytes);
    const run = openRun(dump);
    assert.ok(allResults(run).size > 0 || run.problems.length > 0, `byte ${position}`);
    reported += Number(run.problems.length > 0);
  }
  assert.ok(reported > 0);
});
