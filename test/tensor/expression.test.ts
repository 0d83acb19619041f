/** What the language does beyond NumPy: scopes, missing values, summaries, large tensors, limits and errors. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { test } from 'node:test';
import { UserError } from '../../analyzer/common/errors';
import {
  complete,
  describeResult,
  describeSubjects,
  isTrue,
  missing,
  NotInDump,
  parseExpression,
  tensorValue,
} from '../../analyzer/tensor';
import { inline, randomNumbers, run, scopeOf, show, sparse, stored } from './support';

const floats = (...values) => stored('float32', Float32Array.from(values));
const object = (label, members) => ({
  kind: 'object',
  label,
  names: scopeOf(members).names,
  member: scopeOf(members).lookup,
});
const fused = missing('it was fused away');
const h = { ...tensorValue(floats(1, -2, 4)), previous: () => tensorValue(floats(1, 1, 1)), gradient: () => fused };
const variables = {
  h,
  fused,
  late: { kind: 'tensor', read: () => fused, previous: () => h },
  step: { kind: 'constant', value: 3 },
  损失: floats(0.5),
  pair: { kind: 'sequence', type: 'tuple', items: [h, fused] },
  self: object('Net', { fc: object('Dense', { weight: h }), layers: object('CellList', { 0: fused, 1: h }) }),
};

/** Each row is an expression, and its text or a pattern for its error. */
async function check(rows, scope = variables) {
  for (const [text, expected] of rows) {
    if (typeof expected === 'string') assert.equal(await show(text, scope), expected, text);
    else await assert.rejects(show(text, scope), { name: 'UserError', message: expected }, text);
  }
}

test('names, members and related values resolve through the scope', async () => {
  assert.equal(await run('self.fc.weight', variables), h);
  await check([
    ["self['fc'].weight[-1]", '4.0'],
    ['self.layers[-1].max() + self.layers[1].min()', '2.0'],
    ['损失.sum()  # a comment', '0.5'],
    ['(h - prev(h)).max()', '3.0'],
    ['prev(late).sum()', '3.0'],
    ['prev(pair)[0].sum()', '3.0'],
    ['isnan(h).any() or step > 2', 'True'],
    ['(0 < h < 2).sum()', '1'],
    ['max(step, h.max(), 1)', '4.0'],
    ['h.dtype', 'float32'],
    ['2 ** 100', '1.2676506002282294e+30'],
  ]);
});

test('comprehensions go over layers and dicts, and their names hide those of the program', () =>
  check([
    ['[layer.max() for layer in self.layers[1:]]', '[4.0]'],
    ['len(self.layers)', '2'],
    ['[(w - prev(w)).max() for w in (h, self.fc.weight)]', '[3.0, 3.0]'],
    ["[hasattr(layer, 'weight') for layer in (self.fc, self.layers)]", '[True, False]'],
    ['[step for step in range(step)], step', '([0, 1, 2], 3)'],
    ['{i: x * 2 for i, x in enumerate(h)}[2]', '8.0'],
    ['[layer.max() for layer in self.layers]', /layer is not in the dump: it was fused away/],
  ]));

test('a result shows its elements if they are few, and a condition the values that it tested', async () => {
  const result = async (text) => describeResult(await run(text, variables));
  assert.equal(await result('h[:2]'), 'float32 (2,) [1.0, -2.0]');
  assert.equal(await result("{'a': h[None] > 0, 1: 2}"), "{'a': <bool (1, 3) [[True, False, True]]>, 1: 2}");
  assert.equal(await result('arange(13)'), 'int64 (13,) min 0, max 12, mean 6.0');
  assert.equal(await result("print('h:', h, h.max())"), 'h: [ 1.0 -2.0  4.0] 4.0');
  const tested = (text) => describeSubjects(parseExpression(text), scopeOf(variables));
  assert.equal(await tested('abs(h).max() > 1e0 and step != -1 or fused > 0'), 'abs(h).max() = 4.0, step = 3');
  assert.equal(await tested('not np.isnan(h).any()'), 'h = float32 (3,) [1.0, -2.0, 4.0]');
});

test('a variable hides a function everywhere but in a call', () =>
  check(
    [
      ['max(max) + max[0]', '7.0'],
      ['inf[0]', '1.0'],
      ['np.isinf(np.inf)', 'True'],
    ],
    { max: floats(2, 5), inf: floats(1), np: missing('it is a module') },
  ));

test('a missing value is told apart from a mistake', async () => {
  const subjects = {
    'fused + 1': 'fused',
    late: 'late',
    'grad(h).max()': 'grad(h)',
    'pair[1]': 'pair[1]',
    '(1, late)': 'late',
  };
  for (const [text, subject] of Object.entries(subjects)) {
    const error = await run(text, variables).catch((thrown) => thrown);
    assert.ok(error instanceof NotInDump, text);
    assert.equal(error.message, `${subject} is not in the dump: it was fused away`);
    assert.equal(error.missing, fused);
  }
  await assert.rejects(run('prev(损失)', variables), NotInDump);
  await assert.rejects(run('hh', variables), (error) => error instanceof UserError && !(error instanceof NotInDump));
});

test('mistakes name their cause', () =>
  check([
    ['', /empty/],
    ['h +', /column 4: the expression ends early/],
    ['h[0', /column 4: .*expected '\]'/],
    ['step = 3', /column 6: .*write '=='/],
    ['h && h', /column 3: .*write 'and'/],
    ["h['a", /column 3: the string is not closed/],
    ['h ＞ 1', /column 3: unexpected '＞'/],
    ['h.sum(axis=0, 1)', /column 15: a positional argument/],
    ['('.repeat(60) + '1' + ')'.repeat(60), /limited to 50 levels/],
    ['-'.repeat(1000) + '1', /limited to 50 levels/],
    ['h+'.repeat(1000) + 'h', /limited to 2000 characters/],
    [`(${'h+'.repeat(990)}h)[2]`, '3964.0'],
    ['constructor', /constructor is not defined/],
    ['h.__proto__', /no attribute '__proto__'/],
    ['toString(h)', /not a function/],
    ['self.fc(h)', /self.fc is not a function/],
    ['self.gone', /self has no member 'gone'/],
    ['h.max', /Call it: h.max\(\)/],
    ['h.sum(axes=0)', /no parameter 'axes'/],
    ['sum(h, 0, 1)', /too many positional/],
    ['where(h, 1)', /a condition alone, or with two values/],
    ['maximum(h)', /needs 'y'/],
    ['h @ h[:2]', /\(3,\) and \(2,\) cannot be multiplied: 3 is not 2/],
    ["einsum('ij,j', h, h)", /do not fit the shape \(3,\)/],
    ['percentile(h, 101)', /between 0 and 100/],
    ['x for x in h h', /column 3: .*goes in brackets/],
    ['[x for x in step]', /Cannot loop over the integer 3/],
    ['[a for a, b in [h]]', /Cannot unpack 3 values into 2 names/],
    ['[0 for a in range(100001)]', /limited to 100000 items/],
    ['self.trainable_params()', /only a new recording lists the weights/],
    ['max(h, 0)', /Use maximum/],
    ['h > 0 and step', /Use .any\(\) or .all\(\)/],
    ['h + h[:2]', /\(3,\) and \(2,\) do not broadcast/],
    ['prev(h * 2)', /needs a tensor variable/],
    ['h.astype("float8")', /not float8/],
  ]));

test('random token soup gives a value or a UserError', async () => {
  const random = randomNumbers(3);
  const pieces = `h h h step self pair 0 1 -1 2.5 1e400 99999999999999999999 None True 'a' nan () [] [0] [:] [None] [h>0] [...] .T .shape
    .sum() .max(0) .reshape( .astype( .round( .item() abs( int( len( where( prev( argwhere( @ sort( unique( median( cumsum( zeros( .tolist() print( sum( max( range( { } diff( stack( eye( ( ( ) ) ) [ ] , , : + - * / // % ** & ~ < == in`;
  const tokens = [...pieces.split(/\s+/), ' and ', ' not ', ' if h.any() else ', ' is ', ' for x in '];
  let values = 0;
  for (let round = 0; round < 20_000; round++) {
    const text = Array.from({ length: 2 + (round % 4) }, () => tokens[Math.floor(random() * tokens.length)]).join(' ');
    await show(text, variables).then(
      () => values++,
      (error) => assert.ok(error instanceof UserError, `${text}: ${error.stack}`),
    );
  }
  assert.ok(values > 200);
});

test('conditions follow the truth rules of Python', async () => {
  const expected = { 'h.max() > 3': true, 'h[:1] < 0': false, nan: true, None: false, '()': false, "'a'": true };
  for (const [text, holds] of Object.entries(expected))
    assert.equal(await isTrue(await run(text, variables)), holds, text);
  await assert.rejects(isTrue(h), /neither true nor false/);
  await assert.rejects(isTrue(fused), NotInDump);
});

test('float16 neither overflows in a sum nor distorts a threshold', () =>
  check(
    [
      ['large.sum()', '6550400.0'],
      ['(large * 1).sum(axis=0)', '6550400.0'],
      ['(large * 2).max() > 1e5', 'True'],
      ['(large * 0).max() < 1e-9', 'True'],
    ],
    { large: stored('float16', new Uint16Array(100).fill(0x7bff)) },
  ));

test('integer sums do not wrap around', () =>
  check(
    [
      ['u.sum()', '2.7670116110564327e+19'],
      ['u[:1].sum()', '9223372036854775809'],
      ['abs(i).sum()', '129.0'],
    ],
    {
      u: stored('uint64', new BigUint64Array(3).fill(2n ** 63n + 1n)),
      i: stored('int8', Int8Array.of(-128, 1)),
    },
  ));

test('a small spread around a large mean is not lost', () =>
  check([['x.var(), x.std()', '(0.25, 0.5)']], { x: stored('float64', Float64Array.of(1e9, 1e9 + 1)) }));

test('a tensor stored in another type keeps its own', () =>
  check(
    [
      ['b', 'bfloat16 (2, 2) min -2.0, max 3.0, mean 0.875'],
      ['b[1, 0]', '3.0'],
      ['b.T[1].sum()', '-1.0'],
      ['(i * 2 ** 40)[1]', '-7696581394432'],
    ],
    {
      b: { ...stored('bfloat16', Float32Array.of(1.5, -2, 3, 1), [2, 2]), storedAs: 'float32' },
      i: { ...stored('int64', Int32Array.of(1, -7)), storedAs: 'int32' },
    },
  ));

test('a summary answers what its statistics settle, and nothing else', () => {
  const summary = (statistics, dtype = 'float32') => ({ kind: 'summary', dtype, shape: [2, 5], statistics });
  const bounds = { min: -3, max: 2, mean: 0.5 };
  const counts = { nanCount: 0, positiveInfCount: 0, negativeInfCount: 0, zeroCount: 4 };
  return check(
    [
      ['s.shape', '(2, 5)'],
      ['s.max(), s.min(), s.mean(), abs(s).max()', '(2.0, -3.0, 0.5, 3.0)'],
      ['isnan(s).any(), isfinite(s).all(), count_nonzero(s), s.all()', '(False, True, 6, False)'],
      ['bad.max(), nanmax(bad), nanmin(bad), isnan(bad).sum()', '(nan, inf, -3.0, 2)'],
      ['bare.max()', '2.0'],
      ['isnan(whole).any()', 'False'],
      ['s[0].shape', '(5,)'],
      ['one > 1, one.sum()', '(True, 2.0)'],
      ['nanmax(spoiled)', /Only statistics were dumped/],
      ['one', '2.0 (statistics only)'],
      ['bad', 'float32 (2, 5) 2 NaN, 1 +Inf, min -3.0, max 2.0, mean 0.5 (statistics only)'],
      ['bare', 'float32 (2, 5) min -3.0, max 2.0, mean 0.5 (statistics only, NaN not counted)'],
      ...[
        'isnan(bare).any()',
        's.std()',
        's[0].max()',
        's.max(axis=0)',
        'norm(s)',
        'abs(s).mean()',
        's.sum()',
        's + 1',
      ].map((text) => [text, /Only statistics were dumped/]),
    ],
    {
      s: summary({ ...bounds, ...counts }),
      bad: summary({ ...bounds, ...counts, nanCount: 2, positiveInfCount: 1 }),
      bare: summary(bounds),
      spoiled: summary({ max: NaN, nanCount: 1 }),
      whole: summary({}, 'int32'),
      one: { ...summary({ min: 2, max: 2 }), shape: [] },
    },
  );
});

test('results do not depend on where chunks begin', async () => {
  const [rows, columns] = [301, 173];
  const data = Int32Array.from({ length: rows * columns }, (_, i) => i);
  for (const make of [stored, inline]) {
    const rowsOf = [
      [`(g.T.flatten().reshape(${columns}, ${rows}) == g[:, :1].T + g[:1].T).all()`, 'True'],
      ['g.sum(axis=0)[5]', String(5 * rows + (columns * rows * (rows - 1)) / 2)],
      ['(g[::-1, ::-1] + g).std()', '0.0'],
      ['(g.argmax(axis=0) == 300).all()', 'True'],
      ['g[g % 1000 == 999][-1]', '51999'],
    ];
    await check(rowsOf, { g: make('int32', data, [rows, columns]) });
  }
});

test('a tensor of 4 GiB is sliced without being read, and what cannot be held is refused', () =>
  check(
    [
      ['big[-1, -1]', '7.0'],
      ['(big.T * 2 + 1)[-1, -2:].sum()', '16.0'],
      ['big[:, -1].argmax()', '32767'],
      ['big[1:].shape', '(32767, 32768)'],
      ['(big[:2] @ big[-1]).shape', '(2,)'],
      ['big[-1] @ big[-1]', '49.0'],
      ['median(big)', /needs all of \(32768, 32768\) in memory/],
      ['big[:999] @ big[:999].T', /limited to 8589934592 multiplications/],
      ['big + 1', /over the limit of 64 MiB/],
      ['big[..., None].sum(axis=2)', /over the limit of 64 MiB/],
      ['big[big == 0]', /mask selects more than the limit/],
      ['big[..., None, None] + big', /too large/],
    ],
    { big: sparse([32768, 32768], { [2 ** 30 - 1]: 7 }) },
  ));

test('a long evaluation leaves the event loop free, and can be aborted from it', async () => {
  const controller = new AbortController();
  setTimeout(() => controller.abort(), 20);
  await assert.rejects(run('(big * 2).std()', { big: sparse([2 ** 30]) }, controller.signal), { name: 'AbortError' });
});

test('a file that shrank or vanished is named', async () => {
  const t = floats(1, 2, 3);
  const rows = (cause) =>
    ['t', 't[2]', 't.sum()', 't[::2] + 1'].map((text) => [text, new RegExp(`${t.file}.*${cause}`)]);
  fs.truncateSync(t.file, 10);
  await check(rows('cut off'), { t });
  fs.rmSync(t.file);
  await check(rows('does not exist'), { t });
});

test('completion offers what can follow', () => {
  const at = (marked) => complete(marked.replace('|', ''), marked.indexOf('|'), scopeOf(variables));
  const labels = (marked) => at(marked).map((item) => item.label);
  assert.deepEqual(at('1 + ste| * 2'), [{ label: 'step', type: 'variable', start: 4 }]);
  assert.deepEqual(labels('abs(self.|'), ['fc', 'layers']);
  assert.deepEqual(labels("self['fc'].weight.sh|"), ['shape']);
  assert.deepEqual(labels('self.layers[1].argm|'), ['argmin', 'argmax']);
  assert.deepEqual(labels('abs(h).nd|'), ['ndim']);
  assert.deepEqual(labels('np.isna|'), ['isnan']);
  assert.deepEqual(labels('损|'), ['损失']);
  assert.deepEqual([...labels('unknown.|'), ...labels('1.|')], []);
});

test('an expression keeps its text', () => assert.equal(parseExpression(' h [0] ').text, ' h [0] '));
