/** Ranks that compiled the same graph share its nodes, and nothing else. The copies of a rank are SYNTHETIC. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { graphstep } from '../record/support';
import { unpackDump } from '../support/fixtures';
import { filesOf } from '../support/synthetic-dump';
import { traceOf } from '../trace/support';

test('the real ranks of one job share their nodes', () => {
  const [first, second] = openRun(unpackDump('two_ranks', '2.10')).ranks.map((rank) => rank.graphs()[0]);
  assert.equal(first.nodes, second.nodes);
  assert.notEqual(first, second);
});

test('ranks with different graphs keep their own', () => {
  const dump = unpackDump('reuse', '2.10');
  fs.cpSync(path.join(unpackDump('nan_log', '2.10'), 'rank_0'), path.join(dump, 'rank_1'), { recursive: true });
  const namesIn = (folder: string, rank: number) =>
    openRun(folder)
      .ranks[rank].graphs()[0]
      .nodes.map(({ name }) => name);
  assert.deepEqual(namesIn(dump, 1), namesIn(unpackDump('nan_log', '2.10'), 0));
  assert.deepEqual(namesIn(dump, 0), namesIn(unpackDump('reuse', '2.10'), 0));
});

function withCopies(name: string, ranks: number): string {
  const dump = unpackDump(name, '2.10');
  for (let rank = 1; rank < ranks; rank++) {
    fs.cpSync(path.join(dump, 'rank_0'), path.join(dump, `rank_${rank}`), { recursive: true });
  }
  return dump;
}

test('the same operator is an origin in each of more ranks than stay in memory', async () => {
  const { origin, others } = await traceOf('nan_log', '2.10', withCopies('nan_log', 12));
  const logs = [origin!, ...others].filter(({ op }) => op === 'Log');
  assert.deepEqual(
    logs.map(({ rank, step, line }) => [rank, step, line]),
    Array.from({ length: 12 }, (_, rank) => [rank, 2, 19]),
  );
});

test('a masked infinity is harmless in every rank', async () => {
  const { origin, complete, harmless } = await traceOf('attention', '2.10', withCopies('attention', 3));
  assert.deepEqual([origin, complete, [...new Set(harmless.map(({ rank }) => rank))]], [undefined, true, [0, 1, 2]]);
});

test('an origin in the last of many ranks is found through their exchange, and listed once', async () => {
  const dump = withCopies('two_ranks', 1);
  fs.renameSync(path.join(dump, 'rank_1'), path.join(dump, 'rank_9'));
  for (let rank = 1; rank < 9; rank++) {
    fs.cpSync(path.join(dump, 'rank_0'), path.join(dump, `rank_${rank}`), { recursive: true });
  }
  const { origin, others, harmless } = await traceOf('two_ranks', '2.10', dump);
  assert.deepEqual([origin!.rank, origin!.step, origin!.line, others, harmless], [9, 1, 16, [], []]);
});

test('a rank that differs from its twins by a NaN or a cut file is not cleared with them', async () => {
  const dump = withCopies('reuse', 3);
  assert.equal((await graphstep('.', 'trace', dump)).status, 0);
  const file = filesOf(path.join(dump, 'rank_2')).findLast((name) => /Log.*output.*\.npy$/.test(name))!;
  const bytes = fs.readFileSync(file);
  bytes.writeFloatLE(NaN, bytes.length - 4);
  fs.writeFileSync(file, bytes);
  for (const command of [['trace'], ['check', '--watch', 'tensor_overflow']]) {
    assert.match((await graphstep('.', ...command, dump)).stdout, /rank 2/, command[0]);
  }
  fs.truncateSync(file, 20);
  assert.equal((await graphstep('.', 'trace', dump)).status, 2);
});
