/** `graphstep check` and `graphstep export`. */
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { readWorkbook } from '../library/workbook';
import { CLI } from '../support/dap-client';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { needs, pythonPath } from '../support/requirements';
import { filesOf, replaceFile, splitNpy } from '../support/synthetic-dump';
import { temporaryFolder } from '../support/temporary-folder';
import { asSelectedStatistics } from './statistics-dump';

function on(sample: string, version = '2.10') {
  const dump = unpackDump(sample, version);
  const run = (command: string, ...args: string[]) =>
    spawnSync(process.execPath, [CLI, command, dump, '--source-root', sampleFolder(sample), ...args], {
      encoding: 'utf8',
    });
  const check = (...args: string[]) => {
    const { status, stdout } = run('check', '--json', ...args);
    return { status, ...JSON.parse(stdout) };
  };
  return { dump, run, check };
}

const nanLog = on('nan_log');

test('sound runs pass the recommended set', () => {
  for (const sample of ['reuse', 'control_flow', 'jit_layers', 'residual', 'recurrent', 'gan']) {
    const { status, hits, complete } = on(sample).check();
    assert.deepEqual([status, hits, complete], [0, [], true], sample);
  }
});

test('broken runs fail, with the origin as the first overflow', () => {
  const origins = {
    nan_log: [2, 0, 'forward', 19],
    nan_backward: [1, 0, 'backward', 17],
    overflow_cast: [3, 0, 'forward', 12],
    two_ranks: [1, 1, 'forward', 16],
  };
  for (const [sample, expected] of Object.entries(origins)) {
    const { status, hits } = on(sample).check();
    const { step, rank, pass, line, file } = hits.find(({ watchpoint }) => watchpoint === 'operator_overflow');
    assert.deepEqual([status, step, rank, pass, line], [1, ...expected], sample);
    assert.equal(file, path.join(sampleFolder(sample), 'train.py'));
    const steps = hits.map((hit) => hit.step);
    assert.deepEqual(steps, steps.toSorted());
  }
});

test('masked values and skipped steps are listed apart, and fail only on request', () => {
  const attention = on('attention');
  const { status, hits, harmless } = attention.check();
  assert.deepEqual([status, hits, harmless.map(({ line }) => line)], [0, [], [28, 28, 28]]);
  assert.equal(attention.run('check', '--fail-on-harmless').status, 1);
  const scaled = on('loss_scale').check();
  assert.deepEqual([scaled.status, scaled.hits, scaled.harmless.length > 0], [0, [], true]);
});

test('--watch replaces the set, and a hit shows its line, value, threshold and advice', () => {
  const watch = ['--watch', 'tensor_too_large(max_gt=100, op="BiasAdd")'];
  const { status, stdout } = nanLog.run('check', ...watch);
  assert.equal(status, 1);
  assert.match(stdout, /step 2, forward: \S*train\.py:17 \S+BiasAdd-op0: max 1879 > 100\n[^]*Advice: /);
  assert.equal(nanLog.run('check', ...watch, '--steps', '0-1').status, 0);
  assert.equal(nanLog.check(...watch, '--watch', 'recommended').watchpoints.length, 8);
});

test('what was not read is never clean', () => {
  const mishaps = {
    'cut off': (dump) => filesOf(dump, /[\\/]2[\\/]Softmax\./).forEach((file) => replaceFile(file, '\x93NUM')),
    'no file': (dump) => filesOf(dump, /[\\/]2[\\/]Softmax\./).forEach((file) => fs.rmSync(file)),
    'empty step': (dump) => filesOf(dump, /Net[\\/]0[\\/]2[\\/]/).forEach((file) => fs.rmSync(file)),
    'no tensors': (dump) => fs.rmSync(path.join(dump, 'rank_0/Net'), { recursive: true }),
    'broken graph': (dump) => filesOf(dump, /\.pb$/).forEach((file) => replaceFile(file, 'x')),
  };
  for (const [name, spoil] of Object.entries(mishaps)) {
    const { dump, run } = on('reuse', '2.10-outputs');
    spoil(dump);
    const { status, stdout, stderr } = run('check', '--watch', 'tensor_overflow');
    assert.equal(status, 2, name);
    assert.match(stdout, /^Could not tell/m, name);
    assert.notEqual(stderr, '', name);
  }
});

test('a synthetic statistics dump answers what its columns allow', () => {
  const { dump, run } = on('nan_log');
  asSelectedStatistics(dump);
  assert.deepEqual([run('check').status, run('check', '--steps', '0,1').status], [1, 0]);
  const { status, stderr } = run('check', '--watch', 'tensor_not_changed');
  assert.equal(status, 2);
  assert.match(stderr, /checked nothing: the dump lacks/);
});

test('mistakes exit with 2 and say why', () => {
  const npy = path.join(temporaryFolder(), 'x.npy');
  const mistakes: [string[], RegExp][] = [
    [['check', '--watch', 'nan'], /Names: /],
    [['check', '--watch', 'tensor_overflow(node="fc9")'], /no tensor matches/],
    [['check', '--watch', 'tensor_overflow(h)'], /only at a breakpoint/],
    [['check', '--steps', '7-9'], /no step from 7 to 9/],
    [['check', '--rank', '1'], /Rank 1 is not/],
    [['export', 'x.csv'], /must end in/],
    [['export', npy], /Choose the tensor/],
    [['export', npy, '--node', 'MatMul'], /could be any of \d+ nodes/],
    [['export', npy, '--node', 'Log-op0', '--slot', '1'], /no output 1/],
    [['export', npy, '--at', 'train.py:19', '--expression', 'self'], /not a tensor/],
    [['export', filesOf(nanLog.dump)[0], '--node', 'Log-op0'], /it is in the dump/],
  ];
  for (const [[command, ...args], message] of mistakes) {
    const { status, stderr } = nanLog.run(command, ...args);
    assert.equal(status, 2, args.join(' '));
    assert.match(stderr, message);
  }
  assert.ok(!fs.existsSync(npy));
});

test('export writes the workbook, and a tensor by its node or its variable', () => {
  const [workbook, npy] = ['new/graphs.xlsx', 'new/x.npy'].map((name) => path.join(temporaryFolder(), name));
  assert.equal(nanLog.run('export', workbook).status, 0);
  assert.ok(readWorkbook(workbook).sheets.operator.some(([label]) => label === 'Log_0'));
  const choices: [string[], RegExp][] = [
    [['--node', 'Log-op0'], /Log\..*output/],
    [['--node', 'Log-op0', '--input', '0'], /Log\..*input/],
    [['--node', 'fc1.weight'], /Parameter\.fc1.weight/],
    [['--at', 'train.py:20', '--expression', 'logp'], /Log\..*output/],
  ];
  for (const [args, name] of choices) {
    assert.equal(nanLog.run('export', npy, '--step', '1', ...args).status, 0, args.join(' '));
    const [source] = filesOf(nanLog.dump, new RegExp(`[\\\\/]1[\\\\/]${name.source}`));
    assert.deepEqual(splitNpy(npy).payload, splitNpy(source).payload, args.join(' '));
  }
});

test('NumPy loads an exported expression', needs('mindspore'), () => {
  const npy = path.join(temporaryFolder(), 'x.npy');
  nanLog.run('export', npy, '--step', '0', '--at', 'train.py:20', '--expression', 'logp.T[1:] * 2');
  const [source] = filesOf(nanLog.dump, /[\\/]0[\\/]Log\..*output/);
  const script = 'import sys, numpy as np; a, b = map(np.load, sys.argv[1:]); print(np.array_equal(a, b.T[1:] * 2))';
  assert.equal(execFileSync(pythonPath(), ['-c', script, npy, source], { encoding: 'utf8' }).trim(), 'True');
});
