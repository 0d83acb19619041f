/** Typing during a replay, in a real VS Code with the real framework. The tests run in order. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, afterEach, before, describe, test } from 'node:test';
import { assertDescribes, eager } from '../adapter/replay';
import { project } from '../record/support';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { needs } from '../support/requirements';
import { until } from '../tools/vscode-drive.mjs';
import { startEditor, type Editor } from './editor';

describe('edits in VS Code', { skip: needs('vscode').skip || needs('mindspore').skip }, () => {
  let vs: Editor;
  let workspace: string;

  const recordings = () => fs.readdirSync(path.join(workspace, '.graphstep')).filter((name) => name !== '.gitignore');
  const cursor = () => vs.page.locator('.statusbar-item[id="status.editor.selection"]').innerText();
  const offer = () => vs.page.locator('.notification-toast').getByRole('button', { name: 'Record Again' });
  const recordButton = () => vs.page.locator('.statusbar-item[id$=".edited"]');
  const row = (text: string) => vs.page.locator('.part.panel .monaco-list-row').filter({ hasText: text }).first();

  /** Puts the cursor at the end of the line that holds a text. */
  async function endOf(text: RegExp): Promise<void> {
    // A line that the editor redraws while it is measured has no box.
    const line = await until('the line', () => vs.page.locator('.view-line').filter({ hasText: text }).boundingBox());
    const margin = await vs.page.locator('.editor-instance .margin').first().boundingBox();
    await vs.page.mouse.click(margin!.x + margin!.width + 10, line.y + 4);
    await vs.page.keyboard.press('End');
  }

  async function assertHover(line: number, name: string): Promise<void> {
    const { text } = await vs.hover(line, name);
    assertDescribes(text, eager('nan_log', 21, name));
  }

  before(async () => {
    workspace = project(sampleFolder('nan_log'));
    fs.writeFileSync(path.join(workspace, 'notes.txt'), 'notes\n');
    const settings = {
      'files.autoSave': 'off',
      'debug.saveBeforeStart': 'none',
      'editor.quickSuggestions': { other: 'off' },
    };
    vs = await startEditor({
      workspace,
      extensions: ['test/e2e/python-extension'],
      settings,
      viewport: { width: 2000, height: 1100 },
    });
  });
  afterEach((t) => vs.shoot(`edits-${t.name.replace(/\W+/g, '-').slice(0, 40)}`));
  after(() => vs?.stop());

  test('a typed comment moves the stop, the hovers and the inline values', async () => {
    await vs.openFile('train.py');
    await vs.clickGutter(20);
    await vs.page.keyboard.press('F5');
    await vs.waitForStop(20);
    await endOf(/hidden\s=\sops/);
    await vs.page.keyboard.type('\n# a comment', { delay: 60 });
    await vs.waitForStop(21);
    assert.match(await cursor(), /Ln 17, Col 20/);
    await assertHover(18, 'logits');
    await assertHover(19, 'probs');
    const inline = vs.page
      .locator('.view-line')
      .filter({ hasText: /ops\.softmax/ })
      .locator('.debug-inline-value');
    assert.match((await inline.allTextContents()).join(''), /probs/);
    assert.equal(await recordButton().count(), 0);
  });

  test('the stop keeps its line after a visit to another file, and the breakpoint stops there again', async () => {
    await vs.openFile('notes.txt');
    await vs.openFile('train.py');
    await vs.waitForStop(21);
    await until('one mark', async () => (await vs.page.locator('.debug-top-stack-frame-line').count()) === 1);
    await vs.page.locator('.debug-inline-value').first().waitFor();
    assert.match(await cursor(), /Ln 17, Col 20/);
    await vs.shoot('edits-back-from-another-file');
    await vs.toolbar('Continue');
    await vs.waitForStatus('Step 1 · forward');
    await vs.waitForStop(21);
  });

  test('a moved breakpoint is drawn solid once its file is saved', async () => {
    await vs.command('File: Save');
    await vs.page.locator('.debug-breakpoints .codicon-debug-breakpoint').waitFor();
  });

  test('a changed line is marked and declined, and the offer leaves the keyboard in the editor', async () => {
    await endOf(/logp\s=\sops/);
    await vs.page.keyboard.type('.clip', { delay: 60 });
    await offer().waitFor();
    await vs.page.keyboard.type('(-50, 0)', { delay: 60 });
    await vs.page
      .locator('.view-line')
      .filter({ hasText: /ops\.log\(probs\)\.clip\(-50,\s0\)/ })
      .waitFor();
    const shown = await vs.hover(20, 'logp', /has changed since the run/);
    assert.equal(shown.kind, 'editor');
  });

  test('Record Again saves, records the new code, and stops at the breakpoint', async () => {
    await offer().click();
    await vs.waitForStatus('Step 0 · forward');
    await vs.waitForStop(21);
    assert.equal(recordings().length, 2);
    // No value of the first step is clipped.
    await assertHover(20, 'logp');
    assert.equal(await recordButton().count(), 0);
  });

  test('an older dump opens on unsaved text, and its hits, trace and graph follow further edits', async () => {
    await vs.stopDebugging();
    await vs.clickGutter(21);
    fs.copyFileSync(path.join(sampleFolder('nan_log'), 'train.py'), path.join(workspace, 'train.py'));
    fs.cpSync(unpackDump('nan_log', '2.10'), path.join(workspace, 'dump'), { recursive: true });
    await vs.page
      .locator('.view-line')
      .filter({ hasText: /a\scomment/ })
      .waitFor({ state: 'detached' });
    await endOf(/def\sconstruct/);
    await vs.page.keyboard.type('\n# unsaved');
    await vs.clickGutter(19);
    await vs.replayFromExplorer('dump');
    await vs.waitForStop(19);
    // A hover closes when the graph opens beside the editor, or its line gains an inline value.
    await vs.webviewFrame('[data-node-type="Log"]');
    await until('the inline values', async () => (await vs.inlineValues()).includes('logits'));
    await assertHover(18, 'logits');
    await vs.command('Graphstep: Find the First NaN');
    await row('train.py:20').waitFor();
    await vs.command('Graphstep: Check Whole Run');
    const hits = vs.page.locator('.part.panel');
    await hits.getByText('Checked 4 steps').waitFor();
    await hits.getByText('train.py:20').first().waitFor();
    const graph = await vs.webviewFrame('[data-node-type="Log"]');
    await graph.locator('[data-node-type="Log"]').click();
    await graph.locator('.details').getByText('train.py:20').waitFor();

    await endOf(/#\sunsaved/);
    await vs.page.keyboard.type('\n# more');
    await hits.getByText('train.py:21').first().waitFor();
    await hits.getByRole('tab', { name: 'NaN Trace' }).click();
    await row('train.py:21 · step 2, forward · 8 -inf').waitFor();
    await graph.locator('.details').getByText('train.py:21').waitFor();
    await vs.page
      .locator('.view-line span')
      .filter({ hasText: /softmax/ })
      .last()
      .click();
    await graph.locator('[data-node-type="Softmax"][aria-selected]').waitFor();
  });

  test("the graph's link to a changed line opens the text that ran", async () => {
    const graph = await vs.webviewFrame('[data-node-type="Log"]');
    // The cursor selects the node, so that the keyboard stays in the editor.
    await endOf(/logp\s=\sops/);
    for (let left = 'og(probs)'.length; left > 0; left--) await vs.page.keyboard.press('ArrowLeft');
    await graph.locator('[data-node-type="Log"][aria-selected]').waitFor();
    await vs.page.keyboard.press('End');
    await vs.page.keyboard.type(' * 2');
    await recordButton().waitFor();
    await graph.locator('.details').getByText('train.py (as it ran):19').click();
    await vs.page.locator('.tab').filter({ hasText: 'as it ran' }).waitFor();
    await until(
      'the old text',
      async () =>
        (await vs.page
          .locator('.view-line')
          .filter({ hasText: /ops\.log\(probs\)$/ })
          .count()) > 0,
    );
  });
});
