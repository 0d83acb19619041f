/** The tensor viewer and the timeline in a real VS Code. The tests share one editor and run in order. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { after, afterEach, before, describe, test } from 'node:test';
import { needs } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';
import { until } from '../tools/vscode-drive.mjs';
import { arrayFile, shows, sparseArray } from '../viewer/support';
import { type Editor, startEditor } from './editor';

const THEMES = {
  'vscode-light': 'Default Light Modern',
  'vscode-high-contrast': 'Default High Contrast',
  'vscode-dark': 'Default Dark Modern',
};

describe('the tensor viewer and the timeline in VS Code', needs('vscode'), () => {
  let vs: Editor;
  let workspace: string;

  const viewer = (title: string) => vs.webviewFrame(`h1 :text-is("${title}")`);
  const timeline = () => vs.webviewFrame('[aria-label="Steps"]');
  const configure = (theme: string) =>
    fs.writeFileSync(path.join(workspace, '.vscode/settings.json'), JSON.stringify({ 'workbench.colorTheme': theme }));

  async function openArray(name: string) {
    await vs.openFromExplorer(name);
    return viewer(name);
  }

  before(async () => {
    workspace = temporaryFolder();
    for (const folder of ['dump', '.vscode']) fs.mkdirSync(path.join(workspace, folder));
    execFileSync('tar', ['-xzf', 'test/timeline/vanishing/dump-2.10.tar.gz', '-C', path.join(workspace, 'dump')]);
    fs.rmSync(path.join(workspace, 'dump/rank_0/Net/0/8'), { recursive: true });
    fs.copyFileSync('test/timeline/vanishing/train.py', path.join(workspace, 'train.py'));
    fs.copyFileSync(arrayFile('features'), path.join(workspace, 'features.npy'));
    sparseArray([32768, 32768], { 1: 7.5 }, workspace);
    configure(THEMES['vscode-dark']);
    vs = await startEditor({
      workspace,
      settings: {
        'graphstep.openGraphOnStart': false,
        'files.simpleDialog.enable': true,
        'graphstep.checkboxes': { weight_change_too_large: true },
        'debug.toolBarLocation': 'commandCenter',
      },
    });
    await vs.openFile('train.py');
    await vs.clickGutter(21);
    await vs.page.keyboard.press('F5');
    await vs.waitForStop(21);
  });
  afterEach((t) => vs.shoot(`tensor-${t.name.replace(/\W+/g, '-')}`));
  after(() => vs?.stop());

  test('a hover links to the viewer', async () => {
    await vs.hover(21, 'h');
    await vs.page.keyboard.down('Alt');
    await vs.page
      .locator('.monaco-hover')
      .getByText('Open in the tensor viewer')
      .click({ timeout: 20_000 })
      .finally(() => vs.page.keyboard.up('Alt'));
    const frame = await viewer('h');
    await shows(frame.locator('.type'), 'float32 (8, 6)');
    await shows(frame.locator('.reading'), /\[0, 0\] = 0\.\d+/);
  });

  test('the Variables view opens a tensor', async () => {
    await vs.command('View: Show Run and Debug');
    await vs.page.locator('.debug-variables .name').getByText(/^x\b/).first().click({ button: 'right' });
    await vs.chooseInMenu('View Tensor');
    await shows((await viewer('x')).locator('.measures'), 'mean');
  });

  test('a click in the timeline moves the debugger, and the viewer follows', async () => {
    await vs.command('Graphstep: Show Timeline');
    const frame = await timeline();
    await frame.locator('body[aria-busy="false"] [data-band="gradient"]').waitFor();
    const dot = await until('the dot', () => frame.locator('[data-band="loss"] circle').nth(3).boundingBox());
    await vs.page.mouse.click(dot.x + 2, dot.y + 2);
    await shows(vs.status, /step 3/i);
    await shows(frame.locator('.selected .caption'), 'Step 3: min');
    const field = (await viewer('x')).locator('[title="Step to show"] input');
    await until('the viewer to follow', async () => (await field.inputValue()) === '3');
  });

  test('ticking a watchpoint adds its hits to the timeline', async () => {
    const row = vs.page.locator('.debug-breakpoints .monaco-list-row').filter({ hasText: 'Weight changes too much' });
    await row.locator('.monaco-checkbox, input').first().click();
    await (await timeline()).locator('body[aria-busy="false"] .hit').first().waitFor();
  });

  test('Ctrl+C copies the selection, and Save writes a file', async () => {
    const frame = await viewer('x');
    await frame.locator('#cursor').click();
    await vs.page.keyboard.press('Shift+ArrowRight');
    await vs.page.keyboard.press('Control+c');
    await shows(frame.getByRole('status'), 'Copied 2 elements.');
    await frame.getByText('Save…').click();
    const name = vs.page.locator('.quick-input-box input');
    await until('the dialog', async () => (await name.inputValue()).endsWith('x.npy'));
    await name.fill(path.join(workspace, 'x.csv'));
    await name.press('Enter');
    await shows(frame.getByRole('status'), 'Saved 2 elements');
    const cells = await frame.locator('[aria-selected="true"][role="gridcell"]').allTextContents();
    assert.equal(fs.readFileSync(path.join(workspace, 'x.csv'), 'utf8'), `${cells.join()}\n`);
  });

  test('both take their colours from each theme', async () => {
    const colours = new Set<string>();
    await vs.command('View: Toggle Primary Side Bar Visibility');
    await (await viewer('x')).locator('#cursor').click();
    for (const [kind, theme] of Object.entries(THEMES)) {
      configure(theme);
      for (const frame of [await viewer('x'), await timeline()]) await frame.locator(`body.${kind}`).waitFor();
      colours.add(await (await viewer('x')).locator('#cursor').evaluate((cell) => getComputedStyle(cell).color));
      await vs.shoot(`tensor-${kind}`);
    }
    assert.equal(colours.size, 3);
  });

  test('a .npy file opens in the viewer', async () => {
    const frame = await openArray('features.npy');
    await frame.getByRole('tab', { name: 'Channels' }).click();
    await frame.locator('canvas').nth(5).waitFor();
  });

  test('a 4 GB file shows its first page, and the replay steps while it is measured', async () => {
    const frame = await openArray('huge.npy');
    await shows(frame.locator('.type'), '(32768, 32768)');
    await shows(frame.getByRole('gridcell'), '7.5');
    await frame.getByText('Measure').click();
    await vs.page.keyboard.press('F10');
    await shows(frame.locator('.measures'), 'Reading');
    await vs.openFile('train.py');
    await vs.waitForStop(22);
    await vs.page.locator('.tab').filter({ hasText: 'huge.npy' }).click({ button: 'middle' });
  });

  test('both outlive the replay, and a reload after it', async () => {
    await vs.command('Debug: Stop');
    await vs.page.locator('.tab').filter({ hasText: /^x$/ }).click();
    await shows((await viewer('x')).locator('.place'), 'The replay has ended.');
    await (await viewer('x')).evaluate(() => document.body.classList.add('old'));
    await vs.command('Developer: Reload Webviews');
    const frame = await vs.webviewFrame('body:not(.old) h1 :text-is("x")');
    await shows(frame.locator('.place'), 'Step 3, rank 0');
    await shows(frame.getByRole('gridcell'), /\d/);
    await shows((await timeline()).locator('.summary'), 'The replay has ended.11 steps dumped, 1 not');
    assert.deepEqual(
      vs.consoleErrors.filter((error) => /Content Security Policy/i.test(error)),
      [],
    );
  });
});
