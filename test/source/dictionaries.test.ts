import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { sampleFolder } from '../support/fixtures';
import { agrees, forwardVisits, openFixture } from './support';

const read = (name: string): string => fs.readFileSync(path.join(sampleFolder('momentum'), name), 'utf8');
const lineOf = (text: string): number =>
  read('train.py')
    .split('\n')
    .findIndex((line) => line.includes(text)) + 1;

test('a dictionary shows the entries that it had at each line', async () => {
  const visits = forwardVisits(await openFixture('momentum', '2.10'));
  const lossesBefore = (text: string) => {
    const value = visits.find(({ location }) => location.line === lineOf(text))?.before.lookup('losses');
    assert.ok(value?.kind === 'object');
    return value;
  };
  assert.deepEqual(lossesBefore('losses["contrast"] =').names(), []);
  assert.deepEqual(lossesBefore('losses["color"] =').names(), ['contrast', 'size']);

  // The eager run's loop over the dictionary saw its entries in order.
  const truth: { line: number; locals: Record<string, Parameters<typeof agrees>[1]> }[] = JSON.parse(
    read('truth.json'),
  );
  const parts = truth.filter(({ line }) => line === lineOf('total += part')).map(({ locals }) => locals.part);
  for (const [i, key] of ['contrast', 'size', 'color'].entries()) {
    assert.equal(agrees(lossesBefore('total = 0').member(key), parts[i]), true, key);
  }
});
