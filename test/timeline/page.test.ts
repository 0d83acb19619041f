/** The timeline in a browser, with the real adapter behind it. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, describe, test, type TestContext } from 'node:test';
import { replay, scriptOf } from '../adapter/replay';
import { type Browser, startBrowser } from '../panel/browser';
import { THEMES } from '../panel/themes';
import { unpackDump } from '../support/fixtures';
import { needs } from '../support/requirements';
import { filesOf, replaceFile } from '../support/synthetic-dump';
import { temporaryFolder } from '../support/temporary-folder';
import { shows } from '../viewer/support';

const VANISHING = path.resolve('test/timeline/vanishing');

/** What the eager run printed for each step. */
const printed = fs
  .readFileSync(path.join(VANISHING, 'printed.txt'), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

function assertShows(text: string, name: string, expected: number): void {
  const actual = Number(new RegExp(`${name}:? (-?[\\d.e-]+)`).exec(text)?.[1]);
  assert(Math.abs(actual - expected) <= 6e-3 * Math.abs(expected) + 1e-5, `${name} is not ${expected} in: ${text}`);
}

describe('the timeline', needs('chromium'), () => {
  let browser: Browser;
  before(async () => (browser = await startBrowser({ timeline: 'webview/timeline/main.ts' })));
  after(() => browser?.stop());

  async function show(t: TestContext, state: any, answer: (request: any) => unknown, options = {}) {
    const opened = await browser.open({ state: () => state, answer }, { width: 1000, height: 620, ...options });
    const { page, errors } = opened;
    t.after(async () => {
      await page.close();
      assert.deepEqual(errors, []);
    });
    const settled = async () => {
      await page.evaluate(() => new Promise(requestAnimationFrame));
      await page.locator('body[aria-busy="false"]').waitFor();
    };
    /** Puts the mouse on a chart: at a share of its steps' width, and some pixels under its axis. */
    async function point(chart: string, share: number, y = 30) {
      const plot = page.getByRole('slider', { name: chart });
      await plot.hover({ position: { x: 132 + share * ((await plot.boundingBox())!.width - 144), y: 18 + y } });
      return page.getByRole('tooltip').innerText();
    }
    await settled();
    return {
      ...opened,
      point,
      settled,
      async update(change: object = {}) {
        Object.assign(state, change, { version: state.version + 1 });
        await opened.sendState();
        await settled();
      },
      async click(chart: string, share: number, y?: number) {
        await point(chart, share, y);
        await page.mouse.down();
        await page.mouse.up();
      },
    };
  }

  async function open(t: TestContext, sample: string, line: number, launch: object = {}, options = {}) {
    const { client, stop } = await replay(t, sample, [line], launch);
    const state: any = { replay: { rank: 0, step: stop.step }, version: 0 };
    const editor = { refused: '', viewed: 0 };
    async function answer(request: any) {
      if ([request.kind, request.arguments?.track].includes(editor.refused)) throw new Error('No luck.');
      if (request.kind === 'viewTensor') return editor.viewed++;
      if (request.kind !== 'goToStep') return client.request('graphstep/timeline', request);
      const { rank, step } = await client.move('graphstep/goToStep', request.arguments);
      return timeline.update({ replay: { rank, step } });
    }
    const timeline = await show(t, state, answer, options);
    const select = async (expression: string) => {
      const subject = await client.request('graphstep/tensorSubject', {
        pointer: { expression },
        scratch: temporaryFolder(),
      });
      await timeline.update({ subject });
    };
    return { ...timeline, client, editor, select };
  }

  function openVanishing(t: TestContext, options = {}) {
    const dump = temporaryFolder();
    execFileSync('tar', ['-xzf', path.join(VANISHING, 'dump-2.10.tar.gz'), '-C', dump]);
    return open(t, '', 21, { dump, sourceRoot: VANISHING, script: path.join(VANISHING, 'train.py') }, options);
  }

  test('shows the loss, the layers and a tensor as the eager run measured them', async (t) => {
    const { page, point, select, editor } = await openVanishing(t);
    await select('x');
    for (const step of [0, 5, 11]) {
      const [share, { loss, gradient, update, x }] = [(step + 0.5) / 12, printed[step]];
      assertShows(await point('Steps', share), 'loss \\(train.py:22\\)', loss);
      assertShows(await point('Gradient size', share, 112), 'head', gradient);
      assertShows(await point('Update ratio', share, 112), 'head', update);
      const text = await point('Selected tensor', share);
      ['min', '\n5%', '25%', '50%', '75%', '95%', 'max'].forEach((name, i) => assertShows(text, name, x[i]));
    }
    await shows(page.locator('.caption'), /Step 0: from \S+e-\d in layers\.\d to \S+ in head/);
    await page.getByTitle('Open in the tensor viewer').click();
    await select('y');
    assert.equal(editor.viewed, 1);
  });

  test('moves the replay by a click and by keys, but not into a gap', async (t) => {
    const { page, point, click, requests } = await open(t, 'reuse', 31, { version: '2.10-gaps' });
    await shows(page.locator('.summary'), '2 steps dumped, 1 not');
    assert.equal(await point('Steps', 0.5), 'Step 1\nNot in the dump');
    await click('Steps', 0.5);
    await click('Steps', 0.9);
    await shows(page.locator('.summary strong'), 'Step 2');
    await page.keyboard.press('ArrowLeft');
    await shows(page.locator('.summary strong'), 'Step 0');
    assert.deepEqual(
      requests.filter(({ kind }) => kind === 'goToStep').map((request) => request.arguments.step),
      [2, 0],
    );
  });

  test('marks NaN losses, and the hits of watchpoints as they change', async (t) => {
    const { page, point, client, update } = await open(t, 'nan_log', 19);
    assert.match(await point('Steps', 2.5 / 4), /loss.*: nan/);
    assert.equal(await page.locator('[data-band="loss"] .broken').count(), 2);
    assert.equal(await page.locator('[data-band="hits"]').count(), 0);
    await client.setBreakpoints(scriptOf('nan_log'), [{ line: 17, condition: 'abs(x).max() > 100' }]);
    await update();
    assert.equal(await page.locator('.hit').count(), 1);
    assert.match(await point('Steps', 2.5 / 4, 68), /abs\(x\).*: 1 hit$/);
    assert.match(await point('Steps', 1.5 / 4, 68), /: 0 hits$/);
  });

  test('never shows a step that it cannot read as clean', async (t) => {
    const dump = unpackDump('nan_log', '2.10-debug');
    for (const file of filesOf(dump, /Net\/0\/1\/.*npy$/)) replaceFile(file, '');
    const { page, point, client, update } = await open(t, 'nan_log', 19, { dump });
    await client.request('setExceptionBreakpoints', { filters: ['tensor_overflow'] });
    await update();
    for (const band of ['loss', 'hits', 'gradient'])
      assert(await page.locator(`[data-band="${band}"] .unknown`).count(), band);
    assert.match(await point('Steps', 1.5 / 4, 68), /Not all could be checked/);
  });

  test('shows a failed request, tries again, and outlives the replay and a reload', async (t) => {
    const { page, editor, select, update, settled, point, click } = await open(t, 'nan_log', 19);
    editor.refused = 'tensor';
    await select('probs');
    await shows(page.getByRole('alert'), 'No luck.');
    editor.refused = '';
    await page.getByText('Try again').click();
    await shows(page.locator('.selected .caption'), 'Step 0: min');
    await settled();
    const before = await point('Selected tensor', 0.3);
    await update({ replay: undefined, subject: undefined });
    await page.reload();
    await shows(page.locator('.summary'), 'The replay has ended.');
    assert.equal(await point('Selected tensor', 0.3), before);
    editor.refused = 'goToStep';
    await click('Steps', 0.3);
    await shows(page.getByRole('alert'), 'No luck.');
  });

  test('finds one bad step among thousands, zooms, and keeps names as text (synthetic answers)', async (t) => {
    const name = '<img src=x onerror=alert(1)>';
    const steps = Array.from({ length: 5000 }, (_, i) => i);
    const dataOf = (track: string, step: number) =>
      track === 'layers'
        ? [{ name, gradient: { value: 1 }, update: { value: 1 } }]
        : [{ key: '0', role: 'loss', measured: { value: step === 2513 ? 'nan' : 1 / (step + 1) } }];
    const answer = ({ kind, arguments: args }) =>
      kind === 'track'
        ? args.steps.map((step) => ({ step, data: dataOf(args.track, step) }))
        : { dump: '', reading: '', ranks: 1, steps };
    const { page, point, click, requests, settled } = await show(
      t,
      { replay: { rank: 0, step: 0 }, version: 0 },
      answer,
    );
    await click('Steps', 0.5025);
    assert.equal(await point('Gradient size', 0.001, 5), `Steps 0 to 24\n${name} in step 0: 1`);
    assert.deepEqual(requests.at(-1), { kind: 'goToStep', arguments: { step: 2513 } });
    await point('Steps', 0.5025);
    await page.mouse.down();
    await point('Steps', 0.5175);
    await page.mouse.up();
    await settled();
    assert.match(await point('Steps', 0.001), /^Step 2500\n/);
    await page.getByText('Show all steps').click();
    await shows(page.locator('.summary'), '25 steps a column');
    assert.equal(await page.locator('img').count(), 0);
  });

  test('fits a narrow panel in every theme', async (t) => {
    for (const theme of THEMES) {
      const { page, select } = await openVanishing(t, { theme, width: 400, height: 760 });
      await select('h');
      assert.equal(await page.locator('main').evaluate((main) => main.scrollWidth - main.clientWidth), 0);
      await page.screenshot({ path: `test-output/timeline-${theme}.png` });
    }
  });
});
