/** Every recorded dump, checked against the arithmetic of its operators. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { isOperator, type GraphNode } from '../../analyzer/run/graph';
import type { GraphRun } from '../../analyzer/run/run';
import { sameShape } from '../../analyzer/tensor/types';
import { listDumps, unpackDump } from '../support/fixtures';
import { filesOf } from '../support/synthetic-dump';
import { bytesOf, floatsOf, runsOf } from './reading';

const ARITHMETIC: Record<string, (...operands: number[]) => number> = {
  Add: (a, b) => a + b,
  AddN: (...terms) => terms.reduce((a, b) => a + b),
  Sub: (a, b) => a - b,
  Mul: (a, b) => a * b,
  Div: (a, b) => a / b,
  RealDiv: (a, b) => a / b,
  Neg: (a) => -a,
  ReLU: (a) => Math.max(a, 0),
  Sigmoid: (a) => 1 / (1 + Math.exp(-a)),
  Tanh: Math.tanh,
  Exp: Math.exp,
  Sqrt: Math.sqrt,
  Sin: Math.sin,
  Abs: Math.abs,
};

/** Recomputes an elementwise node from its producers' results, which lie in other files than its own. */
function checkArithmetic(run: GraphRun, node: GraphNode): boolean {
  const compute = ARITHMETIC[node.type];
  const overwritten = node.operands.some((port) => port.node.consumers.some((other) => other.overwrites.length > 0));
  if (!compute || overwritten) return false;
  const [result, ...operands] = [{ node, slot: 0 }, ...node.operands].map((port) => run.output(port));
  const fits = (reading: typeof result) =>
    reading.kind !== 'missing' &&
    result.kind !== 'missing' &&
    reading.dtype === 'float32' &&
    (reading.shape.length === 0 || sameShape(reading.shape, result.shape));
  if (![result, ...operands].every(fits)) return false;
  const columns = operands.map(floatsOf);
  floatsOf(result).forEach((actual, i) => {
    const terms = columns.map((column) => column[i % column.length]);
    const expected = Math.fround(compute(...terms));
    // The CPU's Tanh is an approximation.
    const tolerance = (node.type === 'Tanh' ? 1e-3 : 1e-5) * Math.max(1, Math.abs(expected), ...terms.map(Math.abs));
    if (Number.isFinite(expected)) assert.ok(Math.abs(actual - expected) <= tolerance, `${node.name}[${i}]`);
  });
  return true;
}

const snapshot = (dump: string) =>
  filesOf(dump, /./).map((file) => {
    const { size, mtimeMs, ctimeMs } = fs.statSync(file);
    return [path.relative(dump, file), size, mtimeMs, ctimeMs].join();
  });

for (const { name, version } of listDumps()) {
  describe(`${name} ${version}`, () => {
    const dump = unpackDump(name, version);
    const before = snapshot(dump);
    const run = openRun(dump);
    const partial = /inputs|selected/.test(version);

    test('results agree with the arithmetic of their operators', () => {
      const checked = runsOf(run).flatMap((graphRun) =>
        graphRun.graph.nodes.filter((node) => checkArithmetic(graphRun, node)),
      );
      assert.ok(checked.length > 0 || partial || ['adam_half', 'dtypes', 'sliced', 'two_ranks'].includes(name));
    });

    test("each operator's input is the result of its producer, which ran before it", () => {
      for (const graphRun of runsOf(run)) {
        for (const node of graphRun.launched()) {
          node.operands.forEach((port, position) => {
            // In 2.0, GatherD makes a negative axis positive in its input's memory.
            if (node.type === 'GatherD' && position === 1) return;
            if (!isOperator(port.node) || port.node.consumers.some((other) => other.overwrites.length > 0)) return;
            assert.ok((graphRun.timeOf(port.node) ?? 0) <= graphRun.timeOf(node)!, node.name);
            const [read, made] = [graphRun.operand(node, position), graphRun.output(port)];
            if (read.kind !== 'missing') assert.deepEqual(bytesOf(read), bytesOf(made), `${node.name} ${position}`);
          });
        }
      }
    });

    if (!partial)
      test('every kernel is joined to files of its own', () => {
        const files = new Set<string>();
        for (const graphRun of runsOf(run)) {
          const launched = new Set(graphRun.launched());
          for (const node of graphRun.graph.nodes.filter(({ kind }) => kind === 'kernel')) {
            const result = graphRun.output({ node, slot: 0 });
            assert.ok(launched.has(node) && result.kind !== 'missing', node.name);
            if (result.kind !== 'stored' || node.overwrites.length > 0) continue;
            assert.ok(!files.has(result.file), result.file);
            files.add(result.file);
          }
        }
      });

    test('there is no problem, and the dump is as it was', () => {
      assert.deepEqual(run.problems, []);
      assert.deepEqual(snapshot(dump), before);
    });
  });
}

test('an argument that eager code sliced is declined with the reason, and is no damage', () => {
  const graphRun = runsOf(openRun(unpackDump('sliced', '2.10'))).at(-1)!;
  const inputs = graphRun.graph.nodes.filter(({ kind }) => kind === 'input');
  assert.deepEqual(inputs.map(({ name }) => name).sort(), ['column', 'half', 'rows']);
  for (const node of inputs) {
    for (const reading of [graphRun.output({ node, slot: 0 }), graphRun.operand(node.consumers[0], 0)]) {
      assert.ok(reading.kind === 'missing' && !reading.damaged, node.name);
      assert.match(reading.reason, /slice of a larger tensor/);
    }
  }
});
