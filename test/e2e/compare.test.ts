/** The commands that compare, in a real VS Code with the real frameworks. The tests share one editor and run in order. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, afterEach, before, describe, test } from 'node:test';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { needs, pythonPath, torchPath } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';
import { until } from '../tools/vscode-drive.mjs';
import { type Editor, startEditor } from './editor';

const TRAINING = { timeout: 240_000 };

describe('comparing in VS Code', { skip: needs('vscode').skip || needs('torch').skip }, () => {
  let vs: Editor;
  let workspace: string;

  const at = (name: string) => path.join(workspace, name);
  const run = (name: string) => vs.page.locator('.sidebar .monaco-list-row').getByText(name, { exact: true });
  const explains = (text: RegExp) => vs.page.locator('.exception-widget').filter({ hasText: text }).waitFor(TRAINING);
  const baseline = () => vs.page.locator('.editor-group-container').nth(1);
  const focusBaseline = () => vs.command('View: Focus Last Editor Group');
  const asked = (text: string) => vs.page.locator(`.quick-input-box input[placeholder^="${text}"]`).waitFor();

  /** Waits for the text of the line that is marked in the baseline's source. */
  const marksInBaseline = (code: string) =>
    until(`the mark on ${code}`, () =>
      baseline().evaluate((group, wanted) => {
        const top = group
          .querySelector('.view-overlays .cdr[class*="TextEditorDecorationType"]')
          ?.getBoundingClientRect().y;
        const line = [...group.querySelectorAll('.view-line')].find((one) => one.getBoundingClientRect().y === top);
        return line?.textContent.replaceAll('\u00a0', ' ').includes(wanted);
      }, code),
    );

  before(async () => {
    workspace = temporaryFolder();
    for (const [folder, sample] of [
      ['before', 'compare/base'],
      ['after', 'compare/activation'],
    ] as const) {
      fs.cpSync(unpackDump(sample, '2.10'), at(`${folder}/dump`), { recursive: true });
      fs.copyFileSync(path.join(sampleFolder(sample), 'train.py'), at(`${folder}/train.py`));
    }
    fs.copyFileSync('test/eager/scripts/frozen_counter.py', at('counter.py'));
    fs.copyFileSync('test/port/cnn/reference.py', at('reference.py'));
    fs.writeFileSync(
      at('port.py'),
      fs.readFileSync('test/port/cnn/train.py', 'utf8').replace('LeakyReLU(0.1)', 'LeakyReLU()'),
    );
    fs.mkdirSync(at('.vscode'));
    fs.writeFileSync(at('.vscode/settings.json'), JSON.stringify({ 'graphstep.python': pythonPath() }));
    const configurations = [
      {
        type: 'graphstep',
        request: 'launch',
        name: 'Counter',
        program: '${workspaceFolder}/counter.py',
        args: ['0.5'],
      },
    ];
    fs.writeFileSync(at('.vscode/launch.json'), JSON.stringify({ configurations }));
    vs = await startEditor({ workspace, settings: { 'files.simpleDialog.enable': true } });
  });
  afterEach((t) => vs.shoot(`compare-${t.name.replace(/\W+/g, '-').slice(0, 30)}`));
  after(() => vs?.stop());

  test("Compare Runs opens both sources at the diverging lines, each with its own run's hover", async () => {
    await vs.command('Graphstep: Focus on Runs View');
    await run('after/dump').click({ button: 'right' });
    await vs.chooseInMenu('Compare Runs');
    await vs.pick('before/dump');
    await explains(/The inputs agree, and g does not/);
    await marksInBaseline('g = ops.tanh(g)');
    // They are drawn last. Until then the editor may still scroll, which closes a hover.
    await until('the inline values', async () => (await vs.inlineValues()).includes('g = (5, 6)'));
    const range = (text: string) => /min (\S+), max (\S+),/.exec(text)!.slice(1).map(Number);
    await vs.command('View: Focus First Editor Group');
    const own = (await vs.hover(27, 'g')).text;
    await focusBaseline();
    const other = (await vs.hover(27, 'g', /float32 \(5, 6\)/)).text;
    // Both read the same input, and sigmoid(x) = (1 + tanh(x / 2)) / 2.
    const expected = range(other).map((tanh) => 1 / (1 + Math.exp(-Math.atanh(tanh))));
    range(own).forEach((value, i) => assert.ok(Math.abs(value - expected[i]!) < 1e-5, `${own}\n${other}`));
    await vs.shoot('compare-hovers');
    await vs.toolbar('Step Over');
    await marksInBaseline('out = self.head');
  });

  test('Export Report writes the running comparison, and opens it', async () => {
    await vs.command('Graphstep: Export Report');
    await vs.page.locator('.quick-input-list').getByText('before', { exact: true }).waitFor();
    await vs.page.locator('.quick-input-widget .monaco-button').getByText('OK').click();
    await vs.page.locator('.notification-toast').getByRole('button', { name: 'Open' }).click();
    await (await vs.webviewFrame('h1:has-text("Graphstep report")')).getByText('ops.sigmoid(g)').first().waitFor();
    assert.match(fs.readFileSync(at('graphstep-report.html'), 'utf8'), /Comparison/);
    await vs.command('View: Close All Editors');
  });

  test("Compare with Eager runs the script twice, with its launch's arguments", async () => {
    await vs.openFile('counter.py');
    await vs.command('Graphstep: Compare with Eager');
    await explains(/Diverges from baseline/);
    await vs.waitForStatus('Step 1 · forward');
    await vs.waitForStop(14);
    await marksInBaseline('scaled = out');
  });

  test("Check Port shows the port's line beside PyTorch's", async () => {
    await vs.command('View: Focus First Editor Group');
    await vs.openFile('port.py');
    await vs.command('Graphstep: Check Port');
    await asked('Choose the original');
    await vs.pick('reference.py');
    await vs.page.locator('.quick-input-message').getByText('The Python that runs reference.py').waitFor();
    await vs.page.locator('.quick-input-box input').fill(torchPath());
    await vs.page.keyboard.press('Enter');
    await explains(/`alpha` is 0.2 here and `negative_slope` 0.1/);
    await marksInBaseline('F.leaky_relu');
    await focusBaseline();
    await vs.hover(32, 'x', /float32 \(8, 8, 6, 6\)/);
  });
});
