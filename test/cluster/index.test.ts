/** `graphstep index` on a real dump of two ranks, in which rank 1 divides by zero in step 1. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { placesIn } from '../../analyzer/cluster/launcher';
import { assertClose, eager, replay } from '../adapter/replay';
import { graphstep, start } from '../record/support';
import { CLI } from '../support/dap-client';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { mpirunPath, needs } from '../support/requirements';
import { filesOf, replaceFile } from '../support/synthetic-dump';
import { temporaryFolder } from '../support/temporary-folder';

const twoRanks = () => unpackDump('two_ranks', '2.10');

async function index(dump: string, out = temporaryFolder(), task = 0, tasks = 1, launch: number | 'MPICH' = 0) {
  const mpich = { PMI_RANK: `${task}`, PMI_SIZE: `${tasks}`, MPI_LOCALRANKID: `${task}`, MPI_LOCALNRANKS: `${tasks}` };
  const slurm = {
    SLURM_PROCID: `${task}`,
    SLURM_STEP_NUM_TASKS: `${tasks}`,
    SLURM_JOB_ID: '7',
    SLURM_STEP_ID: `${launch}`,
  };
  const env = launch === 'MPICH' ? mpich : slurm;
  const done = await start('.', process.execPath, [CLI, 'index', dump, '--out', out, '--json'], env).done;
  return { out, ...done, ...(done.stdout && JSON.parse(done.stdout)) };
}

async function findings(folder: string, sample = 'two_ranks') {
  const run = async (...args: string[]) => {
    const { status, stdout } = await graphstep('.', ...args, folder, '--json', '--source-root', sampleFolder(sample));
    return { status, ...JSON.parse(stdout), root: undefined };
  };
  return { check: await run('check'), trace: await run('trace') };
}

const placesOf = ({ check, trace }: any) =>
  [trace.origin, ...trace.chain, ...check.hits].map(({ rank, step, line, op, watchpoint }) => [
    rank,
    step,
    line,
    op,
    watchpoint,
  ]);

test('an index holds no tensor, and leads to the same places as its dump', async () => {
  const dump = twoRanks();
  const { out, status } = await index(dump);
  assert.deepEqual([status, filesOf(out)], [0, []]);
  const found = await findings(out);
  assert.deepEqual(placesOf(found), placesOf(await findings(dump)));
  assert.deepEqual([found.trace.origin.rank, found.trace.origin.step, found.trace.origin.line], [1, 1, 16]);
});

async function checked(folder: string, watchpoints: string[]) {
  const flags = watchpoints.flatMap((watchpoint) => ['--watch', watchpoint]);
  const { status, stdout } = await graphstep('.', 'check', folder, '--json', ...flags);
  return { status, ...JSON.parse(stdout), root: undefined };
}

for (const [sample, version] of [
  ['reuse', '2.10'],
  ['reuse', '2.0'],
  ['residual', '2.10'],
  ['gan', '2.10'],
  ['nan_log', '2.10'],
]) {
  test(`the index of ${sample} ${version} answers the checks of weights and activations as its dump does`, async () => {
    const dump = unpackDump(sample, version);
    const watch = [
      'recommended',
      'weight_change_too_large(1e-3)',
      'weight_change_too_small(0.01)',
      'weight_not_changed',
    ];
    const expected = await checked(dump, watch);
    assert(expected.hits.some(({ watchpoint }: any) => watchpoint.startsWith('weight_change')));
    assert.deepEqual(await checked((await index(dump)).out, watch), expected);
  });
}

test('--watch adds a range or a change to an index, and without it they are not answered', async () => {
  const dump = unpackDump('reuse', '2.10');
  const { out } = await index(dump);
  for (const watchpoint of [
    'tensor_range(range_start_inclusive=-0.5, range_end_inclusive=0.5, range_percentage_gt=60, op="MatMul")',
    'tensor_change_too_large(0.5, op="MatMul")',
  ]) {
    assert.equal((await checked(out, [watchpoint])).status, 2);
    await graphstep('.', 'index', dump, '--out', out, '--watch', watchpoint);
    const expected = await checked(dump, [watchpoint]);
    assert.equal(expected.status, 1);
    assert.deepEqual(await checked(out, [watchpoint]), expected);
  }
});

test('a damaged file of measurements is not clean', async () => {
  const { out } = await index(unpackDump('reuse', '2.10'));
  const [file] = filesOf(out, /1\.json\.gz$/);
  replaceFile(file, fs.readFileSync(file).subarray(0, 30));
  const { status, problems } = await checked(out, ['recommended']);
  assert.deepEqual([status, problems[0].file], [2, file]);
});

test('the editor replays an index', async (t) => {
  const { out } = await index(unpackDump('reuse', '2.10'));
  const { client, stop } = await replay(t, 'reuse', [54], { dump: out });
  assertClose(await client.evaluate('p.mean()', stop.frameId), eager('reuse', 54, 'p').sum / 12);
});

test('any number of tasks covers each step once', async () => {
  const dump = twoRanks();
  for (const tasks of [2, 3, 5]) {
    const out = temporaryFolder();
    const shares = await Promise.all(Array.from({ length: tasks }, (_, task) => index(dump, out, task, tasks)));
    assert.deepEqual(
      [shares.reduce((sum, share) => sum + share.indexed, 0), filesOf(out, /\.csv\.gz$/).length],
      [6, 6],
    );
  }
});

test('a missing share is unchecked, and a rerun does only what is left', async () => {
  const dump = twoRanks();
  const { out } = await index(dump, undefined, 0, 2);
  const partial = await graphstep('.', 'check', out, '--steps', '0');
  assert.equal(partial.status, 2);
  assert.match(partial.stderr, /task 1 left nothing, so its share is unchecked/);
  const again = await Promise.all([0, 1].map((task) => index(dump, out, task, 2)));
  assert.deepEqual(
    again.map(({ indexed, resumed }) => [indexed, resumed]),
    [
      [0, 3],
      [3, 0],
    ],
  );
  assert.equal((await graphstep('.', 'check', out, '--steps', '0')).status, 0);
});

test('a host that misses a later launch leaves the newer steps unchecked', async () => {
  const [dump, out, aside] = [twoRanks(), temporaryFolder(), temporaryFolder()];
  const lastSteps = [0, 1].map((rank) => [path.join(dump, `rank_${rank}/Net/0/2`), path.join(aside, `${rank}`)]);
  for (const [step, away] of lastSteps) fs.renameSync(step, away);
  await Promise.all([0, 1].map((task) => index(dump, out, task, 2, 0)));
  for (const [step, away] of lastSteps) fs.renameSync(away, step);
  await index(dump, out, 0, 2, 1);
  const partial = await graphstep('.', 'check', out, '--steps', '0');
  assert.equal(partial.status, 2);
  assert.match(partial.stderr, /task 1 last ran when the dump ended at step 1, so its share is unchecked/);
  await index(dump, out, 1, 2, 2);
  assert.equal((await graphstep('.', 'check', out, '--steps', '0')).status, 0);
});

test('so it does under MPICH, which names no launch, but not where one rank only ended earlier', async () => {
  const [dump, out] = [twoRanks(), temporaryFolder()];
  const check = () => graphstep('.', 'check', out, '--steps', '0');
  fs.rmSync(path.join(dump, 'rank_1/Net/0/2'), { recursive: true });
  for (const task of [1, 0]) await index(dump, out, task, 2, 'MPICH');
  assert.equal((await check()).status, 0);
  const last = 'rank_0/Net/0/2';
  fs.cpSync(path.join(dump, last), path.join(dump, 'rank_0/Net/0/3'), { recursive: true, preserveTimestamps: true });
  await index(dump, out, 0, 2, 'MPICH');
  assert.match((await check()).stderr, /task 1 last ran when the dump ended at step 1/);
  await index(dump, out, 1, 2, 'MPICH');
  assert.equal((await check()).status, 0);
});

test('a changed step is read again, and its damage stays with the index', async () => {
  const dump = unpackDump('reuse', '2.10');
  const { out } = await index(dump);
  const [file] = filesOf(dump, /0\/1\/Log.*output/);
  replaceFile(file, '');
  // The first rerun also measures the next step's changes again.
  for (const steps of [2, 1]) {
    const { status, indexed } = await index(dump, out);
    assert.deepEqual([status, indexed], [2, steps]);
  }
  const { check, trace } = await findings(out, 'reuse');
  assert.deepEqual([check.status, trace.status, check.problems[0].file], [2, 2, file]);
});

test('it writes only into an empty folder or the index of the same dump', async () => {
  const dump = twoRanks();
  assert.match((await index(dump, path.join(dump, 'index'))).stderr, /inside the dump/);
  assert.match((await index(dump, twoRanks())).stderr, /neither empty nor an index/);
  assert.match((await index(dump, (await index(twoRanks())).out)).stderr, /it is the index of/);
  assert.match((await index(unpackDump('tensorflow/nan_loss', '2.19'))).stderr, /Only MindSpore's own dumps/);
});

test("Slurm's short list gives the number of tasks on this host", () => {
  const env = {
    SLURM_PROCID: '7',
    SLURM_STEP_NUM_TASKS: '9',
    SLURM_LOCALID: '1',
    SLURM_STEP_TASKS_PER_NODE: '2(x3),3',
  };
  assert.deepEqual(placesIn({ ...env, SLURM_NODEID: '3' }), {
    all: { task: 7, tasks: 9 },
    onHost: { task: 1, tasks: 3 },
  });
  assert.deepEqual(placesIn({ SLURM_PROCID: '0', SLURM_NTASKS: '8' }).all, { task: 0, tasks: 1 });
});

test('an index of format 1 opens', async () => {
  const folder = temporaryFolder();
  execFileSync('tar', ['-xzf', 'test/fixtures/recordings/index-1.tar.gz', '-C', folder]);
  const { check, trace } = await findings(folder);
  assert.deepEqual([check.problems, trace.origin.rank, trace.origin.step, trace.origin.line], [[], 1, 1, 16]);
});

test('so do its measurements', async () => {
  const folder = temporaryFolder();
  execFileSync('tar', ['-xzf', 'test/fixtures/recordings/index-1-measurements.tar.gz', '-C', folder]);
  const range = 'tensor_range(range_start_inclusive=0, range_end_inclusive=1, range_percentage_gt=99, op="Softmax")';
  const found = async (dump: string) =>
    (await checked(dump, [range, 'weight_change_too_large(0.01)'])).hits.map(({ step, node, detail }: any) => [
      step,
      node,
      detail,
    ]);
  const expected = await found(unpackDump('nan_log', '2.10'));
  assert.match(expected.join(), /percentage in.*update ratio/);
  assert.deepEqual(await found(folder), expected);
});

describe('real Open MPI on two hosts', needs('mpi'), () => {
  async function onTwoHosts(folders: string[], ...flags: string[]) {
    const [disk, out] = [temporaryFolder(), temporaryFolder()];
    const hosts = ['--map-root-user', '--net', '--mount', '--uts', 'bash', 'test/cluster/two-hosts.sh', mpirunPath()];
    const command = [process.execPath, CLI, 'index', disk, '--out', out, ...flags];
    const { status, stdout, stderr } = await start('.', 'unshare', [...hosts, disk, ...folders, ...command]).done;
    assert.equal(status, 0, stderr);
    assert.equal(stdout.match(/^Task \d of 4: [12] steps indexed/gm)?.length, 4, stdout);
    return findings(out);
  }

  test('sharing one folder gives what a single process does', async () => {
    const dump = twoRanks();
    assert.deepEqual(await onTwoHosts([dump, dump]), await findings((await index(dump)).out));
  });

  test('so does a rank on the disk of each', async () => {
    const folders = [twoRanks(), twoRanks()];
    folders.forEach((folder, rank) => fs.rmSync(path.join(folder, `rank_${1 - rank}`), { recursive: true }));
    assert.deepEqual(await onTwoHosts(folders, '--local'), await findings((await index(twoRanks())).out));
  });
});
