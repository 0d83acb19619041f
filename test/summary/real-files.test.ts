/** Files that MindSpore wrote, against what its scripts fed in or got back. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test } from 'node:test';
import { readPrints } from '../../analyzer/formats/summary/prints';
import { openGraphs } from '../../analyzer/open/graph-file';
import { openRun } from '../../analyzer/open';
import { fromTensor } from '../../analyzer/tensor/arrays/array';
import { elementCount } from '../../analyzer/tensor/types';
import { openFile } from '../../analyzer/viewer/source';
import { findRuns, readLineage, readScalars } from '../../library';
import { unpackDump } from '../support/fixtures';
import { temporaryFolder } from '../support/temporary-folder';
import { expectedOf, fromPython, logIn, real, serving, VERSIONS } from './support';

const elementsOf = (tensor: any) => ({
  dtype: tensor.dtype,
  shape: tensor.shape,
  values: Array.from<any, number>(fromTensor(tensor).take({ start: 0, length: elementCount(tensor.shape) }), Number),
});
const npy = (file: string) => elementsOf({ ...(openFile(file) as any).source, kind: 'stored' });

for (const version of VERSIONS) {
  describe(`MindSpore ${version}`, () => {
    const expected = expectedOf(version);
    const [trained, manual] = [real(version, 'lr_0.1'), real(version, 'manual')];
    const ask = serving(trained, manual);
    const inputs = (kind: string) => expected.manual.filter((item: any) => item.kind === kind);

    test('the loss has each step once', () => {
      const { scalars, problems } = readScalars(trained);
      assert.deepEqual([scalars.map(({ tag }) => tag), problems], [['loss/auto'], []]);
      assert.deepEqual([...scalars[0].steps], [1, 2, 3, 4, 5, 6, 7, 8]);
      assert.deepEqual(
        [...scalars[0].values],
        expected['lr_0.1'].steps.map(({ loss }: any) => loss),
      );
    });

    test('scalars keep NaN and infinity', () => {
      const found = readScalars(manual).scalars.map(({ tag, steps, values }) => [tag, [steps[0], values[0]]]);
      const wanted = inputs('scalar').map(({ tag, step, values }: any) => [tag, [step, fromPython(values[0])]]);
      assert.deepEqual(Object.fromEntries(found), Object.fromEntries(wanted));
    });

    test("a weight's histograms have its bounds in every step", async () => {
      const histograms = await ask('histograms', { folder: trained, tag: 'fc1.weight/auto', most: 40 });
      assert.deepEqual(
        histograms.map(({ min, max }: any) => [min, max]),
        expected['lr_0.1'].steps.map(({ min_max }: any) => min_max['fc1.weight']),
      );
    });

    test('histograms count every value, and have no bounds without a finite one', async () => {
      for (const { tag, values, shape } of inputs('histogram')) {
        const all = typeof values === 'string' ? [...Array(shape[0]).keys()] : values.map(fromPython);
        const finite = all.filter(Number.isFinite);
        const { histogram } = (await ask('item', { folder: manual, kind: 'histogram', tag })).data;
        assert.equal(histogram.count, all.length);
        assert.equal(histogram.nans, all.filter(Number.isNaN).length);
        assert.equal(histogram.nans + histogram.infinities, all.length - finite.length);
        assert.equal(
          histogram.buckets.reduce((sum: number, { count }: any) => sum + count, 0),
          finite.length,
        );
        assert.equal(histogram.max, finite.length > 0 ? Math.max(...finite) : undefined);
      }
    });

    test('tensors reach the tensor viewer as the float32 that was stored', async () => {
      for (const { tag, dtype, shape, values } of inputs('tensor')) {
        const what = { folder: manual, kind: 'tensor', tag };
        const file = await ask('extract', { what, scratch: temporaryFolder() });
        assert.deepEqual(npy(file), { dtype: 'float32', shape, values: values.map(fromPython).map(Math.fround) });
        const { note } = (await ask('item', what)).data.tensor;
        assert.equal(note, dtype === 'float32' ? undefined : `It was ${dtype}. A summary keeps float32.`);
      }
    });

    test('an image is a PNG of the recorded size', async () => {
      const png = Buffer.from(
        (await ask('item', { folder: manual, kind: 'image', tag: 'grey' })).data.base64,
        'base64',
      );
      assert.deepEqual([png.readUInt32BE(20), png.readUInt32BE(16) % 3], [2, 0]);
    });

    test('the graph opens in the graph viewer', async () => {
      const file = await ask('extract', {
        what: { kind: 'graph', folder: trained, index: 0 },
        scratch: temporaryFolder(),
      });
      const { nodes } = openGraphs(file)[0];
      assert.equal(nodes.filter(({ type }) => type === 'ApplyMomentum').length, 4);
      const weights = nodes.filter(({ kind }) => kind === 'weight').map(({ name }) => name);
      for (const name of Object.keys(expected['lr_0.1'].steps[0].min_max)) assert.ok(weights.includes(name), name);
    });

    test('lineage joins training and evaluation, and leaves out what is missing', () => {
      const runs = findRuns(real(version));
      assert.deepEqual(
        runs.map(({ name }) => name),
        ['lr_0.01', 'lr_0.1', 'manual'],
      );
      for (const { name, trainLineage, evaluationLineage, userDefined } of runs.slice(0, 2)) {
        const own = expected[name];
        const { checkpoint, checkpointSize, ...settings } = trainLineage!;
        assert.deepEqual(settings, {
          network: 'Net',
          optimizer: 'Momentum',
          lossFunction: 'SoftmaxCrossEntropyWithLogits',
          learningRate: own.learning_rate,
          epochs: own.epochs,
          batchSize: own.batch_size,
          parallelMode: 'stand_alone',
          devices: 1,
          loss: own.steps.at(-1).loss,
          datasetSize: own.rows,
        });
        if (name === 'lr_0.1') assert.ok(checkpoint!.endsWith('net-2_4.ckpt') && checkpointSize! > 0);
        else assert.deepEqual([checkpoint, checkpointSize], [undefined, undefined]);
        assert.deepEqual(evaluationLineage, { metrics: own.metrics, datasetSize: own.rows });
        assert.deepEqual(userDefined, own.custom_lineage_data);
      }
      assert.deepEqual(Object.keys(runs[2]), ['name', 'folder', 'userDefined', 'problems']);
      assert.equal(readLineage(logIn(trained, '_lineage')).evaluationLineage, undefined);
    });

    test('the dataset graph is the pipeline, last stage first', () => {
      const stages = [readLineage(trained).datasetGraph!];
      for (const stage of stages) stages.push(...stage.children);
      assert.deepEqual(
        stages.map(({ type }) => type),
        ['Batch', 'Shuffle', 'Map', 'GeneratorDataset'],
      );
      assert.deepEqual([stages[0].parameters.batch_size, stages[1].parameters.buffer_size], [4, 8]);
      assert.deepEqual(stages[2].parameters.input_columns, ['x']);
      assert.deepEqual(stages[2].operations, [{ name: 'TypeCast', parameters: { data_type: 'float32' } }]);
    });
  });
}

describe('a run with a dump and a landscape', () => {
  const [folder, other] = [real('full/summary'), real('2.10/lr_0.1')];
  const { losses, landscapes } = expectedOf('full');
  const ask = serving(folder, other);

  test("landscapes are what MindSpore's own classes read", async () => {
    assert.equal(Object.keys(landscapes).length, 2);
    for (const [tag, wanted] of Object.entries<any>(landscapes)) {
      const { landscape } = (await ask('item', { folder, kind: 'landscape', tag })).data;
      assert.deepEqual(landscape, { ...wanted, unit: 'epoch' });
    }
  });

  test("step n of the loss is the dump's step n - 1", () => {
    const { steps, values } = readScalars(folder).scalars[0];
    assert.deepEqual([steps[0], [...values]], [1, losses]);
    const [rank] = openRun(unpackDump('summary/full', '2.10')).ranks;
    const dumped = rank.stepNumbers().map((step) => {
      const [run] = rank.step(step).calls[0].runs;
      return elementsOf(run.output(run.graph.results[0])).values[0];
    });
    assert.deepEqual(dumped, losses.slice(0, 6));
  });

  test('a point is looked for in the nearest dumps, and its loss is the evidence', async () => {
    const root = temporaryFolder();
    const [summary, dump] = ['a/summary', 'a/dump'].map((name) => path.join(root, name));
    fs.cpSync(folder, summary, { recursive: true });
    for (const copy of [dump, path.join(root, 'b/dump')])
      fs.cpSync(unpackDump('summary/full', '2.10'), copy, { recursive: true });
    const find = (point: object, roots = [root]) =>
      ask('dumpsWith', { roots, point: { folder: summary, tag: 'loss/auto', countsFrom: 1, ...point } });
    const found = (step: number, evidence: string) => ({ matches: [{ dump, step, evidence }], nearby: 1 });
    assert.deepEqual(await find({ step: 6, value: losses[5] }), found(5, 'same loss'));
    assert.deepEqual(await find({ step: 3, value: losses[3] }), found(3, 'same loss'));
    assert.deepEqual(await find({ step: 3, value: 0.5 }), found(2, 'another loss'));
    assert.deepEqual(await find({ step: 3, value: 0.5, tag: 'rate' }), found(2, 'none'));
    assert.deepEqual(await find({ step: 7, value: losses[6] }), { matches: [], nearby: 1 });
    assert.deepEqual(await find({ step: 6, value: losses[5] }, [summary]), { matches: [], nearby: 0 });
  });

  test('two pipelines differ by a stage and by settings', async () => {
    const stages = [await ask('pipeline', { first: other, second: folder })];
    for (const stage of stages) stages.push(...stage.sources);
    assert.deepEqual(
      stages.slice(0, 3).map(({ type, status }) => `${type} ${status}`),
      ['Batch changed', 'Shuffle first', 'Map changed'],
    );
    const setting = (stage: number, wanted: string) => stages[stage].settings.find(({ name }: any) => name === wanted);
    assert.deepEqual(setting(0, 'batch_size'), { name: 'batch_size', first: '4', second: '8' });
    assert.deepEqual(setting(2, 'operations'), { name: 'operations', first: 'TypeCast', second: 'PadEnd, TypeCast' });
  });
});

test("a Print file holds what MindSpore's parse_print reads", async () => {
  const file = real('prints/print.pb');
  const wanted = expectedOf('prints').map((item: any) =>
    item.values ? { ...item, values: item.values.map(Number) } : item,
  );
  const { values, stop } = readPrints(file);
  assert.deepEqual(
    [values.map((value) => (value.kind === 'text' ? value.text : elementsOf(value))), stop],
    [wanted, undefined],
  );
  const what = { kind: 'printed', file, index: 1 };
  assert.deepEqual(npy(await serving()('extract', { what, scratch: temporaryFolder() })), wanted[1]);
});
