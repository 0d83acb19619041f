/** Checkboxes, watchpoints on lines, and function and data breakpoints, over the protocol. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, test, type TestContext } from 'node:test';
import type { DapClient, Stopped } from '../support/dap-client';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { replaceFile } from '../support/synthetic-dump';
import { assertClose, connect, eager, replay, scriptOf, stopsOf } from './replay';

const start = async (t: TestContext, sample: string, options: object = {}) =>
  replay(t, sample, [], { version: '2.10', stopOnEntry: true, ...options });

const tick = async (client: DapClient, filterId: string, condition?: string) =>
  (await client.request('setExceptionBreakpoints', { filters: [], filterOptions: [{ filterId, condition }] }))
    .breakpoints[0];

const setFunction = async (client: DapClient, name: string, options: object = {}) =>
  (await client.request('setFunctionBreakpoints', { breakpoints: [{ name, ...options }] })).breakpoints[0];

const setLine = async (client: DapClient, line: number, condition: string) =>
  (await client.setBreakpoints(scriptOf('nan_log'), [{ line, condition }]))[0];

/** The optimizer has no line of the user's. */
const placeOf = ({ step, pass, line }: Stopped) =>
  pass === 'optimizer' ? `${step} ${pass}` : `${step} ${pass} ${line}`;

/** The stops from the entry to the end. It checks that Reverse meets the same ones, and leaves the replay at the entry. */
async function bothWays(client: DapClient): Promise<Stopped[]> {
  const forward = (await stopsOf(client, 'continue')).slice(0, -1);
  const backward = (await stopsOf(client, 'reverseContinue')).slice(0, -1);
  const told = (stop: Stopped) => [placeOf(stop), stop.text];
  const hits = (stops: Stopped[]) => stops.filter(({ description }) => !description.startsWith('Condition failed'));
  assert.deepEqual(hits(backward).reverse().map(told), hits(forward).map(told));
  return hits(forward);
}

const places = async (client: DapClient) => (await bothWays(client)).map(placeOf);

/** A float32 file of the dump, read without Graphstep. */
function recorded(dump: string, step: number, pattern: RegExp): number[] {
  const folder = path.join(dump, `rank_0/Net/0/${step}`);
  const bytes = fs.readFileSync(
    path.join(
      folder,
      fs.readdirSync(folder).find((name) => pattern.test(name))!,
    ),
  );
  const start = 10 + bytes.readUInt16LE(8);
  return Array.from({ length: (bytes.length - start) / 4 }, (_, i) => bytes.readFloatLE(start + 4 * i));
}

const absMean = ({ absSum, shape }: { absSum: string; shape: number[] }) => Number(absSum) / (shape[0]! * shape[1]!);
const actualIn = (stop: Stopped) => /(\S+) [<>]=? \S+$/m.exec(stop.text!)![1]!;
const assertNear = (actual: string, expected: number) => assertClose(Number(actual) / expected / 10, 0.1);

describe('checkboxes', () => {
  test('eight besides the baseline are offered with editable settings, and only NaN or Inf is on', async (t) => {
    const client = await connect(t);
    const { exceptionBreakpointFilters } = await client.request('initialize', { adapterID: 'graphstep' });
    assert(exceptionBreakpointFilters.every((filter: any) => filter.supportsCondition));
    const filters = exceptionBreakpointFilters.filter(({ filter }: any) => filter !== 'diverges');
    assert.equal(filters.length, 8);
    assert.deepEqual(
      filters.filter((filter: any) => filter.default).map((filter: any) => filter.label),
      ['NaN or Inf'],
    );
    await client.request('launch', { dump: unpackDump('nan_log', '2.10') });
    for (const { filter, conditionDescription } of filters) {
      const example = /such as (.+?)( or |$)/.exec(conditionDescription)![1];
      assert.equal((await tick(client, filter, example)).verified, true, conditionDescription);
    }
  });

  for (const [sample, expected, reason] of [
    ['nan_log', '2 forward 19', /the log of 0/],
    ['nan_backward', '1 backward 17', /sqrt's gradient at 0/],
    ['overflow_cast', '3 forward 12', /65504/],
    ['two_ranks', '1 forward 16', /division by zero/],
  ] as const) {
    test(`NaN or Inf stops first at the origin in ${sample}, and explains it`, async (t) => {
      const { client } = await start(t, sample);
      const { id } = await tick(client, 'tensor_overflow');
      const stop = await client.move('continue');
      assert.deepEqual([stop.reason, placeOf(stop), stop.hitBreakpointIds], ['exception', expected, [id]]);
      assert.equal(stop.rank, sample === 'two_ranks' ? 1 : 0);
      const { exceptionId, description } = await client.request('exceptionInfo', { threadId: stop.threadId });
      assert.equal(exceptionId, 'NaN or Inf');
      assert.match(description, reason);
    });
  }

  test('NaN or Inf passes over the steps that only inherit broken weights, in both directions', async (t) => {
    const { client } = await start(t, 'nan_backward');
    await tick(client, 'tensor_overflow');
    assert.deepEqual(await places(client), ['1 backward 17']);
  });

  test('a masked infinity stops nothing but a watchpoint on its own line', async (t) => {
    const { client } = await start(t, 'attention');
    for (const settings of [undefined, 'pass="forward"']) {
      await tick(client, 'tensor_overflow', settings);
      assert.deepEqual(await places(client), []);
    }
    await client.setBreakpoints(scriptOf('attention', 'layers.py'), [{ line: 28, condition: 'tensor_overflow' }]);
    assert.deepEqual(await places(client), ['0 forward 28', '1 forward 28', '2 forward 28']);
  });

  test('a hit gives the actual value, the edited threshold and advice', async (t) => {
    const dump = unpackDump('nan_log', '2.10');
    const { client } = await start(t, 'nan_log', { dump });
    const zeros = (step: number) => (100 * recorded(dump, step, /^ReLU\..*output/).filter((x) => x === 0).length) / 40;
    await tick(client, 'tensor_all_zero', 'zero_percentage_ge=50, op="ReLU"');
    const stops = await bothWays(client);
    assert.deepEqual(
      stops.map(({ step }) => step),
      [0, 1, 2, 3].filter((step) => zeros(step) >= 50),
    );
    assert.match(stops[0]!.text!, new RegExp(`^ReLU output: percentage of zeros ${zeros(stops[0]!.step)} >= 50\nLook`));
  });

  test('the other checkboxes stop where nan_log breaks, and nowhere before', async (t) => {
    const { client } = await start(t, 'nan_log');
    const first = async (filter: string, settings?: string) => {
      await tick(client, filter, settings);
      return (await places(client))[0];
    };
    assert.equal(await first('operator_overflow'), '2 forward 19');
    assert.equal(await first('gradient_exploding'), '2 backward 17');
    // On this CPU, ReLU turns the NaN of step 3 into zeros, and lets no gradient through.
    assert.equal(await first('activation_range'), '3 forward 16');
    assert.equal(await first('gradient_vanishing'), '3 backward 16');
    assert.equal(await first('weight_not_changed'), undefined);
    assert.equal(await first('weight_not_changed', 'rtol=0.5'), '0 optimizer');
    assert.equal(await first('weight_change_too_large'), undefined);
    assert.equal(await first('weight_change_too_large', '0.001'), '0 optimizer');
  });

  test('bad settings are refused with their cause', async (t) => {
    const { client } = await start(t, 'nan_log');
    const { verified, message } = await tick(client, 'gradient_vanishing', 'limit=1');
    assert.equal(verified, false);
    assert.match(message, /has no parameter limit/);
    assert.match((await tick(client, 'uncaught')).message, /no filter uncaught/);
  });

  test('what could not be tested is told, once', async (t) => {
    const { client } = await start(t, 'overflow_cast');
    await tick(client, 'gradient_vanishing');
    assert.deepEqual(await places(client), []);
    assert.equal(client.output.match(/"Vanishing gradient" could not test all of step 0/g)?.length, 1);
  });

  test('an earlier cause does not hide a damaged file in a later step', async (t) => {
    const dump = unpackDump('nan_log', '2.10');
    for (const [step, pattern] of [
      [0, /^Neg\./],
      [1, /^(ReduceMean|Neg)\./],
    ] as const) {
      const folder = path.join(dump, `rank_0/Net/0/${step}`);
      for (const name of fs.readdirSync(folder).filter((name) => pattern.test(name))) {
        replaceFile(path.join(folder, name), 'cut');
      }
    }
    const { client } = await start(t, 'nan_log', { dump });
    await tick(client, 'operator_overflow');
    await client.move('continue');
    assert.deepEqual(client.output.match(/(?<=could not test all of step )\d/g), ['0', '1']);
  });

  test('Diverges from baseline takes a tolerance', async (t) => {
    const baseline = unpackDump('compare/base', '2.10');
    const options = { baseline, baselineSourceRoot: sampleFolder('compare/base') };
    const { client } = await start(t, 'compare/constant', options);
    // Line 25 scales by 0.6 in place of 0.5, which is a relative error of 0.2.
    const stopsAt25 = async (settings: string) => {
      assert.equal((await tick(client, 'diverges', settings)).verified, true);
      await client.move('restart');
      return placeOf(await client.move('continue')) === '0 forward 25';
    };
    assert.equal(await stopsAt25('rtol=0.19, atol=0'), true);
    assert.equal(await stopsAt25('0.21'), false);
    assert.equal(await stopsAt25('atol=1e3'), false);
    for (const wrong of ['rtol=-1', 'tol=1', 'rtol=1e999', 'rtol=']) {
      assert.match((await tick(client, 'diverges', wrong)).message, /^Give rtol or atol/);
    }
  });
});

describe('a watchpoint on a line', () => {
  test("tests the line's result, or the value that it names", async (t) => {
    const { client } = await start(t, 'nan_log');
    await setLine(client, 17, 'tensor_too_large(abs_mean_gt=100)');
    const [stop, ...others] = await bothWays(client);
    assert.deepEqual([stop!.reason, placeOf(stop!), others], ['breakpoint', '2 forward 17', []]);
    assertNear(actualIn(stop!), absMean(eager('nan_log', 18, 'logits', 2)));

    await setLine(client, 17, 'tensor_too_large(hidden, 100)');
    const [named] = await bothWays(client);
    assert.match(named!.text!, /^hidden: mean of abs \S+ > 100\n/);
    assertNear(actualIn(named!), absMean(eager('nan_log', 17, 'hidden', 2)));
  });

  test('for gradients, weights or NaN, looks in the pass that has them', async (t) => {
    const { client } = await start(t, 'nan_log');
    await setLine(client, 17, 'gradient_too_large(1e-6)');
    assert.deepEqual(await places(client), ['0 backward 17', '1 backward 17']);
    await setLine(client, 17, 'gradient_too_large(logits, 1e-6)');
    assert.match((await bothWays(client))[0]!.text!, /^grad\(logits\): /);
    await setLine(client, 17, 'weight_overflow');
    assert.deepEqual(await places(client), ['2 forward 17', '3 forward 17']);
    await setLine(client, 19, 'tensor_overflow');
    assert.deepEqual((await places(client)).slice(0, 2), ['2 forward 19', '2 backward 19']);
  });

  test('says why it cannot stop, and does not stop for the want of an earlier step', async (t) => {
    const { client } = await start(t, 'nan_log');
    assert.match((await setLine(client, 17, 'tensor_too_large(most=1)')).message, /has no parameter most/);
    await setLine(client, 17, 'activation_range');
    assert.equal((await client.move('continue')).reason, 'end');
    assert.match(client.output, /holds no activation of this line/);
    for (const condition of ['tensor_change_too_large(100)', 'abs(logits - prev(logits)).max() > 100']) {
      await setLine(client, 17, condition);
      await client.move('restart');
      assert.equal(placeOf(await client.move('continue')), '2 forward 17');
    }
  });
});

describe('function breakpoints', () => {
  test('go by operator type, by name and by regex', async (t) => {
    const { client } = await start(t, 'nan_log');
    const inEachStep = (place: string) => [0, 1, 2, 3].map((step) => `${step} ${place}`);
    for (const name of ['log', 'Log-op0', '/Classifier.Log-op\\d+$/', 'Lo[g]-op']) {
      assert.equal((await setFunction(client, name, { hitCondition: '>= 1' })).verified, true, name);
      const stops = (await bothWays(client)).filter(({ pass }) => pass === 'forward');
      assert.deepEqual(stops.map(placeOf), inEachStep('forward 19'), name);
      assert.equal(stops[0]!.reason, 'function breakpoint');
    }
    await setFunction(client, 'fc1.weight');
    assert.deepEqual(await places(client), inEachStep('optimizer'));
  });

  test('take conditions and hit counts, or are a watchpoint on the whole run', async (t) => {
    const { client } = await start(t, 'nan_log');
    await setFunction(client, 'Log', { condition: 'isinf(result).any()' });
    assert.deepEqual(await places(client), ['2 forward 19']);
    await setFunction(client, 'ReLU', { condition: 'tensor_too_large(10)' });
    assert.deepEqual(await places(client), ['2 forward 16']);
    await setFunction(client, 'Softmax', { hitCondition: '2' });
    assert.deepEqual(await places(client), ['1 forward 18']);
    await setFunction(client, 'weight_overflow(node="fc2.bias")');
    const stops = await bothWays(client);
    assert.deepEqual(stops.map(placeOf), ['2 optimizer', '3 optimizer']);
    assert.match(stops[0]!.text!, /^fc2.bias: 3 NaN in 3 elements\n/);
  });

  test('say why they cannot stop', async (t) => {
    const { client } = await start(t, 'nan_log');
    assert.match((await setFunction(client, 'Conv2D')).message, /No node .* fits Conv2D/);
    assert.match((await setFunction(client, '/Log(/')).message, /Invalid regular expression/);
    assert.match((await setFunction(client, 'tensor_all_zero(h)')).message, /Only a breakpoint on a line/);
  });
});

describe('data breakpoints', () => {
  async function rowInfo(client: DapClient, frameId: number, scope: string, name: string) {
    const { scopes } = await client.request('scopes', { frameId });
    const { variablesReference } = scopes.find((one: any) => one.name === scope);
    return client.request('dataBreakpointInfo', { variablesReference, name });
  }
  const watch = async (client: DapClient, { dataId }: any, options: object = {}) =>
    (await client.request('setDataBreakpoints', { breakpoints: [{ dataId, ...options }] })).breakpoints[0];

  test('on a variable stop where it is assigned, also in a later session', async (t) => {
    const { client, stop } = await replay(t, 'nan_log', [20]);
    const info = await rowInfo(client, stop.frameId, 'Locals', 'logits');
    assert.deepEqual([info.description, info.canPersist], ['logits in Classifier.construct', true]);

    const { client: later } = await start(t, 'nan_log');
    await watch(later, info);
    const stops = await bothWays(later);
    assert.deepEqual(stops.map(placeOf), ['0 forward 17', '1 forward 17', '2 forward 17', '3 forward 17']);
    assert.equal(stops[0]!.reason, 'data breakpoint');
    await watch(later, info, { condition: 'abs(logits).max() > 100' });
    assert.deepEqual(await places(later), ['2 forward 17']);
    await watch(later, await later.request('dataBreakpointInfo', { name: 'x' }), {
      condition: 'tensor_too_large(100)',
    });
    assert.deepEqual(await places(later), ['2 forward 16']);
  });

  test('on a parameter stop where it changes or is read', async (t) => {
    const { client, stop } = await start(t, 'nan_log');
    const info = await rowInfo(client, stop.frameId, 'Parameters', 'fc2.weight');
    assert.deepEqual(await client.request('dataBreakpointInfo', { name: 'self.fc2.weight' }), info);
    await watch(client, info, { accessType: 'write' });
    assert.deepEqual((await places(client)).slice(0, 2), ['0 optimizer', '1 optimizer']);
    await watch(client, info, { condition: 'isnan(result).any()' });
    assert.deepEqual(await places(client), ['2 optimizer', '3 optimizer']);
    await watch(client, info, { accessType: 'read' });
    assert.deepEqual((await places(client)).slice(0, 3), ['0 forward 17', '0 backward 17', '0 optimizer']);
  });

  test('are declined, with the reason, for what is not in the dump', async (t) => {
    const { client } = await start(t, 'nan_log');
    const { dataId, description } = await client.request('dataBreakpointInfo', { name: 'x + 1' });
    assert.deepEqual(
      [dataId, description],
      [null, 'x + 1 is not a variable, a parameter or the result of an operator.'],
    );
    assert.match((await watch(client, { dataId: '0x7ffe' })).message, /was not set in a replay/);
  });
});

describe('Check Whole Run', () => {
  test('lists hits in step order with their lines, and goes to one', async (t) => {
    const { client } = await start(t, 'nan_log');
    await setLine(client, 17, 'abs(logits).max() > 100');
    const summary = await client.request('graphstep/checkRun');
    assert.deepEqual([summary.cancelled, summary.problems], [false, []]);
    const steps = client.bodiesOf('graphstep/checked');
    assert.deepEqual(
      steps.map(({ step, done, total, count }) => [step, done, total, count > 0]),
      [0, 1, 2, 3].map((step) => [step, step + 1, 4, step >= 2]),
    );
    const [own, overflow] = steps[2].hits;
    assert.deepEqual([own.line, own.title], [17, 'train.py:17 if abs(logits).max() > 100']);
    assert.ok(Number(/^abs\(logits\)\.max\(\) = (\S+)$/.exec(own.detail)![1]) > 100);
    assert.deepEqual([overflow.line, overflow.title], [19, 'Operator overflows']);
    const stop = await client.move('graphstep/goToHit', overflow);
    assert.deepEqual([stop.reason, placeOf(stop)], ['exception', '2 forward 19']);
    assert.match(stop.text!, /^Log output: \d+ -Inf in 15 elements/);
  });

  test('lists a masked infinity as harmless, and does not count it', async (t) => {
    const { client } = await start(t, 'attention');
    await client.request('graphstep/checkRun');
    const [first] = client.bodiesOf('graphstep/checked');
    assert.equal(first.count, 0);
    assert.ok(first.hits.some(({ harmless, line }: any) => harmless && line === 28));
  });

  test('names a file that it could not read', async (t) => {
    const dump = unpackDump('nan_log', '2.10');
    const folder = path.join(dump, 'rank_0/Net/0/0');
    const names = fs.readdirSync(folder).filter((name) => /^(Log\..*output|Mul\..*input)/.test(name));
    for (const name of names) fs.truncateSync(path.join(folder, name), 140);
    const { client } = await start(t, 'nan_log', { dump });
    await client.request('graphstep/checkRun');
    assert.match(client.bodiesOf('graphstep/checked')[0].unchecked.join(), /\.npy/);
  });

  test('refuses a mistyped watchpoint where it is typed, and lists it as not tested', async (t) => {
    const { client } = await start(t, 'reuse');
    assert.equal((await setFunction(client, 'tensor_too_large(maxgt=50)')).verified, false);
    assert.equal(
      (await client.setBreakpoints(scriptOf('reuse'), [{ line: 20, condition: 'h.max( > 4' }]))[0].verified,
      false,
    );
    const shown = client.bodiesOf('output').filter(({ category }) => category === 'important');
    const { problems } = await client.request('graphstep/checkRun');
    for (const texts of [shown.map(({ output }) => output), problems]) {
      assert.match(texts.join(), /maxgt=50\) \w+ not tested\. .*has no parameter maxgt/);
      assert.match(texts.join(), /h\.max\( > 4.* not tested/);
    }
  });

  test('can be cancelled', async (t) => {
    const { client } = await start(t, 'nan_log');
    const [summary] = await Promise.all([
      client.request('graphstep/checkRun'),
      client.request('graphstep/cancelCheck'),
    ]);
    assert.equal(summary.cancelled, true);
    assert.ok(client.bodiesOf('graphstep/checked').length < 4);
  });
});

test('prev and grad work in Watch, and a hover shows the gradient beside the value', async (t) => {
  const { client, stop } = await replay(t, 'nan_log', [{ line: 21, condition: 'step == 1' }]);
  assertClose(await client.evaluate('prev(logits).sum()', stop.frameId), eager('nan_log', 18, 'logits', 0).sum);
  // The loss is minus the mean of the 15 elements of `picked`.
  assertClose(await client.evaluate('grad(picked).max()', stop.frameId), -1 / 15);
  assert.match(await client.evaluate('grad(self.fc2.weight)', stop.frameId), /^float32 \(3, 8\)/);
  assert.match(
    await client.evaluate('logp@20:21', stop.frameId, 'hover'),
    /^float32 \(5, 3\).*\ngrad: float32 \(5, 3\)/,
  );
});

test("a node of the panel's graph can be run to", async (t) => {
  const { client, stop } = await replay(t, 'nan_log', [19]);
  const pointer = { at: { rank: 0, step: 3, run: 0 }, graph: stop.graph, node: stop.nodes[0] };
  const there = await client.move('graphstep/goToNode', pointer);
  assert.deepEqual([placeOf(there), there.nodes], ['3 forward 19', stop.nodes]);
  await assert.rejects(client.request('graphstep/goToNode', { ...pointer, node: 1e6 }), /did not run in step 3/);
});

for (const [sample, step] of [
  ['adam_half', 0],
  ['empty_mask', 1],
] as const) {
  test(`NaN or Inf stops in ${sample} no later than the first loss that the run printed as NaN`, async (t) => {
    const printed = fs.readFileSync(scriptOf(sample, 'printed.txt'), 'utf8').split('\n');
    const { client } = await start(t, sample);
    await tick(client, 'tensor_overflow');
    const stop = await client.move('continue');
    assert.deepEqual([stop.reason, stop.step], ['exception', step]);
    assert.ok(step <= printed.findIndex((line) => line.includes('nan')));
  });
}
