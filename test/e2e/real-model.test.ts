/** F5 on a YOLOv8 from an installed library, in a real VS Code. The tests run in order. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, afterEach, before, describe, test } from 'node:test';
import { assertDescribes } from '../adapter/replay';
import { eagerTruth } from '../record/exact';
import { project } from '../record/support';
import { librariesPath, needs, pythonPath } from '../support/requirements';
import { startEditor, type Editor } from './editor';

const LAYERS = 'mindyolo/models/layers/bottleneck.py';

describe('YOLOv8 in VS Code', { skip: needs('vscode').skip || needs('mindspore models').skip }, () => {
  let vs: Editor;
  let visits: any[];

  const eager = (line: number, name: string, run = 0) =>
    visits.filter((visit) => visit.file.endsWith(LAYERS) && visit.line === line)[run].locals[name];
  const hovered = async (line: number, name: string) => (await vs.hover(line, name)).text;
  const frame = (text: string) => vs.page.locator('.debug-call-stack').getByText(text).first().waitFor();

  before(async () => {
    const [workspace, libraries] = [project('test/real-models/mindspore/yolov8'), librariesPath('mindspore')];
    const truth = await eagerTruth({ python: pythonPath(), script: `${workspace}/train.py`, libraries }, 'mindspore');
    visits = JSON.parse(fs.readFileSync(truth, 'utf8'));
    const extensions = ['test/e2e/python-extension', 'test/e2e/python-debugger'];
    vs = await startEditor({ workspace, extensions, env: { PYTHONPATH: libraries } });
  });
  afterEach((t) => vs.shoot(`yolov8-${t.name.replace(/\W+/g, '-').slice(0, 40)}`));
  after(() => vs?.stop());

  test('F5 stops inside a backbone layer of the library, and a hover agrees with the eager run', async () => {
    await vs.openFile(path.join(librariesPath('mindspore'), LAYERS));
    await vs.clickGutter(22);
    await vs.openFile('train.py');
    await vs.page.keyboard.press('F5');
    await vs.waitForStatus('Step 0 · forward');
    await vs.waitForStop(22);
    await frame('Bottleneck.construct [model.model.3.m.0]');
    assertDescribes(await hovered(22, 'out'), eager(22, 'out'));
  });

  test('Continue reaches the next instance of that layer, and Step Out the cell that holds it', async () => {
    await vs.toolbar('Continue');
    await frame('Bottleneck.construct [model.model.3.m.1]');
    assertDescribes(await hovered(22, 'out'), eager(22, 'out', 1));
    await vs.toolbar('Step Out');
    await vs.waitForStop(91);
    assertDescribes(await hovered(84, 'x'), eager(91, 'x', 1));
    assert.match(await hovered(85, '_c'), /^8\b/);
  });
});
