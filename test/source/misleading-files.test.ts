/** Files that hold something else than the value that their names suggest. Each is answered rightly or declined. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { assertMissing, floatsOf, nodeNamed, open, outputOf, runsOf } from '../formats/reading';
import { sampleFolder } from '../support/fixtures';
import { agrees, forwardVisits, openFixture } from './support';

const read = (name: string, file: string): string => fs.readFileSync(path.join(sampleFolder(name), file), 'utf8');

test('a transposed argument is declined, and a plain one is not', () => {
  const [plain, transposed] = runsOf(open('transposed'));
  for (const name of ['images', 'rows', 'tokens', 'scaled', 'summed']) {
    assert.equal(outputOf(plain, name).kind, 'stored', name);
    assertMissing(outputOf(transposed, name), /transposed/, false);
  }
  assert.deepEqual(floatsOf(outputOf(plain, 'scaled')), [0, 0.25, 0.5, 0.75, 1, 1.25]);
});

test('an argument that the script transposes is declined where no kernel shows it', async () => {
  const rare = forwardVisits(await openFixture('transposed', '2.10'))[0].before.lookup('rare');
  assert.ok(rare?.kind === 'missing');
  assert.match(rare.reason, /transposed/);
});

test("an optimizer's state comes from the step before, unless eager code has changed it", () => {
  const [, kept, changed] = runsOf(open('reset'));
  const eager = read('reset', 'printed.txt').split('\n')[1].split(' ').map(Number);
  const names = ['optimizer0.moments.a', 'optimizer1.accum.b', 'optimizer2.moment1.c', 'optimizer3.adam_m.d'];
  names
    .flatMap((name) => floatsOf(outputOf(kept, name)))
    .forEach((value, i) => assert.ok(Math.abs(value - eager[i]) < 1e-6, `${value} for ${eager[i]}`));
  for (const name of names) assertMissing(outputOf(changed, name), /its update does not show/, false);
});

test('the batch confirms the moving statistics that the step before left', () => {
  const [first, second] = runsOf(open('residual'));
  for (const name of ['layer1.0.bn1.moving_mean', 'layer1.0.bn1.moving_variance'])
    assert.deepEqual(floatsOf(outputOf(second, name)), floatsOf(first.updated(nodeNamed(first, name))));
});

test("TensorFlow's keyword arguments have their own tensors, and a dictionary's are declined", () => {
  const runs = runsOf(open('tensorflow/keywords', '2.19'), 0);
  const runOf = (name: string) => runs.find(({ graph }) => graph.name === name)!;
  const [{ locals }] = JSON.parse(read('tensorflow/keywords', 'truth.json'));
  for (const name of ['target', 'source'])
    assert.equal(agrees({ kind: 'tensor', read: () => outputOf(runOf('step'), name) }, locals[name]), true, name);
  for (const name of ['parts', 'parts_1']) assertMissing(outputOf(runOf('weigh'), name), /dictionary/, false);
});
