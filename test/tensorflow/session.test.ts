import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { openProgram } from '../../analyzer/source';
import { readElements } from '../../analyzer/tensor';
import { tracerOf } from '../../analyzer/watch/trace';
import { unpackDump } from '../support/fixtures';

const unpack = (version = '2.19') => unpackDump('tensorflow/session', version);
const runFolder = (dump: string, step: number) =>
  path.join(
    dump,
    fs.readdirSync(dump).find((name) => name.endsWith(`_${step}`))!,
  );
const elements = (reading) => [...readElements(reading, 0, 64)].map(Number);

for (const version of ['2.19', '2.19-numericsummary']) {
  test(`the trace of ${version} names the planted log in run 2`, async () => {
    const { origin } = await tracerOf(await openProgram(openRun(unpack(version)))).findFirst();
    assert.deepEqual([origin?.step, origin?.pass, origin?.node.name], [2, 'forward', 'loss/Log']);
  });
}

test('each turn of a loop reads the result of the turn before', () => {
  const [run] = openRun(unpack()).ranks[0].step(0).calls[0].runs;
  const turns = run.graph.nodes.filter(({ name }) => /^smooth\/while\/mul(#\d)?$/.test(name));
  assert.equal(turns.length, 2);
  for (const node of turns) {
    const given = elements(
      run.operand(
        node,
        node.operands.findIndex((port) => port.node.outputs[port.slot].shape?.length),
      ),
    );
    assert.deepEqual(
      elements(run.output({ node, slot: 0 })),
      given.map((value) => Math.fround(value * 1.5)),
    );
  }
});

test('a weight ends one run with the value that it begins the next with', () => {
  const [rank] = openRun(unpack()).ranks;
  const [first, second] = [0, 1].map((step) => rank.step(step).calls[0].runs[0]);
  const node = first.graph.nodes.find(({ name }) => name === 'dense_1/weight')!;
  assert.notDeepEqual(elements(first.updated(node)), elements(first.output({ node, slot: 0 })));
  assert.deepEqual(
    elements(first.updated(node)),
    elements(second.output({ node: second.graph.nodes.find(({ name }) => name === node.name)!, slot: 0 })),
  );
});

test('without stacks, each operator is a stop of its own', async () => {
  const program = await openProgram(openRun(unpack()));
  const step = program.run.ranks[0].step(0);
  assert.equal(program.moments(step).length, step.calls[0].runs[0].launched().length);
});

test('one run folder opens under its own number', () => {
  assert.deepEqual(openRun(runFolder(unpack(), 2)).ranks[0].stepNumbers(), [2]);
});

test('a cut tensor and a corrupt graph are named, and the rest opens', () => {
  const dump = unpack();
  const files = (step: number) =>
    fs
      .readdirSync(runFolder(dump, step), { recursive: true })
      .map((name) => path.join(runFolder(dump, step), String(name)));
  const tensor = files(0).find((file) => file.includes('loss/Log_0_'))!;
  const graph = files(1).find((file) => file.includes('_tfdbg_graph_'))!;
  fs.truncateSync(tensor, 90);
  fs.writeFileSync(graph, 'not a graph');
  const run = openRun(dump);
  assert.ok([0, 1].every((step) => run.ranks[0].step(step).calls[0].runs[0].launched().length > 50));
  assert.deepEqual(
    run.problems.map(({ file }) => file),
    [tensor, graph],
  );
  assert.equal(run.problems[0].cause, 'it is cut off');
});
