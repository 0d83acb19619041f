/** Expressions, watchpoints and the library on each tensor debug mode. The same run's FULL_TENSOR dump is the truth. */
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { checkRun, parseWatchpoint } from '../../analyzer/watch';
import { valueJson } from '../../cli/value-json';
import { DumpAnalyzer, TensorOverflowCondition, Watchpoint } from '../../library';
import { CLI } from '../support/dap-client';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { temporaryFolder } from '../support/temporary-folder';
import { run as evaluate, show } from '../tensor/support';

const HEALTH = ['curt_health', 'concise_health', 'full_health'];
const dumps = Object.fromEntries(
  ['', 'shape', 'no_tensor', ...HEALTH].map((mode) => [
    mode || 'full',
    unpackDump('tensorflow/nan_loss', mode ? `2.19-${mode}` : '2.19'),
  ]),
);

function graphstep(sample: string, ...args: string[]) {
  const root = sampleFolder(`tensorflow/${sample}`);
  return spawnSync(process.execPath, [CLI, ...args, '--source-root', root], { encoding: 'utf8' });
}

function logOf(mode: string, step: number) {
  const runs = openRun(dumps[mode])
    .ranks[0].step(step)
    .calls.flatMap((call) => call.runs);
  return runs.flatMap((run) =>
    run.graph.nodes.filter(({ type }) => type === 'Log').map((node) => run.output({ node, slot: 0 })),
  )[0];
}

async function hitsOf(mode: string, text: string) {
  const found = [];
  for await (const { step, hits } of checkRun(openRun(dumps[mode]), [parseWatchpoint(text)])) {
    found.push(...hits.map(({ subject }) => ({ step, name: subject.port.node.name })));
  }
  return found;
}

const EXPRESSIONS =
  `x.shape; x.ndim; x.size; x.dtype; len(x); x[0].shape; x.T.shape; (x + 1).shape; (-x).dtype; x.sum(axis=0).shape;
  x.flatten().shape; isnan(x).shape; abs(isnan(x)).shape; array([x]).shape; x.max(); x.min(); isnan(x).any(); isinf(x).sum();
  isfinite(x).all(); isfinite(x).sum(); isfinite(x).mean(); count_nonzero(x); isnan(x).any(keepdims=True).shape`.split(
    /;\s*/,
  );
const ANSWERED = {
  curt_health: ['isfinite(x).all()'],
  concise_health: ['x.size', 'isinf(x).sum()', 'isfinite(x).sum()'],
  full_health: ['x.dtype', 'x.size', 'count_nonzero(x)'],
  shape: ['x.shape', 'x.dtype', 'len(x)'],
};

for (const [mode, answered] of Object.entries(ANSWERED)) {
  test(`${mode}: an expression is right or is refused with the remedy`, async () => {
    const [{ step: broken }] = await hitsOf('full', 'tensor_overflow(op="Log")');
    for (const step of [0, broken]) {
      const [x, truth] = [logOf(mode, step), logOf('full', step)];
      for (const text of EXPRESSIONS) {
        const answer = await show(text, { x }).catch((error) => error);
        if (typeof answer === 'string') assert.equal(answer, await show(text, { x: truth }), text);
        else assert.ok(/FULL_TENSOR/.test(answer.message) && !answered.includes(text), `${text}: ${answer}`);
      }
    }
  });
}

test('text, JSON and the library hold only what was recorded', async () => {
  const expected = {
    curt_health: ['tensor all finite', undefined, undefined, undefined],
    concise_health: ['18 elements all finite', undefined, undefined, 18],
    full_health: ['float32 18 elements all finite', 'float32', undefined, 18],
    shape: ['float32 (6, 3)', 'float32', [6, 3], 18],
  };
  for (const [mode, [text, dtype, shape, count]] of Object.entries(expected)) {
    const x = logOf(mode, 0);
    assert.equal((await show('x', { x })).replace(/ \(statistics only.*FULL_TENSOR.*\)$/, ''), text);
    const json = await valueJson(await evaluate('x', { x }));
    assert.deepEqual([json.dtype, json.shape], [dtype, shape]);
    const analyzer = new DumpAnalyzer(dumps[mode]);
    const row = (await analyzer.selectTensorStatistics({ iterations: 0 })).find(
      ({ tensorName }) => tensorName === 'Log:output:0',
    );
    assert.deepEqual([row.dtype, row.shape, row.count], [dtype, shape, count]);
    const [tensor] = analyzer.selectTensors('^Log$', { useRegex: true });
    assert.deepEqual([tensor.value(), (await tensor.statistics()).count], [null, count]);
    await assert.rejects(tensor.save(path.join(temporaryFolder(), 'x.npy')), /FULL_TENSOR/);
  }
  assert.match(await show('x', { x: logOf('curt_health', 5) }), /^tensor holds NaN or Inf /);
});

test('the health modes find the overflows that the full tensors show', async () => {
  for (const text of ['operator_overflow', 'gradient_exploding', 'weight_overflow']) {
    const expected = await hitsOf('full', text);
    assert.ok(expected.length > 0, text);
    for (const mode of HEALTH) assert.deepEqual(await hitsOf(mode, text), expected, `${text} in ${mode}`);
  }
  const analyzer = new DumpAnalyzer(dumps.curt_health);
  const [first] = await analyzer.checkWatchpoints([
    new Watchpoint(analyzer.selectTensors(''), new TensorOverflowCondition()),
  ]);
  assert.deepEqual([first.tensor.node.name, first.errorCode], ['Log', 0]);
});

test('check fails on a health mode, and cannot tell from the others', () => {
  for (const [mode, status] of Object.entries({ curt_health: 1, shape: 2, no_tensor: 2 })) {
    assert.equal(graphstep('nan_loss', 'check', dumps[mode]).status, status, mode);
  }
  assert.equal(graphstep('nan_loss', 'check', dumps.full_health, '--watch', 'gradient_vanishing').status, 2);
});

test('sound runs pass the recommended set', () => {
  for (const sample of ['gan', 'keras_fit', 'transformer', 'recurrent']) {
    const { status, stdout } = graphstep(sample, 'check', unpackDump(`tensorflow/${sample}`, '2.19'));
    assert.equal(status, 0, `${sample}: ${stdout}`);
  }
});

test('the weights are those that the script trains, and each has a gradient', async () => {
  const inFirstStep = async (text) =>
    (await hitsOf('full', text)).filter(({ step }) => step === 0).map(({ name }) => name);
  assert.deepEqual((await inFirstStep('weight_change_too_large(0)')).sort(), ['b1', 'w1', 'w2']);
  assert.equal((await inFirstStep('gradient_too_large(0, weights=True)')).length, 3);
});
