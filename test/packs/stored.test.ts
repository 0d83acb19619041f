/** Packs that an earlier release wrote must open for ever. Each is of another stored recording. Never pack them again. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { allValues, filesIn, storedRecording } from './support';

for (const [packed, source] of [
  ['packs-1', 'format-2'],
  ['tensorflow-packs-1', 'tensorflow-1'],
] as const) {
  test(`${packed} has the values of ${source}`, () => {
    const folder = storedRecording(packed);
    assert(filesIn(folder, '.pack').length > 1);
    assert.deepEqual([allValues(folder), openRun(folder).problems], [allValues(storedRecording(source)), []]);
  });
}
