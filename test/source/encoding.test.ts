/** Sources in other encodings, read as Python reads them. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import iconv from 'iconv-lite';
import { decodeSource } from '../../analyzer/python/encoding';
import { assertClose, eager, scriptOf } from '../adapter/replay';
import { graphstep, record, start } from '../record/support';
import { unpackDump } from '../support/fixtures';
import { needs, pythonPath } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';

const SCRIPT = fs.readFileSync(scriptOf('nan_log'), 'utf8');
/** The coding line takes the place of the docstring, so `logp` is still made on line 19. */
const CHINESE = SCRIPT.replace(/.*/, '# -*- coding: gbk -*-')
  .replaceAll('logp', '对数')
  .replace('log(probs)', 'log(probs)  # 取对数');

const decode = (bytes: string) => decodeSource(Buffer.from(bytes, 'latin1'));

function folderWith(content: Buffer | string): string {
  const folder = temporaryFolder();
  fs.writeFileSync(path.join(folder, 'train.py'), content);
  return folder;
}

test('a byte-order mark decides, then a coding line on line 1 or 2, and else it is UTF-8', () => {
  assert.equal(decode('# coding: gbk\n\xb6\xd4'), '# coding: gbk\n对');
  assert.equal(decode('#!/bin/python\r\n# vim: set fileencoding=cp936 :\r\n\xb6\xd4').at(-1), '对');
  assert.equal(decode('\n# coding=Latin-1-unix\n\xe9').at(-1), 'é');
  assert.equal(decode('# coding: shift_jis\n\x82\xa0').at(-1), 'あ');
  assert.equal(decode('\xef\xbb\xbf# coding: gbk\n\xe5\xaf\xb9'), '# coding: gbk\n对');
  assert.equal(decode('x = 1\n# coding: gbk\n\xe5\xaf\xb9').at(-1), '对');
  assert.equal(decode('#\n#\n# coding: gbk\n\xe5\xaf\xb9').at(-1), '对');
  assert.equal(decode('# \xef\xbf\xbd'), '# \ufffd');
});

test('an unknown or wrong coding is named, with the line that does not fit', () => {
  assert.throws(() => decode('# coding: klingon\n'), /unknown encoding, klingon/);
  assert.throws(() => decode('# coding: hex\n'), /unknown encoding, hex/);
  assert.throws(() => decode('# coding: ascii\n\n\xe9'), /line 3 is not ascii text, which its coding line names/);
  assert.throws(
    () => decode('x = 1\n# \xb6\xd4'),
    /line 2 is not UTF-8 text, which Python reads without a coding line/,
  );
  assert.throws(() => decode('\xff\xfex\0'), /UTF-16/);
});

test('lint reads a GBK file, and says why it cannot read one without its coding line', async () => {
  const linted = await graphstep(folderWith(iconv.encode(CHINESE, 'gbk')), 'lint', 'train.py');
  assert.equal(linted.status, 0, linted.stdout + linted.stderr);
  const bare = await graphstep(folderWith(iconv.encode(CHINESE.replace(/.*/, ''), 'gbk')), 'lint', 'train.py');
  assert.equal(bare.status, 2);
  assert.match(bare.stdout + bare.stderr, /line 19 is not UTF-8 text/);
});

test('a source that cannot be decoded is reported with the cause, and not as missing', async () => {
  const folder = folderWith(SCRIPT.replace(/.*/, '# coding: klingon'));
  const { stderr } = await graphstep(
    folder,
    'eval',
    unpackDump('nan_log', '2.10'),
    '--source-root',
    '.',
    '--at',
    'train.py:19',
    'probs',
  );
  assert.match(stderr, /train\.py cannot be read: its coding line names an unknown encoding, klingon/);
  assert.doesNotMatch(stderr, /not found/);
});

test('explain finds and quotes a GBK line that a log holds as raw bytes', async () => {
  const folder = folderWith(iconv.encode(CHINESE, 'gbk'));
  const line = CHINESE.split('\n')[18];
  const log = [
    'ValueError: For primitive[Log], the input is wrong.',
    '',
    '-'.repeat(52),
    '- The Traceback of Net Construct Code:',
    '-'.repeat(52),
    `# 0 In file /work/train.py:19, 13~27`,
    line,
    '             ^~~~~~~~~~~~~~',
    '',
  ];
  fs.writeFileSync(
    path.join(folder, 'train.log'),
    iconv.encode(['Traceback (most recent call last):', ...log].join('\n'), 'gbk'),
  );
  const { stdout } = await graphstep(folder, 'explain', 'train.log');
  assert.match(stdout, /^Where: train\.py:19, by the .*\n+ +对数 = ops\.log\(probs\) {2}# 取对数$/m);
});

test(
  'a GBK script replays from its recording, and from the bytes that its dump quotes',
  needs('mindspore'),
  async () => {
    const folder = folderWith(iconv.encode(CHINESE, 'gbk'));
    assert.equal((await record(folder, 'train.py')).status, 0);
    fs.writeFileSync(path.join(folder, 'dump.json'), (await graphstep(folder, 'config', '--out', 'plain')).stdout);
    const plain = await start(folder, pythonPath(), ['train.py'], {
      MINDSPORE_DUMP_CONFIG: path.join(folder, 'dump.json'),
    }).done;
    assert.equal(plain.status, 0, plain.stderr);
    for (const dump of ['out', 'plain']) {
      const traced = await graphstep(folder, 'trace', dump);
      assert.match(
        traced.stdout,
        /^Origin: Log at train\.py:19 \(step 2, forward\)\n {2}19 \| 对数 = ops\.log\(probs\) {2}# 取对数$/m,
      );
      assert.equal(traced.stderr, '');
      const { stdout } = await graphstep(folder, 'eval', dump, '--at', 'train.py:20', '--step', '0', '对数.sum()');
      assertClose(stdout, eager('nan_log', 20, 'logp').sum);
    }

    fs.appendFileSync(path.join(folder, 'train.py'), 'print("done")\n');
    assert.match((await graphstep(folder, 'trace', 'plain')).stderr, /may have been edited since the run/);
  },
);
