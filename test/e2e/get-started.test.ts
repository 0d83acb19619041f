/** The walkthrough, with Microsoft's Python extension and the real framework. The tests run in order. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, afterEach, before, describe, test } from 'node:test';
import { project } from '../record/support';
import { sampleFolder } from '../support/fixtures';
import { needs, pythonExtensionPath, pythonPath } from '../support/requirements';
import { until } from '../tools/vscode-drive.mjs';
import { type Editor, startEditor } from './editor';

describe('getting started in VS Code', needs('python extension'), () => {
  let vs: Editor;
  let workspace: string;

  const toast = (text: string | RegExp) => vs.page.locator('.notification-toast').filter({ hasText: text });

  async function take(step: string, button: string) {
    const row = vs.page.locator('.getting-started-step').filter({ hasText: step });
    if ((await row.getAttribute('aria-expanded')) !== 'true') await row.getByText(step).dispatchEvent('click');
    await row.locator('.monaco-button').getByText(button).click();
  }

  before(async () => {
    workspace = project(sampleFolder('nan_log'));
    fs.renameSync(path.join(workspace, 'train.py'), path.join(workspace, 'mine.py'));
    fs.mkdirSync(path.join(workspace, '.vscode'));
    const own = { 'python.defaultInterpreterPath': pythonPath() };
    fs.writeFileSync(path.join(workspace, '.vscode/settings.json'), JSON.stringify(own));
    const settings = {
      'python.experiments.enabled': false,
      'python.languageServer': 'None',
      'workbench.welcomePage.walkthroughs.openOnInstall': false,
    };
    vs = await startEditor({ workspace, settings, extensions: [pythonExtensionPath()] });
  });
  afterEach((t) => vs.shoot(`start-${t.name.replace(/\W+/g, '-').slice(0, 40)}`));
  after(() => vs?.stop());

  test('the example is opened and replayed, and its NaN is explained', async () => {
    await vs.command('Welcome: Open Walkthrough...');
    await vs.pick('Get Started with Graphstep');
    await take('Open the example', 'Open Example');
    await vs.page.locator('.tab').getByText('train.py').waitFor();
    await take('Start the replay', 'Replay Dump');
    await vs.waitForStatus('Step 0 · forward');
    await take('Find the NaN', 'Find the First NaN');
    await vs.page.locator('.exception-widget').filter({ hasText: 'the log of 0' }).waitFor();
    await vs.page.locator('.tab.active').getByText('Graph', { exact: true }).waitFor();
  });

  test('it names the interpreter that the Python extension has chosen', async () => {
    await take('Check your Python', 'Show Which Python');
    const text = await toast('F5').innerText();
    assert.ok(text.includes(pythonPath()), text);
    assert.match(text, /from the Python extension\. It has MindSpore\./);
  });

  test("F5 then records the user's own script with it", async () => {
    await take('Press F5 on your script', 'Open Your Script');
    await vs.pick('mine.py');
    await vs.page.locator('.editor-group-container.active .tab.active').getByText('mine.py').waitFor();
    await vs.clickGutter(18);
    await vs.page.keyboard.press('F5');
    await vs.page.getByRole('option', { name: /^Graphstep/ }).click();
    await vs.waitForStop(18);
    assert.match((await vs.hover(17, 'logits')).text, /float32 \(5, 3\)/);
  });

  test('a replay asks before it ends the script', async () => {
    fs.cpSync('examples/nan_log/dump', path.join(workspace, 'older'), { recursive: true });
    await vs.chooseForFolder('older', 'Find the First NaN');
    await vs.page.locator('.monaco-dialog-box').getByRole('button', { name: 'Stop It' }).click();
    await vs.waitForStatus('Step 2 · forward');
  });

  test("the manual's links and pictures work, and the extension's page has none that cannot", async () => {
    await vs.command('View: Close All Editors');
    await vs.command('Graphstep: Open Manual');
    await (await vs.webviewFrame('h1:has-text("The Graphstep manual")')).getByText('tutorial').first().click();
    const picture = (await vs.webviewFrame('img[src*="trace.png"]')).locator('img').first();
    await until('the picture', () => picture.evaluate((image: HTMLImageElement) => image.naturalWidth > 500));
    await vs.shoot('manual');
    await vs.command('Extensions: Show Installed Extensions');
    await vs.page.locator('.extension-list-item').filter({ hasText: 'Graphstep' }).first().click();
    const readme = await vs.webviewFrame('strong:has-text("Open Manual")');
    assert.equal(await readme.locator('img, a:not([href^="#"])').count(), 0);
  });
});
