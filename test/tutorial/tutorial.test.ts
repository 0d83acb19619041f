/** Runs the tutorial's commands, and looks for the output that it shows. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { project, start } from '../record/support';
import { CLI } from '../support/dap-client';
import { librariesPath, needs, pythonPath, torchPath } from '../support/requirements';

const sections = fs.readFileSync('docs/tutorial.md', 'utf8').split('\n## ').slice(1);

for (const section of sections) {
  const [title = ''] = section.split('\n');
  test(title, needs(section.includes('torch-python') ? 'torch' : 'mindspore models'), async () => {
    const folder = project('docs/tutorial');
    const libraries = section.includes('mindcv') ? librariesPath('mindspore') : '';
    const env = { PATH: path.dirname(pythonPath()) + path.delimiter + process.env.PATH, PYTHONPATH: libraries };
    for (const block of /```console\n\$ ([^]*?)```/.exec(section)![1]!.split('\n$ ')) {
      const [command = '', ...shown] = block.trim().split('\n');
      const args = command
        .split(' ')
        .slice(1)
        .map((word) => (word === 'torch-python' ? torchPath() : word));
      const { status, stdout, stderr } = await start(folder, process.execPath, [CLI, ...args], env).done;
      assert.ok(status < 2, stderr);
      const parts = shown.flatMap((line) => line.split('…')).map((part) => part.replace(/[^\w ]/g, '\\$&'));
      assert.match(stdout, new RegExp(parts.join('[^]*?')));
    }
  });
}
