/** Which tensors of real dumps each preset watches, and the text of watchpoints. */
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { checkRun, parseWatchpoint, PRESETS, withSettings } from '../../analyzer/watch';
import { oracleOf } from '../library/oracle';
import { unpackDump } from '../support/fixtures';
import { filesOf, replaceFile, splitNpy } from '../support/synthetic-dump';

async function hitsOf(dump: string, text: string): Promise<string[]> {
  const found = [];
  for await (const { step, hits } of checkRun(openRun(dump), [parseWatchpoint(text)])) {
    found.push(...hits.map(({ subject: { port } }) => `${step} ${port.node.name} ${port.slot}`));
  }
  return found.sort();
}

/** MindInsight goes by names. */
const KINDS = {
  tensor: /-op\d+$/,
  weight: /^(?!moments).*\.(weight|bias)$/,
  gradient: /^Gradients\//,
  activation: /^Default\/.*\/(ReLU|Tanh|Softmax)-op\d+$/,
};

// A NaN makes MindInsight give up where a threshold can still be passed, so only overflow is tested on a broken run.
const samples = Object.fromEntries(
  ['reuse', 'nan_log'].map((name) => [name, { dump: unpackDump(name, '2.0'), oracle: oracleOf(name) }]),
);

for (const { name, target, condition } of PRESETS.filter(({ name }) => !/^operator|initialization/.test(name))) {
  test(`${name} hits where MindInsight does`, async () => {
    const { dump, oracle } = samples[condition === 'TensorOverflow' ? 'nan_log' : 'reuse'];
    let compared = 0;
    for (const { parameters, hits } of oracle.watchpoints.filter((one) => one.condition === condition)) {
      const settings = Object.entries(parameters).filter(([key]) => key !== 'equal_nan');
      const ours = await hitsOf(dump, `${name}(${settings.map((entry) => entry.join('=')).join()})`);
      const theirs = hits
        .filter(({ error_code: code, node }) => code === 0 && KINDS[target].test(node))
        .map(({ iteration, node, slot }) => `${iteration} ${node} ${slot}`);
      // A weight's change in the first step is known here, from the operators that read it.
      const isKnownThere = (hit) => !(/Change|Unchanged/.test(condition) && hit.startsWith('0 '));
      const isOwn = (hit) => target !== 'tensor' || hit.includes('-op');
      assert.deepEqual(ours.filter(isKnownThere).filter(isOwn), theirs.sort());
      compared += theirs.length;
    }
    assert.ok(compared > 0 || /weight_(not_changed|change_too_small)/.test(name));
  });
}

test('every weight changes too little, or not at all, once the threshold is wide', async () => {
  const weights = samples.reuse.oracle.tensors.filter(({ node }) => KINDS.weight.test(node));
  const expected = weights.map(({ iteration, node }) => `${iteration} ${node} 0`).sort();
  assert.deepEqual(await hitsOf(samples.reuse.dump, 'weight_not_changed(atol=100)'), expected);
  assert.deepEqual(await hitsOf(samples.reuse.dump, 'weight_change_too_small(1e12)'), expected);
});

test('operator_overflow hits only where finite inputs gave a NaN or Inf', async () => {
  const hits = await hitsOf(unpackDump('nan_log', '2.10'), 'operator_overflow');
  assert.deepEqual(
    hits.map((hit) => hit.replace(/ .*\/|-op.*/g, ' ')),
    ['2 Log ', '2 Div '],
  );
});

test('weight_initialization tests a weight as the first step found it', async () => {
  const dump = unpackDump('nan_log', '2.10');
  assert.deepEqual(await hitsOf(dump, 'weight_initialization'), []);
  for (const file of filesOf(dump, /[\\/]0[\\/]MatMul\..*fc1-Dense_MatMul.*input\.1/)) {
    const { header, payload } = splitNpy(file);
    replaceFile(file, Buffer.concat([Buffer.from(header, 'latin1'), Buffer.alloc(payload.length)]));
  }
  assert.deepEqual(await hitsOf(dump, 'weight_initialization'), ['0 fc1.weight 0']);
});

test('filters narrow the tensors', async () => {
  const { dump } = samples.nan_log;
  const all = await hitsOf(dump, 'tensor_overflow');
  const filters = {
    'node="fc1."': /fc1\./,
    'regex="^fc\\d"': / fc\d/,
    'op="log"': /\/Log-op/,
    'pass="backward"': / Gradients/,
  };
  for (const [filter, pattern] of Object.entries(filters)) {
    const expected = all.filter((hit) => pattern.test(hit));
    assert.ok(expected.length > 0, filter);
    assert.deepEqual(await hitsOf(dump, `tensor_overflow(${filter})`), expected, filter);
  }
});

test('a watchpoint is written back with its thresholds', () => {
  for (const { name } of PRESETS) assert.equal(parseWatchpoint(parseWatchpoint(name).text).preset.name, name);
  assert.equal(parseWatchpoint('gradient_vanishing(1e-6)').text, 'gradient_vanishing(abs_mean_lt=1e-06)');
  const edited = withSettings(parseWatchpoint('tensor_too_large(node="fc")'), 'max_gt=5');
  assert.equal(edited.text, 'tensor_too_large(max_gt=5, node="fc")');
});

test('mistakes in a watchpoint are named', () => {
  const mistakes = {
    nan: /Names: operator_overflow/,
    'tensor_too_large(max_lt=1)': /no parameter max_lt/,
    'tensor_too_large(max_gt=1e999)': /finite number/,
    'tensor_all_zero(101)': /0 to 100/,
    'tensor_range(range_percentage_gt=5)': /needs range_start_inclusive/,
    'tensor_overflow(regex="(")': /Invalid regular expression/,
    'tensor_overflow(node=fc)': /in quotes/,
  };
  for (const [text, message] of Object.entries(mistakes)) assert.throws(() => parseWatchpoint(text), message);
});
