/** The graph panel in a real VS Code, from an installed .vsix. The tests share one editor and run in order. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, describe, test } from 'node:test';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { needs } from '../support/requirements';
import { until } from '../tools/vscode-drive.mjs';
import { type Editor, startEditor } from './editor';

const THEMES = {
  'vscode-light': 'Default Light Modern',
  'vscode-high-contrast': 'Default High Contrast',
  'vscode-high-contrast-light': 'Default High Contrast Light',
  'vscode-dark': 'Default Dark Modern',
};

describe('the graph panel in VS Code', needs('vscode'), () => {
  let vs: Editor;
  let workspace: string;

  const inPanel = async (selector: string) => (await vs.webviewFrame(selector)).locator(selector).first();
  const current = (type: string) => inPanel(`[data-node-type="${type}"][aria-current]`);
  const graphTab = () => vs.page.locator('.tab').filter({ hasText: /^Graph$/ });
  const screenshot = (name: string) => vs.screenshot(`test-output/panel-${name}.png`);
  const configure = (settings: object) =>
    fs.writeFileSync(path.join(workspace, '.vscode/settings.json'), JSON.stringify(settings));

  async function fromMenu(item: string, label: string) {
    await (await inPanel('[title="Fit the graph"]')).click();
    await (await inPanel(item)).click({ button: 'right' });
    await (await inPanel(`.menu button:has-text("${label}")`)).click();
  }

  before(async () => {
    workspace = unpackDump('reuse', '2.10-debug');
    fs.copyFileSync(path.join(sampleFolder('reuse'), 'train.py'), path.join(workspace, 'train.py'));
    fs.mkdirSync(path.join(workspace, '.vscode'));
    configure({});
    fs.copyFileSync('test/panel/graph-files/2.10/net.mindir', path.join(workspace, 'net.mindir'));
    vs = await startEditor({
      workspace,
      settings: { 'debug.internalConsoleOptions': 'neverOpen' },
    });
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

  test("the editor's cursor selects its expression's node", async () => {
    await vs.page.locator('.view-line span').filter({ hasText: /split/ }).last().click();
    await inPanel('[data-node-type^="Split"][aria-selected]');
  });

  test("a node's menu runs to it, opens its tensor and sets a watchpoint", async () => {
    await fromMenu('[data-node-type="Flatten"]', 'View Tensor');
    const tab = vs.page.locator('.tab').filter({ hasText: 'Flatten' });
    await tab.click({ button: 'middle' });
    await fromMenu('[data-node-type="Flatten"]', 'Set Watchpoint');
    await vs.page.locator('.quick-input-list .monaco-list-row').first().waitFor();
    await vs.page.keyboard.press('Escape');
    await fromMenu('[data-node-type="Conv2D"]', 'Run to This Operator');
    await current('Conv2D');
    await vs.page.keyboard.press('F10');
    await current('Flatten');
  });

  test('exports the picture to a file', async () => {
    await (await inPanel('[title="More actions"]')).click();
    await (await inPanel('.menu button:has-text("Export")')).click();
    const field = vs.page.locator('.quick-input-box input');
    await until('the file name', async () => (await field.inputValue()).endsWith('graph.svg'));
    await field.press('Enter');
    const file = path.join(workspace, 'graph.svg');
    await until(
      'the file',
      () => fs.existsSync(file) && /^<svg[^]*Conv2D[^]*<\/svg>$/.test(fs.readFileSync(file, 'utf8')),
    );
  });

  test('takes its colours from each theme', async () => {
    await (await inPanel('[title="More actions"]')).click();
    await (await inPanel('.menu button:has-text("Reset Groups")')).click();
    await (await inPanel('[title="Colour by values"]')).click();
    await (await inPanel('.menu button:has-text("Gradient size")')).click();
    await inPanel('.legend .ramp');
    const fills = new Set<string>();
    for (const [kind, theme] of Object.entries(THEMES)) {
      configure({ 'workbench.colorTheme': theme });
      const body = await inPanel(`body[data-vscode-theme-kind="${kind}"] [data-node-type="Conv2D"] .body`);
      fills.add(
        await body.evaluate((element) => `${getComputedStyle(element).fill} ${getComputedStyle(element).stroke}`),
      );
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
    await vs.page.locator('.debug-toolbar .codicon-debug-stop').click();
  });

  test('opens a graph file with no dump, and follows it when it is written again', async () => {
    await vs.openFromExplorer('net.mindir');
    await (await inPanel('[data-replay="file"] [data-group="blocks"]')).click();
    await (await inPanel('[data-replay="file"] [data-node-type="Conv2D"]')).click();
    await inPanel('[data-replay="file"] .attributes');
    await screenshot('file');
    fs.truncateSync(path.join(workspace, 'net.mindir'), 5000);
    const notice = await inPanel('[data-replay="file"] .notice.error');
    assert.match(await notice.innerText(), /net\.mindir cannot be read: it is cut off/);
  });
});
