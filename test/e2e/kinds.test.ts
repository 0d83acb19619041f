/** A baseline, and the dumps of TensorFlow and msprobe, in a real VS Code. The tests share one editor. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, afterEach, before, describe, test } from 'node:test';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { needs } from '../support/requirements';
import { temporaryFolder } from '../support/temporary-folder';
import { type Editor, startEditor } from './editor';

const SAMPLES = {
  before: ['compare/base', '2.10'],
  after: ['compare/constant', '2.10'],
  tensorflow: ['tensorflow/nan_loss', '2.19'],
  msprobe: ['msprobe/nan_log', 'tensor-mix'],
};

describe('other kinds of replay in VS Code', needs('vscode'), () => {
  let vs: Editor;

  async function launch(name: string, line: number) {
    await vs.openFile(`${name}/train.py`);
    await vs.command('Debug: Select and Start Debugging');
    await vs.pick(`Replay ${name}`);
    await vs.waitForStop(line);
  }

  before(async () => {
    const workspace = temporaryFolder();
    for (const [folder, [sample, version]] of Object.entries(SAMPLES)) {
      fs.cpSync(unpackDump(sample, version), path.join(workspace, folder, 'dump'), { recursive: true });
      fs.copyFileSync(path.join(sampleFolder(sample), 'train.py'), path.join(workspace, folder, 'train.py'));
    }
    const configurations = ['after', 'tensorflow', 'msprobe'].map((name) => ({
      type: 'graphstep',
      request: 'launch',
      name: `Replay ${name}`,
      dump: `${name}/dump`,
      sourceRoot: name,
      stopOnEntry: false,
      ...(name === 'after' && { baseline: 'before/dump', baselineSourceRoot: 'before' }),
    }));
    fs.mkdirSync(path.join(workspace, '.vscode'));
    fs.writeFileSync(path.join(workspace, '.vscode/launch.json'), JSON.stringify({ version: '0.2.0', configurations }));
    vs = await startEditor({ workspace, settings: { 'debug.internalConsoleOptions': 'neverOpen' } });
  });
  afterEach(async (t) => {
    await vs.shoot(`kinds-${t.name.replace(/\W+/g, '-').slice(0, 20)}`);
    await vs.page.keyboard.press('Escape');
    await vs.stopDebugging();
  });
  after(() => vs?.stop());

  test('a baseline stops the replay, colours the graph and shows in a hover', async () => {
    await launch('after', 25);
    await vs.page.locator('.exception-widget', { hasText: 'Diverges from baseline' }).waitFor();
    await vs.page.locator('.tab.active').getByText('train.py (baseline)').waitFor();
    await vs.command('Graphstep: Show Graph');
    const panel = await vs.webviewFrame('[title="Colour by values"]');
    await panel.locator('[title="Colour by values"]').click();
    await panel.locator('.menu button:has-text("Error against baseline")').click();
    await panel.locator('.legend .ramp').waitFor();
    await vs.command('View: Focus First Editor Group');
    assert.match((await vs.hover(25, 'h')).text, /baseline: float32[^]*cosine 1/);
  });

  test('TensorFlow stops at its first NaN', async () => {
    await launch('tensorflow', 32);
    assert.match((await vs.hover(32, 'probs')).text, /float32 \(6, 3\) min 0\.0/);
  });

  test('msprobe stops at its first NaN', async () => {
    await launch('msprobe', 42);
    assert.match((await vs.hover(42, 'm')).text, /float32 \(3, 1\) min -0\.73/);
  });
});
