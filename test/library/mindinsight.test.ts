/** The library against MindInsight's own answers. Each exception here is a row of the table in docs/library.md. */
import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import path from 'node:path';
import { describe, test } from 'node:test';
import * as library from '../../library';
import { unpackDump } from '../support/fixtures';
import { temporaryFolder } from '../support/temporary-folder';
import { oracleOf } from './oracle';
import { readWorkbook } from './workbook';

const camelCased = (object) =>
  Object.fromEntries(
    Object.entries(object).map(([key, value]) => [key.replace(/_(.)/g, (_, c) => c.toUpperCase()), value]),
  );
const ourKey = ({ node, slot, iteration }) => [node.graphName, node.name, slot, iteration].join(' ');
const theirKey = ({ graph, node, slot, iteration }) => [graph, node, slot, iteration].join(' ');
const names = (nodes) => nodes.map(({ name }) => name);
const framesOf = (stack: string[]) =>
  stack.filter((frame) => /:\d+ {2}/.test(frame)).map((frame) => frame.replace(/^# [- ] /, ''));

/** Of a node that records both its own stack and a forward node's, the part that applies to it. */
function ownFrames({ name, stack }): string[] {
  const split = stack.findIndex((frame) => frame.includes('forward node candidate'));
  if (split <= 0) return framesOf(stack);
  return framesOf(name.startsWith('Gradients/') ? stack.slice(split) : stack.slice(0, split));
}

/** A running mean and a sum differ in the last digits. */
const rounded = (text: string) => text.replace(/-?\d+\.\d+(e[-+]?\d+)?/g, (number) => Number(number).toPrecision(7));

for (const name of ['nan_log', 'reuse', 'control_flow', 'detection', 'recurrent', 'residual', 'transformer']) {
  describe(name, () => {
    const oracle = oracleOf(name);
    const analyzer = new library.DumpAnalyzer(unpackDump(name, '2.0'));
    const tensors = analyzer.selectTensors('');
    const byKey = new Map(tensors.map((tensor) => [ourKey(tensor), tensor]));
    // MindInsight takes graphs in the order of a directory listing.
    const inOrder = (list) => (name === 'control_flow' ? list.map((item) => JSON.stringify(item)).sort() : list);
    const assertSame = (ours, theirs, message?) => assert.deepEqual(inOrder(ours), inOrder(theirs), message);
    const isWorkingMemory = (key) => /working memory/.test(byKey.get(key).whyNoValue() ?? '');
    const fromInputFile = new Set(
      oracle.tensors.filter((one) => /^inputs\d/.test(one.node) && !one.value).map(theirKey),
    );
    const isComparable = (key) => !isWorkingMemory(key) && !fromInputFile.has(key);

    test('ranks, iterations, nodes and edges', () => {
      assert.deepEqual([analyzer.getRanks(), analyzer.getIterations()], [oracle.ranks, oracle.iterations]);
      const nodes = analyzer.selectNodes('').map((node) => ({
        rank: node.rank,
        graph: node.graphName,
        name: node.name,
        stack: framesOf(node.stack.map(String)),
        inputs: names(analyzer.getInputNodes(node)),
        outputs: names(analyzer.getOutputNodes(node)),
      }));
      assertSame(
        nodes,
        oracle.nodes.map((node) => ({ ...node, stack: ownFrames(node) })),
      );
    });

    test('selections', () => {
      for (const { query, names: expected } of oracle.select_nodes) {
        const { queryString, ...options } = camelCased(query);
        assertSame(names(analyzer.selectNodes(queryString, options)), expected, JSON.stringify(query));
      }
      for (const { query, tensors: expected } of [...oracle.select_tensors, { query: {}, tensors: oracle.tensors }]) {
        const { queryString = '', ...options } = camelCased(query);
        assertSame(analyzer.selectTensors(queryString, options).map(ourKey), expected.map(theirKey));
      }
    });

    test('values and affected nodes', () => {
      for (const theirs of oracle.tensors) {
        const key = theirKey(theirs);
        const tensor = byKey.get(key);
        const affected = names(analyzer.listAffectedNodes(tensor));
        const isTuple = tensor.node.getOutputTensors({ slots: 1 }).length > 0;
        const isKept = (user) => !isTuple || !user.includes('TupleGetItem') || affected.includes(user);
        assert.deepEqual(affected, theirs.affected_nodes.filter(isKept), key);
        if (!isComparable(key)) continue;
        const value = tensor.value();
        const ours = value && [value.dtype, value.shape, createHash('sha256').update(value.data).digest('hex')];
        assert.deepEqual(ours, theirs.value && [theirs.value.dtype, theirs.value.shape, theirs.value.sha256], key);
      }
    });

    test('hits, error codes and texts', async () => {
      for (const { condition, parameters, hits } of oracle.watchpoints) {
        const { equalNan, ...settings } = camelCased(parameters);
        assert.ok(!equalNan);
        const watchpoint = new library.Watchpoint(tensors, new library[`${condition}Condition`](settings));
        const noHistory = new Set(hits.filter((hit) => hit.error_code === 16).map(theirKey));
        const isWanted = ([key]) => isComparable(key) && !noHistory.has(key);
        const ours = (await analyzer.checkWatchpoints([watchpoint])).map((hit) => [
          ourKey(hit.tensor),
          hit.errorCode,
          hit.errorMsg,
          rounded(String(hit)),
        ]);
        const theirs = hits.map((hit) => [
          theirKey(hit),
          hit.error_code,
          hit.error_msg,
          rounded(hit.text.replace('Threshold:', '\nThreshold:')),
        ]);
        // Files that were written at the same time, such as those of weights, have no order.
        assert.deepEqual(ours.filter(isWanted).sort(), theirs.filter(isWanted).sort(), condition);
        const operators = (list) => list.filter(isWanted).flatMap(([key]) => (key.includes('-op') ? key : []));
        assert.deepEqual(operators(ours), operators(theirs), condition);
      }
    });
  });
}

test('the workbook has its sheets, columns and rows', async () => {
  const dump = unpackDump('reuse', '2.0');
  const file = await new library.DumpAnalyzer(dump).exportGraphs(temporaryFolder());
  assert.match(path.basename(file), /^dump_\d{8}_\d{6}\.xlsx$/);
  const { sheets, xml } = readWorkbook(file);
  const theirs = oracleOf('reuse-workbook');
  assert.deepEqual(Object.keys(sheets), ['info', ...Object.keys(theirs)]);
  assert.deepEqual(sheets.info[1], ['dump-dir', dump]);
  for (const sheet of xml) assert.match(sheet, /<pane [^]*<autoFilter /);
  for (const name of ['constant', 'parameter', 'statistics']) assert.deepEqual(sheets[name], theirs[name]);
  for (const name of ['operator', 'source']) {
    const [header] = theirs[name];
    assert.deepEqual(sheets[name][0], header);
    const plain = (rows) => rows.map((row) => row.filter((_, i) => !/dtype|shape|attrs|stack/.test(header[i])));
    assert.deepEqual(plain(sheets[name]).sort(), plain(theirs[name]).sort());
  }
  const typesOf = (rows) =>
    rows.filter(([label]) => /^(MatMul|Conv2D|Tanh)_/.test(label)).map((row) => row.slice(0, 6));
  assert.deepEqual(typesOf(sheets.operator), typesOf(theirs.operator));
});
