/** The first picture of a real ResNet-50 training graph in VS Code. Its screenshot is docs/images/graph.png. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { unpackResNet } from '../panel/replay';
import { needs } from '../support/requirements';
import { startEditor } from './editor';

test('ResNet-50 first shows as its four stages, beside its code', needs('vscode'), async (t) => {
  const vs = await startEditor({
    workspace: unpackResNet(),
    settings: {
      'debug.openDebug': 'neverOpen',
      'debug.internalConsoleOptions': 'neverOpen',
      'debug.toolBarLocation': 'commandCenter',
      'window.title': 'resnet50',
    },
  });
  t.after(() => vs.stop());
  await vs.page.setViewportSize({ width: 1300, height: 1100 });
  await vs.openFile('train.py');
  await vs.clickGutter(50);
  await vs.command('View: Toggle Primary Side Bar Visibility');
  await vs.page.mouse.move(20, 600);
  await vs.page.keyboard.press('F5');
  await vs.waitForStop(50);
  const graph = await vs.webviewFrame('[data-node-type="MaxPool"][aria-current]');
  assert.deepEqual(await graph.locator('[data-group^="layer"] .title').allTextContents(), [
    'layer1×3',
    'layer2×4',
    'layer3×6',
    'layer4×3',
  ]);
  await vs.shoot('graph');
});
