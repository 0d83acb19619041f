/** An eager run does not write in place, so the expected numbers are those that the compiled run printed. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { agrees, forwardVisits, openFixture } from './support';

const PRINTED = { loss: '2.655421', fit: '2.655421', size: '1.6700857' };

test('other names for a tensor never keep the value that a compiled += wrote over', async () => {
  const last = forwardVisits(await openFixture('in_place', '2.10')).at(-1)!;
  for (const [name, sum] of Object.entries(PRINTED)) {
    assert.equal(agrees(last.before.lookup(name), { shape: [], sum, absSum: sum }), true, name);
  }
});
