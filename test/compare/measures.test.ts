import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import fc from 'fast-check';
import { openRun } from '../../analyzer/open';
import { type Difference, sweepDifferences } from '../../analyzer/tensor/difference';
import { Comparer, openForComparison } from '../../analyzer/watch/compare';
import { sampleFolder, unpackDump } from '../support/fixtures';
import { needs, pythonPath } from '../support/requirements';
import { fuzz } from '../support/fuzz';

const MEASURES = ['cosine', 'maxAbsError', 'maxRelError', 'withinTolerance'] as const;
const NUMPY = `import json, sys, numpy as np
def measures(tensors):
    x, y = (np.fromfile(t['file'], t.get('storedAs', t['dtype']), offset=t['offset']).astype(np.float64) for t in tensors)
    error = np.abs(x - y)
    return x @ y / np.linalg.norm(x) / np.linalg.norm(y), error.max(), (error[y != 0] / np.abs(y[y != 0])).max(), np.isclose(x, y, 1e-4, 1e-6).mean()
print(json.dumps([measures(pair) for pair in json.load(sys.stdin)]))`;

function assertMeasures(found: Difference, expected: number[]): void {
  for (const [i, name] of MEASURES.entries()) {
    const isClose =
      Object.is(found[name], expected[i]) ||
      Math.abs(found[name] - expected[i]) <= 1e-9 * Math.max(1, Math.abs(expected[i]));
    assert.ok(isClose, `${name} is ${found[name]}, not ${expected[i]}`);
  }
}

test("the measures of a real run in float16 are NumPy's", needs('mindspore'), async () => {
  const open = (name: string) =>
    openForComparison(openRun(unpackDump(name, '2.10')), { sourceRoot: sampleFolder(name) });
  const { shown } = await new Comparer(await open('compare/half'), await open('compare/base')).compare();
  const values = shown.values.filter(({ outcome }) => outcome.difference?.maxRelError);
  const input = JSON.stringify(values.map(({ reading, baselineReading }) => [reading, baselineReading]));
  const expected = JSON.parse(execFileSync(pythonPath(), ['-c', NUMPY], { input, encoding: 'utf8' }));
  assert.ok(values.length > 20);
  values.forEach(({ outcome }, i) => assertMeasures(outcome.difference!, expected[i]));
});

test('the SIMD kernel agrees with a plain loop, on NaNs, infinities and any length', async () => {
  const element = fc.oneof(fc.float({ min: -8, max: 8, noNaN: true }), fc.constantFrom(0, 1, NaN, Infinity, -Infinity));
  const pairs = fc.array(fc.tuple(element, element, fc.boolean()), { minLength: 1, maxLength: 40 });
  const property = fc.asyncProperty(pairs, fc.constantFrom(1, 131), async (some, times) => {
    const all = Array.from({ length: times }, () => some.map(([x, y, same]) => [x, same ? x : y])).flat();
    const tensor = (side: number) =>
      ({
        kind: 'inline',
        dtype: 'float32',
        shape: [all.length],
        bytes: new Uint8Array(Float32Array.from(all, (pair) => pair[side]).buffer),
      }) as const;
    const [found] = await sweepDifferences([[tensor(0), tensor(1)]], { rtol: 0.1, atol: 0.5 });
    const finite = all.filter((pair) => pair.every(Number.isFinite));
    const unlike = all.filter((pair) => !pair.every(Number.isFinite) && !Object.is(pair[0], pair[1])).length;
    const sum = (term: (x: number, y: number) => number) => finite.reduce((total, [x, y]) => total + term(x, y), 0);
    const most = (term: (x: number, y: number) => number) =>
      unlike ? Infinity : Math.max(0, ...finite.map(([x, y]) => term(x, y)));
    const [own, other] = [sum((x) => x * x), sum((_, y) => y * y)];
    assertMeasures(found as Difference, [
      own + other ? sum((x, y) => x * y) / Math.sqrt(own) / Math.sqrt(other) : 1,
      most((x, y) => Math.abs(x - y)),
      most((x, y) => (y ? Math.abs((x - y) / y) : 0)),
      1 - (unlike + sum((x, y) => Number(Math.abs(x - y) > 0.5 + 0.1 * Math.abs(y)))) / all.length,
    ]);
  });
  await fc.assert(property, fuzz(200));
});
