/** Any Python file activates the extension, so that must cost next to nothing until graph-mode code shows. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { test } from 'node:test';

function activateWith(text: string) {
  const output = execFileSync(process.execPath, ['test/extension/host.cjs', 'dist/extension.js', text]);
  const { files, running, called } = JSON.parse(output.toString());
  return { running, called, code: files.map((file: string) => fs.readFileSync(file, 'utf8')).join('') as string };
}

test('ordinary Python loads under 120 kB of code, and starts and watches nothing', () => {
  const { code, running, called } = activateWith('import torch\n\nprint(torch.ones(3))\n');
  assert.ok(called.includes('vscode.debug.registerDebugAdapterDescriptorFactory'));
  assert.ok(code.length < 120_000, `${code.length} characters were loaded.`);
  assert.doesNotMatch(code, /^\/\/ (\S*node_modules|analyzer\/(formats|tensor|watch))\//m);
  assert.deepEqual(running, []);
  assert.deepEqual(
    called.filter((name: string) => /Watcher|findFiles|\.fs\.|executeCommand/.test(name)),
    [],
  );
});

test('graph-mode code loads the language client, and still no reader of dumps', () => {
  const { code } = activateWith('import mindspore as ms\n');
  assert.match(code, /^\/\/ \S*node_modules\/vscode-languageclient\//m);
  assert.doesNotMatch(code, /^\/\/ analyzer\/formats\//m);
});
