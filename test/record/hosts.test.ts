/** Jobs that a real launcher starts on this machine, with Graphstep around them or with nothing but its recorder. */
import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';
import { describe, test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { assertClose } from '../adapter/replay';
import { mpirunPath, needs, pythonPath, tensorflowPythonPath } from '../support/requirements';
import { graphstep, project, record, start } from './support';

async function freePort(): Promise<number> {
  const server = net.createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as net.AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** On CPU, MindSpore's ranks find each other through a scheduler, whatever starts them. */
async function underMpirun(...args: string[]): Promise<string[]> {
  const cluster = ['MS_WORKER_NUM=2', 'MS_SCHED_HOST=127.0.0.1', `MS_SCHED_PORT=${await freePort()}`];
  const as = (role: string) => ['env', `MS_ROLE=${role}`, ...cluster, pythonPath(), 'ms_ranks.py', ...args];
  const flags = ['--allow-run-as-root', '--oversubscribe', '--bind-to', 'none'];
  return [mpirunPath(), ...flags, '-np', '1', ...as('MS_SCHED'), ':', '-np', '2', ...as('MS_WORKER')];
}

async function configured(python: string, ...flags: string[]) {
  const folder = project('test/record/rewind');
  const { status, stdout, stderr } = await graphstep(
    folder,
    'config',
    '--recorder',
    "bob's recorder",
    '--out',
    'out',
    ...flags,
  );
  assert.equal(status, 0, stderr);
  fs.writeFileSync(path.join(folder, 'variables'), stdout);
  const env = { PATH: [path.dirname(python), process.env.PATH].join(path.delimiter) };
  return {
    folder,
    launch: (...command: string[]) =>
      start(folder, 'sh', ['-c', '. ./variables && exec "$@"', 'sh', ...command], env).done,
    run: (command: string, ...rest: string[]) => graphstep(folder, command, 'out', ...rest),
    steps: () => openRun(path.join(folder, 'out')).ranks.map((rank) => rank.stepNumbers()),
  };
}

const ORIGIN = /^Origin: Log at ms_ranks\.py:24 \(step 20, rank 1/m;

// These jobs mostly wait for their scheduler.
describe('two ranks', { skip: needs('mpi').skip || needs('mindspore').skip, concurrency: true }, () => {
  test('under record and mpirun, rewind for a NaN that one alone has seen, though the other has evaluated', async () => {
    const folder = project('test/record/rewind');
    const command = await underMpirun('30', 'data', 'local', 'evaluate');
    const { status, stdout, stderr } = await record(folder, '--until-nan', '--', ...command);
    assert.equal(status, 1, stderr);
    assert.match(stdout, ORIGIN);
    assert.doesNotMatch(stdout + stderr, /other numbers|Every step/);
    // The three evaluations are steps too.
    const { ranks } = openRun(path.join(folder, 'out'));
    assert.deepEqual(
      ranks.map((rank) => rank.stepNumbers().slice(-3).join()),
      ['21,22,23', '18,19,20'],
    );
  });

  test('under mpirun and the recorder alone, rewind at a NaN and end', async () => {
    const { launch, run, steps } = await configured(pythonPath(), '--until-nan');
    const { status, stdout, stderr } = await launch(...(await underMpirun('30', 'data')));
    assert.equal(status, 1, stderr);
    assert.match(stderr, /Stopped after step 20, since a weight holds NaN/);
    assert.doesNotMatch(stdout, /step 21/);
    assert.deepEqual(
      steps().map((numbers) => numbers.slice(-3).join()),
      ['18,19,20', '18,19,20'],
    );
    const traced = await run('trace');
    assert.match(traced.stdout, ORIGIN);
    assert.doesNotMatch(traced.stdout + traced.stderr, /gap|other numbers/);
  });

  test('under msrun and the recorder alone, record the chosen steps with their variables', async () => {
    const { folder, launch, run, steps } = await configured(pythonPath(), '--steps', '1-2');
    const ranks = ['--worker_num=2', '--local_worker_num=2', `--master_port=${await freePort()}`, '--join=True'];
    await launch('msrun', ...ranks, '--log_dir=logs', 'ms_ranks.py', '4');
    assert.deepEqual(steps().map(String), ['1,2', '1,2']);
    const loss = /rank 1 step 2 (\S+)/.exec(fs.readFileSync(path.join(folder, 'logs/worker_1.log'), 'utf8'))![1]!;
    fs.rmSync(path.join(folder, 'ms_ranks.py'));
    assertClose(
      (await run('eval', '--at', 'ms_ranks.py:26', '--step', '2', '--rank', '1', 'loss')).stdout.trim(),
      loss,
    );
    const { recording } = openRun(path.join(folder, 'out'));
    assert.deepEqual([recording?.exitCode, recording?.steps], [0, 4]);
  });
});

test('the recorder alone rewinds Keras, and a second job stays out of its recording', needs('tensorflow'), async () => {
  const { launch, run, steps } = await configured(tensorflowPythonPath(), '--until-nan');
  assert.equal((await launch('python', 'tf_train.py', '5', 'late')).status, 1);
  assert.match((await run('trace')).stdout, /^Origin: Log at tf_train\.py:27 \(step 32[^]*epoch 4, training batch 3/m);
  const before = steps();
  const again = await launch('python', 'tf_loop.py', '3');
  assert.deepEqual([again.status, steps()], [0, before]);
  assert.match(again.stderr, /tf_loop\.py is not recorded: .* has this rank already/);
});

test('the recorder is not written among other files, nor for a folder that has some', async () => {
  const folder = project('test/record/rewind');
  const refusal = async (...flags: string[]) => (await graphstep(folder, 'config', ...flags)).stderr;
  assert.match(await refusal('--recorder', '.'), /it holds other files/);
  assert.match(await refusal('--recorder', 'new', '--out', '.'), /it is not empty/);
  assert.match(await refusal('--until-nan'), /need --recorder/);
});
