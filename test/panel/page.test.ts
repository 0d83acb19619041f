/** The panel's picture, details and life cycle, in Chromium, answered by the adapter's real handler from recorded dumps. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { describe, test } from 'node:test';
import { needs } from '../support/requirements';
import { until } from '../tools/vscode-drive.mjs';
import { graphPage } from './graph-page';
import { atLine, openReplay, tensorFiles } from './replay';

describe('the graph panel in a browser', needs('chromium'), () => {
  const panel = graphPage();
  const { find, node, group, button, shows, boxOf, isInView, choose, show, showReuse, stepTo } = panel;

  test('says what to do when no replay is running', async () => {
    await show(undefined);
    assert.match(await find('.notice').innerText(), /press F5/);
  });

  test('first shows the model, with shapes, and asks only for open groups', async () => {
    await showReuse();
    assert.equal(await find('.position').innerText(), 'Step 0 · forward');
    assert.equal(await find('[aria-current]').getAttribute('data-node-type'), 'Conv2D');
    assert.equal(await group('block').count(), 2);
    assert.equal(await group('Backward').getAttribute('aria-expanded'), 'false');
    assert.ok((await find('.shape-label').allTextContents()).includes('4×2×4×4'));
    assert.equal(panel.sent('group').length, 3);
  });

  test('a redraw loses neither a click that has begun nor one that has no answer yet', async () => {
    let hold = Promise.resolve();
    await showReuse((reply, { kind }) => (kind === 'node' ? hold.then(() => reply) : reply));
    await node('Conv2D').first().click();
    await shows('.details', 'Conv2D');
    let answer!: () => void;
    hold = new Promise((resolve) => (answer = resolve));
    await group('block').first().click();
    await node('ReLU').first().click();
    const asked = panel.sent('links').length;
    await stepTo(1, atLine(31));
    await shows('.position', 'Step 1');
    await until('the redraw', async () => panel.sent('links').length > asked);
    await panel.page.evaluate(() => new Promise(requestAnimationFrame));
    answer();
    await shows('.details h2', 'ReLU');

    const link = find('.details')
      .getByText(/train\.py:\d+/)
      .first();
    const [reveals, reads] = [panel.sent('reveal').length, panel.sent('node').length];
    await link.hover();
    await panel.page.mouse.down();
    await stepTo(0, atLine(31));
    await until('the details to be read again', async () => panel.sent('node').length > reads);
    await panel.page.evaluate(() => new Promise(requestAnimationFrame));
    await panel.page.mouse.up();
    await until('the click', async () => panel.sent('reveal').length > reveals);
  });

  test('opens and closes a group in place', async () => {
    await showReuse();
    const closed = await boxOf(group('block'));
    await group('block').first().click();
    await node('ReLU').waitFor();
    assert.ok(Math.abs((await boxOf(group('block'))).y - closed.y) < 2);
    await group('block').first().click();
    await node('ReLU').waitFor({ state: 'detached' });
  });

  test('follows the replay into groups and passes, and closes them behind it', async () => {
    await showReuse();
    await stepTo(0, atLine(17));
    await find('[data-node-type="ReLU"][aria-current]').waitFor();
    await stepTo(1, (moment) => moment.pass === 'optimizer');
    await find('[data-group="Optimizer"][aria-expanded="true"]').waitFor();
    assert.equal(await find('.position').innerText(), 'Step 1 · optimizer');
    assert.equal(await node('ReLU').count(), 0);
    assert.ok(await isInView(find('[aria-current]')));
  });

  test('pans, zooms, fits and returns to the current operator', async () => {
    await showReuse();
    const { mouse, keyboard } = panel.page;
    const first = await boxOf(node('Conv2D'));
    await mouse.move(10, 400);
    await mouse.down();
    await mouse.move(40, 450);
    await mouse.up();
    const dragged = await boxOf(node('Conv2D'));
    assert.deepEqual([dragged.x - first.x, dragged.y - first.y].map(Math.round), [30, 50]);

    await mouse.wheel(0, 600);
    await until('the wheel to pan', async () => !(await isInView(node('Conv2D'))));
    await button('Show the current operator').click();
    await until('the operator to return', () => isInView(node('Conv2D')));

    await mouse.move(10, 400);
    await keyboard.down('Control');
    await mouse.wheel(0, -100);
    await keyboard.up('Control');
    await until('the wheel to zoom', async () => (await boxOf(node('Conv2D'))).width > first.width * 1.1);
    const zoomed = await boxOf(node('Conv2D'));
    await button('Zoom in').click();
    assert.ok((await boxOf(node('Conv2D'))).width > zoomed.width * 1.2);
    await button('Fit the graph').click();
    assert.deepEqual([await isInView(node('Conv2D')), await isInView(group('Optimizer'))], [true, true]);
  });

  test('a click on a node reveals its line and shows its details, with pages of values', async () => {
    await showReuse();
    await node('Conv2D').click();
    await shows('.details .statistics', /min .* max .* mean/);
    await shows('.details', 'Rows 0–5 of 32');
    assert.equal(panel.sent('reveal')[0].line, 31);
    assert.match(
      await find('.details').innerText(),
      /train\.py:31[^]*float32 \(4, 2, 4, 4\)[^]*kernel_size\s+\(3, 3\)/,
    );
    assert.equal(await find('.details .warning').count(), 0);
    await button('Next rows').click();
    await shows('.details', 'Rows 6–11 of 32');
    assert.equal(await find('.details tbody th').first().innerText(), '0,1,2');
  });

  test('the details keep their page and take the new values when the step changes', async () => {
    await showReuse();
    await node('Conv2D').click();
    await button('Next rows').click();
    await shows('.details', 'Rows 6–11');
    const cell = await find('.details td').first().innerText();
    await stepTo(1, atLine(31));
    await shows('.details', /step 1[^]*Rows 6–11/);
    assert.notEqual(await find('.details td').first().innerText(), cell);
  });

  test('links in the details lead to weights and into the backward pass', async () => {
    await showReuse();
    await node('Conv2D').click();
    await find('.details .link').filter({ hasText: 'conv.weight' }).click();
    await shows('.details', /before the step[^]*after the step/);
    await find('.details .link').filter({ hasText: 'ApplyMomentum' }).click();
    await find('[data-node-type="ApplyMomentum"][aria-selected]').waitFor();
    assert.equal(await find('.wire.selected.far').count(), 1, 'the gradient arrives from the backward pass');
  });

  test('says when a line is uncertain', async () => {
    await showReuse((reply, { kind }) => (kind === 'node' ? { ...reply, certain: false } : reply));
    await node('Conv2D').click();
    assert.match(await find('.details .warning').innerText(), /may be another use/);
  });

  test('says why a value is missing', async () => {
    const replay = await openReplay('nan_log', '2.10', (dump) => {
      for (const file of tensorFiles(dump, /\.npy$/)) fs.truncateSync(file, 0);
    });
    await show(replay);
    await button('Fit the graph').click();
    await node('Log').click();
    assert.match(await find('.details .tensor').first().innerText(), /Not in the dump: .*\.npy/);
  });

  test('marks infinities in words', async () => {
    const replay = await openReplay('nan_log', '2.10');
    replay.moveTo(2, atLine(19));
    await show(replay);
    await node('Log').click();
    assert.match(await find('.statistics .alarming').first().innerText(), /^-Inf \d+ of 15$/);
    assert.equal(await find('td.alarming').first().innerText(), '-inf');
  });

  test('works from the keyboard alone', async () => {
    await showReuse();
    const { keyboard } = panel.page;
    const pressUntil = (key: string, selector: string) =>
      until(selector, async () => (await keyboard.press(key), find(selector).count()));
    await pressUntil('Tab', '.item:focus');
    await pressUntil('ArrowDown', '[data-group="block"]:focus');
    await keyboard.press('ArrowRight');
    await node('ReLU').waitFor();
    await pressUntil('ArrowDown', '[data-node-type="ReLU"]:focus');
    await keyboard.press('Enter');
    await shows('.details h2', 'ReLU');
    await pressUntil('Tab', '.details summary:focus');
    await keyboard.press('Escape');
    await keyboard.press('ArrowLeft');
    await keyboard.press('ArrowLeft');
    await node('ReLU').waitFor({ state: 'detached' });
    assert.equal(await find('.details').isVisible(), false);
    assert.equal(await find(':focus').getAttribute('data-group'), 'block');
  });

  test('offers the other graphs of a step with control flow', async () => {
    const replay = await openReplay('control_flow', '2.10-debug');
    replay.moveTo(0, atLine(11));
    await show(replay);
    await node('Sin').waitFor();
    await button('Graph to show').click();
    await panel.page.getByRole('option').last().click();
    await node('Exp').waitFor();
    assert.equal(await find('[aria-current]').count(), 0);
    await button('Show the current operator').click();
    await find('[data-node-type="Sin"][aria-current]').waitFor();
  });

  test('keeps its open groups through a reload, until they are reset', async () => {
    await showReuse();
    await group('block').first().click();
    await node('ReLU').waitFor();
    await panel.page.reload();
    await node('ReLU').waitFor();
    await choose('More actions', 'Reset Groups');
    await node('ReLU').waitFor({ state: 'detached' });
  });

  test('keeps its picture when the replay ends, and says why it cannot show more', async () => {
    await showReuse();
    await panel.end();
    await shows('.position', 'Replay ended');
    await group('block').first().click();
    assert.match(await find('.notice.error').innerText(), /has ended/);
    await group('net').click();
    await node('Conv2D').waitFor({ state: 'detached' });
  });

  test('shows the error of a failed request', async () => {
    await showReuse((reply, { kind }) => (kind === 'values' ? assert.fail('the disk is gone') : reply));
    await node('Conv2D').click();
    assert.equal(await find('.details .error').innerText(), 'the disk is gone');
  });

  test('keeps the text of a dump as text', async () => {
    const name = '<img src=x onerror=alert(1)>';
    await showReuse((reply) => JSON.parse(JSON.stringify(reply).replaceAll('Conv2D', name)));
    await node(name).click();
    assert.equal(await find('.details h2').innerText(), name);
    assert.equal(await find('img').count(), 0);
  });

  test('terminates a layout that is still running when the replay moves on', async () => {
    await panel.open(await openReplay('reuse', '2.10'), { replaced: { '/layout.worker.js': 'onmessage = () => {};' } });
    const worker = await until('a worker', () => panel.page.workers()[0]);
    await stepTo(0, atLine(33));
    await until(
      'the worker to be replaced',
      () => panel.page.workers().length === 1 && panel.page.workers()[0] !== worker,
    );
    assert.equal(await find('.notice').textContent(), '');
  });
});
