/** The graph panel in a real VS Code, from an installed .vsix. The tests share one editor and run in order. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, describe, test } from 'node:test';
import { writeVsix } from '../../scripts/vsix.mjs';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { needs } from '../support/requirements';
import { startVSCode, until } from '../tools/vscode-drive.mjs';

const THEMES = {
  'vscode-light': 'Default Light Modern',
  'vscode-high-contrast': 'Default High Contrast',
  'vscode-high-contrast-light': 'Default High Contrast Light',
  'vscode-dark': 'Default Dark Modern',
};

describe('the graph panel in VS Code', needs('vscode'), () => {
  let vs: Awaited<ReturnType<typeof startVSCode>>;
  let workspace: string;

  const inPanel = async (selector: string) => (await vs.webviewFrame(selector)).locator(selector).first();
  const current = (type: string) => inPanel(`[data-node-type="${type}"][aria-current]`);
  const graphTab = () => vs.page.locator('.tab').filter({ hasText: /^Graph$/ });
  const screenshot = (name: string) => vs.screenshot(`test-output/panel-${name}.png`);
  const configure = (settings: object) =>
    fs.writeFileSync(path.join(workspace, '.vscode/settings.json'), JSON.stringify(settings));

  before(async () => {
    workspace = unpackDump('reuse', '2.10-debug');
    fs.copyFileSync(path.join(sampleFolder('reuse'), 'train.py'), path.join(workspace, 'train.py'));
    fs.mkdirSync(path.join(workspace, '.vscode'));
    configure({});
    const vsix = path.join(workspace, 'graphstep.vsix');
    await writeVsix(vsix);
    vs = await startVSCode({ vsix, workspace, timeout: 90_000 });
    await vs.openFile('train.py');
  });
  after(() => vs?.stop());

  test('opens beside the code without taking the focus, and follows a step', async () => {
    await vs.clickGutter(31);
    await vs.page.keyboard.press('F5');
    await current('Conv2D');
    assert.equal(await vs.page.locator('.editor-group-container').count(), 2);
    assert.equal(await vs.page.locator('.editor-group-container.active .tab.active').innerText(), 'train.py');
    await vs.page.keyboard.press('F10');
    await current('Flatten');
  });

  test("a click selects the node's expression in the code's column and shows its values", async () => {
    await (await inPanel('[data-node-type="Conv2D"]')).click();
    await inPanel('.details td');
    await vs.page.locator('.monaco-editor .selected-text').first().waitFor();
    assert.equal(await vs.page.locator('.editor-group-container').count(), 2);
    assert.equal(await vs.page.locator('.editor-group-container .tab').count(), 2);
    assert.deepEqual(
      vs.consoleErrors.filter((error) => /Content Security Policy/i.test(error)),
      [],
    );
  });

  test('takes its colours from each theme', async () => {
    const fills = new Set<string>();
    for (const [kind, theme] of Object.entries(THEMES)) {
      configure({ 'workbench.colorTheme': theme });
      const body = await inPanel(`body[data-vscode-theme-kind="${kind}"] [data-node-type="Conv2D"] .body`);
      fills.add(await body.evaluate((element) => getComputedStyle(element).fill));
      await screenshot(kind);
    }
    assert.equal(fills.size, Object.keys(THEMES).length);
  });

  test('catches up after being hidden, and after being reloaded', async () => {
    await graphTab().click();
    await vs.command('File: New Untitled Text File');
    await vs.page.locator('.tab.active').filter({ hasText: 'Untitled' }).waitFor();
    await vs.page.keyboard.press('F10');
    await vs.waitForStop(33);
    await vs.command('Graphstep: Show Graph');
    await current('MatMul');
    await vs.command('Developer: Reload Webviews');
    await inPanel('.details[hidden]');
    assert.equal(await (await current('MatMul')).isVisible(), true);
  });

  test('outlives the replay', async () => {
    await vs.page.locator('.debug-toolbar .codicon-debug-stop').click();
    assert.match(await (await inPanel('[data-replay="ended"] .notice')).innerText(), /has ended/);
    assert.equal(await (await inPanel('[data-node-type="MatMul"]')).isVisible(), true);
    await screenshot('ended');
  });

  test('stays closed when the setting says so', async () => {
    configure({ 'graphstep.openGraphOnStart': false, 'workbench.colorTheme': THEMES['vscode-light'] });
    await inPanel('body.vscode-light');
    await graphTab().click({ button: 'middle' });
    await until('the tab to close', async () => (await graphTab().count()) === 0);
    await vs.openFile('train.py');
    await vs.page.keyboard.press('F5');
    await vs.waitForStop(31);
    assert.equal(await graphTab().count(), 0);
    await vs.command('Graphstep: Show Graph');
    await current('Conv2D');
  });
});
