/** Finding one's way in the graph, in Chromium: passes, folds, search, menus, the editor's cursor and export. */
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { openGraphs } from '../../analyzer/open/graph-file';
import { needs } from '../support/requirements';
import { until } from '../tools/vscode-drive.mjs';
import { graphPage, graphsSource } from './graph-page';
import { atLine } from './replay';
import { chainGraph, gridGraph } from './synthetic';

const PASSES = 'Choose the passes to show';

describe('navigating the graph in a browser', needs('chromium'), () => {
  const panel = graphPage();
  const { find, node, group, button, shows, boxOf, isInView, choose, pick, show, showReuse, sent } = panel;
  const gone = (selector: string) => find(selector).first().waitFor({ state: 'detached' });
  const crumbs = () => find('.crumb').allInnerTexts();
  const showFile = (name: string) => show(graphsSource(openGraphs(`test/panel/graph-files/2.10/${name}`)));
  const press = (key: string) => panel.page.keyboard.press(key);

  async function fromMenu(item: ReturnType<typeof node>, label: string) {
    await item.first().click({ button: 'right' });
    await pick(label);
  }

  test('shows a pass alone, and turns to the pass that the replay enters', async () => {
    await showReuse();
    await choose(PASSES, 'Backward');
    await gone('[data-group="Forward"]');
    assert.equal(await group('Optimizer').count(), 0);
    await node('Conv2DBackpropFilter').waitFor();
    await panel.stepTo(0, (moment) => moment.pass === 'optimizer');
    await find('[data-group="Optimizer"][aria-expanded="true"]').waitFor();
    assert.equal(await group('Backward').count(), 0);
    await choose(PASSES, 'All passes');
    await group('Forward').waitFor();
  });

  test('a backward operator and its forward one lead to each other', async () => {
    await showReuse();
    await fromMenu(node('Conv2D'), 'Go to Backward Operator');
    await find('[data-node-type^="Conv2DBackprop"][aria-selected]').waitFor();
    assert.equal(await node('Conv2D').getAttribute('data-role'), 'forward');
    assert.equal(await find('.wire.gradient').count(), 1);
    await find('.details .origin .link').filter({ hasText: 'Conv2D' }).click();
    await find('[data-node-type="Conv2D"][aria-selected]').waitFor();
  });

  test('hides bookkeeping nodes until they are asked for', async () => {
    await showReuse();
    assert.equal(await find('.bookkeeping').count(), 0);
    await choose('More actions', 'Bookkeeping Nodes');
    await find('.bookkeeping').first().waitFor();
    await choose('More actions', 'Open All Groups');
    for (const type of ['Load', 'Depend', 'UpdateState', 'MakeTuple']) await node(type).first().waitFor();
    await choose('More actions', 'Bookkeeping Nodes');
    await gone('.bookkeeping');
  });

  test('folds equal blocks into one with a count, and opens the fold in place', async () => {
    await showFile('net.mindir');
    assert.equal(await group('blocks').locator('.times').textContent(), '×4');
    await group('blocks').click();
    await group('3').waitFor();
    assert.equal(await find('.group').filter({ hasText: 'Block · 4 ops' }).count(), 4);
  });

  test('unfolds repeats on request', async () => {
    const chain = chainGraph(40);
    for (const each of chain.nodes.slice(1)) Object.assign(each, { type: 'Add' });
    await show(graphsSource([chain]));
    assert.equal(await find('.times').textContent(), '×40');
    await choose('More actions', 'Fold Repeated Blocks');
    await gone('.times');
    assert.equal(await node('Add').count(), 40);
  });

  test('searches from the keyboard, and steps through the matches', async () => {
    await showReuse();
    await node('Conv2D').focus();
    await press('/');
    await panel.page.keyboard.type('type:relu');
    await shows('.tally', /^2 matches$/);
    assert.equal(await find('[data-group="block"][data-match]').count(), 2);
    await press('Enter');
    const first = await find('[data-node-type="ReLU"][aria-selected]').getAttribute('data-id');
    await press('Enter');
    await find(`[data-node-type="ReLU"][aria-selected]:not([data-id="${first}"])`).waitFor();
    await press('Escape');
    assert.equal(await find('[data-match]').count(), 0);
    assert.equal(await find(':focus').getAttribute('data-node-type'), 'ReLU');
  });

  test('searches by line and by pattern, and says what is wrong with a pattern', async () => {
    await showReuse();
    await button('Search').click();
    await find('.search input').fill('train.py:31');
    await shows('.matches [role="option"]:first-child', /^Conv2D.*train\.py:31$/);
    await find('.search input').fill('/^soft.ax$/i');
    await shows('.tally', /^1 match$/);
    await find('.matches [role="option"]').click();
    await shows('.details h2', 'Softmax');
    await find('.search input').fill('/(/');
    await shows('.matches .error', 'Invalid regular expression');
  });

  test('marks producers and consumers in words, and walks to them', async () => {
    await showReuse();
    await node('Conv2D').click();
    await shows('[data-node-type="Flatten"] .badge', 'consumer');
    assert.equal(await find('.input[data-role="producer"]').count(), 1);
    assert.ok((await find('.wire.selected').count()) >= 2);
    await press(']');
    await shows('.details h2', 'Flatten');
    await press('[');
    await shows('.details h2', 'Conv2D');
  });

  test('shows only a neighbourhood, widens it, and comes back', async () => {
    await showFile('net.mindir');
    const types = async () => (await find('.item > .title').allTextContents()).sort().join();
    await node('Split').focus();
    await node('Split').click();
    await press('n');
    await shows('.breadcrumbs', 'Within 2 edges of Split');
    await button('Show fewer neighbours').click();
    await until('one edge', async () => (await types()) === 'Add,Cast,Mul,Split');
    await button('Show more neighbours').click();
    await node('Reshape').waitFor();
    await button('Leave the neighbourhood').click();
    await group('blocks').waitFor();
  });

  test('breadcrumbs follow the cursor, and lead out of a group that is shown alone', async () => {
    await showReuse();
    await fromMenu(group('block'), 'Show Only This Group');
    await gone('[data-node-type="Conv2D"]');
    assert.deepEqual(await crumbs(), ['Forward', 'net', 'block']);
    await panel.page.reload();
    await node('ReLU').waitFor();
    assert.equal(await node('Conv2D').count(), 0);
    await button('Show all of net').click();
    await node('Conv2D').waitFor();
    await button('Go to net').click();
    assert.equal(await find(':focus').getAttribute('data-group'), 'net');
    await press('Backspace');
    await group('Forward').waitFor();
  });

  test('the minimap moves the view, and goes when all is in view or it is turned off', async () => {
    await showReuse(undefined, { height: 400 });
    const map = (await find('.minimap').boundingBox())!;
    await panel.page.mouse.click(map.x + map.width / 2, map.y + map.height - 3);
    assert.deepEqual([await isInView(node('Conv2D')), await isInView(group('Optimizer'))], [false, true]);
    await button('Fit the graph').click();
    assert.equal(await find('.minimap').isVisible(), false);
    for (let i = 0; i < 3; i++) await button('Zoom in').click();
    assert.equal(await find('.minimap').isVisible(), true);
    await choose('More actions', 'Minimap');
    assert.equal(await find('.minimap').isVisible(), false);
  });

  test("the editor's cursor selects the innermost expression's node, without moving the editor", async () => {
    await showReuse();
    const file = panel.replay.script;
    await panel.tell({ cursor: { file, line: 17, column: 21 } });
    await find('[data-node-type="ReLU"][aria-selected]').waitFor();
    assert.equal(await find('[aria-selected]').count(), 2, 'the other call of the block is marked, and stays closed');
    await panel.tell({ cursor: { file, line: 1, column: 0 } });
    await gone('[aria-selected]');
    assert.deepEqual(sent('reveal'), []);
  });

  test("a node's menu runs to it, watches it, traces it and opens its tensor", async () => {
    await showReuse();
    await panel.stepTo(1, atLine(31));
    await shows('.position', 'Step 1');
    const labels = [
      'Run to This Operator',
      'Set Watchpoint',
      'Trace Origin',
      'View Tensor',
      'Across Steps',
      'Copy Name',
    ];
    for (const label of labels) await fromMenu(node('Conv2D'), label);
    const [{ text }] = await until('the copy', () => sent('copy').length > 0 && sent('copy'));
    assert.match(text, /Conv2D-op\d+$/);
    assert.deepEqual(
      sent('debug').map(({ action, at, name }) => [action, at.step, name]),
      ['run', 'watch', 'trace'].map((action) => [action, 1, text]),
    );
    assert.deepEqual(
      sent('tensor').map(({ action, tensor }) => `${action} ${tensor.side}`),
      ['open output', 'plot output'],
    );
  });

  test('the details open a tensor in the viewer, and the selection reaches the timeline', async () => {
    await showReuse();
    await node('Conv2D').click();
    await find('[aria-label="Inputs"] [title="Open in the tensor viewer"]').first().click();
    await until('both requests', () => sent('tensor').length === 2);
    assert.deepEqual(
      sent('tensor').map(({ action, tensor }) => `${action} ${tensor.side}`),
      ['select output', 'open input'],
    );
  });

  test('menus, panning and unpacking work from the keyboard', async () => {
    await showReuse();
    await find('.item[tabindex="0"]').focus();
    await press('Shift+F10');
    await find('.menu button:focus').waitFor();
    await press('End');
    await press('Enter');
    await until('the copy', () => sent('copy').length);
    assert.equal(await find(':focus').getAttribute('data-node-type'), 'Conv2D');
    const { y } = await boxOf(node('Conv2D'));
    await press('Shift+ArrowDown');
    assert.equal(Math.round(y - (await boxOf(node('Conv2D'))).y), 80);
    await press('Home');
    await press('*');
    await until('both blocks to open', async () => (await node('ReLU').count()) === 2);
  });

  test('exports an SVG that stands alone, and keeps names as text', async () => {
    const name = '<script>\u0001alert(1)</script>';
    await showReuse((reply) =>
      JSON.parse(JSON.stringify(reply).replaceAll('Flatten', JSON.stringify(name).slice(1, -1))),
    );
    await choose('Colour by values', 'Magnitude');
    await find('.legend .ramp').waitFor();
    await choose('More actions', 'Export as SVG');
    const [{ text }] = await until('the file', () => sent('saveSvg').length > 0 && sent('saveSvg'));
    const file = await panel.page.evaluate((source) => {
      const root = new DOMParser().parseFromString(source, 'image/svg+xml').documentElement;
      const texts = [...root.querySelectorAll('text')].map(({ textContent }) => textContent);
      return { tag: root.localName, texts, faults: root.querySelectorAll('script, parsererror').length };
    }, text);
    assert.deepEqual([file.tag, file.faults], ['svg', 0]);
    for (const label of ['Conv2D', 'Optimizer', '4×2×4×4', name.replace('\u0001', '\ufffd')])
      assert.ok(file.texts.includes(label), label);
    assert.match(file.texts.at(-1)!, /^Step 0 · Magnitude · \S+ to \S+/);
    assert.doesNotMatch(text, /var\(|color\(| style=/);
    assert.match(text, /<rect class="paper"[^>]* fill="rgb\(31, 31, 31\)"/);
  });

  test('a file offers each of its graphs, and nothing that needs values', async () => {
    await showFile('halve.mindir');
    assert.equal(await button('Colour by values').isVisible(), false);
    await button('Graph to show').click();
    await panel.page.getByRole('option', { name: '✓' }).click();
    await node('Sin').click();
    await shows('.details', 'float32 (4,)');
    await button('Actions for this node').click();
    assert.deepEqual(await find('.menu button').allTextContents(), ['Show Only Its NeighbourhoodN', 'Copy Name']);
  });

  test('a long layout can be cancelled, and the last picture stays usable', async () => {
    let isStuck = false;
    await showReuse((reply, { kind }) => (isStuck && kind === 'group' ? new Promise(() => {}) : reply));
    isStuck = true;
    await choose('More actions', 'Open All Groups');
    await find('.progress vscode-button').click();
    await gone('[aria-busy]');
    await group('net').click();
    await gone('[data-node-type="Conv2D"]');
    assert.equal(await group('Backward').getAttribute('aria-expanded'), 'false');
  });

  test('thousands of nodes are sketched from afar, and become elements again up close', async () => {
    await show(graphsSource([gridGraph(40)]));
    await choose('More actions', 'Open All Groups');
    await find('.operator').first().waitFor({ state: 'attached' });
    await button('Fit the graph').click();
    await find('.sketch').waitFor();
    assert.ok((await find('.item').count()) <= 1);
    await panel.page.mouse.click(240, 440);
    await find('.sketch').waitFor({ state: 'hidden' });
    const drawn = await find('.operator').count();
    assert.ok(drawn > 20 && drawn <= 400, `${drawn} operators are in the page`);
  });

  test('refuses to open more than it can draw', async () => {
    await show(graphsSource([chainGraph(25_000)]));
    await choose('More actions', 'Open All Groups');
    await shows('.notice.error', /25,00\d operators. At most 20,000/);
  });
});
