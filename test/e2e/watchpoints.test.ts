/** Watchpoints in a real VS Code, on the example. The tests share one editor and run in order. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, afterEach, before, describe, test } from 'node:test';
import { needs } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';
import { startEditor, type Editor } from './editor';

describe('watchpoints in VS Code', needs('vscode'), () => {
  let vs: Editor;

  const widget = () => vs.page.locator('.exception-widget');
  const explains = (text: RegExp) => widget().filter({ hasText: text }).waitFor();
  const row = (view: string, text: string | RegExp) =>
    vs.page.locator(`${view} .monaco-list-row`).filter({ hasText: text }).first();
  const breakpoint = (text: string) => row('.debug-breakpoints', text);
  const input = () => vs.page.locator('.quick-input-box input');

  async function fromStart(step: number, pass: string) {
    await vs.toolbar('Restart');
    await vs.waitForStatus('Step 0 · forward');
    await vs.waitForStop(16);
    await vs.toolbar('Continue');
    await vs.waitForStatus(`Step ${step} · ${pass}`);
  }

  before(async () => {
    const workspace = path.join(temporaryFolder(), 'classifier');
    fs.cpSync('examples/nan_log', workspace, { recursive: true });
    const settings = {
      'debug.internalConsoleOptions': 'neverOpen',
      'graphstep.openGraphOnStart': false,
      'graphstep.checkboxes': { tensor_all_zero: true },
    };
    vs = await startEditor({ workspace, settings });
    await vs.openFile('train.py');
    await vs.command('Graphstep: Replay Dump');
    await vs.waitForStop(16);
  });
  afterEach((t) => vs.shoot(`watch-${t.name.replace(/\W+/g, '-').slice(0, 30)}`));
  after(() => vs?.stop());

  test('NaN or Inf is ticked from the start, and Continue stops at the origin', async () => {
    assert.equal(await breakpoint('NaN or Inf').getByRole('checkbox').isChecked(), true);
    await vs.toolbar('Continue');
    await vs.waitForStatus('Step 2 · forward');
    await vs.waitForStop(19);
    await explains(/the log of 0/);
  });

  test('a checkbox takes a threshold, and stops in reverse', async () => {
    await breakpoint('All zero').getByRole('checkbox').click();
    await breakpoint('All zero').click({ button: 'right' });
    await vs.chooseInMenu('Edit Condition...');
    await vs.page.locator('.debug-breakpoints .monaco-inputbox input').fill('50');
    await vs.page.keyboard.press('Enter');
    await breakpoint('All zero').filter({ hasText: '50' }).waitFor();
    await vs.toolbar('Reverse');
    await vs.waitForStop(18);
    await explains(/Softmax output: percentage of zeros 53.33 >= 50.*Look at/s);
    await breakpoint('All zero').getByRole('checkbox').click();
  });

  test('Add Watchpoint in the gutter offers the conditions and their thresholds', async () => {
    await vs.page
      .locator('.margin-view-overlays .line-numbers')
      .getByText('17', { exact: true })
      .click({ button: 'right' });
    await vs.chooseInMenu('Add Watchpoint...');
    await vs.page.locator('.quick-input-list').getByText('Tensor too large').waitFor();
    await vs.shoot('watch-picker');
    await vs.pick('Tensor too large');
    await vs.page.locator('.quick-input-message').filter({ hasText: 'max_gt' }).waitFor();
    await vs.page.keyboard.type('100');
    assert.equal(await input().inputValue(), 'tensor_too_large(abs_mean_gt=100)');
    await vs.page.keyboard.press('Enter');
    await breakpoint('train.py').waitFor();
    await fromStart(2, 'forward');
    await vs.waitForStop(17);
    await explains(/logits: mean of abs [\d.]+ > 100/);
  });

  test('Check Whole Run lists hits by step and line, and a click goes there', async () => {
    const view = '.part.panel';
    await vs.command('Graphstep: Check Whole Run');
    await vs.page
      .locator(view)
      .getByText(/\d+ hits\. Checked 4 steps\./)
      .waitFor();
    await row(view, 'Step 2').waitFor();
    await row(view, 'train.py:19').click();
    // The list scrolls as that row opens, so the event goes to the next row and not to a point of the screen.
    await row(view, /Operator overflows\s*Log output/).dispatchEvent('click');
    await vs.waitForStop(19);
    await explains(/Log output: 8 -Inf in 15 elements/);
  });

  test('a variable takes a data breakpoint', async () => {
    await vs.command('Remove All Breakpoints');
    await row('.debug-variables', /^\s*probs/).click({ button: 'right' });
    await vs.chooseInMenu('Break on Value Change');
    await vs.page.locator('.debug-breakpoints').getByText('probs in Classifier.construct').waitFor();
    await vs.toolbar('Reverse');
    await vs.waitForStop(18);
    await vs.toolbar('Reverse');
    await vs.waitForStatus('Step 1 · forward');
    await widget().waitFor({ state: 'hidden' });
  });

  test('a watchpoint on the whole run is a function breakpoint', async () => {
    await vs.command('Remove All Breakpoints');
    await vs.command('Graphstep: Add Watchpoint on the Whole Run...');
    await input().fill('Weight changes too much');
    await vs.pick('Weight changes too much');
    await vs.page.locator('.quick-input-message').filter({ hasText: 'epsilon' }).waitFor();
    await vs.page.keyboard.type('0.001');
    await vs.page.keyboard.press('Enter');
    await vs.page.locator('.debug-breakpoints').getByText('weight_change_too_large').waitFor();
    await vs.toolbar('Continue');
    await vs.waitForStatus('Step 1 · optimizer');
    const notification = vs.page.locator('.notification-toast');
    await notification.filter({ hasText: /fc2.bias: update ratio [\d.]+ > 0.001/ }).waitFor();
  });

  test('a mistyped watchpoint is refused, and Check Whole Run does not count it as passed', async () => {
    await vs.command('Remove All Breakpoints');
    await vs.command('Add Function Breakpoint');
    await vs.page.locator('.debug-breakpoints input[type="text"]').fill('tensor_too_large(maxgt=50)');
    await vs.page.keyboard.press('Enter');
    await vs.page
      .locator('.notification-toast')
      .filter({ hasText: /maxgt=50\) is not tested/ })
      .waitFor();
    await vs.command('Graphstep: Check Whole Run');
    await vs.page.locator('.part.panel').getByText('5 hits. Checked 4 steps.').waitFor();
    await row('.part.panel', /Not tested/).click();
    await row('.part.panel', /maxgt=50/).waitFor();
    await vs.shoot('watch-refused');
  });
});
