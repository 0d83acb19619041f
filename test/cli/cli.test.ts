import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { assertClose, eager, scriptOf, temporaryFolder, truthOf } from '../adapter/replay';
import { CLI } from '../support/dap-client';
import { sampleFolder, unpackDump } from '../support/fixtures';

const graphstep = (...args: string[]) => spawnSync(process.execPath, [CLI, ...args], { encoding: 'utf8' });

/** Runs commands on one unpacked fixture. */
function on(sample: string, version = '2.10-debug') {
  const dump = unpackDump(sample, version);
  const run = (command: string, ...args: string[]) =>
    graphstep(command, dump, '--source-root', sampleFolder(sample), ...args);
  return { dump, run };
}

const nanLog = on('nan_log');

test('--version and --help succeed, and bad usage exits with 2', () => {
  assert.equal(graphstep('--version').stdout.trim(), JSON.parse(fs.readFileSync('package.json', 'utf8')).version);
  assert.equal(graphstep('--help').status, 0);
  for (const args of [[], ['frobnicate'], ['info'], ['eval', '.', 'x'], ['eval', '.', '--at', 'a.py', 'x']]) {
    const { status, stdout, stderr } = graphstep(...args);
    assert.deepEqual([status, stdout, stderr.length > 0], [2, '', true]);
  }
});

test('info lists ranks, steps and sources', () => {
  const { dump, run } = on('two_ranks', '2.10');
  fs.rmSync(path.join(dump, 'rank_1/Net/0/1'), { recursive: true });
  const { status, stdout } = run('info');
  assert.equal(status, 0);
  assert.match(stdout, /Rank 0: steps 0-2\n[^]*Rank 1: steps 0, 2\n/);
  const info = JSON.parse(run('info', '--json').stdout);
  assert.deepEqual(
    info.ranks.map(({ steps }) => steps),
    [
      [0, 1, 2],
      [0, 2],
    ],
  );
  assert.deepEqual(info.sources, [
    { recordedPath: '/home/user/project/two_ranks/train.py', localPath: scriptOf('two_ranks'), changedLines: [] },
  ]);
});

test('info names what it could not read, and exits with 2', (t) => {
  const empty = graphstep('info', temporaryFolder(t));
  assert.equal(empty.status, 2);
  assert.match(empty.stderr, /^graphstep: .*empty\.\n$/);

  const { dump, run } = on('nan_log');
  fs.rmSync(path.join(dump, 'rank_0/graphs/ms_output_trace_code_graph_0.pb'));
  const { status, stdout, stderr } = run('info');
  assert.equal(status, 2);
  assert.match(stdout, /steps 0-3/);
  assert.match(stderr, /ms_output_trace_code_graph_0\.pb/);
});

test('eval sees the variables before the line, and those that the line first assigns', () => {
  const { run } = on('reuse');
  const at = (place: string, ...args: string[]) => run('eval', '--at', place, '--step', '1', ...args);
  assertClose(at('train.py:34', 'z.sum()').stdout, eager('reuse', 34, 'z', 1).sum);
  assertClose(at(`${scriptOf('reuse')}:33`, 'z.sum()').stdout, eager('reuse', 34, 'z', 1).sum);
  assertClose(at('train.py:17', '--visit', '2', 'h.sum()').stdout, eager('reuse', 17, 'h', 3).sum);
  assert.match(at('train.py:17', 'h.shape').stderr, /ran 2 times.*--visit/);
});

test('eval prints JSON, with NaN and Inf as strings', () => {
  const { text, value, step } = JSON.parse(
    nanLog.run('eval', '--at', 'train.py:20', '--step', '2', '--json', 'logp').stdout,
  );
  assert.deepEqual([step, value.dtype, value.shape, value.elements.length], [2, 'float32', [5, 3], 15]);
  assert.equal(value.elements.filter((element) => element === '-inf').length, value.negativeInfCount);
  assert.match(text, /[1-9]\d* -Inf/);
});

test('eval takes a rank', () => {
  const { run } = on('two_ranks', '2.10');
  const last = (rank: string) => run('eval', '--at', 'train.py:17', '--step', '1', '--rank', rank, 'share[-1]').stdout;
  assertClose(last('0'), 1 / 3);
  assert.equal(last('1'), 'inf\n');
});

test('eval says why it cannot answer, and exits with 2', () => {
  const refusals: [string[], RegExp][] = [
    [['--at', 'train.py:20', '--step', '9', 'x'], /Step 9 .*not in the dump/],
    [['--at', 'train.py:20', '--rank', '1', 'x'], /Rank 1 is not in the dump/],
    [['--at', 'train.py:20', '--visit', '2', 'x'], /ran once/],
    [['--at', 'train.py:12', 'x'], /Cannot stop at train\.py:12/],
    [['--at', 'other.py:20', 'x'], /Cannot stop at other\.py:20/],
    [['--at', 'train.py:17', 'probs'], /probs is not defined/],
  ];
  for (const [args, message] of refusals) {
    const { status, stdout, stderr } = nanLog.run('eval', ...args);
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, message);
  }
});

test('walk shows the first step with a NaN or Inf', () => {
  const { status, stdout } = nanLog.run('walk');
  assert.equal(status, 0);
  assert.match(stdout, /^Step 2, /);
  assert.match(stdout, /train\.py:19 +logp = ops\.log\(probs\)\n +logp: float32 \(5, 3\) \d+ -Inf/);
  assert.match(stdout, /first NaN or Inf .* `logp`, at train\.py:19/);
});

test("walk shows the first step of a healthy run, with the eager run's lines and values", () => {
  const { step, lines } = JSON.parse(on('reuse').run('walk', '--json').stdout);
  const truth = truthOf('reuse');
  assert.equal(step, 0);
  assert.deepEqual(
    lines.map(({ line }) => line),
    truth.slice(0, truth.length / 3).map(({ line }) => line),
  );
  const split = lines.find(({ line }) => line === 36).values;
  assert.deepEqual(
    split.map(({ name }) => name),
    ['a', 'b'],
  );
  assertClose(split[1].value.mean * 16, eager('reuse', 37, 'b').sum);
});
