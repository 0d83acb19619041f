/** The language features in a real VS Code. The tests run in order. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { after, afterEach, before, describe, test } from 'node:test';
import { fixture, project, TORCH } from '../language/support';
import { needs, pythonPath } from '../support/requirements';
import { until } from '../tools/vscode-drive.mjs';
import { type Editor, startEditor } from './editor';

const STAGES = ['01_type_inference_0001.ir', 'graph_build_0_0132.ir', '31_validate_0265.ir'];
const NOISY = `import mindspore as ms
import numpy as np

@ms.jit
def step(x):
    y = x + ms.Tensor(np.random.rand(3))
    return y if x.ndim in {1, 2} else x
`;

describe('language features in VS Code', needs('vscode'), () => {
  let vs: Editor;
  let workspace: string;
  const shows = (selector: string, text: string | RegExp) =>
    vs.page.locator(selector).filter({ hasText: text }).first().waitFor();
  const language = () => vs.page.locator('[id="status.editor.mode"]').innerText();
  async function goToLine(line: number) {
    await vs.page.keyboard.press('Control+g');
    await vs.page.locator('.quick-input-box input').fill(`:${line}`);
    await vs.page.keyboard.press('Enter');
    await shows('[id="status.editor.selection"]', `Ln ${line}`);
  }
  /** The language servers that run in this test's workspace. */
  const serverCount = () =>
    fs.readdirSync('/proc').filter((pid) => {
      try {
        return (
          fs.readlinkSync(`/proc/${pid}/cwd`) === workspace &&
          fs.readFileSync(`/proc/${pid}/cmdline`).includes('\0lsp\0')
        );
      } catch {
        return false;
      }
    }).length;

  before(async () => {
    workspace = project({
      ...Object.fromEntries(STAGES.map((name) => [`ir/${name}`, fixture(`ir/2.10.0/${name}`)])),
      ...Object.fromEntries(['scheduler', 'worker_1'].map((name) => [`${name}.log`, fixture(`ranks/${name}.log`)])),
      ...Object.fromEntries(['failures.py', 'tiny_net.py'].map((name) => [name, fixture(name)])),
      'rank_0/om/analyze_fail.ir': fixture('errors/2.10.0/analyze_fail.ir'),
      'train.log': fixture('errors/2.10.0/matmul_shape.txt'),
      'join.txt': fixture('errors/2.10.0/type_join.txt'),
      'rdr/SESSION.graph_exec_order.0.txt': fixture('rdr/SESSION.graph_exec_order.0.20261226064250.txt'),
      'noisy.py': NOISY,
      'torch_net.py': TORCH,
      'table.dat': '1.0 2.0\n',
      'stage.dat': '# [No.1] 1_outer.7\nfuncgraph fg_7(\n    ) {\n}\n',
    });
    vs = await startEditor({ workspace, settings: { 'terminal.integrated.gpuAcceleration': 'off' } });
    await vs.page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  });
  afterEach(async (t) => {
    await vs.shoot(`language-${t.name.replace(/\W+/g, '-').slice(0, 30)}`);
    // A webview would pass the key on late, and it would close the Command Palette.
    await vs.page.locator('.part.statusbar').focus();
    await vs.page.keyboard.press('Escape');
    await vs.command('View: Close All Editors');
  });
  after(() => vs?.stop());

  test('the server starts only once a file shows graph-mode code', async () => {
    await vs.openFile('torch_net.py');
    await vs.command('Graphstep: Clear Explained Error');
    assert.equal(serverCount(), 0);
    await vs.openFile('noisy.py');
    await vs.page.locator('.squiggly-warning').first().waitFor();
    assert.equal(serverCount(), 1);
    await vs.hover(6, 'rand', /runs once, while compiling.*GS201/s);
  });

  test('a quick fix ends a finding', async () => {
    await vs.openFile('noisy.py');
    await vs.page.locator('.squiggly-error').first().waitFor();
    await goToLine(7);
    await vs.page.keyboard.press('Control+.');
    await shows('.action-widget .monaco-list-row.focused', 'Use a list');
    await vs.page.keyboard.press('Enter');
    await vs.page.locator('.squiggly-error').waitFor({ state: 'detached' });
    await shows('.view-line', /in\s\[1,\s2\]/);
    await vs.page.keyboard.press('Control+s');
  });

  test('an assessment opens as a report, and switches hovers on', async () => {
    await vs.openFile('torch_net.py');
    await vs.command('Graphstep: Assess Migration to MindSpore');
    await vs.pick('this file');
    const report = await vs.webviewFrame('.report table');
    await report.getByText('Switch hovers on or off').click();
    await shows('.notification-toast', 'Migration hovers are on');
    await report.getByText('torch_net.py:7').click();
    await shows('[id="status.editor.selection"]', 'Ln 7');
    await vs.hover(7, 'MaxPool2d', /Mapped with differences.*mindspore\.nn\.MaxPool2d/s);
  });

  test('a log is explained on its line, with the input shapes', async () => {
    await vs.openFile('train.log');
    await vs.command('Graphstep: Explain Error in Log');
    const report = await vs.webviewFrame('.report details');
    assert.match(await report.locator('.report').innerText(), /^Compilation error.*failures.py:29/s);
    assert.equal(await report.getByText('matmul.cc:78').isVisible(), false);
    await shows('.view-line', /matmul\sgot\sfloat32\s\(4,\s3\)/);
    await vs.hover(29, 'matmul', /Likely cause.*failures.py\(38, 13\)/s);
  });

  test('a selection and the terminal are explained', async () => {
    await vs.openFile('worker_1.log');
    await vs.page.keyboard.press('Control+a');
    await vs.command('Graphstep: Explain Selected Error');
    await (await vs.webviewFrame('.report details')).getByText('An index is out of range').waitFor();
    await vs.command('Terminal: Create New Terminal');
    await shows('.xterm-rows', /[$#]/);
    await vs.page.keyboard.type('cat train.log join.txt\n');
    await shows('.xterm-rows', 'ThrowException');
    await vs.command('Graphstep: Explain Error in Terminal');
    await shows('[id="status.editor.selection"]', 'Ln 67');
    assert.equal(await vs.page.getByText('no selection to copy').count(), 0);
    await vs.command('View: Close All Editors');
    await vs.command('Terminal: Select All');
    await vs.command('Graphstep: Explain Error in Terminal');
    await shows('[id="status.editor.selection"]', 'Ln 67');
    await vs.command('Terminal: Kill All Terminals');
  });

  test('a log is filtered, and RDR files are opened', async () => {
    await vs.openFile('scheduler.log');
    await vs.command('Graphstep: Filter Log by Level and Module');
    await vs.pick('error');
    await vs.pick('DISTRIBUTED');
    await vs.page.locator('.quick-input-widget .monaco-button').getByText('OK').first().click();
    await shows('.tab.active', '[ERROR] DISTRIBUTED');
    await vs.command('View: Revert and Close Editor');
    await vs.page.locator('.explorer-folders-view').getByText('rdr', { exact: true }).click({ button: 'right' });
    await vs.chooseInMenu('MindSpore', 'Open RDR Files');
    await vs.pick('kernels in execution order');
    await shows('.tab.active', 'graph_exec_order');
  });

  test('an IR file has colours and types, and other .dat files are left alone', async () => {
    await vs.openFile('stage.dat');
    await until('the language', async () => (await language()).includes('MindSpore IR'));
    await vs.openFile('table.dat');
    await until('plain text', async () => (await language()).includes('Plain Text'));
    await vs.openFile(`ir/${STAGES[1]}`);
    await vs.hover(27, 'para2_x', /x: float32 \(2, 3\)/);
    const colours = await vs.page
      .locator('.view-line span span')
      .evaluateAll((spans) => spans.map((span) => span.className.split(' ')[0]));
    assert.ok(new Set(colours).size > 5);
    await vs.command('Graphstep: Show IR as Graph');
    await (
      await vs.webviewFrame('svg')
    )
      .locator('title', { hasText: 'block.gain' })
      .first()
      .waitFor({ state: 'attached' });
  });

  test('Show IR lists the stages of a line, and compares two', async () => {
    await vs.openFile('tiny_net.py');
    await goToLine(26);
    await vs.command('Graphstep: Show IR');
    const report = await vs.webviewFrame('.report h3');
    assert.deepEqual(await report.locator('h3').allInnerTexts(), [STAGES[0], STAGES[2]]);
    await vs.shoot('language-show-ir');
    await report.getByText('Compare with the stage above').click();
    await shows('.monaco-diff-editor .view-line', 'TanhGrad');
  });

  test('a recorded run that fails is explained by itself', needs('mindspore'), async () => {
    const launch = {
      type: 'graphstep',
      request: 'launch',
      name: 'Fail',
      program: `${workspace}/failures.py`,
      args: ['dtype'],
    };
    const configurations = [{ ...launch, cwd: workspace, python: pythonPath() }];
    fs.mkdirSync(`${workspace}/.vscode`, { recursive: true });
    fs.writeFileSync(`${workspace}/.vscode/launch.json`, JSON.stringify({ version: '0.2.0', configurations }));
    await vs.command('View: Show Run and Debug');
    await shows('.start-debug-action-item', launch.name);
    await vs.page.keyboard.press('F5');
    const hint = vs.page.locator('.view-line').filter({ hasText: /matmul\sgot\sint32\s\(4,\s8\)/ });
    await hint.first().waitFor({ timeout: 180_000 });
  });
});
