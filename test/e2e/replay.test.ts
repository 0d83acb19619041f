/** The example replayed in a real VS Code, from an installed .vsix. The tests share one editor and run in order. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, describe, test } from 'node:test';
import { sampleFolder } from '../support/fixtures';
import { needs } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';
import { until } from '../tools/vscode-drive.mjs';
import { startEditor, type Editor } from './editor';

const truth = JSON.parse(fs.readFileSync(path.join(sampleFolder('nan_log'), 'truth.json'), 'utf8'));

/** Checks a hover's shape and mean against a variable as the eager run had it before a line of a step. */
function assertShows(hover: string, name: string, line: number, step: number) {
  const { shape, sum } = truth.filter((stop: any) => stop.line === line)[step].locals[name];
  assert.ok(hover.includes(`(${shape.join(', ')})`), hover);
  const expected = Number(sum) / (shape[0] * shape[1]);
  const mean = Number(/mean\W*?(-?\d[\d.e+-]*)/.exec(hover)?.[1]);
  assert.ok(Math.abs(mean / expected - 1) < 1e-3, `Expected a mean of ${expected} in: ${hover}`);
}

describe('a replay in VS Code', needs('vscode'), () => {
  let vs: Editor;

  async function hover(line: number, word: string): Promise<string> {
    const shown = await vs.hover(line, word);
    assert.equal(shown.kind, 'debug');
    return shown.text;
  }

  before(async () => {
    const workspace = path.join(temporaryFolder(), 'my classifier');
    fs.cpSync('examples/nan_log', workspace, { recursive: true });
    vs = await startEditor({
      viewport: { width: 1680, height: 900 },
      workspace,
      settings: { 'debug.internalConsoleOptions': 'neverOpen' },
    });
    await vs.openFile('train.py');
  });
  after(() => vs?.stop());

  test('F5 with no launch.json finds the dump and stops at a gutter breakpoint', async () => {
    assert.equal(await vs.clickGutter(20), true);
    await vs.page.keyboard.press('F5');
    await vs.waitForStop(20);
    await vs.waitForStatus('Step 0 · forward');
  });

  test('a hover shows the tensor that the eager run had', async () => {
    assertShows(await hover(20, 'logp'), 'logp', 20, 0);
    assertShows(await hover(17, 'hidden'), 'hidden', 17, 0);
    await vs.shoot('hover');
  });

  test('the lines that have run show inline values', async () => {
    const text = await until('inline values', vs.inlineValues);
    assert.match(text, /hidden = \(5, 8\)/);
    assert.match(text, /logp = \(5, 3\)/);
  });

  test('Step Back moves to the line before', async () => {
    await vs.toolbar('Step Back');
    await vs.waitForStop(19);
    await vs.toolbar('Step Over');
    await vs.waitForStop(20);
  });

  test('Go to Step, from the status bar, keeps the line and shows the values of that step', async () => {
    await vs.status.click();
    await vs.page.locator('.quick-input-list').getByText('current').waitFor();
    await vs.shoot('go-to-step');
    await vs.pick('Step 2');
    await vs.waitForStatus('Step 2 · forward');
    await vs.waitForStop(20);
    await until('the Inf of step 2', async () => /logp = \(5, 3\) \d+ Inf/.test(await vs.inlineValues()));
    assertShows(await hover(18, 'logits'), 'logits', 18, 2);
  });

  test('a click on a graph node shows its details', async () => {
    const graph = await vs.webviewFrame('[data-node-type="Softmax"]');
    await graph.locator('[data-node-type="Softmax"]').click();
    await graph.locator('.details').filter({ hasText: 'Softmax' }).filter({ hasText: 'float32' }).waitFor();
    await vs.openFile('train.py');
    assert.match(await hover(20, 'logp'), /-inf/);
    // docs/images/replay.png is a copy of this picture.
    await vs.shoot('replay');
  });

  test('kernel stepping is a toggle that the status bar shows', async () => {
    await vs.toolbar('Toggle Kernel Stepping');
    await vs.waitForStatus('Step 2 · forward · by kernel');
    await vs.command('Graphstep: Toggle Kernel Stepping');
    await vs.waitForStatus('Step 2 · forward');
  });

  test('stopping removes the status bar item', async () => {
    await vs.stopDebugging();
    await vs.status.waitFor({ state: 'hidden' });
  });
});
