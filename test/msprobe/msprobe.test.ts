/** Dumps that real msprobe wrote on CPU. The true values are those of the eager runs. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { traceText } from '../../analyzer/watch/trace';
import { assertClose, eager } from '../adapter/replay';
import { graphstep } from '../record/support';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { filesOf } from '../support/synthetic-dump';
import { temporaryFolder } from '../support/temporary-folder';
import { assertReplayScore } from '../tools/score';
import { traceOf } from '../trace/support';

const NAN_LOG = 'msprobe/nan_log';
const sourcesOf = (name: string) => sampleFolder(name === 'nan_log' ? NAN_LOG : name);

/** The true values are rank 0's. */
function score(name: string, dump: string, least: number): string {
  const folder = path.join(temporaryFolder(), name);
  fs.cpSync(sourcesOf(name), folder, { recursive: true });
  execFileSync('tar', ['-czf', path.join(folder, 'dump-probed.tar.gz'), '--exclude=rank1', '-C', dump, '.']);
  return assertReplayScore(folder, 'probed', least);
}

const SCORES: [string, string, number][] = [
  ['nan_log', 'mix', 90],
  ['nan_log', 'L1', 85],
  ['nan_log', 'L0', 40],
  ['reuse', 'mix', 100],
  ['reuse', 'L0', 50],
  ['helpers', 'mix', 95],
  ['branches', 'mix', 80],
  ['detection', 'mix', 95],
  ['detection', 'L1', 85],
  ['mint_ops', 'mix', 100],
  ['recurrent', 'mix', 75],
  ['recurrent', 'L1', 50],
  ['residual', 'L0', 85],
];
for (const [name, level, least] of SCORES) {
  test(`${name} at level ${level} agrees with its eager run`, (t) => {
    t.diagnostic(score(name, unpackDump(`msprobe/${name}`, `tensor-${level}`), least));
  });
}

for (const variant of ['tensor-mix', 'tensor-L1', 'statistics-mix']) {
  test(`the origin in ${variant}`, async () => {
    const { origin } = await traceOf(NAN_LOG, variant);
    assert.deepEqual([origin?.rank, origin?.step, origin?.op, origin?.line], [1, 1, 'Log', 42]);
  });
}

test('where only cells were recorded, the trace says that it lacks the operator', async () => {
  assert.match(traceText(await traceOf(NAN_LOG, 'tensor-L0')), /No recorded operator made it[^]*may lie in that gap/);
});

const at = (dump: string, sample: string, line: number, expression: string) =>
  graphstep(dump, 'eval', '.', '--source-root', sampleFolder(sample), '--at', `train.py:${line}`, expression);

test('statistics answer what they can, and say how to get the rest', async () => {
  const dump = unpackDump(NAN_LOG, 'statistics-mix');
  assertClose((await at(dump, NAN_LOG, 38, 'h.mean()')).stdout, eager(NAN_LOG, 38, 'h').sum / 24);
  assert.match((await at(dump, NAN_LOG, 38, 'h[0]')).stderr, /"task": "tensor"/);
});

test('without stacks, the names of the cells lead to their lines', async () => {
  const dump = unpackDump('msprobe/reuse', 'tensor-L0');
  for (const file of filesOf(dump, /stack\.json$/)) fs.writeFileSync(file, '{}');
  score('reuse', dump, 40);
  assertClose((await at(dump, 'reuse', 17, 'h.sum()')).stdout, eager('reuse', 17, 'h').sum);
});

test('after a crash, the whole records and the files of the others are read', async () => {
  const dump = unpackDump(NAN_LOG, 'tensor-L1');
  const records = path.join(dump, 'step1/rank1/dump.json');
  const text = fs.readFileSync(records, 'utf8');
  // An archive does not keep the times of the files, which give the order of the calls that have no record.
  for (const [i, [name]] of [...text.matchAll(/[\w.]+\.npy/g)].entries()) {
    fs.utimesSync(path.join(dump, 'step1/rank1/dump_tensor_data', name), 1000 + i, 1000 + i);
  }
  fs.writeFileSync(records, text.slice(0, text.indexOf('Functional.concat.0.forward') + 99));
  const { origin } = await traceOf(NAN_LOG, 'tensor-L1', dump);
  assert.deepEqual([origin?.step, origin?.op, origin?.line], [1, 'Log', 42]);
  const run = openRun(dump);
  assert.equal(run.ranks[1].step(1).calls.length, 1);
  assert.deepEqual([...new Set(run.problems.map(({ file }) => file))], [records]);
  assert.match(run.problems[0].cause, /unfinished/);
});

test('a record cannot name a file outside its folder', () => {
  const dump = unpackDump(NAN_LOG, 'tensor-L0');
  const records = path.join(dump, 'step0/rank0/dump.json');
  fs.writeFileSync(records, fs.readFileSync(records, 'utf8').replaceAll('"data_name": "', '"data_name": "../../../'));
  const files = openRun(dump)
    .ranks[0].recordings(0)
    .map(({ file }) => path.dirname(file));
  assert.deepEqual([...new Set(files)], [path.join(dump, 'step0/rank0/dump_tensor_data')]);
});

const seriesIn = (dump: string, rank: number, step: number) =>
  openRun(dump)
    .ranks[rank].recordings(step)
    .map(({ file }) => path.basename(file));

test('every tensor file is read, also the gradients of a cell whose backward call has no record', () => {
  const dump = unpackDump('msprobe/branches', 'tensor-mix');
  const files = filesOf(path.join(dump, 'step1'), /\.npy$/).map((file) => path.basename(file));
  assert.ok(files.includes('Cell.gate.fc.Dense.parameters_grad.0.weight.npy'));
  assert.deepEqual(seriesIn(dump, 0, 1).sort(), files.sort());
  for (const file of filesOf(dump, /dump\.json$/)) fs.writeFileSync(file, '{"data": {}}');
  assert.deepEqual(seriesIn(dump, 0, 1).sort(), files);
});

const UNREAD: [string, (text: string) => string, RegExp][] = [
  ['that a crash left without records', () => '{"task": "statistics", "data": {}}', /holds no call/],
  ['with a record of an unknown kind', (text) => text.replace('log.0.forward', 'log.0.replayed'), /log.0.replayed/],
];
for (const [what, change, cause] of UNREAD) {
  test(`a step ${what} does not pass as clean`, async () => {
    const dump = unpackDump(NAN_LOG, 'statistics-mix');
    for (const later of ['step1', 'step2']) fs.rmSync(path.join(dump, later), { recursive: true });
    assert.equal((await graphstep(dump, 'trace', '.')).status, 0);
    const records = path.join(dump, 'step0/rank1/dump.json');
    fs.writeFileSync(records, change(fs.readFileSync(records, 'utf8')));
    const { status, stderr } = await graphstep(dump, 'trace', '.');
    assert.equal(status, 2);
    assert.match(stderr, cause);
  });
}

test("a process's folder beside rank0 is reported, and does not take its place", () => {
  const dump = unpackDump(NAN_LOG, 'tensor-mix');
  const stepsOf = () => openRun(dump).ranks.map((rank) => rank.stepNumbers().map((n) => rank.step(n).calls.length));
  const nodesOf = () => openRun(dump).ranks[0].step(0).calls[0].runs[0].graph.nodes.length;
  const before = [stepsOf(), nodesOf()];
  for (const step of fs.readdirSync(dump)) {
    const [own] = fs.readdirSync(path.join(dump, step));
    fs.renameSync(path.join(dump, step, own), path.join(dump, step, 'rank0'));
  }
  const other = path.join(unpackDump('msprobe/reuse', 'tensor-mix'), 'step0');
  fs.cpSync(path.join(other, fs.readdirSync(other)[0]), path.join(dump, 'step0/proc77'), { recursive: true });
  assert.deepEqual([stepsOf(), nodesOf()], before);
  assert.match(JSON.stringify(openRun(dump).problems), /proc77.*belongs to no rank/);
});

test('a dump from PyTorch is not labelled MindSpore. It is SYNTHETIC', async () => {
  const dump = unpackDump(NAN_LOG, 'tensor-mix');
  for (const file of filesOf(dump, /dump\.json$/)) {
    const text = fs.readFileSync(file, 'utf8');
    fs.writeFileSync(file, text.replaceAll('mindspore.Tensor', 'torch.Tensor').replace('"mindspore"', '"pytorch"'));
  }
  const { stdout } = await graphstep(dump, 'info', '.');
  assert.deepEqual([/PyTorch/.test(stdout), /MindSpore/.test(stdout)], [true, false]);
});

test("the largest float may be Ascend's overflow, and is not called clean. It is SYNTHETIC", async () => {
  const dump = unpackDump('msprobe/reuse', 'tensor-mix');
  assert.equal((await graphstep(dump, 'check', '.', '--watch', 'tensor_overflow')).status, 0);
  const file = filesOf(dump, /log.*forward\.output\.0\.npy$/i)[0];
  const bytes = fs.readFileSync(file);
  bytes.writeFloatLE(3.4028234e38, bytes.length - 4);
  fs.writeFileSync(file, bytes);
  for (const command of [['trace'], ['check', '--watch', 'tensor_overflow']]) {
    const { status, stdout, stderr } = await graphstep(dump, ...command, '.');
    assert.equal(status, 2);
    assert.match(stdout + stderr, /largest number of its type/);
  }
});

test("an infinity among float64's statistics may be a large number, and is no origin", async () => {
  const { status, stdout } = await graphstep(unpackDump('msprobe/large_float64', 'statistics-mix'), 'trace', '.');
  assert.equal(status, 2);
  assert.match(stdout, /square.*its infinity may be a finite value/);
});
