import assert from 'node:assert/strict';
import { test } from 'node:test';
import { listDumps, sampleFolder } from '../support/fixtures';
import { assertReplayScore, MIN_PERCENT } from '../tools/score';

// The loop's limit is 15% of the answers, and MindSpore wrote it to no file.
const HELD_BY_THE_DUMP = { branches: 85 };

for (const { name, version } of listDumps().filter((dump) => dump.hasTruth)) {
  test(`the replay of ${name} ${version} agrees with its eager run`, (t) => {
    assert.ok(version in MIN_PERCENT, `No mark is set for ${version} dumps`);
    const mark = Math.min(MIN_PERCENT[version], HELD_BY_THE_DUMP[name] ?? 100);
    t.diagnostic(assertReplayScore(sampleFolder(name), version, mark));
  });
}
