/** How graphs are grouped, folded, searched and measured, on real dumps and files, and at synthetic sizes. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { correctedScopes } from '../../analyzer/outline/scopes';
import { openGraphs } from '../../analyzer/open/graph-file';
import { MOST_MEMBERS } from '../../analyzer/outline/arrange';
import { serveGraphs } from '../../analyzer/outline/unrecorded';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { temporaryFolder } from '../support/temporary-folder';
import { openReplay, replayOf, unpackResNet } from './replay';
import { chainGraph, flatGraph, nestedGraph } from './synthetic';

const at = { rank: 0, step: 0, run: 0 };
const asker = (serve) => (kind: string, args: object) => serve({ kind, arguments: { at, ...args } });
const askFile = (file: string, sourceRoot?: string) => asker(serveGraphs(openGraphs(file), { file, sourceRoot }));

/** The titles on the first picture, with an open group's in brackets. */
async function firstPicture(ask, id = 'root'): Promise<string> {
  const { items } = await ask('group', { id });
  const titles = items
    .filter(({ title }) => title)
    .map(async (item) => {
      const title = item.repeats ? `${item.title}×${item.repeats}` : item.title;
      return item.startsOpen ? `${title}[${await firstPicture(ask, item.id)}]` : title;
    });
  return (await Promise.all(titles)).join(' ');
}

test('the training graph of ResNet-50 first reads like its script', async () => {
  const folder = unpackResNet();
  const ask = asker((await replayOf(path.join(folder, 'dump'), folder)).request);
  const picture = await firstPicture(ask);
  assert.match(picture, /ResNet50\[Conv2D BatchNorm ReLU MaxPool layer1×3 layer2×4 layer3×6 layer4×3 ReduceMean fc\]/);
  assert.match(picture, /\] Forward again Backward Optimizer$/);
  // 53 convolutions and as many batch normalisations with two weights each, and the last layer's weight and bias.
  assert.match(await firstPicture(ask, 'root.3'), /ApplyMomentum×161/);
});

test("a transformer's blocks are one group, and so is its loss, whose operators have lost their scopes", async () => {
  const picture = await firstPicture(asker((await openReplay('transformer', '2.10')).request));
  assert.match(picture, /Encoder\[Tile patch_embed Concat Add blocks×2 StridedSlice head\] _loss_fn result\]/);
});

test('a search lists whole names before parts of names', async () => {
  const { first } = await asker((await openReplay('reuse', '2.10')).request)('search', { query: 'add' });
  assert.equal(first[0].title, 'Add');
  assert.ok(first.some(({ title }) => title === 'BiasAdd'));
});

test('colourings measure the output and its gradient', async () => {
  const replay = await openReplay('reuse', '2.10');
  const ask = asker(replay.request);
  const [{ node, path: way }] = (await ask('search', { query: 'type:Conv2D' })).first;
  const valueOf = async (measure: string) => (await ask('shades', { measure, ids: [way.at(-1)] }))[way.at(-1)].value;
  const window = { row: 0, column: 0, rows: 32, columns: 4 };
  const { rows } = await ask('values', { tensor: { node, side: 'output', index: 0 }, window });
  const cells = rows.flatMap((row) => row.cells.map(({ text }) => Math.abs(text)));
  assert.ok(Math.abs((await valueOf('magnitude')) - Math.max(...cells)) < 1e-6);
  assert.equal(await valueOf('zeros'), cells.filter((cell) => cell === 0).length / cells.length);
  // The eager run gives the gradient's L1 norm, and the L2 norm of 128 numbers lies within these shares of that.
  const { absSum } = JSON.parse(fs.readFileSync(path.join(sampleFolder('reuse'), 'gradients.json'), 'utf8')).visits[2]
    .c;
  const share = (await valueOf('gradient')) / absSum;
  assert.ok(share >= 1 / Math.sqrt(128) && share < 0.2, String(share));
});

test('an operator that an export files under the first cell to call its function goes back to its own', () => {
  const [graph] = openGraphs('test/panel/graph-files/2.10/loss.mindir');
  const cellsOf = correctedScopes(graph);
  const operators = graph.nodes.filter(({ kind }) => kind === 'kernel');
  const typesIn = (cell: string) =>
    operators.flatMap((node) => (cellsOf(node).at(-1)?.name === cell ? node.type : [])).join(' ');
  assert.deepEqual(['first', 'second', 'act', '_loss_fn'].map(typesIn), [
    'Sub Square Muls Add',
    'Sub Square Muls Add',
    'Tanh Tanh',
    'Sub Square Muls Abs Add ReduceMean',
  ]);
});

for (const version of ['2.0', '2.10']) {
  const folder = `test/panel/graph-files/${version}`;
  const expected = JSON.parse(fs.readFileSync(`${folder}/expected.json`, 'utf8'));
  const typeOf = ({ node, slot = 0 }) => [node.outputs[slot].dtype, node.outputs[slot].shape];

  describe(`graph files of MindSpore ${version}`, () => {
    for (const name of ['net.mindir', 'ms_output_optimize.pb', 'ms_output_vm_build_0.pb']) {
      test(`${name} has the network's weights, results and structure`, async () => {
        const [graph] = openGraphs(`${folder}/${name}`);
        const weights = graph.nodes
          .filter(({ kind }) => kind === 'weight')
          .map((node) => [node.name, typeOf({ node })]);
        assert.deepEqual(Object.fromEntries(weights), expected.weights);
        assert.deepEqual(graph.results.map(typeOf), expected.results);
        const stem = graph.nodes.find(({ type }) => type === 'Conv2D')!;
        assert.deepEqual(stem.attributes.stride, [1, 1, 2, 2]);
        assert.match(await firstPicture(askFile(`${folder}/${name}`)), /^image Conv2D blocks×4 Split/);
      });
    }

    test('each function of an export with control flow is a graph', () => {
      const types = openGraphs(`${folder}/halve.mindir`).map(({ nodes }) => nodes.map(({ type }) => type));
      assert.equal(types.filter((own) => own.includes('Switch')).length, 2);
      for (const type of ['Sin', 'Exp']) assert.equal(types.filter((own) => own.includes(type)).length, 1);
    });
  });
}

test("a dump's .pb opens alone, with lines where the source is found unchanged", () => {
  const file = path.join(unpackDump('reuse', '2.10-debug'), 'rank_0/graphs/ms_output_trace_code_graph_0.pb');
  const locate = (sourceRoot?: string) => {
    const ask = askFile(file, sourceRoot);
    return ask('node', { node: ask('search', { query: 'type:Conv2D' }).first[0].node }).location;
  };
  const { file: script, line } = locate(sampleFolder('reuse'));
  assert.deepEqual([script, line], [path.join(sampleFolder('reuse'), 'train.py'), 31]);
  const edited = temporaryFolder();
  fs.writeFileSync(path.join(edited, 'train.py'), `\n${fs.readFileSync(script, 'utf8')}`);
  assert.equal(locate(edited), undefined);
});

test('IR text opens with its operators', async () => {
  const picture = await firstPicture(askFile('test/fixtures/graph-mode/ir/2.10.0/graph_build_0_0132.ir'));
  assert.match(picture, /Mul/);
});

test('a file that holds no graph is refused with its name and the cause', () => {
  const folder = temporaryFolder();
  const real = fs.readFileSync('test/panel/graph-files/2.10/net.mindir');
  const cases: [string, string | Buffer | undefined, RegExp][] = [
    ['absent.mindir', undefined, /does not exist/],
    ['empty.mindir', '', /is empty/],
    ['cut.mindir', real.subarray(0, 5000), /cut off/],
    ['text.pb', 'node { name: "x" }', /corrupt|no graph/],
    ['export.pb', real, /corrupt|no graph/],
  ];
  for (const [name, content, cause] of cases) {
    if (content !== undefined) fs.writeFileSync(path.join(folder, name), content);
    assert.throws(
      () => openGraphs(path.join(folder, name)),
      (error: Error) => error.message.includes(name) && cause.test(error.message),
    );
  }
});

for (const [name, make] of Object.entries({ nested: nestedGraph, flat: flatGraph, chain: chainGraph })) {
  test(`a ${name} graph of 50,000 operators is served in small groups`, () => {
    const ask = asker(serveGraphs([make(50_000)], { file: 'synthetic.pb' }));
    const [{ path: way }] = ask('links', { nodes: [31_234] });
    for (const [depth, id] of ['root', ...way.slice(0, -1)].entries()) {
      const { items, edges } = ask('group', { id });
      assert.ok(items.length <= MOST_MEMBERS + 12);
      assert.ok(items.some((item) => item.id === way[depth]));
      assert.ok(edges.length >= items.length - 1);
    }
  });
}
