/** Colouring by values, and the origin trace, in Chromium. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { describe, test } from 'node:test';
import { needs } from '../support/requirements';
import { graphPage } from './graph-page';
import { atLine, openReplay, tensorFiles } from './replay';

describe('values on the graph in a browser', needs('chromium'), () => {
  const panel = graphPage();
  const { find, node, button, shows, choose, show, showReuse } = panel;
  const colour = (label: string) => choose('Colour by values', label);
  const badge = (type: string) => node(type).first().locator('.badge.value').textContent();

  async function showLog(step: number, prepare?: (dump: string) => void) {
    const replay = await openReplay('nan_log', '2.10', prepare);
    replay.moveTo(step, atLine(19));
    await show(replay);
  }

  test('NaN and Inf are named on nodes and counted on closed groups, for the current step only', async () => {
    await showLog(2);
    await colour('NaN and Inf');
    assert.equal(await badge('Log'), 'Inf');
    assert.equal(await node('Softmax').getAttribute('data-paint'), 'clean');
    assert.match((await find('[data-group="Backward"] .badge.value').textContent())!, /^\d+ NaN/);
    await panel.stepTo(1, atLine(19));
    await shows('.legend', /none in \d+ operators/);
    assert.equal(await find('[data-paint="inf"], [data-paint="nan"]').count(), 0);
    await button('Stop colouring').click();
    await find('.legend').waitFor({ state: 'hidden' });
    assert.equal(await find('[data-paint]').count(), 0);
  });

  test('a value that cannot be read is never shown as clean', async () => {
    await showLog(1, (dump) => tensorFiles(dump, /\.npy$/).forEach((file) => fs.truncateSync(file, 0)));
    await colour('NaN and Inf');
    assert.equal(await badge('Log'), '?');
    await shows('.legend', 'not in the dump');
  });

  test('magnitude, zeros and gradients put numbers on the nodes, and outlast a reload', async () => {
    await showReuse();
    await colour('Magnitude');
    const largest = Number(await badge('Softmax'));
    assert.ok(largest > 1 / 3 && largest <= 1, `a probability, not ${largest}`);
    const levels = await find('[data-paint="value"]').evaluateAll((all) =>
      all.map((item) => item.style.getPropertyValue('--level')),
    );
    assert.equal(Math.max(...levels.map(Number)), 1);
    await colour('Share of zeros');
    await shows('[data-node-type="Softmax"] .badge.value', /^0%$/);
    await colour('Gradient size');
    await shows('[data-node-type="Conv2D"] .badge.value', /^[\d.e-]+$/);
    await panel.page.reload();
    await shows('.legend', /Gradient size.*\d/);
  });

  test('a failed colouring shows its error, and no colours', async () => {
    await showReuse((reply, { kind }) => (kind === 'shades' ? assert.fail('the disk is gone') : reply));
    await colour('Magnitude');
    await shows('.notice.error', 'the disk is gone');
    assert.equal(await find('[data-paint]').count(), 0);
  });

  test('an origin trace is a numbered path in its own step', async () => {
    await showLog(2);
    const graph = panel.replay.program.run.ranks[0].graphs()[0];
    const chain = [graph.nodes.find(({ type }) => type === 'Log')!];
    for (const link of chain) chain.push(...link.consumers.filter(({ pass }) => pass === 'forward').slice(0, 1));
    const stops = chain.map(({ index }) => ({ rank: 0, step: 2, graph: graph.id, node: index }));
    await panel.tell({ trace: { id: 1, stops } });
    await shows('[data-node-type="Log"] .badge.tag', 'origin');
    assert.equal(await node(chain[1].type).and(find('[data-trace="1"]')).count(), 1);
    assert.equal(await find('.wire.traced').count(), (await find('[data-trace]').count()) - 1);
    await find('.trace .link').last().click();
    await shows('.details h2', chain.at(-1)!.type);
    await panel.stepTo(1, atLine(19));
    await shows('.trace', 'starts in step 2');
    assert.equal(await find('[data-trace]').count(), 0);
    await button('Hide the origin trace').click();
    await find('.trace').waitFor({ state: 'hidden' });
  });
});
