/** Focus, sessions and room in a small window, from untidy states. The tests share one editor and run in order. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, afterEach, before, describe, test } from 'node:test';
import { unpackDump } from '../support/fixtures';
import { needs, pythonPath } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';
import { until } from '../tools/vscode-drive.mjs';
import { type Editor, startEditor } from './editor';

const REASON = /the log of 0/;

describe('a working day in VS Code', { skip: needs('vscode').skip || needs('mindspore').skip }, () => {
  let vs: Editor;
  let workspace: string;

  const shown = (selector: string) => vs.page.locator(`${selector}:visible`);
  const row = (view: string, text: string | RegExp) =>
    shown(`${view} .monaco-list-row`).filter({ hasText: text }).first();
  const explains = (text: RegExp) => shown('.exception-widget').filter({ hasText: text }).waitFor();
  const hasKeyboard = (selector: string) => vs.page.locator(`${selector}:focus-within`).waitFor();
  const marks = () => shown('.debug-top-stack-frame-line').count();
  const showsTabs = (...names: string[]) =>
    until(`the tabs ${names.join()}`, async () => {
      const tabs = await vs.page.locator('.tab.active .label-name').allTextContents();
      return tabs.join() === names.join();
    });

  async function clickGraph(type = 'Softmax') {
    const graph = await vs.webviewFrame(`[data-node-type="${type}"]`);
    await graph.locator('.toolbar').click({ position: { x: 250, y: 10 } });
    await vs.page.locator('.editor-group-container.active .tab.active').getByText('Graph').waitFor();
  }

  async function closeSource() {
    await vs.page.locator('.tab').filter({ hasText: 'train.py' }).click({ button: 'middle' });
    await showsTabs('Graph');
  }

  /** Types wherever the keyboard is. */
  async function enter(text: string) {
    await vs.page.keyboard.insertText(text);
    await vs.page.locator('.repl-input-wrapper').filter({ hasText: text }).waitFor();
    await vs.page.keyboard.press('Enter');
  }

  async function openConsole() {
    await vs.command('Debug Console: Focus on Debug Console View');
    await hasKeyboard('.repl-input-wrapper');
  }

  before(async () => {
    workspace = temporaryFolder();
    fs.cpSync('examples/nan_log', workspace, { recursive: true });
    fs.cpSync(path.join(workspace, 'dump'), path.join(workspace, 'late'), { recursive: true });
    fs.rmSync(path.join(workspace, 'late/rank_0/Net/0/0'), { recursive: true });
    fs.cpSync(unpackDump('two_ranks', '2.10'), path.join(workspace, 'ranks/dump'), { recursive: true });
    fs.copyFileSync('test/fixtures/mindspore/two_ranks/train.py', path.join(workspace, 'ranks/train.py'));
    fs.mkdirSync(path.join(workspace, '.vscode'));
    fs.writeFileSync(
      path.join(workspace, '.vscode/settings.json'),
      JSON.stringify({ 'graphstep.python': pythonPath() }),
    );
    const settings = {
      'files.autoSave': 'afterDelay',
      'workbench.editor.revealIfOpen': false,
      'explorer.compactFolders': false,
      'explorer.autoReveal': false,
    };
    vs = await startEditor({ workspace, settings });
  });
  afterEach((t) => vs.shoot(`focus-${t.name.replace(/\W+/g, '-').slice(0, 40)}`));
  after(() => vs?.stop());

  /** Keeps VS Code from ever being idle, as a busy machine does, until `work` is done. */
  async function whileBusy(work: () => Promise<void>) {
    const held = await vs.page.evaluateHandle(() => {
      const { requestIdleCallback, cancelIdleCallback } = window;
      const waiting = new Map<number, IdleRequestCallback>();
      let id = 0;
      window.requestIdleCallback = (run, limit) =>
        limit ? requestIdleCallback(run, limit) : (waiting.set(--id, run), id);
      window.cancelIdleCallback = (which) => waiting.delete(which) || cancelIdleCallback(which);
      return { requestIdleCallback, waiting };
    });
    await work().finally(() =>
      held.evaluate(({ requestIdleCallback, waiting }) => {
        window.requestIdleCallback = requestIdleCallback;
        for (const [id, run] of waiting) requestIdleCallback((time) => waiting.delete(id) && run(time));
      }),
    );
  }

  test('from an empty window on a busy machine, Find the First NaN shows the source, the graph and the reason', async () => {
    await whileBusy(async () => {
      await vs.chooseForFolder('dump', 'Find the First NaN');
      await vs.waitForStop(19);
      await vs.webviewFrame('[data-node-type="Log"]');
      assert.equal(await vs.inlineValues(), '');
    });
    await explains(REASON);
    await until('the inline values', async () => (await vs.inlineValues()).includes('probs = (5, 3) 0 … 1'));
    await showsTabs('train.py', 'Graph');
    await shown('.part.panel .message').filter({ hasText: REASON }).waitFor();
  });

  test('with its file closed and the graph clicked last, the reason shows beside the graph', async () => {
    await vs.toolbar('Restart');
    await vs.waitForStatus('Step 0 · forward');
    await vs.waitForStop(16);
    await closeSource();
    await clickGraph();
    await vs.command('Graphstep: Find the First NaN');
    await explains(REASON);
    await showsTabs('Graph', 'train.py');
  });

  test('stepping from the graph opens the source beside it', async () => {
    await closeSource();
    await clickGraph();
    await vs.page.keyboard.press('F10');
    await showsTabs('train.py', 'Graph');
    await vs.waitForStop(20);
  });

  test('so does running to a NaN, with the reason', async () => {
    await closeSource();
    await clickGraph();
    await vs.toolbar('Reverse');
    await explains(REASON);
    await showsTabs('train.py', 'Graph');
    await vs.toolbar('Step Over');
    await vs.waitForStop(20);
  });

  test('a what-if and a move in the console leave the keyboard there', async () => {
    await openConsole();
    await enter('probs = clip(probs, 1e-7, 1)');
    await row('.repl', /what-if; recorded nan/).waitFor({ timeout: 120_000 });
    await until('the new inline values', async () => (await vs.inlineValues()).includes('what-if'));
    await enter('clear');
    await vs.page.locator('.statusbar-item[id$=".whatIf"]').waitFor({ state: 'hidden' });
    await until('the recorded values', async () => /logp = \(5, 3\) 8 Inf/.test(await vs.inlineValues()));
    await enter('run -t 2');
    await vs.waitForStop(21);
    await hasKeyboard('.repl-input-wrapper');
    assert.equal(
      fs.readFileSync(path.join(workspace, 'train.py'), 'utf8'),
      fs.readFileSync('examples/nan_log/train.py', 'utf8'),
    );
  });

  test('the setting names the interpreter', async () => {
    await vs.command('Graphstep: Show Which Python Runs Scripts');
    await shown('.notification-toast')
      .filter({ hasText: pythonPath() })
      .filter({ hasText: 'from the setting' })
      .waitFor();
    await vs.command('Notifications: Clear All Notifications');
  });

  test('the timeline keeps the keyboard after a click', async () => {
    await vs.command('Graphstep: Show Timeline');
    const steps = (await vs.webviewFrame('[aria-label="Steps"]')).locator('[aria-label="Steps"]');
    await steps.click({ position: { x: (await until('the strip', () => steps.boundingBox())).width - 30, y: 20 } });
    for (const step of [3, 2]) {
      await row('.debug-call-stack', `step ${step}`).and(vs.page.locator('.selected')).waitFor();
      await vs.page.keyboard.press('ArrowLeft');
    }
    await vs.waitForStatus('Step 1 · forward');
  });

  test('the Breakpoints view has room for watchpoints and their input', async () => {
    await vs.command('View: Show Run and Debug');
    const input = vs.page.locator('.debug-breakpoints input[type="text"]');
    const names = ['weight_not_changed', 'tensor_all_zero', 'Softmax'];
    for (const name of names) {
      await vs.command('Add Function Breakpoint');
      await input.fill(name);
      await vs.page.keyboard.press('Enter');
      await row('.debug-breakpoints', name).waitFor();
    }
    const end = await vs.page.locator('.part.statusbar').boundingBox();
    for (const name of ['NaN or Inf', ...names]) {
      await until(`${name} in view`, async () => {
        const box = await row('.debug-breakpoints', name).boundingBox();
        return box && box.y + box.height <= end.y + 1;
      });
    }
    await vs.shoot('focus-breakpoints');
    await vs.command('Remove All Breakpoints');
  });

  test('the heat map has room beside the source and above the panel', async () => {
    await row('.debug-variables', /^\s*x\b/).click({ button: 'right' });
    await vs.chooseInMenu('View Tensor');
    const viewer = await vs.webviewFrame('h1 :text-is("x")');
    await viewer.getByText('Heatmap').click();
    await viewer.locator('.ticks').waitFor();
    await vs.page.mouse.wheel(0, 1000);
    await until('the whole map', () =>
      viewer.locator('canvas').evaluate((canvas) => {
        const { top, bottom, height } = canvas.getBoundingClientRect();
        return height >= 100 && top >= 0 && bottom <= document.querySelector('footer')!.getBoundingClientRect().top;
      }),
    );
    await vs.shoot('focus-heat-map');
    await vs.page.locator('.tab.active').filter({ hasNotText: 'train.py' }).click({ button: 'middle' });
  });

  test('Check Whole Run on the replayed folder keeps the session, and a hit keeps the keyboard', async () => {
    await vs.chooseForFolder('dump', 'Check Whole Run');
    await shown('.part.panel')
      .getByText(/Checked 4 steps/)
      .waitFor();
    await vs.waitForStatus('Step 1 · forward');
    await row('.part.panel', /Operator overflows\s*Log output/).click();
    await explains(/Log output: 8 -Inf/);
    await hasKeyboard('.part.panel');
    assert.equal(await marks(), 1);
  });

  test('Find the First NaN on another folder switches to it', async () => {
    await vs.chooseForFolder('late', 'Find the First NaN');
    await explains(REASON);
    await vs.waitForStatus('Step 2 · forward');
    await vs.status.click();
    await shown('.quick-input-list').getByText('current').waitFor();
    assert.deepEqual(await shown('.quick-input-list .label-name').allTextContents(), ['Step 1', 'Step 2', 'Step 3']);
    await vs.page.keyboard.press('Escape');
    assert.equal(await shown('.debug-toolbar select').count(), 0);
  });

  test('a move in the console stays on a rank that is not the first', async () => {
    await vs.chooseForFolder('ranks', 'Replay Dump');
    await vs.waitForStatus('Step 0 · forward');
    await vs.command('View: Show Run and Debug');
    await openConsole();
    await enter('goto -r 1 1');
    await vs.waitForStatus('Step 1 · forward · rank 1');
    await until('the mark, and the ranks in order', async () => {
      const ranks = await shown('.debug-call-stack .thread .name').allTextContents();
      return /^Rank 0.*,Rank 1/.test(ranks.join()) && (await marks()) > 0;
    });
    await enter('rank * 100 + 7');
    await row('.repl', /^\s*107$/).waitFor();
  });

  test('the timeline forgets that no replay ran, and is back after a reload', async () => {
    await vs.command('Graphstep: Show Timeline');
    const timeline = await vs.webviewFrame('[aria-label="Steps"]');
    await timeline.getByText('rank 1').waitFor();
    await vs.stopDebugging();
    await timeline.locator('[aria-label="Steps"]').click();
    await timeline.getByText('No replay is running').waitFor();
    await vs.chooseForFolder('late', 'Replay Dump');
    await vs.waitForStatus('Step 1 · forward');
    await vs.command('Graphstep: Show Timeline');
    await timeline.getByText('3 steps dumped').waitFor();
    assert.equal(await timeline.getByText('No replay is running').count(), 0);
    await vs.stopDebugging();
    await vs.page.reload();
    await (await vs.webviewFrame('[aria-label="Steps"]')).getByText('The replay has ended').waitFor();
  });
});
