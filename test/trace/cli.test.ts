import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { scriptOf } from '../adapter/replay';
import { CLI } from '../support/dap-client';
import { sampleFolder, unpackDump } from '../support/fixtures';

function trace(name: string, version: string, ...options: string[]) {
  const args = [CLI, 'trace', unpackDump(name, version), '--source-root', sampleFolder(name), ...options];
  return spawnSync(process.execPath, args, { encoding: 'utf8' });
}

test('--json prints the origin, the chain and the harmless values, and exits with 1', () => {
  const { status, stdout } = trace('nan_log', '2.10', '--json');
  const report = JSON.parse(stdout);
  const { reason, ...place } = report.origin;
  assert.equal(status, 1);
  assert.deepEqual(Object.keys(report), ['origin', 'chain', 'harmless']);
  assert.deepEqual(place, { step: 2, rank: 0, pass: 'forward', op: 'Log', file: scriptOf('nan_log'), line: 19 });
  assert.match(reason, /the log of 0/);
  assert.deepEqual(
    report.chain.map(({ line }: any) => line),
    [19, 20, 21, 21],
  );
});

test('the report quotes the source line', () => {
  assert.match(trace('nan_backward', '2.10').stdout, /train\.py:17 \(step 1, backward\)\n +17 \| distance = ops\.sqrt/);
});

test('harmless values exit with 0', () => {
  const { status, stdout } = trace('attention', '2.10', '--json');
  const { origin, chain, harmless } = JSON.parse(stdout);
  assert.deepEqual([status, origin, chain, harmless[0].line, harmless[0].steps], [0, null, [], 28, [0, 1, 2]]);
});

test('a dump that lacks the outputs exits with 2, and says why', () => {
  const { status, stdout, stderr } = trace('reuse', '2.10-inputs', '--json');
  assert.deepEqual([status, JSON.parse(stdout).origin], [2, null]);
  assert.match(stderr, /could not be checked/);
});
