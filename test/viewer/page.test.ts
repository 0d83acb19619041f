/** The tensor viewer in a browser, with the real reading process and the real adapter behind it. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, describe, test, type TestContext } from 'node:test';
import { answerViewer } from '../../extension/tensor/answer';
import { Lanes, Reader } from '../../extension/tensor/reader';
import { assertClose, replay } from '../adapter/replay';
import { type Browser, startBrowser } from '../panel/browser';
import { THEMES } from '../panel/themes';
import { unpackDump } from '../support/fixtures';
import { needs } from '../support/requirements';
import { asSyntheticStatistics } from '../support/synthetic-dump';
import { temporaryFolder } from '../support/temporary-folder';
import { until } from '../tools/vscode-drive.mjs';
import { arrayFile, expected, shows, sparseArray } from './support';

describe('the tensor viewer', needs('chromium'), () => {
  let browser: Browser;
  const reader = new Reader(path.resolve('dist/viewer.worker.js'));
  before(async () => (browser = await startBrowser({ tensor: 'webview/tensor/main.ts' })));
  after(async () => {
    reader.dispose();
    await browser?.stop();
  });

  async function open(t: TestContext, state: any, { locate = undefined as any, ...options } = {}) {
    const lanes = new Lanes(reader);
    /** Stands in for the clipboard and the dialogs. `refused` is a kind of request that fails. */
    const editor = { clipboard: '', file: '', refused: '' };
    const services = {
      copy: async (text: string) => void (editor.clipboard = text),
      choose: async () => editor.file,
      save: (write) => write(editor.file, new AbortController().signal).then(() => editor.file),
    };
    const answer = (request) =>
      request.kind === editor.refused
        ? Promise.reject(new Error('No luck.'))
        : answerViewer(request, lanes, services, locate);
    const opened = await browser.open({ state: () => state, answer }, { height: 720, ...options });
    const { page, errors } = opened;
    t.after(async () => {
      lanes.dispose();
      await page.close();
      assert.deepEqual(errors, []);
    });
    page.setDefaultTimeout(20_000);
    const settled = async () => {
      await page.evaluate(() => new Promise(requestAnimationFrame));
      await page.locator('body[aria-busy="false"]').waitFor();
    };
    const settling =
      <Args extends unknown[]>(act: (...args: Args) => Promise<unknown>) =>
      (...args: Args) =>
        act(...args).then(settled);
    const titled = (title: string) => page.getByTitle(title, { exact: true });
    await settled();
    return {
      ...opened,
      editor,
      settled,
      titled,
      click: settling((title: string) => titled(title).click()),
      tick: settling((name: string) => page.getByRole('checkbox', { name }).click()),
      type: settling(async (title: string, text: string) => {
        await titled(title).locator('input').fill(text);
        await page.keyboard.press('Enter');
      }),
      choose: settling(async (title: string, name: string) => {
        await titled(title).click();
        await titled(title).getByRole('option', { name }).click();
      }),
      cells: () => page.getByRole('gridcell').allTextContents(),
      reads: (text: string | RegExp) => shows(page.locator('.reading'), text),
      /** The colour at the middle of a cell of a tile that has `size` rows and columns. */
      colourAt: (cell: number[], size: number[], tile = 0) =>
        page
          .locator('canvas:visible')
          .nth(tile)
          .evaluate(
            (canvas: HTMLCanvasElement, [y, x]) =>
              [...canvas.getContext('2d')!.getImageData(x * canvas.width, y * canvas.height, 1, 1).data].slice(0, 3),
            cell.map((at, i) => (at + 0.5) / size[i]),
          ),
    };
  }

  const openFile = (t: TestContext, file: string, options = {}) =>
    open(t, { kind: 'file', title: path.basename(file), file, version: 0 }, options);

  async function openVariable(t: TestContext, sample: string, line: number, expression: string, options = {}) {
    const { client, stop } = await replay(t, sample, [line], options);
    const scratch = temporaryFolder();
    const subject = await client.request('graphstep/tensorSubject', { pointer: { expression }, scratch });
    const state: any = { kind: 'subject', subject, version: 0, replay: { rank: stop.rank, step: stop.step } };
    const locate = (place) =>
      state.replay
        ? client.request('graphstep/tensorContent', { ...place, subject, scratch })
        : Promise.reject(new Error('No replay is running.'));
    const viewer = await open(t, state, { locate });
    const moveTo = async (step?: number) => {
      Object.assign(state, { version: state.version + 1, replay: step === undefined ? undefined : { rank: 0, step } });
      await viewer.sendState();
      await viewer.settled();
    };
    return { ...viewer, moveTo };
  }

  test('slices as NumPy does, and explains a bad slice', async (t) => {
    const { page, type, cells } = await openFile(t, arrayFile('features'), { width: 900 });
    await shows(page.locator('.type'), 'float32 (2, 6, 12, 16)');
    for (const [text, elements] of Object.entries(expected.slices)) {
      await type('NumPy slice', text);
      assert.deepEqual(await cells(), elements, text);
    }
    await type('NumPy slice', '2');
    await shows(page.getByRole('alert'), 'Index 2 is out of range for axis 0');
    assert.equal((await page.locator('body').innerText()).match(/out of range/g)!.length, 1);
    assert.deepEqual(await cells(), []);
    await type('NumPy slice', '0, 3:3');
    await shows(page.locator('.message'), 'The slice has no elements.');
  });

  test('a low window scrolls to a whole heat map, and tells close values apart', async (t) => {
    const file = sparseArray([2, 2], { 0: 1000.125, 1: 1000.25, 2: 1000.25, 3: 1000.375 });
    const { page, click } = await openFile(t, file, { height: 230 });
    await click('Heatmap');
    await shows(page.locator('.measures'), /min 1000.1[23].*max 1000.38.*mean 1000.25/);
    await shows(page.locator('.ticks'), /1000.1[23].*1000.25.*1000.38/);
    await page.mouse.wheel(0, 1000);
    await until('the whole map', async () => {
      const [map, footer] = [await page.locator('canvas').boundingBox(), await page.locator('footer').boundingBox()];
      return map!.height >= 100 && map!.y >= 0 && map!.y + map!.height <= footer!.y;
    });
  });

  test('shows every kind of array that NumPy saves, or says why not', async (t) => {
    const state = { kind: 'file', title: 'a.npy', file: arrayFile('scalar'), version: 0 };
    const { page, type, cells, sendState, settled } = await open(t, state);
    const turnTo = (name: string) => ((state.file = arrayFile(name)), sendState().then(settled));
    assert.deepEqual(await cells(), ['2.5']);
    await turnTo('empty');
    await shows(page.locator('.message'), 'The tensor has no elements.');
    await turnTo('words');
    await shows(page.getByRole('alert'), /words\.npy.*it holds text/);
    await turnTo('flags');
    await type('NumPy slice', '1, ::-1, 1:3');
    for (const [name, elements] of Object.entries(expected.kinds)) {
      await turnTo(name);
      assert.deepEqual(await cells(), elements, name);
    }
  });

  test('lays any axes on the screen, and slides along the others', async (t) => {
    const { choose, cells, titled, settled, reads } = await openFile(t, arrayFile('fortran'));
    await choose('Axis of the rows', 'axis 2');
    assert.deepEqual((await cells()).slice(0, 4), ['0', '4', '8', '1']);
    await choose('Axis of the columns', 'axis 0');
    await titled('Index on axis 1').fill('2');
    await settled();
    assert.deepEqual(await cells(), ['8', '20', '9', '21', '10', '22', '11', '23']);
    await reads('[0, 2, 0] = 8');
  });

  test('jumps to each NaN in turn, to the infinity, and to the extremes', async (t) => {
    const { page, click, reads } = await openFile(t, arrayFile('features'));
    const figures = await page.locator('.measures').innerText();
    for (const name of ['mean', 'std'])
      assertClose(new RegExp(`${name} (\\S+)`).exec(figures)![1], expected[name].toPrecision(4));
    for (const place of ['0, 0, 3, 2', '1, 4, 10, 15', '0, 0, 3, 2']) {
      await click('Go to the next NaN');
      await reads(`[${place}] = nan`);
      await shows(page.locator('#cursor'), 'nan');
    }
    await click('Go to the next Inf');
    await reads('[0, 2, 5, 5] = inf');
    for (const which of ['min', 'max']) {
      await click(`Go to the ${which}imum`);
      await reads(`[${expected[which].join(', ')}]`);
    }
  });

  test('selects by mouse and keys, copies, and saves as NumPy would', async (t) => {
    const { page, type, click, editor, reads } = await openFile(t, arrayFile('features'));
    const elements = expected.slices['1, ::-2, 4, 1:4'];
    await type('NumPy slice', '1, ::-2, 4, 1:4');
    editor.file = path.join(temporaryFolder(), 'part.npy');
    await click('Save the slice as .npy or CSV');
    await shows(page.getByRole('status'), 'Saved 9 elements');
    assert.deepEqual(fs.readFileSync(editor.file), fs.readFileSync(arrayFile('excerpt')));

    // The grid may be drawn again while it is measured.
    const [from, to] = await until('the cells', async () => {
      const boxes = await Promise.all([1, 5].map((i) => page.getByRole('gridcell').nth(i).boundingBox()));
      return boxes.every(Boolean) && boxes;
    });
    await page.mouse.move(from!.x + 5, from!.y + 5);
    await page.mouse.down();
    await page.mouse.move(to!.x + 5, to!.y + 5);
    await page.mouse.up();
    await reads('[1, 5:2:-2, 4, 2:4] 4 elements');
    await page.keyboard.press('Control+c');
    await shows(page.getByRole('status'), 'Copied 4 elements.');
    assert.equal(editor.clipboard, `${elements[1]}\t${elements[2]}\n${elements[4]}\t${elements[5]}`);

    for (const key of ['Control+Home', 'ArrowDown', 'Shift+End']) await page.keyboard.press(key);
    editor.file = path.join(temporaryFolder(), 'part.csv');
    await click('Save the selection as .npy or CSV');
    await shows(page.getByRole('status'), 'Saved 3 elements');
    assert.equal(fs.readFileSync(editor.file, 'utf8'), `${elements.slice(3, 6).join()}\n`);
    editor.file = path.join(temporaryFolder(), 'absent', 'part.csv');
    await click('Save the selection as .npy or CSV');
    await shows(page.getByRole('status'), 'Cannot write');
  });

  test('draws a heatmap with a scale, marks its NaN, and zooms to a selection', async (t) => {
    const { page, click, colourAt, reads, tick, cells, settled } = await openFile(t, arrayFile('features'));
    await click('Heatmap');
    await shows(page.locator('.colour-bar:visible'), /^-3\.\d+03\.\d+$/);
    await shows(page.locator('.key'), 'NaN');
    const [[red, , blue], negative] = [await colourAt([0, 3], [12, 16]), await colourAt([0, 9], [12, 16])];
    assert(red > blue && negative[2] > negative[0]);
    assert.deepEqual(await colourAt([3.4, 2], [12, 16]), [255, 43, 214]);
    await tick('Log');
    assert((await colourAt([0, 3], [12, 16]))[2] < blue);
    const { width, height } = (await page.locator('canvas').boundingBox())!;
    const at = (row: number, column: number) => ({ x: ((column + 0.5) * width) / 16, y: ((row + 0.5) * height) / 12 });
    await page.locator('.tile').click({ position: at(3, 2) });
    await reads('[0, 0, 3, 2] = nan');
    await page.locator('.tile').click({ position: at(4, 3), modifiers: ['Shift'] });
    await click('Make the selection the slice');
    await page.locator('.tile').dblclick();
    await settled();
    assert.deepEqual(
      (await cells()).map((text) => text === 'nan'),
      [true, false, false, false],
    );
  });

  test('keeps a lone NaN in a heatmap that is shrunk, and pages through many channels', async (t) => {
    const { page, click } = await openFile(t, sparseArray([70, 300, 600], { 12345: NaN }));
    await click('Heatmap');
    await shows(page.locator('.legend:visible'), /NaN.*most extreme of \d × \d elements/);
    await click('Channels');
    assert.equal(await page.locator('canvas:visible').count(), 64);
    await click('Next channels');
    assert.deepEqual(await page.locator('figcaption:visible').allTextContents(), ['64', '65', '66', '67', '68', '69']);
  });

  test('draws a tile for each channel, and an image in its own colours', async (t) => {
    const features = await openFile(t, arrayFile('features'));
    await features.click('Channels');
    assert.deepEqual(await features.colourAt([5.45, 5.45], [12, 16], 2), [255, 149, 0]);
    await features.page
      .locator('.tile')
      .nth(4)
      .click({ position: { x: 2, y: 2 } });
    await features.reads('[0, 4, 0, 0]');
    const photo = await openFile(t, arrayFile('photo'));
    await photo.click('Image');
    assert.deepEqual(await photo.colourAt([5, 9], [12, 16]), [9 * 16, 5 * 20, 40]);
    await shows(photo.page.locator('.legend:visible'), 'RGB, from 0 (black) to 255 (white).');
  });

  test('counts a histogram as NumPy does, with log scales', async (t) => {
    const { page, click, tick } = await openFile(t, arrayFile('features'));
    const counts = async () =>
      (await page.locator('.bin title').allTextContents()).map((text) => Number(/: (\d+)/.exec(text)![1]));
    const firstBar = async () => Number(await page.locator('.bin .count').first().getAttribute('height'));
    await click('Histogram');
    assert.deepEqual(await counts(), expected.histogram);
    await shows(page.locator('.plot'), 'Not in the bars: 2 NaN, 1 Inf.');
    const linear = await firstBar();
    await tick('Log counts');
    assert((await firstBar()) > 3 * linear);
    await tick('Log magnitudes');
    assert.deepEqual(await counts(), expected.magnitudes);
  });

  test('compares with a file, within a tolerance', async (t) => {
    const { page, choose, editor, click, type, reads } = await openFile(t, arrayFile('features'));
    editor.file = arrayFile('nudged');
    await choose('Compare with', 'Minus a .npy file');
    await shows(page.locator('.measures'), `beyond tolerance ${expected.far[0]}`);
    await type('Absolute tolerance', '0,01');
    await shows(page.locator('.comparison .error:visible'), 'Type a number');
    await type('Absolute tolerance', '0.01');
    await shows(page.locator('.measures'), `beyond tolerance ${expected.far[1]}`);
    await click('Go to the next difference');
    await reads(/\[0, 1, 2, 3\] = \S+ − \S+ = -0\.(5|49999)/);
    editor.file = arrayFile('photo');
    await click('Choose another .npy file');
    await shows(page.locator('.message'), 'The shapes differ: (2, 6, 12, 16) here, and (12, 16, 3) in photo.npy.');
  });

  test('compares with the previous step, another step and another rank, and follows the replay', async (t) => {
    // The script passes [1, 2, 3], but [1, 2, 0] on rank 1 in step 1.
    const viewer = await openVariable(t, 'two_ranks', 17, 'counts', { version: '2.10' });
    const { page, choose, type, cells, moveTo, tick } = viewer;
    await choose('Compare with', 'Minus previous step');
    await shows(page.getByRole('alert'), 'No dumped step before step 0');
    await moveTo(1);
    await choose('Compare with', 'Minus another rank');
    assert.deepEqual(await cells(), ['0.0', '0.0', '3.0']);
    await type('Rank to show', '1');
    await choose('Compare with', 'Minus previous step');
    await moveTo(2);
    await shows(page.locator('.minus'), 'minus step 0');
    assert.deepEqual(await cells(), ['0.0', '0.0', '-3.0']);
    await choose('Compare with', 'Minus another step');
    await type('Other step', '9');
    await shows(page.getByRole('alert'), 'Step 9 of rank 1 is not in the dump.');
    await type('Other step', '1');
    await tick('Follow');
    assert.deepEqual(await cells(), ['0.0', '0.0', '0.0']);
    assert.equal(await viewer.titled('Step to show').locator('input').inputValue(), '2');
  });

  test('outlives the replay and a reload, with its settings', async (t) => {
    const { page, type, choose, cells, moveTo, settled } = await openVariable(t, 'nan_log', 18, 'logits * 2');
    await moveTo(1);
    await type('NumPy slice', '1:3');
    await choose('Compare with', 'Minus previous step');
    const shown = await cells();
    await moveTo(undefined);
    await page.reload();
    await settled();
    await shows(page.locator('.place'), 'Step 1, rank 0The replay has ended.');
    assert.equal(shown.length, 6);
    assert.deepEqual(await cells(), shown);
    await choose('Compare with', 'Minus another step');
    await shows(page.getByRole('alert'), 'No replay is running.');
  });

  test('says so when the dump holds only statistics', async (t) => {
    const dump = asSyntheticStatistics(unpackDump('nan_log', '2.10-debug'));
    const { page } = await openVariable(t, 'nan_log', 18, 'logits', { dump });
    await shows(page.locator('.message'), /only statistics of logits:\s+float32 \(5, 3\)/);
  });

  test('scrolls through 4 GB without reading it, and stops a scan when told', async (t) => {
    const { page, requests, reads, click, titled, settled } = await openFile(
      t,
      sparseArray([2 ** 30], { 1: 7.5, 70000: NaN, [2 ** 30 - 1]: -2 }),
    );
    const firstRow = async () => (await settled(), Number(await page.getByRole('rowheader').first().innerText()));
    await shows(page.getByRole('gridcell'), '7.5');
    await page.getByRole('grid').evaluate((grid) => (grid.scrollTop = grid.scrollHeight));
    await shows(page.getByRole('gridcell'), '-2.0');
    const top = await firstRow();
    await page.getByRole('grid').hover();
    await page.mouse.wheel(0, -66);
    await shows(page.getByRole('rowheader'), String(top - 3));
    assert.equal(await firstRow(), top - 3);
    assert.deepEqual([...new Set(requests.map(({ kind }) => kind))].sort(), ['cell', 'cells', 'file', 'slice']);
    await click('Go to the next NaN');
    await reads('[70000] = nan');
    await titled('Read the whole slice for its statistics').click();
    await page.getByRole('grid').press('Control+End');
    await reads('[1073741823] = -2.0');
    await click('Stop reading');
    await shows(page.locator('.measures'), 'Measure');
  });

  test('shows a failed request, tries again, and keeps names as text', async (t) => {
    const title = '<img src=x onerror=alert(1)>';
    const { page, editor, click } = await open(t, { kind: 'file', title, file: arrayFile('photo'), version: 0 });
    assert.equal(await page.locator('h1').innerText(), title);
    editor.refused = 'picture';
    await click('Heatmap');
    await shows(page.getByRole('alert'), 'No luck.');
    editor.refused = '';
    await click('Send the request again');
    assert.equal(await page.locator('canvas').count(), 1);
    assert.equal(await page.locator('img, .error:visible').count(), 0);
  });

  test('fits a narrow panel in every theme and view', async (t) => {
    for (const theme of THEMES) {
      const { page, click } = await openFile(t, arrayFile('features'), { theme, width: 380 });
      for (const mode of ['Grid', 'Heatmap', 'Channels', 'Image', 'Histogram']) {
        await click(mode);
        assert.equal(await page.evaluate(() => document.body.scrollWidth), 380, mode);
        await page.screenshot({ path: `test-output/viewer-${theme}-${mode}.png` });
      }
    }
  });
});
