/** The ways to start a replay, in a real VS Code that has a second debugger for Python. The tests run in order. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, afterEach, before, describe, test } from 'node:test';
import { needs } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';
import { startEditor, type Editor } from './editor';

describe('starting a replay in VS Code', needs('vscode'), () => {
  let vs: Editor;
  let workspace: string;
  let farDump: string;

  const copyDump = (target: string) => fs.cpSync('examples/nan_log/dump', target, { recursive: true });
  async function stopsOnEntry(step = 0) {
    await vs.waitForStop(16);
    await vs.waitForStatus(`Step ${step} · forward`);
  }

  before(async () => {
    workspace = path.join(temporaryFolder(), 'project');
    farDump = path.join(temporaryFolder(), 'a/b/c/dump');
    copyDump(farDump);
    fs.mkdirSync(path.join(workspace, 'empty'), { recursive: true });
    fs.copyFileSync('examples/nan_log/train.py', path.join(workspace, 'train.py'));
    const settings = { 'graphstep.openGraphOnStart': false, 'explorer.compactFolders': false };
    vs = await startEditor({ workspace, settings, extensions: ['test/e2e/other-debugger'] });
  });
  afterEach(async (t) => {
    await vs.shoot(`launch-${t.name.replace(/\W+/g, '-').slice(0, 40)}`);
    if (await vs.page.locator('.debug-toolbar').isVisible()) await vs.stopDebugging();
    await vs.command('View: Close All Editors');
  });
  after(() => vs?.stop());

  test('with no dump nearby it asks for the folder', async () => {
    await vs.openFile('train.py');
    await vs.command('Graphstep: Replay Dump');
    await vs.page.locator('.quick-input-title').getByText('Choose the dump folder').waitFor();
    await vs.page.locator('.quick-input-list').getByText('empty', { exact: true }).waitFor();
    await vs.page.locator('.quick-input-box input').fill(`${farDump}/`);
    await vs.page.locator('.quick-input-list').getByText('rank_0').waitFor();
    await vs.page.locator('.quick-input-widget .monaco-button').getByText('Replay').click();
    await stopsOnEntry();
  });

  test('Replay Dump on an empty folder says why it cannot', async () => {
    await vs.replayFromExplorer('empty');
    const dialog = vs.page.locator('.monaco-dialog-box');
    assert.match(await dialog.innerText(), /No dump in .*empty: the folder is empty/);
    await vs.shoot('launch-error');
    await vs.page.keyboard.press('Escape');
  });

  test('Replay Dump on a parent of two dumps asks which, and stops on entry', async () => {
    copyDump(path.join(workspace, 'runs/whole'));
    copyDump(path.join(workspace, 'runs/late'));
    fs.rmSync(path.join(workspace, 'runs/late/rank_0/Net/0/0'), { recursive: true });
    await vs.replayFromExplorer('runs');
    await vs.pick('runs/late');
    await stopsOnEntry(1);
    assert.equal(await vs.page.locator('.tab').getByText('Graph', { exact: true }).count(), 0);
  });

  test('F5 and hovers go to the other debugger when the user chooses it', async () => {
    await vs.openFile('train.py');
    await vs.page.keyboard.press('F5');
    await vs.pick('Other Debugger');
    await vs.waitForStop(18);
    assert.match((await vs.hover(18, 'logits')).text, /other debugger got <logits>/);
    assert.equal(await vs.status.isVisible(), false);
  });

  test('a launch.json may give paths relative to the workspace', async () => {
    fs.mkdirSync(path.join(workspace, '.vscode'));
    const pathMappings = [{ remoteRoot: '/home/user/project/nan_log', localRoot: '.' }];
    const configurations = [{ type: 'graphstep', request: 'launch', name: 'Mine', dump: 'runs/late', pathMappings }];
    fs.writeFileSync(path.join(workspace, '.vscode/launch.json'), JSON.stringify({ configurations }));
    await vs.command('View: Show Run and Debug');
    await vs.page.locator('.start-debug-action-item').filter({ hasText: 'Mine' }).waitFor();
    await vs.page.keyboard.press('F5');
    await stopsOnEntry(1);
  });

  test('Graphstep is still on offer after the other debugger was chosen', async () => {
    await vs.openFile('train.py');
    await vs.command('Debug: Select and Start Debugging');
    await vs.pick('Graphstep...');
    await vs.page.locator('.quick-input-list').getByText('Record and debug').first().waitFor();
    await vs.shoot('launch-on-offer');
    await vs.page.getByRole('option', { name: 'Replay a dump, project' }).click();
    await vs.pick('runs/late');
    await stopsOnEntry(1);
  });
});
