/** The layout on synthetic graphs, for shapes that the recorded dumps lack. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { layeredLayout, LONGEST_EDGE } from '../../webview/layout/layered';

const BOX = { width: 80, height: 30, clearance: 20 };
const boxes = (count: number) => Array.from({ length: count }, () => BOX);
const chain = (count: number) => Array.from({ length: count - 1 }, (_, from) => ({ from, to: from + 1 }));

test('a skip connection goes round a straight main path', () => {
  const { nodes, routes } = layeredLayout({ nodes: boxes(4), edges: [...chain(4), { from: 0, to: 3 }] });
  assert.equal(new Set(nodes.map(({ x }) => Math.round(x))).size, 1);
  assert.equal(routes[3]!.length, 2);
  for (const lane of routes[3]!) assert.ok(Math.abs(lane.x - nodes[1].x) > BOX.width / 2);
});

test('an edge longer than the limit gets no route', () => {
  const skips = [LONGEST_EDGE, LONGEST_EDGE + 1].map((to) => ({ from: 0, to }));
  const { routes } = layeredLayout({ nodes: boxes(20), edges: [...skips, ...chain(20)] });
  assert.equal(routes[0]!.length, LONGEST_EDGE - 1);
  assert.equal(routes[1], null);
});

test('of groups that feed each other, only the edge back is left out', () => {
  const { routes } = layeredLayout({ nodes: boxes(4), edges: [...chain(4), { from: 2, to: 1 }] });
  assert.deepEqual(routes, [[], [], [], null]);
});

test('a side input stands just above its use', () => {
  const { nodes } = layeredLayout({ nodes: boxes(6), edges: [...chain(5), { from: 5, to: 4 }] });
  assert.equal(nodes[5].top, nodes[3].top);
});

test('unconnected nodes wrap into rows and do not overlap', () => {
  const { nodes, width } = layeredLayout({ nodes: boxes(40), edges: [] });
  assert.ok(width < 400, `width ${width}`);
  for (const [index, node] of nodes.entries()) {
    const overlaps = (other) => other.top === node.top && Math.abs(other.x - node.x) < BOX.width;
    assert.equal(nodes.slice(index + 1).find(overlaps), undefined);
  }
});
