import assert from 'node:assert/strict';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { after, test } from 'node:test';
import { PythonFile } from '../../analyzer/source/files/python-file';
import { loadPythonParser } from '../../analyzer/source/python/parse';

const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'graphstep-lines-'));
after(() => fs.rmSync(folder, { recursive: true }));

async function changedLines(local: string[], recorded: string[]): Promise<number[]> {
  const source = path.join(folder, 'train.py');
  fs.writeFileSync(source, local.join('\n'));
  const file = new PythonFile(source, await loadPythonParser());
  file.compare(new Map(recorded.map((text, i) => [i + 1, text])));
  return [...file.changedLines];
}

test('a line that was recorded at the margin has changed once it is indented', async () => {
  const recorded = ['def f(x):', '    return x', 'y = f(1)'];
  assert.deepEqual(await changedLines(['def f(x):', '    return x', '    y = f(1)'], recorded), [3]);
});

test('where the dump strips every line, only the text is compared', async () => {
  const recorded = ['def f(x):', 'h = x * 2', 'return h'];
  assert.deepEqual(await changedLines(['def f(x):', '    h = x * 2  ', '    return h'], recorded), []);
  assert.deepEqual(await changedLines(['def f(x):', '    h = x * 3', '    return h'], recorded), [2]);
});
