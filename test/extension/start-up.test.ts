/** Any Python file activates the extension, so that must cost next to nothing until graph-mode code shows. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';

function activateWith(text: string): { code: string; running: string[]; called: string[] } {
  const args = ['test/extension/host.cjs', 'dist/extension.js', text];
  return JSON.parse(execFileSync(process.execPath, args, { encoding: 'utf8', maxBuffer: 2 ** 24 }));
}

/** The packages whose code is among it. */
const packagesIn = (code: string) => new Set(code.match(/(?<=node_modules\/)[\w-]+/g));

test('ordinary Python loads under 120 kB of code, and starts and watches nothing', () => {
  const { code, running, called } = activateWith('import torch\n\nprint(torch.ones(3))\n');
  assert.ok(called.includes('vscode.debug.registerDebugAdapterDescriptorFactory'));
  assert.ok(code.length < 120_000, `${code.length} characters were loaded.`);
  assert.deepEqual([...packagesIn(code)], []);
  assert.deepEqual(running, []);
  assert.deepEqual(
    called.filter((name) => /Watcher|findFiles|\.fs\.|executeCommand/.test(name)),
    [],
  );
});

test('graph-mode code loads the language client, and still no reader of dumps', () => {
  const packages = packagesIn(activateWith('import mindspore as ms\n').code);
  assert.deepEqual([packages.has('vscode-languageclient'), packages.has('protobufjs')], [true, false]);
});
