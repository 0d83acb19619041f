/** F5 on a script, in a real VS Code with the real framework. The tests run in order. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, afterEach, before, describe, test } from 'node:test';
import { stepsOnDisk } from '../packs/support';
import { eventually, project } from '../record/support';
import { sampleFolder } from '../support/fixtures';
import { needs, pythonPath } from '../support/requirements';
import { startEditor, type Editor } from './editor';

describe('recording in VS Code', { skip: needs('vscode').skip || needs('mindspore').skip }, () => {
  let vs: Editor;
  let workspace: string;

  const recordings = () => fs.readdirSync(path.join(workspace, '.graphstep')).filter((name) => name !== '.gitignore');

  before(async () => {
    workspace = project(sampleFolder('nan_log'));
    fs.writeFileSync(
      path.join(workspace, 'layers.py'),
      'from mindspore import nn\n\n\nclass Block(nn.Cell):\n    pass\n',
    );
    // The example's dump lies near, and is of other code.
    fs.cpSync('examples/nan_log', path.join(workspace, 'example'), { recursive: true });
    const extensions = ['test/e2e/python-extension', 'test/e2e/python-debugger'];
    vs = await startEditor({ workspace, extensions, settings: { 'graphstep.openGraphOnStart': false } });
  });
  afterEach((t) => vs.shoot(`record-${t.name.replace(/\W+/g, '-').slice(0, 40)}`));
  after(() => vs?.stop());

  test('F5 with no launch.json records the script and stops at a breakpoint while it runs', async () => {
    await vs.openFile('train.py');
    await vs.clickGutter(18);
    await vs.page.keyboard.press('F5');
    await vs.waitForStop(18);
    await vs.waitForStatus('Step 0 · forward');
    await vs.page.locator('.debug-inline-value').filter({ hasText: 'logits' }).first().waitFor();
    assert.match((await vs.hover(17, 'logits')).text, /float32 \(5, 3\)/);
    assert.deepEqual(stepsOnDisk(path.join(workspace, '.graphstep', recordings()[0]!)), [0]);
  });

  test('Continue trains on, prints, and stops at the line that makes the NaN', async () => {
    await vs.clickGutter(18);
    await vs.toolbar('Continue');
    await vs.waitForStatus('Step 2 · forward');
    await vs.waitForStop(19);
    await vs.page
      .locator('.repl')
      .getByText(/1\s0\.46/)
      .waitFor();
  });

  test('a second F5 records again, and does not replay the first recording', async () => {
    await vs.stopDebugging();
    await vs.openFile('train.py');
    await vs.page.keyboard.press('F5');
    await vs.waitForStatus('Step 2 · forward');
    assert.equal(recordings().length, 2);
  });

  test('F5 in a file that only defines things asks for the script', async () => {
    await vs.stopDebugging();
    fs.rmSync(path.join(workspace, 'example'), { recursive: true });
    await vs.openFile('layers.py');
    await vs.page.keyboard.press('F5');
    await vs.page.locator('.quick-input-list .monaco-list-row').filter({ hasText: 'train.py' }).waitFor();
    await vs.shoot('record-choose-script');
    await vs.pick('train.py');
    await vs.waitForStatus('Step 2 · forward');
    await vs.waitForStop(19);
    assert.deepEqual(
      recordings().map((name) => name.split('-')[0]),
      ['train', 'train', 'train'],
    );
  });

  test('Debug Eagerly hands the script to the Python debugger', async () => {
    const file = path.join(workspace, 'launched.json');
    await vs.command('Graphstep: Debug Eagerly');
    await eventually('the launch', () => fs.existsSync(file) && fs.statSync(file).size);
    const { program, args, python, cwd } = JSON.parse(fs.readFileSync(file, 'utf8'));
    assert.deepEqual([args, python, cwd], [[path.join(workspace, 'train.py')], pythonPath(), workspace]);
    assert.equal(fs.readFileSync(program, 'utf8'), fs.readFileSync('recorder/eager.py', 'utf8'));
  });

  test('a launch of a module has the variables of the Python extension', async () => {
    const configurations = [{ type: 'graphstep', request: 'launch', name: 'Module', module: 'entry' }];
    fs.writeFileSync(
      path.join(workspace, 'entry.py'),
      'import os\nos.mkdir(os.environ["FROM_ENV_FILE"])\nimport train\n',
    );
    fs.mkdirSync(path.join(workspace, '.vscode'), { recursive: true });
    fs.writeFileSync(path.join(workspace, '.vscode/launch.json'), JSON.stringify({ configurations }));
    await vs.command('View: Show Run and Debug');
    await vs.page.locator('.start-debug-action-item').filter({ hasText: 'Module' }).waitFor();
    await vs.status.waitFor({ state: 'hidden' });
    await vs.page.keyboard.press('F5');
    await vs.waitForStatus('Step 2 · forward');
    await vs.waitForStop(19);
    assert(fs.existsSync(path.join(workspace, 'yes')));
  });
});
