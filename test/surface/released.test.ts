/** What one release offers, every later one offers too. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { released, surface } from './surface';

const offered = surface();

test('nothing that was released is gone', () => {
  assert.deepEqual(
    released().filter((line) => !offered.includes(line)),
    [],
  );
});

test('all that is offered is listed', () => {
  const listed = released();
  assert.deepEqual(
    offered.filter((line) => !listed.includes(line)),
    [],
    'Run: npx tsx test/surface/surface.ts',
  );
});
