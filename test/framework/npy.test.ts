/** The headers of files that NumPy has just written, against what NumPy reads in them. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';
import { readNpyLayout } from '../../analyzer/formats/npy/header';
import { needs, pythonPath } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';

test('each version, type, byte order and layout is read, and no other version', needs('mindspore'), () => {
  const written = execFileSync(pythonPath(), ['test/framework/write_arrays.py', temporaryFolder()], {
    encoding: 'utf8',
  });
  const files = Object.entries(JSON.parse(written) as Record<string, object>);
  for (const [file, expected] of files) assert.deepEqual(readNpyLayout(file), expected, file);

  const [file] = files.at(-1)!;
  fs.writeFileSync(file, fs.readFileSync(file).fill(4, 6, 7));
  assert.throws(() => readNpyLayout(file), /its format version, 4.0, is unknown/);
});
