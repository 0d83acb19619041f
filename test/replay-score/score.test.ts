import assert from 'node:assert/strict';
import { test } from 'node:test';
import { listDumps, sampleFolder } from '../support/fixtures';
import { assertReplayScore, MIN_PERCENT } from '../tools/score';

// docs/testing.md gives the reason for each.
const LOWER_MARKS = { branches: 85, sliced: 33, configured: 57, folded: 43, unseen: 41 };

for (const { name, version } of listDumps().filter((dump) => dump.hasTruth)) {
  test(`the replay of ${name} ${version} agrees with its eager run`, (t) => {
    assert.ok(version in MIN_PERCENT, `No mark is set for ${version} dumps`);
    const mark = Math.min(MIN_PERCENT[version], LOWER_MARKS[name] ?? 100);
    t.diagnostic(assertReplayScore(sampleFolder(name), version, mark));
  });
}
