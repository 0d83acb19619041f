import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { buildGraph } from '../../analyzer/formats/mindspore/graph/build';
import { StackParser } from '../../analyzer/formats/mindspore/graph/stacks';
import { openRun } from '../../analyzer/open';
import { isOperator, type Graph } from '../../analyzer/run/graph';
import type { Run } from '../../analyzer/run/run';
import { listDumps, unpackDump } from '../support/fixtures';
import { filesOf } from '../support/synthetic-dump';
import { nodeNamed, open, runsOf } from './reading';

const namesOfKind = (run: Run, kind: string) =>
  [
    ...new Set(
      run.ranks[0].graphs().flatMap(({ nodes }) => nodes.filter((node) => node.kind === kind).map(({ name }) => name)),
    ),
  ].sort();

test('a stack runs from the library outwards, with definitions folded in', () => {
  const [stack] = nodeNamed(runsOf(open('reuse'), 0)[0], 'Conv2D-op0').stacks;
  assert.deepEqual(
    stack.map((frame) => frame.library),
    [true, false, false, true, true],
  );
  assert.deepEqual(stack[1], {
    file: '/home/user/project/reuse/train.py',
    line: 31,
    endLine: undefined,
    column: 12,
    endColumn: 21,
    code: '        c = self.conv(x)',
    library: false,
    definition: { name: 'construct', line: 30, endLine: 44, code: '    def construct(self, x):' },
  });
});

test('a fused node has a stack for each of its parts', () => {
  const fused = nodeNamed(runsOf(open('nan_log', '2.0'), 0)[0], 'MatMulBiasAddReluFusion-op50');
  assert.deepEqual(
    fused.stacks.map((stack) => stack.find((frame) => !frame.library)?.line),
    [17, 17, 16],
  );
});

test('frames of every version parse, whatever slashes the path and code hold', () => {
  const parse = (text: string) => new StackParser().parse(`      # In file ${text}\n`, false)[0][0];
  const brief = ({ file, line, code }: ReturnType<typeof parse>) => [file, line, code];
  assert.deepEqual(brief(parse('/a/b.py(12)/y = a / b/')), ['/a/b.py', 12, 'y = a / b']);
  assert.deepEqual(brief(parse('C:\\a (1)\\b.py:7, 4~9/y = x[1:2]/3/')), ['C:\\a (1)\\b.py', 7, 'y = x[1:2]/3']);
  assert.deepEqual(brief(parse('b.py:7, 4~9/')), ['b.py', 7, undefined]);
});

test('operands follow tuples, loads and monads through', () => {
  const [run] = runsOf(open('reuse'), 0);
  const operands = (name: string) =>
    nodeNamed(run, name).operands.map(({ node, slot }) => node.literal ?? `${node.name.split('/').pop()}:${slot}`);
  assert.deepEqual(operands('Tanh-op1'), ['Split-op0:1']);
  assert.deepEqual(operands('inp-Dense/MatMul-op0'), ['Flatten-op0:0', 'net.inp.weight:0', false, true]);
  assert.equal(operands('ApplyMomentum-op0').length, 5);
  assert.deepEqual(nodeNamed(run, 'ApplyMomentum-op0').overwrites, [0, 1]);
  assert.deepEqual(nodeNamed(run, 'Split-op0').outputs, Array(2).fill({ dtype: 'float32', shape: [4, 4] }));
  assert.deepEqual(
    run.graph.results.map(({ node }) => node.name),
    ['Expand/_Divs/Div-op0'],
  );
  assert.deepEqual(nodeNamed(run, 'Conv2D-op0').attributes.kernel_size, [3, 3]);
  assert.equal(nodeNamed(run, 'Flatten-op0').kind, 'view');
  assert.equal(nodeNamed(run, '_SumExt/ReduceSum-op0').expandedFrom, 'SumExt');
  const gradient = nodeNamed(run, 'ReluGrad-op0');
  assert.equal(gradient.gradientOf, 'ReLU');
  assert.deepEqual(gradient.scope.at(-1), { name: 'act', className: 'ReLU' });
});

test('weights, inputs and carried values are told apart, with or without the .ir files', () => {
  for (const withoutIr of [false, true]) {
    const dump = unpackDump('branches', '2.10');
    if (withoutIr) for (const file of filesOf(dump, /\.ir$/)) fs.rmSync(file);
    const run = openRun(dump);
    assert.deepEqual(namesOfKind(run, 'input'), ['inputs0', 'inputs1']);
    const own = namesOfKind(run, 'weight').filter((name) => !/^(accum|stat)\./.test(name));
    const layers = ['gate.fc', 'refine', 'stem'].flatMap((layer) => [`${layer}.bias`, `${layer}.weight`]);
    assert.deepEqual(own, [...layers, 'global_step', 'learning_rate', 'momentum'].sort());
  }
  assert.deepEqual(namesOfKind(open('control_flow', '2.0'), 'input'), ['x']);
  assert.ok(namesOfKind(open('control_flow', '2.0'), 'carried').includes('y'));
});

test('in every training graph the loss is forward, and the updates are the optimizer', () => {
  let updates = 0;
  for (const { name, version } of listDumps().filter(({ version }) => /^2\.\d+$/.test(version))) {
    for (const graph of open(name, version).ranks[0].graphs()) {
      for (const node of graph.nodes.filter(isOperator)) {
        const where = `${name} ${version} ${node.name}`;
        if (/^(SGD|Adam\w*|ApplyMomentum)$/.test(node.type))
          assert.equal(node.pass, 'optimizer', `${where} ${updates++}`);
        // A transposed convolution runs this kernel in the forward pass.
        const isTransposed = node.type === 'Conv2DBackpropInput' && !node.gradientOf;
        if (/Grad$|Backprop/.test(node.type)) assert.equal(node.pass, isTransposed ? 'forward' : 'backward', where);
        if (node.pass === 'forward')
          assert.ok(
            node.operands.every((port) => port.node.pass === 'forward'),
            where,
          );
      }
      // A branch is a graph of its own, and returns whatever it computes.
      if (!['branches', 'loss_scale'].includes(name))
        assert.equal(graph.results[0]?.node.pass ?? 'forward', 'forward', `${name} ${version}`);
    }
  }
  assert.ok(updates > 100);
});

/** A synthetic graph from rows of name, inputs and source. Nodes are referred to by their row, from 1. */
function syntheticGraph(rows: [string, string[], string][], result: string): Graph {
  const nodes = rows.map(([fullName, inputs, source], i) => ({
    name: String(i + 1),
    fullName,
    scope: fullName.slice(0, fullName.lastIndexOf('/')),
    operator: fullName.split('/').pop(),
    inputs: inputs.map((name) => ({ name })),
    source: Buffer.from(source),
  }));
  const record = { name: 'g', nodes, parameters: [{ name: 'x' }], outputs: [{ name: result }] };
  return buildGraph(0, record, new StackParser(), () => 'input');
}

test('data flow overrules the stack of a function that the passes share', () => {
  const user = 'In file /p/train.py:3/y/';
  const optimizer = 'In file /site-packages/mindspore/nn/optim/adam.py:9/y/';
  const gradient = 'In file /site-packages/mindspore/ops/_grad_experimental/grad_math_ops.py:9/y/';
  const backward = `Corresponding forward node candidate:\n - ${user}`;
  const graph = syntheticGraph(
    [
      ['Default/optimizer-Adam/Sqrt', ['x'], optimizer],
      ['Gradients/Default/Add', ['1', 'x'], gradient],
      ['Default/Neg', ['2'], user],
      ['Gradients/Default/Grad_Sqrt/SqrtGrad', ['1'], backward],
      ['Default/Add', ['4', '4'], user],
      ['Expand/_Muls/Mul', ['5'], backward],
      ['Default/AddN', ['6', '4'], ''],
      ['Default/Minimum', ['7'], user],
      ['Default/optimizer-Adam/Pow', ['x'], optimizer],
      ['Default/Sub', ['9'], user],
      ['Default/optimizer-Adam/Div', ['8', '10'], optimizer],
    ],
    '3',
  );
  const passes = graph.nodes.filter(isOperator).map(({ pass }) => pass[0]);
  assert.equal(passes.join(''), 'fffbbbboooo');
});

test('a graph 50,000 nodes deep builds', () => {
  const rows = Array.from({ length: 50_000 }, (_, i): [string, string[], string] => [
    'Default/Neg',
    [i ? String(i) : 'x'],
    '',
  ]);
  assert.equal(syntheticGraph(rows, '50000').results[0].node.index, 50_000);
});
