/** The page of training runs in Chromium, served by the real reader. The long curve is synthetic. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, afterEach, before, describe, test } from 'node:test';
import { type Browser, type OpenPage, startBrowser } from '../panel/browser';
import { needs } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';
import { until } from '../tools/vscode-drive.mjs';
import {
  copyOf,
  flipByte,
  logIn,
  NAN_STEP,
  real,
  recordOffsets,
  scalarRecord,
  serving,
  SPIKE,
  writeLog,
  writeMillion,
} from './support';

describe('the page of training runs', needs('chromium'), () => {
  let browser: Browser;
  let open: OpenPage;

  async function show(root: string, tab?: string) {
    const ask = serving();
    const source = {
      state: () => ({ roots: [root], focus: { id: 'first', folders: [], tab } }),
      answer: ({ kind, arguments: args }: any) => (kind === 'replay' ? 'Replaying.' : ask(kind, args)),
    };
    open = await browser.open(source, { width: 1300, height: 900 });
    open.page.setDefaultTimeout(120_000);
    return open.page;
  }
  const asked = (kind: string) =>
    open.requests.filter((request) => request.kind === kind).map((request) => request.arguments);

  function fourRuns(): string {
    const root = copyOf('2.10');
    fs.cpSync(real('full/summary'), path.join(root, 'adam'), { recursive: true });
    return root;
  }

  before(async () => (browser = await startBrowser({ runs: 'webview/runs/main.ts' })));
  afterEach(async (t) => {
    await open.page.screenshot({ path: `test-output/runs-page-${t.name.replace(/\W+/g, '-')}.png` });
    assert.deepEqual(open.errors, []);
    await open.page.close();
  });
  after(() => browser?.stop());

  test('two attempts differ in colour, and a long name wraps only at its separators', async () => {
    const root = temporaryFolder();
    const parts = ['learningrate_', 'momentumvalue_', 'weightdecay_', 'batchsize'];
    const folder = path.join(root, parts.join(''));
    for (const name of ['1.0.host_MS', '2.0.host_MS'])
      writeLog([scalarRecord(1, 3), scalarRecord(2, parseInt(name))], { folder, name });
    const page = await show(root);
    const swatches = page.locator('.card .swatch');
    await swatches.nth(1).waitFor();
    assert.equal(new Set(await swatches.evaluateAll((all) => all.map(({ style }) => style.background))).size, 2);
    const lines = await page.locator('.run-list .run-name').evaluate(({ childNodes }) =>
      [...childNodes]
        .filter((node) => node instanceof Text)
        .map((text) => {
          const range = new Range();
          range.selectNode(text);
          return [text.data, range.getClientRects().length];
        }),
    );
    assert.deepEqual(
      lines,
      parts.map((part) => [part, 1]),
    );
  });

  test('a million points keep their spike and their NaN, and zoom', async () => {
    const root = temporaryFolder();
    writeMillion(root);
    const page = await show(root);
    await page.getByText(`1 point of NaN or Inf (×), first at step ${NAN_STEP}`).waitFor();
    await page.getByLabel('Smoothing').fill('0.99');
    await page.getByText('smoothed').waitFor();
    const { x, y, width } = (await page.locator('.u-over').boundingBox())!;
    const across = (step: number) => x + (width * (step + 20_000)) / 1_040_000;
    await page.mouse.click(across(SPIKE.step), y + 20);
    await page.getByText(`Step ${SPIKE.step} of`).waitFor();
    await page.mouse.click(across(NAN_STEP), y + 4);
    await page.getByText(`Step ${NAN_STEP} of`).waitFor();
    await page.screenshot({ path: 'test-output/runs-page-million.png' });

    await page.mouse.move(across(300_000), y + 50);
    await page.mouse.down();
    await page.mouse.move(across(400_000), y + 50, { steps: 3 });
    await page.mouse.up();
    await page.getByText('Show all steps').waitFor();
    const { span } = await until('the zoom', async () => asked('curves').find((query) => query.span));
    assert.deepEqual(
      span.map((step: number) => Math.round(step / 10_000)),
      [30, 40],
    );
    assert.deepEqual(
      asked('replay').map(({ step }) => step),
      [SPIKE.step, NAN_STEP],
    );
  });

  test('an exploding loss fits a log scale, and keys choose its steps', async () => {
    const losses = [0, 1e-30, 1, 1e12, 3e38, Infinity];
    const page = await show(path.dirname(writeLog(losses.map((loss, step) => scalarRecord(step, loss)))));
    await page.getByText('Log scale').click();
    await page.getByText('The log scale leaves out values of 0 and below').waitFor();
    await page.locator('.plot').focus();
    for (const key of ['End', 'ArrowLeft', 'Enter']) await page.keyboard.press(key);
    await page.locator('.legend').getByText('3e38 at step 4').waitFor();
    await page.getByText('Replaying.').waitFor();
    assert.deepEqual(
      asked('replay').map(({ step, countsFrom }) => [step, countsFrom]),
      [[4, 0]],
    );
  });

  test('the table sorts, filters and compares', async () => {
    const page = await show(fourRuns(), 'Lineage');
    const names = (...wanted: string[]) =>
      until(
        wanted.join(),
        async () => (await page.locator('.runs tbody th').allTextContents()).join() === wanted.join(),
      );
    await page.getByTitle('Sort by metrics.accuracy').click();
    await names('lr_0.01', 'lr_0.1', 'adam', 'manual');
    await page.getByTitle('Sort by metrics.accuracy').click();
    await names('lr_0.1', 'lr_0.01', 'adam', 'manual');
    assert.equal(await page.locator('.runs tbody tr').last().textContent(), 'manual');
    assert.equal(await page.locator('.runs').getByText('=1+1 <b>bold</b>').count(), 1);
    await page.screenshot({ path: 'test-output/runs-page-lineage.png' });

    for (const name of ['adam', 'manual']) await page.locator('.runs').getByLabel(`Select ${name}`).uncheck();
    await page.locator('.differences').getByText('adam').waitFor({ state: 'detached' });
    const differing = await page.locator('.differences [scope=row]').allTextContents();
    assert.deepEqual(differing, ['learningRate', 'loss', 'metrics.accuracy', 'checkpoint', 'checkpointSize']);

    const strip = page.locator('.axis', { hasText: 'learningRate' }).locator('.strip');
    await strip.hover({ position: { x: 8, y: 2 } });
    const { x, y } = (await strip.boundingBox())!;
    await page.mouse.down();
    await page.mouse.move(x + 8, y + 100);
    await page.mouse.up();
    await names('lr_0.1', 'adam');
    assert.equal(await page.locator('.parallel .line').count(), 2);
    await page.locator('vscode-text-field input').fill('speed>1');
    await page.getByText('There is no column speed').waitFor();
  });

  test('two pipelines show what changed', async () => {
    const page = await show(fourRuns(), 'Dataset');
    await page.locator('.stage.second').waitFor();
    assert.equal(await page.locator('.stage.second header').textContent(), 'Shuffleonly in lr_0.01');
    assert.equal(await page.locator('tr.changed', { hasText: 'batch_size' }).textContent(), 'batch_size8 → 4');
  });

  test('histograms step through time beside a damaged record', async () => {
    const root = copyOf('2.10/lr_0.1');
    const file = logIn(root, '_MS');
    const offset = recordOffsets(fs.readFileSync(file))[3];
    flipByte(file, offset + 20);
    const page = await show(root, 'Histograms');
    await page.getByText(`${file}: the record at offset ${offset}`).waitFor();
    const card = page.locator('.card', { hasText: 'fc1.weight/auto' });
    await card.locator('output').getByText('Step 8').waitFor();
    await card.getByLabel('Step', { exact: true }).fill('0');
    await card.getByText(/24 values · min -0.4219 .* max 0.4482/).waitFor();
    assert.equal(await card.locator('.ridge').count(), 7);
  });

  test('landscapes and images are drawn', async () => {
    const page = await show(fourRuns(), 'Images');
    const grey = page.locator('canvas[aria-label=grey]');
    const row = await grey.evaluate((canvas: any) => [...canvas.getContext('2d').getImageData(0, 0, 3, 1).data]);
    assert.deepEqual(
      row.filter((_, i) => i % 4 === 0),
      [0, 51, 102],
    );
    await page.getByRole('tab', { name: 'Landscapes' }).click();
    await page.getByText('PCA directions').waitFor();
    await page.getByText('Random directions').waitFor();
    assert.equal(await page.locator('.stop').count(), 6);
  });
});
