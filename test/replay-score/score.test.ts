import assert from 'node:assert/strict';
import { test } from 'node:test';
import { listDumps, sampleFolder } from '../support/fixtures';
import { assertReplayScore, MIN_PERCENT } from '../tools/score';

for (const { name, version } of listDumps().filter((dump) => dump.hasTruth)) {
  test(`the replay of ${name} ${version} agrees with its eager run`, (t) => {
    assert.ok(version in MIN_PERCENT, `No mark is set for ${version} dumps`);
    t.diagnostic(assertReplayScore(sampleFolder(name), version, MIN_PERCENT[version]));
  });
}
