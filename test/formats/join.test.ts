/** The join must survive files whose numbers say nothing, and files that are gone. The changes are synthetic. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { unpackDump } from '../support/fixtures';
import { filesOf } from '../support/synthetic-dump';
import { allResults, shareKept } from './reading';

const OPERATOR = /([^\\/]+)-op(\d+)\./;

/** Passes the numbers of each scope and type round among their files. */
function rotateNumbers(dump: string, by: number): void {
  const files = filesOf(dump, /-op\d+\..*npy$/).map((file) => {
    const [, stem, number] = OPERATOR.exec(file)!;
    return { file, group: /Net[\\/]\d+/.exec(file) + stem, number };
  });
  const numbers = new Map(files.map(({ group }) => [group, [] as string[]]));
  for (const { group, number } of files) if (!numbers.get(group)!.includes(number)) numbers.get(group)!.push(number);
  for (const { file, group, number } of files) {
    const ring = numbers.get(group)!;
    fs.renameSync(file, file.replace(OPERATOR, `$1-op${ring[(ring.indexOf(number) + by) % ring.length]}.`));
  }
}

const NETWORKS = [
  'reuse',
  'jit_layers',
  'attention',
  'gan',
  'recurrent',
  'mint_ops',
  'transformer',
  'detection',
  'nan_log',
  'branches',
];

// Under @jit, as in gan, 2.7 keeps the saved names. Otherwise it renumbers.
const DUMPS = [...NETWORKS.map((name) => `${name} 2.10`), 'gan 2.7', 'detection 2.7'];

for (const name of DUMPS) {
  const unpack = () => unpackDump(...(name.split(' ') as [string, string]));
  const reference = allResults(openRun(unpack()));

  test(`${name}: contents settle files whose numbers are shuffled`, () => {
    for (const by of [1, 2]) {
      const dump = unpack();
      rotateNumbers(dump, by);
      const share = shareKept(allResults(openRun(dump)), reference);
      assert.ok(share > 0.95, `${share}`);
    }
  });

  test(`${name}: outputs alone join as inputs and outputs do`, () => {
    const dump = unpack();
    for (const file of filesOf(dump, /\.input\./)) fs.rmSync(file);
    assert.ok(shareKept(allResults(openRun(dump)), reference) > 0.98);
  });

  test(`${name}: the join needs no metadata`, () => {
    const dump = unpack();
    fs.rmSync(`${dump}/rank_0/.dump_metadata`, { recursive: true });
    assert.equal(shareKept(allResults(openRun(dump)), reference), 1);
  });

  test(`${name}: an operator that lost its files is not given another's`, () => {
    const dump = unpack();
    for (const file of filesOf(dump, /(Mul|Add)-op[03]\./)) fs.rmSync(file);
    assert.ok(shareKept(allResults(openRun(dump)), reference) > 0.8);
  });
}

test('a file lost from one turn of a loop does not shift the others', () => {
  const reference = allResults(openRun(unpackDump('control_flow', '2.10')));
  const pattern = /Net[\\/]3[\\/]0[\\/](Mul|Abs|ReduceMax)/;
  for (const turn of [0, 1, 2]) {
    for (const type of ['Mul', 'Abs', 'ReduceMax']) {
      const dump = unpackDump('control_flow', '2.10');
      const own = filesOf(dump, pattern).filter((file) => pattern.exec(file)![1] === type);
      const perTurn = own.length / 3;
      for (const file of own.slice(turn * perTurn, (turn + 1) * perTurn)) fs.rmSync(file);
      assert.ok(shareKept(allResults(openRun(dump)), reference) > 0.97);
    }
  }
});
