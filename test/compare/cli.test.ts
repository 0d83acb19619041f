import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { CLI } from '../support/dap-client';
import { sampleFolder, unpackDump } from '../support/fixtures';

const graphstep = (...args: string[]) => spawnSync(process.execPath, [CLI, 'compare', ...args], { encoding: 'utf8' });
const source = (name: string) => sampleFolder(`compare/${name}`);
const unpack = (name: string) => unpackDump(`compare/${name}`, '2.10');
const base = unpack('base');

function compare(name: string, roots = ['--source-root', source(name), '--baseline-source-root', source('base')]) {
  const { status, stdout } = graphstep(base, unpack(name), '--json', ...roots);
  return { status, ...JSON.parse(stdout) };
}

function lineOf(name: string, text: string): number {
  const lines = fs.readFileSync(path.join(source(name), 'train.py'), 'utf8').split('\n');
  return lines.findIndex((line) => line.includes(text)) + 1;
}

const CHANGES = [
  ['constant', 0, 'computation', 'h * 0.6'],
  ['activation', 0, 'computation', 'ops.sigmoid(g)'],
  ['cast', 0, 'computation', 'astype(ms.float16)'],
  ['half', 0, 'dtype', 'g = self.fc2(h)'],
  ['width', 0, 'shape', '(g + h)[:1]'],
  ['weights', 0, 'weights', 'g = self.fc2(h)'],
  ['batch', 1, 'data', 'self.fc1(x)'],
] as const;

for (const [name, step, kind, text] of CHANGES) {
  test(`a changed ${name} is named at its line, and nothing that inherits it is`, () => {
    const { status, firstDivergence: found, otherDivergences, paired } = compare(name);
    assert.deepEqual([status, found.step, found.kind, found.line], [1, step, kind, lineOf(name, text)]);
    assert.equal(found.file, path.join(source(name), 'train.py'));
    assert.deepEqual(otherDivergences, []);
    assert.ok(paired > 40);
  });
}

for (const [name, step, , text] of CHANGES.slice(0, 3)) {
  test(`a changed ${name} is found when only the newer source is at hand, or none`, () => {
    for (const roots of [['--source-root', source(name)], []]) {
      const { firstDivergence: found } = compare(name, roots);
      assert.deepEqual([found.step, found.line], [step, lineOf(name, text)]);
    }
  });
}

test('renamed, merged and moved lines agree, with every value paired', () => {
  const { status, firstDivergence, unpaired, steps } = compare('tidied');
  assert.deepEqual([status, firstDivergence, unpaired, steps], [0, null, [], [0, 1, 2]]);
});

test('what only one run has is listed with its line', () => {
  const { unpaired } = compare('activation');
  const line = lineOf('activation', 'ops.sigmoid(g)');
  assert.deepEqual(
    unpaired.map((entry) => [entry.side, entry.op, entry.line]),
    [
      ['run', 'SigmoidGrad', line],
      ['baseline', 'TanhGrad', line],
    ],
  );
});

for (const name of ['reuse', 'transformer', 'detection', 'control_flow']) {
  test(`${name} agrees between MindSpore 2.0 and 2.10`, () => {
    const { status, stdout } = graphstep(
      unpackDump(name, '2.0'),
      unpackDump(name, '2.10'),
      '--source-root',
      sampleFolder(name),
      '--json',
    );
    const { firstDivergence, paired } = JSON.parse(stdout);
    assert.deepEqual([status, firstDivergence], [0, null]);
    assert.ok(paired > 50);
  });
}

test('a TensorFlow run agrees with itself, NaNs and loops included', () => {
  const [dump, root] = [unpackDump('tensorflow/control_flow', '2.19'), sampleFolder('tensorflow/control_flow')];
  const { status, stdout } = graphstep(dump, dump, '--source-root', root);
  assert.equal(status, 0);
  assert.match(stdout, /^The runs agree\.\n\d{3} values were compared in 4 steps/);
});

test('a wider tolerance lets a rounding to float16 pass', () => {
  assert.equal(graphstep(base, unpack('cast'), '--rtol', '1e-2', '--atol', '1e-3').status, 0);
  assert.equal(graphstep(base, base, '--rtol', 'loose').status, 2);
});

test('dumps with nothing in common are an error', () => {
  const { status, stderr, stdout } = graphstep(unpackDump('reuse', '2.10'), unpackDump('nan_log', '2.10'));
  assert.deepEqual([status, stdout], [2, '']);
  assert.match(stderr, /nothing in common/);
});

test('a value that cannot be read does not pass as agreeing', () => {
  const dump = unpack('base');
  const files = fs.readdirSync(dump, { recursive: true }).map((file) => path.join(dump, String(file)));
  for (const file of files.filter((name) => /\/2\/(Tanh|Mul|Add)[^/]*npy$/.test(name))) fs.truncateSync(file, 130);
  const { status, stderr } = graphstep(base, dump, '--source-root', source('base'));
  assert.equal(status, 2);
  assert.match(stderr, /Tanh.*cut off/);
});
