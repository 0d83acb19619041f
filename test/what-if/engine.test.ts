/** What-if on real dumps, run by real MindSpore, against eager runs of the edited scripts. */
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { openRun } from '../../analyzer/open';
import { ensure } from '../../analyzer/common/collections';
import { WhatIf } from '../../analyzer/what-if';
import { unpackDump } from '../support/fixtures';
import { needs, pythonPath } from '../support/requirements';
import { apply, areClose, eagerTruths, elementsOf, pairsWith, type Case, type Edit, type Truth } from './support';

const CLIP: Edit = { line: 18, typed: 'probs = clip(probs, 1e-7, 1)', code: 'probs = ops.clip(probs, 1e-7, 1)' };
const nanLog = (step: number, ...edits: Edit[]): Case => ({ sample: 'nan_log', step, edits });
const bend = (sample: string, line: number, name: string, visit = 1): Case => ({
  sample,
  step: 1,
  edits: [{ line, visit, typed: `${name} = ${name} * ${name} * 0.25 + ${name} * 0.5` }],
});

const CASES: Record<string, Case & { version?: string }> = {
  'clipping the saturated softmax': nanLog(2, CLIP),
  'the same in a dump with shared stacks': { ...nanLog(2, CLIP), version: '2.10' },
  'the first step, whose optimizer state is in no file': nanLog(0, { line: 16, typed: 'hidden *= 2' }),
  'a formula in an earlier variable': nanLog(2, {
    line: 19,
    typed: 'logp = log(probs + 1e-7)',
    code: 'logp = ops.log(probs + 1e-7)',
  }),
  'a slice': nanLog(1, {
    line: 16,
    typed: 'hidden[:, :4] = 0.5',
    code: 'hidden = ops.concat((ops.ones((5, 4)) * 0.5, hidden[:, 4:]), 1)',
  }),
  'a mask': nanLog(2, {
    line: 18,
    typed: 'probs[probs < 1e-3] = 1e-3',
    code: 'probs = ops.where(probs < 1e-3, ops.ones((5, 3)) * 1e-3, probs)',
  }),
  'a constant, which cuts the gradient off': nanLog(2, {
    line: 19,
    typed: 'logp = -1',
    code: 'logp = -ops.ones((5, 3))',
  }),
  'reductions and indexing': nanLog(1, {
    line: 17,
    typed: 'logits = (logits - logits.mean(axis=1, keepdims=True)) * logits.T[0, 1]',
    code: 'logits = (logits - logits.mean(1, True)) * logits[1, 0]',
  }),
  'a matrix product': nanLog(1, { line: 16, typed: 'hidden = hidden @ hidden.T @ hidden / 50' }),
  'einsum and a join': nanLog(1, {
    line: 16,
    typed: "hidden = concatenate([einsum('ij,i->ij', hidden, hidden[:, 0])[:, :3], zeros_like(hidden)[:, 3:]], 1)",
    code: 'hidden = ops.concat(((hidden * hidden[:, :1])[:, :3], ops.zeros_like(hidden)[:, 3:]), 1)',
  }),
  'sorting, running sums and a quantile': nanLog(1, {
    line: 17,
    typed:
      'logits = cumsum(logits, 1) * np.float32(0.5) * percentile(logits, 25, axis=1, keepdims=True) + sort(logits)',
    code: 's = ops.sort(logits)[0]; logits = ops.cumsum(logits, 1) * 0.25 * (s[:, :1] + s[:, 1:2]) + s',
  }),
  'an input': nanLog(2, { line: 16, typed: 'x = x / 1000', code: 'hidden = ops.relu(self.fc1(x / 1000))' }),
  'a weight': nanLog(1, {
    typed: 'self.fc2.weight *= 0.5',
    code: 'ops.assign(weights["fc2.weight"], weights["fc2.weight"] * 0.5)',
  }),
  'a later edit that follows an earlier one': nanLog(2, CLIP, { line: 17, typed: 'logits = logits / 50' }),
  'the second call of a cell': bend('reuse', 17, 'h', 2),
  'a value that is then flattened': bend('reuse', 31, 'c'),
  'a term of a sum': bend('reuse', 38, 'v'),
  'a convolution before batch normalisation': bend('residual', 26, 'out'),
  'the same in the first step, whose moving statistics are in no file': { ...bend('residual', 26, 'out'), step: 0 },
  'the first step of plain SGD': { ...bend('transformer', 22, 'x'), step: 0 },
  'the shortcut of a residual block': bend('residual', 34, 'identity'),
  'an in-place sum': bend('residual', 36, 'out'),
  'the residual stream of a transformer': bend('transformer', 22, 'x'),
};

describe('what-if against eager runs', needs('mindspore'), () => {
  const sessions = new Map<string, WhatIf>();
  let truths: Truth[];

  function open(sample: string, version = '2.10-debug'): WhatIf {
    const whatIf = ensure(
      sessions,
      sample + version,
      () => new WhatIf(openRun(unpackDump(sample, version)), pythonPath()),
    );
    whatIf.clear();
    return whatIf;
  }

  before(() => void (truths = eagerTruths(Object.values(CASES))));
  after(() => sessions.forEach((whatIf) => whatIf.close()));

  for (const [i, [name, one]] of Object.entries(CASES).entries()) {
    test(`${name} gives the edited script's loss, gradients and weights`, async () => {
      const whatIf = open(one.sample, one.version);
      const lines = await apply(whatIf, one);
      assert.doesNotMatch(lines.join('\n'), /Stopped/);
      assert.ok(Number.isFinite(truths[i]!.loss));
      for (const { name, actual, expected } of pairsWith(truths[i]!, whatIf, one.step)) {
        assert.ok(typeof actual !== 'string' && areClose(actual, expected), `${name}: ${actual} is not ${expected}`);
      }
    });
  }

  test('a variable that shares its tensor with another says so', async () => {
    assert.match(
      (await apply(open('residual'), bend('residual', 24, 'identity'))).join('\n'),
      /^x is the same tensor/m,
    );
  });

  test('a value that turns a branch stops there, and what follows has no value', async () => {
    const whatIf = open('control_flow');
    const lines = await apply(whatIf, { sample: 'control_flow', step: 0, edits: [{ line: 11, typed: 'x = -x' }] });
    assert.match(lines.join('\n'), /Stopped at Greater .*chooses a branch that the run did not take/);
    const last = whatIf.run.ranks[0]!.step(0).calls[0]!.runs.at(-1)!;
    assert.match(String(elementsOf(last.output(last.graph.results[0]!))), /had to stop/);
  });
});
