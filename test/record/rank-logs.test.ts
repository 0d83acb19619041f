import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { RankLogs } from '../../analyzer/record/rank-logs';
import { temporaryFolder } from '../support/temporary-folder';

test('lines that two ranks print piece by piece stay whole', (t) => {
  const folder = temporaryFolder();
  let shown = '';
  const logs = new RankLogs(folder, 2, (text) => (shown += text));
  t.after(() => logs.close());
  const print = (rank: number, text: string) => {
    fs.appendFileSync(path.join(folder, `worker_${rank}.log`), text);
    logs.flush();
  };

  print(0, 'loss ');
  print(1, 'loss ');
  print(1, '2\nloss ');
  print(0, '1\n');
  assert.equal(shown, 'loss 2\nloss 1\n');

  shown = '';
  print(0, '50%\r');
  assert.equal(shown, '50%\r', 'a progress bar moves without a newline');

  shown = '';
  print(0, 'done');
  logs.close();
  assert.equal(shown, 'done\nloss \n');
});
