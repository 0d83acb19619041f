/** Ascend's packed files, device layouts, whole-graph layout and overflows. Every dump here is SYNTHETIC. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { GrowingRun, openRun, writeManifest } from '../../analyzer/open';
import { refusal } from '../../analyzer/record/mindspore/diagnoses';
import { isOperator } from '../../analyzer/run/graph';
import { readElements, statistics } from '../../analyzer/tensor';
import { traceText } from '../../analyzer/watch/trace';
import { assertMissing, floatsOf, open, outputOf, runsOf } from '../formats/reading';
import { graphstep } from '../record/support';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { filesOf } from '../support/synthetic-dump';
import { temporaryFolder } from '../support/temporary-folder';
import { traceOf } from '../trace/support';
import { asSyntheticPacked, asSyntheticTiled, type DeviceTensor, packed } from './synthetic';

const FLOAT32_MAX = 3.4028234663852886e38;
const clamp = (value: number) => (Number.isNaN(value) ? 0 : Math.max(-FLOAT32_MAX, Math.min(value, FLOAT32_MAX)));
const elementsOf = (reading: any) => [...readElements(reading, 0, 2 ** 20)];
const counting = (format: string, shape: number[]): DeviceTensor => ({
  format,
  shape,
  values: Array.from({ length: shape.reduce((a, b) => a * b) }, (_, i) => i + 1),
});

function aclDump(files: Record<string, Buffer | string>): string {
  const dump = temporaryFolder();
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(dump, name)), { recursive: true });
    fs.writeFileSync(path.join(dump, name), content);
  }
  return dump;
}
const inStep = (step: number, device = 0) => `${step}/2026010112000${step}/${device}/kernel_graph/1/0`;

for (const [format, shape] of [
  ['NHWC', [2, 3, 4, 5]],
  ['NC1HWC0', [2, 19, 3, 2]],
  ['NDC1HWC0', [2, 17, 2, 3, 2]],
  ['FRACTAL_NZ', [2, 35, 18]],
  ['FRACTAL_Z', [18, 33, 3, 2]],
] as const) {
  test(`${format} gives the elements in order, without the padding`, async () => {
    const tensor = counting(format, [...shape]);
    const run = openRun(aclDump({ [`${inStep(0)}/Relu.Relu-op1.3.2.1000`]: packed([], [tensor]) }));
    const reading = outputOf(runsOf(run, 0)[0], 'Relu-op1') as any;
    assert.deepEqual([reading.shape, elementsOf(reading), run.problems], [shape, tensor.values, []]);
    const { min, max, nanCount, zeroCount } = await statistics(reading);
    assert.deepEqual([min, max, nanCount, zeroCount], [1, tensor.values.length, 0, 0]);
  });
}

test('a packed dump has the values of the dump that it was made from', () => {
  const [ours] = runsOf(openRun(asSyntheticPacked(unpackDump('reuse', '2.10'))), 1);
  const [real] = runsOf(open('reuse'), 1);
  const results = ours.graph.nodes
    .filter(isOperator)
    .map((node) => ({ node, reading: ours.output({ node, slot: 0 }) as any }));
  const tiled = results.filter(({ reading }) => reading.tiling);
  assert(tiled.length > 30, `${tiled.length}`);
  for (const { node, reading } of tiled) {
    assert.deepEqual(
      elementsOf(reading),
      floatsOf(real.output({ node: real.graph.nodes[node.index], slot: 0 })),
      node.name,
    );
  }
});

test('a packed file that is cut off is named, and its earlier tensors stay', () => {
  const tensor = counting('ND', [4]);
  const name = `${inStep(0)}/Split.Split-op1.3.2.1000`;
  const run = openRun(aclDump({ [name]: packed([], [tensor, tensor]).subarray(0, -3) }));
  assert.deepEqual(elementsOf(outputOf(runsOf(run, 0)[0], 'Split-op1')), [1, 2, 3, 4]);
  assertMissing(outputOf(runsOf(run, 0)[0], 'Split-op1', 1), /Split-op1.* is cut off/, true);
});

test('the whole-graph layout has a rank for each device, and an overflow marker names its operator', async () => {
  const operators = (folder: string) => ({
    [`${folder}/Mul.Mul-op1.3.2.1000`]: packed([counting('ND', [2])], [counting('ND', [2])]),
    [`${folder}/Exp.Exp-op2.4.2.1001`]: packed([counting('ND', [2])], [counting('ND', [2])]),
  });
  const files = Object.assign({}, ...[0, 3].flatMap((step) => [0, 1].map((device) => operators(inStep(step, device)))));
  const { ranks, device } = openRun(aclDump(files));
  assert.deepEqual(
    [device, ...ranks.map((rank) => [rank.id, ...rank.stepNumbers()])],
    ['Ascend', [0, 0, 3], [1, 0, 3]],
  );
  const check = (dump: string, ...more: string[]) =>
    graphstep(dump, 'check', '.', '--watch', 'operator_overflow', ...more);
  const [whole, named] = [await check(aclDump(files)), await check(aclDump(files), '--steps', '0,3')];
  assert.deepEqual([whole.status, named.status], [2, 0]);
  assert.match(whole.stderr, /Steps 1-2 are not in the dump/);
  const marked = await check(aclDump({ ...files, [`${inStep(3, 1)}/Opdebug.Node_OpDebug.4.2.1002`]: '' }));
  assert.equal(marked.status, 1);
  assert.match(marked.stdout, /step 3[^]*Exp-op2/i);
  assert.doesNotMatch(marked.stdout, /Mul-op1/);
});

const ONE_OPERATOR = packed([counting('ND', [2])], [counting('ND', [2])]);

test("msprobe's whole-graph layout opens, from its root and from a rank", () => {
  const names = [0, 9].flatMap((rank) => [0, 2].map((step) => `rank_${rank}/20260101120000/step_${step}`));
  const dump = aclDump(Object.fromEntries(names.map((name) => [`${name}/Exp.Exp-op2.4.2.1001`, ONE_OPERATOR])));
  const steps = (folder: string) => openRun(folder).ranks.map((rank) => [rank.id, ...rank.stepNumbers()].join());
  assert.deepEqual([steps(dump), steps(path.join(dump, 'rank_9'))], [['0,0,2', '9,0,2'], ['9,0,2']]);
  assert.deepEqual(elementsOf(outputOf(runsOf(openRun(dump), 2)[0], 'Exp-op2')), [1, 2]);
});

test('following a dump of one step shows it, once its files have long been quiet', () => {
  for (const folder of [inStep(0), 'rank_0/20260101120000/step_0', 'rank_0/Net/0/0']) {
    const name = `${folder}/Exp.Exp-op2.4.2.1001`;
    const dump = aclDump({ [name]: ONE_OPERATOR });
    const touch = (time: number) => fs.utimesSync(path.join(dump, name), time, time);
    touch(Date.now() / 1000 + 3600);
    assert.equal(new GrowingRun(dump).lastFinished(), -1, folder);
    touch(1);
    assert.equal(new GrowingRun(dump).lastFinished(), 0, folder);
  }
});

test('a first step on Ascend that leaves no graph is put down to the GE backend', () => {
  const withGraph = aclDump({ 'rank_8/graphs/ms_output_trace_code_graph_0.pb': '' });
  assert.match(refusal(aclDump({ 'rank_0/.dump_metadata/data_dump.json': '{}' }), 'Ascend')!, /GE backend/);
  assert.deepEqual([refusal(withGraph, 'Ascend'), refusal(temporaryFolder(), 'CPU')], [undefined, undefined]);
});

test('a value clamped at the largest float is an overflow on Ascend, and not on a CPU', async () => {
  const dump = asSyntheticPacked(unpackDump('nan_log', '2.10'), clamp);
  const trace = await traceOf('nan_log', '2.10', dump);
  assert.deepEqual([trace.origin?.step, trace.origin?.line], [2, 19]);
  assert.match(traceText(trace), /clamped/);
  const check = () =>
    graphstep(dump, 'check', '.', '--watch', 'tensor_overflow', '--source-root', sampleFolder('nan_log'));
  assert.match((await check()).stdout, /where the device clamps an overflow/);

  const [settings] = filesOf(dump, /data_dump\.json$/);
  fs.writeFileSync(path.join(path.dirname(settings), 'config.json'), '{"device_target": "CPU"}');
  assert.doesNotMatch((await check()).stdout, /clamps/);
});

test('with task 0 and plain layouts, the manifest says whether the device clamps, and without one nothing is clean', async () => {
  const dump = unpackDump('nan_log', '2.10');
  for (const file of filesOf(dump, /\.npy$/)) {
    const bytes = fs.readFileSync(file);
    if (!bytes.includes("'<f4'")) continue;
    for (let at = 10 + bytes.readUInt16LE(8); at < bytes.length; at += 4)
      bytes.writeFloatLE(clamp(bytes.readFloatLE(at)), at);
    fs.writeFileSync(file, bytes);
  }
  fs.rmSync(path.join(dump, 'rank_0/.dump_metadata'), { recursive: true });
  const statuses = async () => [
    (await graphstep(dump, 'trace', '.')).status,
    (await graphstep(dump, 'check', '.', '--watch', 'tensor_overflow')).status,
  ];
  assert.deepEqual(await statuses(), [2, 2]);
  for (const [device, status] of [
    ['Ascend', 1],
    ['CPU', 0],
  ] as const) {
    const framework = { name: 'MindSpore', version: '2.10.0', device };
    const script = { program: 'train.py', args: [], cwd: '.', startedAt: '', os: 'Linux', exitCode: 0 };
    writeManifest(dump, { formatVersion: 2, sources: {}, framework, ...script });
    assert.deepEqual(await statuses(), [status, status], device);
  }
});

test('a device of the whole-graph layout that cannot be listed is not clean', async () => {
  const name = 'Mul.Mul-op1.3.2.1000';
  const file = packed([], [counting('ND', [2])]);
  const dump = aclDump({ [`${inStep(0)}/${name}`]: file, [`${inStep(0, 1)}/${name}`]: file });
  const model = path.join(dump, inStep(0, 1), '..');
  fs.rmSync(model, { recursive: true });
  fs.symlinkSync(model, model);
  const { status, stderr } = await graphstep(dump, 'check', '.');
  assert.deepEqual([status, /loop of symbolic links/.test(stderr)], [2, true]);
});

async function checkOf(dump: string, ...watchpoints: string[]) {
  const flags = watchpoints.flatMap((watchpoint) => ['--watch', watchpoint]);
  const {
    hits,
    watchpoints: tallies,
    problems,
  } = JSON.parse((await graphstep(dump, 'check', '.', '--json', ...flags)).stdout);
  return { hits: hits.map(({ step, op, detail }: any) => [step, op, detail]), tallies, problems };
}

async function indexOf(dump: string): Promise<string> {
  const out = temporaryFolder();
  assert.equal((await graphstep(dump, 'index', '.', '--out', out)).status, 0);
  return out;
}

for (const [where, folderOf] of [
  ['beside its tensors', (file: string) => path.dirname(file)],
  ['in debug_files', (file: string) => path.join(file, '../../../../debug_files/1')],
] as const) {
  test(`an overflow marker ${where} shows in the dump and in its index`, async () => {
    const dump = asSyntheticPacked(unpackDump('reuse', '2.10'));
    const [file] = filesOf(dump, /0\/1\/Tanh\.[^/]*\.2\.\d+$/);
    fs.mkdirSync(folderOf(file), { recursive: true });
    fs.writeFileSync(path.join(folderOf(file), `Opdebug.Node_OpDebug.${file.split('.').slice(-3).join('.')}`), '');
    for (const folder of [dump, await indexOf(dump)]) {
      const { hits } = await checkOf(folder, 'operator_overflow');
      assert.deepEqual(hits, [[1, 'Tanh', 'the device marked it as having overflowed']]);
    }
  });
}

test('an index has the statistics of .npy files in a device layout, without their padding', async () => {
  const dump = asSyntheticTiled(unpackDump('reuse', '2.10'), /\/Tanh\.[^/]*\.output\./);
  const watch = ['tensor_overflow', 'tensor_too_large(max_gt=0.5, op="Tanh")'];
  const real = await checkOf(unpackDump('reuse', '2.10'), ...watch);
  assert(real.hits.length > 0);
  assert.deepEqual(await checkOf(await indexOf(dump), ...watch), real);
});
