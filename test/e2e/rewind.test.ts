/** F5 trains without a dump, in a real VS Code with the real framework. The tests run in order. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, afterEach, before, describe, test } from 'node:test';
import { project } from '../record/support';
import { needs } from '../support/requirements';
import { startEditor, type Editor } from './editor';

describe('rewinding in VS Code', { skip: needs('vscode').skip || needs('mindspore').skip }, () => {
  let vs: Editor;

  async function answer(step: number, act: () => Promise<unknown>) {
    await vs.page.locator('.repl').getByText(`before ${step}?`).waitFor({ timeout: 120_000 });
    await act();
    await vs.page.locator('.repl-input-wrapper').click();
    await vs.page.keyboard.type('go');
    await vs.page.keyboard.press('Enter');
  }

  before(async () => {
    const workspace = project('test/record/rewind');
    const launch = { type: 'graphstep', request: 'launch', name: 'Train', program: 'ms_train.py', args: ['40', 'ask'] };
    fs.mkdirSync(path.join(workspace, '.vscode'));
    fs.writeFileSync(path.join(workspace, '.vscode/launch.json'), JSON.stringify({ configurations: [launch] }));
    const extensions = ['test/e2e/python-extension'];
    vs = await startEditor({ workspace, extensions, settings: { 'graphstep.openGraphOnStart': false } });
  });
  afterEach((t) => vs.shoot(`rewind-${t.name.replace(/\W+/g, '-').slice(0, 40)}`));
  after(() => vs?.stop());

  test('the script reads the debug console, and Pause records its last steps', async () => {
    await vs.openFile('ms_train.py');
    await vs.page.keyboard.press('F5');
    await answer(20, () => vs.toolbar('Pause'));
    await vs.waitForStatus('Step 20 · .*');
  });

  test('Go to Step records a kept step, and the timeline has the loss of all', async () => {
    await vs.command('Graphstep: Go to Step');
    await vs.pick('Step 7');
    await vs.waitForStatus('Step 7 · .*');
    await vs.command('Graphstep: Show Timeline');
    const timeline = await vs.webviewFrame('[aria-label="Steps"]');
    await timeline.locator('body[aria-busy="false"]').getByText('4 steps dumped, 17 not').waitFor();
    assert((await timeline.locator('circle.series').count()) >= 21);
  });
});
