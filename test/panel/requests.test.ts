/** The adapter's side of the panel, on recorded dumps. Expected values come from each script's eager run. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { isOperator } from '../../analyzer/run/graph';
import { listDumps, sampleFolder } from '../support/fixtures';
import { atLine, openReplay, tensorFiles, type Replay } from './replay';

const AT = { rank: 0, step: 0, run: 0 };
const ask = (replay: Replay, kind: string, args: object) => replay.request({ kind, arguments: { at: AT, ...args } });

/** The contents of the group reached by these titles from the root. */
async function open(replay: Replay, ...titles: string[]) {
  let contents = await ask(replay, 'group', { id: 'root' });
  for (const title of titles) {
    const group = contents.items.find((item) => item.title === title);
    assert.ok(group, `no group ${title} among ${titlesOf(contents).join(', ')}`);
    contents = await ask(replay, 'group', { id: group.id });
  }
  return contents;
}

const titlesOf = ({ items }) => items.flatMap((item) => item.title ?? []);

function flowsOf({ items, edges }) {
  const name = (id: string) => items.filter((item) => item.id === id).map((item) => item.title ?? item.kind);
  return edges.map(({ from, to, values }) => `${name(from)} -> ${name(to)} ${values.map(({ shape }) => shape)}`).sort();
}

const firstOfType = (replay: Replay, type: string) =>
  replay.program.run.ranks[0].graphs()[0].nodes.find((node) => node.type === type && node.pass === 'forward')!.index;

test('the passes are groups of their own, and only the forward pass starts open', async () => {
  const { items } = await open(await openReplay('reuse', '2.10-debug'));
  const groups = items.map(({ title, startsOpen }) => `${title} ${startsOpen}`);
  assert.deepEqual(groups, ['Forward true', 'Backward false', 'Optimizer false']);
});

for (const version of ['2.10-debug', '2.10']) {
  test(`a cell called twice is two groups, each with its skip connection (${version})`, async () => {
    const replay = await openReplay('reuse', version);
    const blocks = (await open(replay, 'Forward', 'net')).items.filter((item) => item.className === 'Block');
    assert.equal(blocks.length, 2);
    for (const { id } of blocks) {
      assert.deepEqual(flowsOf(await ask(replay, 'group', { id })), [
        'Add -> outlet 4×8',
        'ReLU -> Add 4×8',
        'fc -> ReLU 4×8',
        'inlet -> Add 4×8',
        'inlet -> fc 4×8',
      ]);
    }
  });
}

test('cells are groups under @jit, where the dump has no scopes', async () => {
  const { items } = await open(await openReplay('jit_layers', '2.10-debug'), 'Forward');
  assert.deepEqual(
    items.filter((item) => item.className === 'Layer').map(({ repeats }) => repeats),
    [3],
  );
});

for (const { name, version } of listDumps().filter((dump) => dump.version === '2.10' || dump.version === '2.0')) {
  test(`every operator is drawn once, and no bookkeeping (${name} ${version})`, async () => {
    const replay = await openReplay(name, version);
    const { at, runs } = await replay.request({ kind: 'locate', arguments: replay.position() });
    const graph = replay.program.run.ranks[0].graphs().find(({ id }) => id === runs[at.run].graph)!;
    const drawn: number[] = [];
    const pending = ['root'];
    for (const id of pending) {
      const { items, edges } = await ask(replay, 'group', { at, id });
      pending.push(...items.filter((item) => item.kind === 'group').map((item) => item.id));
      drawn.push(...items.filter((item) => item.kind === 'operator').map((item) => item.node));
      const ids = new Set(items.map((item) => item.id));
      assert.ok(edges.every(({ from, to }) => ids.has(from) && ids.has(to)));
    }
    const operators = graph.nodes.filter(isOperator).map(({ index }) => index);
    assert.deepEqual(drawn.toSorted(), operators.toSorted());
  });
}

test("a node's details give its line, and its pages add up to the eager run's tensor", async () => {
  const replay = await openReplay('reuse', '2.10');
  const details = await ask(replay, 'node', { node: firstOfType(replay, 'Conv2D') });
  assert.equal(details.location.line, 31);
  assert.equal(details.outputs[0].type, 'float32 (4, 2, 4, 4)');
  assert.match(details.inputs[1].links[0].title, /conv\.weight$/);

  const cells: number[] = [];
  let page;
  for (let row = 0; row < 32; row += 5) {
    for (const column of [0, 3]) {
      const window = { row, column, rows: 5, columns: 3 };
      page = await ask(replay, 'values', { tensor: details.outputs[0].address, window });
      cells.push(...page.rows.flatMap((line) => line.cells.map((cell) => Number(cell.text))));
    }
  }
  assert.deepEqual([page.rows.map((row) => row.label), page.columnLabels], [['3,1,2', '3,1,3'], ['3']]);
  const truth = JSON.parse(fs.readFileSync(path.join(sampleFolder('reuse'), 'truth.json'), 'utf8'));
  const { c } = truth.find(({ line }) => line === 32).locals;
  assert.equal(cells.length, 128);
  assert.ok(Math.abs(cells.reduce((sum, cell) => sum + Math.abs(cell), 0) - c.absSum) < 1e-4);
  const facts = await ask(replay, 'statistics', { tensor: details.outputs[0].address });
  assert.ok(Math.abs(facts.find(({ name }) => name === 'mean').text - c.sum / 128) < 1e-6);
});

test('a request reads the step that it names, wherever the replay stands', async () => {
  const replay = await openReplay('nan_log', '2.10');
  const tensor = { node: firstOfType(replay, 'Log'), side: 'output', index: 0 };
  const alarms = async (step: number) =>
    (await ask(replay, 'statistics', { at: { ...AT, step }, tensor })).flatMap((fact) =>
      fact.alarming ? fact.name : [],
    );
  assert.deepEqual([await alarms(1), await alarms(2)], [[], ['-Inf']]);
});

test("the turns of a loop are told apart among a step's graphs", async () => {
  const replay = await openReplay('control_flow', '2.10-debug');
  replay.moveTo(0, atLine(18));
  const { at, runs } = await replay.request({ kind: 'locate', arguments: replay.position() });
  // The largest element starts just below 5, so it is halved three times.
  assert.match(runs[at.run].label, /run 1 of 3$/);
});

test('a cut-off tensor file is reported by name', async () => {
  const replay = await openReplay('reuse', '2.10', (dump) => {
    for (const file of tensorFiles(dump, /^Softmax\..*output|\.input\./)) fs.truncateSync(file, 20);
  });
  const { outputs } = await ask(replay, 'node', { node: firstOfType(replay, 'Softmax') });
  const { content, address } = outputs[0];
  if (content.kind !== 'missing') return assert.fail(`the output reads as ${content.kind}`);
  assert.match(content.reason, /Softmax.*\.npy/);
  await assert.rejects(ask(replay, 'statistics', { tensor: address }), /Not in the dump: .*\.npy/);
});

test('a bad request is refused with its cause', async () => {
  const replay = await openReplay('reuse', '2.10');
  const tensor = { node: firstOfType(replay, 'Conv2D'), side: 'output', index: 0 };
  const window = { row: 0, column: 0, rows: 1e9, columns: 4 };
  await assert.rejects(replay.request(null), /not a request/);
  await assert.rejects(ask(replay, 'toString', {}), /not a request/);
  await assert.rejects(ask(replay, 'group', { id: 'other' }), /no group other/);
  await assert.rejects(ask(replay, 'node', { node: 1e6 }), /no node 1000000/);
  await assert.rejects(ask(replay, 'node', { at: { ...AT, step: 99 }, node: 0 }), /no step 99/);
  await assert.rejects(ask(replay, 'statistics', { tensor: { ...tensor, index: 7 } }), /no output 7/);
  await assert.rejects(ask(replay, 'values', { tensor, window }), /1 to 256 rows/);
});
