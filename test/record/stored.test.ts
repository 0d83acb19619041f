/** A recording that an earlier release made, on another machine, must replay for ever. Never record it again. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { assertClose } from '../adapter/replay';
import { temporaryFolder } from '../support/temporary-folder';
import { graphstep } from './support';

const FIXTURE = 'test/fixtures/recordings/format-1';
const LAYERS = '/home/user/project/layers.py';

function unpack(edit: (manifest: any) => string = JSON.stringify): string {
  const folder = temporaryFolder();
  execFileSync('tar', ['-xzf', `${FIXTURE}.tar.gz`, '-C', folder]);
  const file = path.join(folder, 'graphstep-recording.json');
  fs.writeFileSync(file, edit(JSON.parse(fs.readFileSync(file, 'utf8'))));
  return folder;
}

test('format 1 gives its notes, and replays from its own sources, tensors and statistics', async () => {
  const folder = unpack();
  const { version, device, recording, ranks, problems } = openRun(folder);
  assert.deepEqual([version, device, recording!.mode, recording!.os], ['2.10.0', 'CPU', 'graph', 'Linux x86_64']);
  assert.deepEqual([ranks[0]!.stepNumbers(), problems], [[0, 1, 2, 3, 4, 5, 6, 7], []]);
  const printed = fs.readFileSync(`${FIXTURE}.printed.txt`, 'utf8').split('\n');
  const at = (step: number, expression: string) =>
    graphstep(folder, 'eval', '.', '--at', 'layers.py:18', '--step', `${step}`, expression);
  for (const step of [1, 7]) assertClose((await at(step, 'second.max()')).stdout, printed[step]!);
  assert.match((await at(1, 'second[0, 0]')).stderr, /statistics/);
});

test('a manifest saved with a byte-order mark, or with fields of a later release, is read', () => {
  const run = openRun(unpack((manifest) => `\uFEFF${JSON.stringify({ ...manifest, later: true })}\r\n`));
  assert.deepEqual([run.sourceCopies!.size, run.problems], [2, []]);
});

const DAMAGE: [string, (manifest: any) => string, RegExp][] = [
  ['a later format', (m) => JSON.stringify({ ...m, formatVersion: 3 }), /format version 3.*newer Graphstep/],
  ['cut-off text', (m) => JSON.stringify(m).slice(0, 40), /JSON/],
  ['a field of the wrong type', (m) => JSON.stringify({ ...m, sources: 3 }), /not the manifest/],
  ['a copy outside', (m) => JSON.stringify({ ...m, sources: { [LAYERS]: path.resolve('LICENSE') } }), /outside/],
];
for (const [name, edit, cause] of DAMAGE) {
  test(`a manifest with ${name} is reported, and the dump still opens`, () => {
    const run = openRun(unpack(edit));
    assert.match(run.problems[0]!.cause, cause);
    assert.deepEqual([run.sourceCopies?.get(LAYERS), run.ranks[0]!.stepNumbers().length], [undefined, 8]);
  });
}

test('format 1 of a TensorFlow recording replays from its own source, tensors and statistics', async () => {
  const [stored, folder] = ['test/fixtures/recordings/tensorflow-1', temporaryFolder()];
  execFileSync('tar', ['-xzf', `${stored}.tar.gz`, '-C', folder]);
  const losses = fs.readFileSync(`${stored}.printed.txt`, 'utf8').match(/\S+$/gm)!;
  const at = (step: number, expression: string) =>
    graphstep(folder, 'eval', '.', '--at', 'annealing.py:23', '--step', `${step}`, expression);
  for (const step of [1, 6]) assertClose((await at(step, 'loss')).stdout, losses[step]);
  assert.match((await at(1, 'probs[0]')).stderr, /statistics/);
  const { origin } = JSON.parse((await graphstep(folder, 'trace', '.', '--json')).stdout);
  assert.deepEqual([origin.step, origin.line, openRun(folder).problems], [7, 21, []]);
});
