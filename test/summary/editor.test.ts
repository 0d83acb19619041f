/** The Runs view and its pages in a real VS Code. The tests share one editor and run in order. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, afterEach, before, describe, test } from 'node:test';
import { type Editor, startEditor } from '../e2e/editor';
import { unpackDump } from '../support/fixtures';
import { needs } from '../support/requirements';
import { copyOf, expectedOf, logIn, real, scalarRecord, writeLog } from './support';

describe('training runs in VS Code', needs('vscode'), () => {
  let vs: Editor;
  let workspace: string;

  const runsPage = () => vs.webviewFrame('.run-list li');
  const row = (name: string) => vs.page.locator('.sidebar .monaco-list-row').getByText(name, { exact: true });
  const configure = (theme: string) =>
    fs.writeFileSync(path.join(workspace, '.vscode/settings.json'), JSON.stringify({ 'workbench.colorTheme': theme }));

  async function tab(name: string) {
    const frame = await runsPage();
    await frame.locator(`[role=tab][title=${name}]`).click();
    return frame;
  }

  before(async () => {
    workspace = copyOf('2.10');
    fs.cpSync(real('full/summary'), path.join(workspace, 'adam/summary'), { recursive: true });
    fs.cpSync(unpackDump('summary/full', '2.10'), path.join(workspace, 'adam/dump'), { recursive: true });
    fs.copyFileSync(real('full/train.py'), path.join(workspace, 'adam/train.py'));
    fs.copyFileSync(real('prints/print.pb'), path.join(workspace, 'print.pb'));
    fs.cpSync('test/fixtures/tensorboard/logs/sgd', path.join(workspace, 'keras'), { recursive: true });
    fs.mkdirSync(path.join(workspace, '.vscode'));
    configure('Default Dark Modern');
    const settings = { 'graphstep.openGraphOnStart': false, 'workbench.editor.enablePreview': false };
    vs = await startEditor({ workspace, settings });
  });
  afterEach((t) => vs.shoot(`runs-${t.name.replace(/\W+/g, '-')}`));
  after(() => vs?.stop());

  test('the view finds runs, and one opens its curves', async () => {
    await vs.page.locator('.activitybar [aria-label^="Graphstep"]').first().click();
    await row('adam/dump').waitFor();
    await row('adam/summary').click();
    const frame = await runsPage();
    await frame.locator('.legend').getByText(expectedOf('full').losses.at(-1).toPrecision(7)).waitFor();
    await frame.getByLabel('Select lr_0.1', { exact: true }).check();
    await frame.locator('.legend').getByText('lr_0.1:').waitFor();
  });

  test('new runs and new points arrive on their own', async () => {
    const file = writeLog([scalarRecord(1, 2, 'loss/auto')], { folder: path.join(workspace, 'live') });
    await row('live').waitFor();
    const frame = await runsPage();
    await frame.getByLabel('Select live').check();
    await frame.locator('.legend').getByText('live: 2 at step 1').waitFor();
    fs.appendFileSync(file, Buffer.concat([scalarRecord(2, 3, 'loss/auto'), scalarRecord(3, NaN, 'loss/auto')]));
    await frame.locator('.legend').getByText('first at step 3').waitFor();
  });

  test('a tensor opens in the tensor viewer, and a graph in the graph viewer', async () => {
    const frame = await tab('Tensors');
    await frame.getByLabel('Select manual').check();
    await frame.getByText('float32 (2, 3)').click();
    await (await vs.webviewFrame('h1 :text-is("float32 step 5.npy")')).locator('#cursor').waitFor();
    await vs.shoot('runs-tensor');
    await vs.command('View: Close Editor');
    await frame.getByTitle('Open the graph of lr_0.1', { exact: true }).click();
    await vs.webviewFrame('svg :text("fc1")');
    await vs.shoot('runs-graph');
    await vs.command('View: Close Editor');
  });

  test('every tab draws in both themes', async () => {
    const marks = {
      Scalars: '.plot canvas',
      Histograms: '.ridge',
      Images: 'canvas',
      Landscapes: '.route',
      Lineage: '.parallel',
      Dataset: '.stage',
    };
    for (const [kind, theme] of Object.entries({ dark: 'Default Dark Modern', light: 'Default Light Modern' })) {
      configure(theme);
      await (await runsPage()).locator(`body.vscode-${kind}`).waitFor();
      for (const [name, mark] of Object.entries(marks)) {
        await (await tab(name)).locator(`main ${mark}`).first().waitFor({ state: 'attached' });
        await vs.shoot(`runs-${kind}-${name}`);
      }
    }
  });

  test('a click on the loss opens that step in the debugger', async () => {
    const frame = await tab('Scalars');
    await frame.getByTitle('Select no run').click();
    await frame.getByText('No selected run has recorded').waitFor();
    await frame.getByLabel('Select adam/summary').check();
    await frame.locator('.legend').getByText('lr_0.1:').waitFor({ state: 'detached' });
    await frame.locator('.legend').getByText('adam/summary:').waitFor();
    const plot = frame.locator('.u-over');
    const { width, height } = (await plot.boundingBox())!;
    // The curve has steps 1 to 12, and the dump has the first six.
    await plot.click({ position: { x: width - 5, y: height / 2 } });
    await frame.getByText('No dump near this run has that step').waitFor();
    await plot.click({ position: { x: (width * 3.2) / 11.4, y: height / 2 } });
    await vs.waitForStatus('Step 3 · forward');
    await vs.shoot('runs-replay');
    await vs.stopDebugging();
  });

  test("a Keras log opens from the Explorer, with its curves, histograms and the fit's settings", async () => {
    await vs.command('View: Close All Editors');
    await vs.command('View: Show Explorer');
    await row('keras').click();
    await row('train').click();
    await row(fs.readdirSync(path.join(workspace, 'keras/train'))[0]!).click();
    const frame = await vs.webviewFrame('h2:text-is("epoch_loss")');
    await frame.locator('.legend').getByText('keras/train:').first().waitFor();
    await vs.shoot('runs-keras-scalars');
    await frame.locator('[role=tab][title=Histograms]').click();
    await frame.locator('main .ridge').first().waitFor({ state: 'attached' });
    await vs.shoot('runs-keras-histograms');
    await frame.locator('[role=tab][title=Lineage]').click();
    await frame.locator('.runs tbody tr:has(:checked)').getByText('SGD').waitFor();
  });

  test('Print files and lineage files open from the Explorer', async () => {
    await vs.command('View: Close All Editors');
    await vs.command('View: Show Explorer');
    await row('print.pb').click();
    const frame = await vs.webviewFrame('li:text-is("logits <b>größe</b>")');
    await frame.getByText('float32 (2, 3)').click();
    await (await vs.webviewFrame('h1 :text-is("print 2.npy")')).getByText('1.25').first().waitFor();
    await vs.shoot('runs-prints');
    await vs.command('View: Close All Editors');
    await row('lr_0.01').click();
    await row(path.basename(logIn(path.join(workspace, 'lr_0.01'), '_lineage'))).click();
    const lineage = await vs.webviewFrame('.runs tbody tr');
    assert.deepEqual(await lineage.locator('.runs tbody tr:has(:checked) th').allTextContents(), ['lr_0.01']);
  });
});
