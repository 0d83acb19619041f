/** What-if and the console in a real VS Code, whose adapter runs behind a wrapper command with mapped paths. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, describe, test } from 'node:test';
import { CLI } from '../support/dap-client';
import { needs, pythonPath } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';
import { until } from '../tools/vscode-drive.mjs';
import { startEditor, type Editor } from './editor';

describe('what-if in VS Code', { skip: needs('vscode').skip || needs('mindspore').skip }, () => {
  let vs: Editor;
  const marker = () => vs.page.locator('.statusbar-item[id$=".whatIf"]');

  async function type(text: string, answer: RegExp): Promise<void> {
    await vs.command('Debug Console: Focus on Debug Console View');
    // The command returns before the input has the focus, and what is typed until then is lost.
    const input = vs.page.locator('.repl-input-wrapper .monaco-editor.focused');
    await input.waitFor();
    await vs.page.keyboard.insertText(text);
    await input.filter({ hasText: text }).waitFor();
    await vs.page.keyboard.press('Enter');
    await vs.page.locator('.repl .monaco-list-row').filter({ hasText: answer }).first().waitFor({ timeout: 120_000 });
  }

  before(async () => {
    const [workspace, remoteRoot] = [temporaryFolder(), temporaryFolder()];
    fs.cpSync('examples/nan_log', remoteRoot, { recursive: true });
    fs.copyFileSync('examples/nan_log/train.py', path.join(workspace, 'train.py'));
    const configuration = {
      type: 'graphstep',
      request: 'launch',
      name: 'Remote',
      adapterCommand: [process.execPath, path.resolve('test/remote/wrapper.cjs'), remoteRoot, CLI, 'dap'],
      dump: path.join(remoteRoot, 'dump'),
      pathMappings: [{ localRoot: '${workspaceFolder}', remoteRoot }],
      python: pythonPath(),
    };
    fs.mkdirSync(path.join(workspace, '.vscode'));
    fs.writeFileSync(path.join(workspace, '.vscode/launch.json'), JSON.stringify({ configurations: [configuration] }));
    vs = await startEditor({ workspace, settings: { 'graphstep.openGraphOnStart': false } });
    await vs.openFile('train.py');
  });
  after(() => vs?.stop());

  test('a breakpoint in the local file stops, and a console command moves the editor', async () => {
    await vs.clickGutter(20);
    await vs.page.keyboard.press('F5');
    await vs.waitForStop(20);
    await type('run -t 3', /At step 2/);
    await vs.waitForStop(21);
    await type('lt -t Log|Softmax', /Log-op0:0/);
  });

  test('the console computes as NumPy does, and prints small results', async () => {
    await type('y[0, :2] * 0', /float32 \(2,\) \[0\.0, 0\.0\]/);
    await type(
      '{i: layer.weight.shape for i, layer in enumerate([self.fc1, self.fc2])}',
      /\{0: \(8, 4\), 1: \(3, 8\)\}/,
    );
    await type('y @ y.T', /float32 \(5, 5\).*\[\[1\.0/s);
    await vs.shoot('console-numpy');
  });

  test('an assignment shows in the hover and the status bar', async () => {
    await type('probs = clip(probs, 1e-7, 1)', /Returns [\d.]+ \(what-if; recorded nan\)/);
    await marker().waitFor();
    await until('the new inline values', async () => (await vs.inlineValues()).includes('what-if'));
    const hover = await vs.hover(20, 'logp');
    await vs.shoot('what-if');
    assert.match(hover.text, /min -16\.118.*what-if; recorded.*8 -Inf/s);
  });

  test('Set Value works on a variable, and the status bar clears everything', async () => {
    const row = (name: string) =>
      vs.page.locator('.debug-variables .monaco-list-row').filter({ hasText: new RegExp(`^\\s*${name} =`) });
    await row('hidden').first().locator('.value').dblclick();
    await vs.page.keyboard.press('Control+A');
    await vs.page.keyboard.insertText('hidden / 1000');
    await vs.page.keyboard.press('Enter');
    await row('logits').filter({ hasText: 'what-if' }).first().waitFor();
    await vs.shoot('what-if-variables');
    await marker().click();
    await marker().waitFor({ state: 'hidden' });
    await row('logp').filter({ hasNotText: 'what-if' }).first().waitFor();
  });
});
