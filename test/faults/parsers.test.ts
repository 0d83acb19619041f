/** Every parser gets real files with random edits. It may refuse them with a message, and may do nothing worse. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import fc from 'fast-check';
import { UserError } from '../../analyzer/common/errors';
import { openRun } from '../../analyzer/open';
import { openGraphs } from '../../analyzer/open/graph-file';
import { describe, evaluate, parseExpression, statistics, tensorValue } from '../../analyzer/tensor';
import { explain } from '../../language-server/explain/explanation';
import { readLogs } from '../../language-server/explain/logs';
import { toMarkdown } from '../../language-server/explain/report';
import { asSyntheticPacked } from '../ascend/synthetic';
import { runsOf } from '../formats/reading';
import { unpackDump } from '../support/fixtures';
import { fuzz } from '../support/fuzz';
import { asSyntheticStatistics, filesOf, replaceFile } from '../support/synthetic-dump';
import { temporaryFolder } from '../support/temporary-folder';
import { inline } from '../tensor/support';

/** Far above what any of these small files needs. */
const MOST_BYTES = 2 ** 30;
const TOKENS = ['99999999999', '-1', '"', '[[[[', '{', ')', ',', '\n', '\0', 'null', 'NaN', '1e999', '__proto__', '%0'];

const edit = fc.record({
  at: fc.noBias(fc.nat(2 ** 24)),
  removed: fc.oneof({ weight: 9, arbitrary: fc.nat(8) }, { weight: 1, arbitrary: fc.constant(2 ** 30) }),
  added: fc.oneof(
    fc.uint8Array({ maxLength: 8 }),
    fc.constantFrom(...TOKENS).map((text) => Buffer.from(text)),
  ),
  overwrites: fc.boolean(),
});

async function survives(file: string, runs: number, read: () => unknown): Promise<void> {
  const whole = fs.readFileSync(file);
  await read();
  const property = fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 4 }), async (edits) => {
    let bytes = whole;
    for (const { at, removed, added, overwrites } of edits) {
      const start = at % (bytes.length + 1);
      bytes = Buffer.concat([
        bytes.subarray(0, start),
        added,
        bytes.subarray(start + (overwrites ? added.length : removed)),
      ]);
    }
    replaceFile(file, bytes);
    try {
      await read();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
    const { heapUsed, arrayBuffers } = process.memoryUsage();
    assert(heapUsed + arrayBuffers < MOST_BYTES);
  });
  await fc.assert(property, fuzz(runs));
}

async function readFirstStep(dump: string): Promise<void> {
  const run = openRun(dump);
  for (const graphRun of runsOf({ ...run, ranks: run.ranks.slice(0, 1) }, 0)) {
    for (const node of graphRun.graph.nodes) {
      for (const slot of node.outputs.keys()) {
        const reading = graphRun.output({ node, slot });
        if (reading.kind !== 'missing') await statistics(reading);
      }
    }
  }
}

const small = () => unpackDump('overflow_cast', '2.10');
const DUMP_FILES: [string, () => string, RegExp][] = [
  ['a .npy file', small, /0\/0\/Mul.*output/],
  ["a dump's graph", small, /graph_0\.pb$/],
  ["a dump's IR", small, /graph_0\.ir$/],
  ['the settings', small, /data_dump\.json$/],
  ['statistic.csv', () => asSyntheticStatistics(small()), /0\/0\/statistic\.csv$/],
  ['mapping.csv', () => unpackDump('long_names', '2.10'), /0\/0\/mapping\.csv$/],
  ['a packed file', () => asSyntheticPacked(small()), /0\/0\/Mul/],
  ...['dump', 'stack', 'construct'].map((name): [string, () => string, RegExp] => [
    `msprobe's ${name}.json`,
    () => unpackDump('msprobe/nan_log', 'tensor-L0'),
    new RegExp(`step0/rank0/${name}\\.json$`),
  ]),
  ["a session's graph", () => unpackDump('tensorflow/session', '2.19'), /_0\/.*_tfdbg_graph_/],
];
for (const [name, make, pattern] of DUMP_FILES) {
  test(name, () => {
    const dump = make();
    return survives(filesOf(dump, pattern)[0], 60, () => readFirstStep(dump));
  });
}

function copyOf(file: string): string {
  const copy = path.join(temporaryFolder(), path.basename(file));
  fs.copyFileSync(file, copy);
  return copy;
}

for (const name of ['2.10/net.mindir', '2.0/ms_output_optimize.pb']) {
  test(name, () => {
    const file = copyOf(`test/panel/graph-files/${name}`);
    return survives(file, 100, () => openGraphs(file));
  });
}

test('IR text', () => {
  const file = copyOf(filesOf('test/fixtures/graph-mode/ir', /\.ir$/)[0]);
  return survives(file, 100, () => openGraphs(file));
});

test('an error report', () => {
  const file = copyOf(filesOf('test/fixtures/graph-mode/errors', /\.(txt|log)$/)[0]);
  return survives(file, 100, () => {
    const explanation = explain(readLogs([file], []), { roots: [] });
    return explanation && toMarkdown(explanation, (file) => file);
  });
});

test('an expression', async () => {
  const h = tensorValue(inline('float32', Float32Array.of(1, -2, NaN, 0, 5, Infinity), [2, 3]) as any);
  const scope = { names: () => ['h'], lookup: (name: string) => (name === 'h' ? h : undefined) };
  const words =
    `h h h 0 1 -1 2 1e308 99999999999 0.5 None True ( ) [ ] [ ] , : . ... + - * / // % ** @ < == & ~ not and if else
    .T .shape .sum( .mean( .reshape( .astype( abs( where( clip( zeros( prev( axis= int8 'x' =`.split(/\s+/);
  const property = fc.asyncProperty(
    fc.array(fc.constantFrom(...words), { minLength: 1, maxLength: 9 }),
    async (parts) => {
      const open = parts.join('').replace(/[^()]/g, '').replaceAll('()', '').length;
      try {
        assert.equal(
          typeof (await describe(await evaluate(parseExpression(`h${parts.join(' ')}${')'.repeat(open)}`), scope))),
          'string',
        );
      } catch (error) {
        if (!(error instanceof UserError)) throw error;
      }
    },
  );
  const { seed, numRuns } = fuzz(300);
  await fc.assert(property, { seed, numRuns: 20 * numRuns });
});
