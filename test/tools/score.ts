/** Runs replay-score.mjs from a test. It talks to the built adapter, so build first. */
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';

const HUNG_AFTER_MS = 300_000;

/** Fails on a wrong answer, a stray stop or fewer than `minPercent` right. Returns the scorer's summary. */
export function assertReplayScore(folder: string, version: string, minPercent: number): string {
  const command = ['test/tools/replay-score.mjs', folder, version, String(minPercent)];
  const { status, stdout, stderr } = spawnSync(process.execPath, command, { encoding: 'utf8', timeout: HUNG_AFTER_MS });
  assert.equal(status, 0, `Expected ${minPercent}% right, nothing wrong and no stray stop:\n${stdout}${stderr}`);
  return stdout.trim();
}

/** The least share of right answers by kind of dump. A partial dump may decline anything, but is never wrong. */
export const MIN_PERCENT: Record<string, number> = {
  '2.10-debug': 95,
  '2.10': 90,
  '2.7': 80,
  '2.0': 80,
  '2.10-outputs': 0,
  '2.10-inputs': 0,
  '2.10-selected': 0,
  '2.10-gaps': 0,
};
