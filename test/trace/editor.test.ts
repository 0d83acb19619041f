/** The origin trace in a real VS Code. The tests share one editor and run in order. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, describe, test } from 'node:test';
import { startEditor, type Editor } from '../e2e/editor';
import { needs } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';
import { until } from '../tools/vscode-drive.mjs';

describe('the origin trace in VS Code', needs('vscode'), () => {
  let vs: Editor;
  const widget = () => vs.page.locator('.exception-widget');
  const link = (text: RegExp) => vs.page.locator('.part.panel .monaco-list-row').filter({ hasText: text });

  async function traceFromMenu() {
    await vs.chooseInMenu('Trace NaN to Its Origin');
    await widget().waitFor();
    await vs.waitForStop(19);
  }

  async function goToLine20() {
    await link(/Mul.*train\.py:20/).click();
    await vs.waitForStop(20);
    // The editor may mark the line before it moves the cursor there, which would close a menu.
    await vs.page.locator('[id="status.editor.selection"]', { hasText: 'Ln 20' }).waitFor();
    await widget().waitFor({ state: 'hidden' });
  }

  before(async () => {
    const workspace = path.join(temporaryFolder(), 'classifier');
    fs.cpSync('examples/nan_log', workspace, { recursive: true });
    vs = await startEditor({
      workspace,
      settings: { 'debug.internalConsoleOptions': 'neverOpen' },
    });
    await vs.openFile('train.py');
  });
  after(() => vs?.stop());

  test('Find the First NaN starts a replay, moves to the origin and explains it', async () => {
    await vs.command('Graphstep: Find the First NaN');
    await vs.waitForStop(19);
    assert.match(await widget().innerText(), /the log of 0[^]*log_softmax/);
    await link(/Log.*train\.py:19/)
      .first()
      .waitFor();
    await vs.shoot('trace');
  });

  test('a click on a link moves the debugger', goToLine20);

  test('a variable in the Variables view leads back to the origin', async () => {
    const row = vs.page.locator('.debug-variables .monaco-list-row', { hasText: /^\s*logp/ }).first();
    await row.click({ button: 'right' });
    await traceFromMenu();
  });

  test('so does a variable in the source', async () => {
    await goToLine20();
    const line = vs.page.locator('.view-line', { hasText: /logp\s=\sops/ });
    // A line that is being redrawn has no width.
    const width = await until('the line', () =>
      line.evaluate((row: any) => row.firstChild.firstChild.offsetWidth / row.firstChild.firstChild.textContent.length),
    );
    await line.click({ button: 'right', position: { x: 10 * width, y: 8 } });
    await traceFromMenu();
  });

  test('a stop at the NaN checkbox fills the view', async () => {
    await vs.stopDebugging();
    await vs.command('Graphstep: Replay Dump');
    await vs.waitForStop(16);
    await vs.toolbar('Continue');
    await vs.waitForStop(19);
    await vs.page.getByRole('tab', { name: 'NaN Trace' }).click();
    await link(/Neg.*train\.py:21/).waitFor();
    await vs.shoot('trace-continue');
  });
});
