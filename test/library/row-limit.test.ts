import assert from 'node:assert/strict';
import { test } from 'node:test';
import { DumpAnalyzer } from '../../library/dump-analyzer';
import { tablesOf } from '../../library/sheets';
import { unpackDump } from '../support/fixtures';

test('SYNTHETIC: more operators than a sheet has rows are refused before any row is made', () => {
  const operator = new DumpAnalyzer(unpackDump('reuse', '2.10')).selectNodes('Conv2D').at(-1)!;
  assert.throws(() => tablesOf('dump', Array(2 ** 20).fill(operator)), {
    name: 'UserError',
    message: /1048576 operators, and a sheet of an \.xlsx file holds 1048575 rows/,
  });
});
