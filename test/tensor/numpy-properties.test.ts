/** Random tensors, shapes, axes and subscripts, against a live NumPy. What NumPy refuses must be refused. */
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import fc from 'fast-check';
import { UserError } from '../../analyzer/common/errors';
import { convert, decode, encode } from '../../analyzer/tensor/blocks';
import { needs, tensorflowPythonPath } from '../support/requirements';
import { inline, run, stored } from './support';

const RUNS = 25;
const TOLERANCE = { float16: 4e-3, float32: 1e-5, complex64: 1e-5, float64: 1e-12, complex128: 1e-12 };

const size = fc.oneof({ weight: 12, arbitrary: fc.integer({ min: 1, max: 4 }) }, fc.constant(0));
const anyShape = fc.array(size, { minLength: 1, maxLength: 3 });
const fullShape = fc.array(fc.integer({ min: 1, max: 5 }), { minLength: 1, maxLength: 3 });
const REAL = ['float32', 'float64', 'float16', 'int32', 'int64', 'uint8', 'int8'];
const finite = fc.integer({ min: -12, max: 12 }).map((n) => n / 4);
const anyNumber = fc.oneof({ weight: 20, arbitrary: finite }, fc.constantFrom(NaN, Infinity, -Infinity));

function tensor(shape: number[], dtypes = [...REAL, 'bool'], element: fc.Arbitrary<number> = anyNumber) {
  const count = shape.reduce((a, b) => a * b, 1);
  const values = fc.array(element, { minLength: count, maxLength: count });
  return fc.tuple(fc.constantFrom(...dtypes), values).map(([dtype, numbers]) => {
    const block = convert(Float64Array.from(numbers), 'float64', dtype as any);
    return [dtype, shape, Buffer.from(encode(block, dtype as any)).toString('base64')];
  });
}

const one = (shapes = anyShape, dtypes?: string[], element?: fc.Arbitrary<number>) =>
  shapes.chain((shape) => fc.record({ x: tensor(shape, dtypes, element) }));

/** Sizes mostly agree, so that most products exist. */
const factors = fc.integer({ min: 1, max: 4 }).chain((common) => {
  const shape = fc.array(fc.oneof({ weight: 5, arbitrary: fc.constant(common) }, size), { maxLength: 3 });
  const factor = shape.chain((sizes) => tensor(sizes, [...REAL, 'bool', 'complex64'], finite));
  return fc.record({ x: factor, y: factor });
});

/** Subscripts, and operands that fit them. */
const einsums = fc
  .tuple(
    fc.array(fc.array(fc.constantFrom(...'ijkl'), { maxLength: 3 }), { minLength: 1, maxLength: 3 }),
    fc.option(fc.shuffledSubarray([...'ijk'])),
    fc.constantFrom('', '...'),
    fc.constantFrom('float32', 'float64', 'int32'),
  )
  .chain(([terms, output, dots, dtype]) => {
    const names = terms.map((_, i) => 'xyz'[i]!);
    const shapeOf = (term: string[], i: number) => [
      ...(dots ? [2, 1].slice(i) : []),
      ...term.map((l) => 'iijkl'.lastIndexOf(l) + 1),
    ];
    const arrays = Object.fromEntries(terms.map((term, i) => [names[i], tensor(shapeOf(term, i), [dtype], finite)]));
    const subscripts = terms.map((term) => dots + term.join('')).join() + (output ? `->${dots}${output.join('')}` : '');
    return fc.record(arrays).map((made) => [`einsum('${subscripts}', ${names.join(', ')})`, made]);
  });

/** In an expression, AXIS, FLAG and N stand for drawn values. */
const FAMILIES: [string, fc.Arbitrary<object>][] = [
  ['x @ y; np.matmul(x, y); x.dot(y); inner(x, y); outer(x, y); tensordot(x, y, 1); x.T @ x', factors],
  ['tensordot(x, y); tensordot(x, y, axes=([0], [-1])); concatenate([x, y], AXIS); stack((x, x), axis=AXIS)', factors],
  ['median(x); median(x, AXIS, keepdims=FLAG); nanmedian(x, axis=AXIS); ptp(x, AXIS)', one(fullShape, REAL)],
  [
    `percentile(x, N * 12.5); quantile(x, [0, 0.3, 1], axis=AXIS, keepdims=FLAG); percentile(x, [[50]], axis=(0, -1));
    percentile(x, N * 12.5, method='lower'); percentile(x, N * 12.5, AXIS, method='nearest');
    quantile(x, 0.4, method='higher'); quantile(x, 0.4, method='midpoint'); percentile(x, 101)`,
    one(fullShape, ['float32', 'float64', 'int32', 'int64'], finite),
  ],
  [
    'percentile(x, 30, axis=AXIS); nanpercentile(x, [25, 75])',
    one(fullShape, ['float64'], fc.oneof({ weight: 9, arbitrary: finite }, fc.constant(NaN))),
  ],
  [
    `sort(x); np.sort(x, axis=AXIS); sort(x, axis=None); argsort(x, AXIS, kind='stable'); unique(x);
    unique(x, return_counts=True)[1]; unique(x, True)[1]; unique(x, return_inverse=True)[1];
    x.prod(); prod(x, axis=AXIS, keepdims=FLAG); cumsum(x); x.cumsum(AXIS); cumprod(x, axis=AXIS);
    zeros_like(x); ones_like(x, dtype=np.int8); full_like(x, N); np.float32(x); np.float32(1) + x; np.int8(N) * x;
    where(x > 0); nonzero(x)[-1]; x[where(x)]; flatnonzero(x); argwhere(x); nan_to_num(x); nan_to_num(x, nan=N, posinf=9);
    expand_dims(x, AXIS); swapaxes(x, 0, AXIS); moveaxis(x, 0, AXIS); flip(x); flip(x, AXIS); tril(x); triu(x, N - 2);
    diag(x); diagonal(x); diff(x); diff(x, 2, axis=AXIS); broadcast_to(x, (2,) + x.shape);
    take_along_axis(x, argsort(x, axis=AXIS), AXIS)`,
    one(),
  ],
  ['cumsum(x, AXIS); prod(x, AXIS); cumprod(x)', one(anyShape, ['complex64'], finite)],
  [
    `x.tolist(); take(x, [0, -1], axis=AXIS); unravel_index(x.argmax(), x.shape); [row.max() for row in x if row.min() < 1];
    [i * v for i, row in enumerate(x) for v in row.flatten()]; sum(row for row in x); [a - b for a, b in zip(x, x[1:])] + [x[0]];
    sorted(x.flatten().tolist(), reverse=FLAG); list({i: -v for i, v in enumerate(x)}.values()); trace(x);
    norm(x, 1); norm(x, np.inf, AXIS); norm(x, 3, axis=AXIS, keepdims=FLAG); norm(x, 'fro'); norm(x, -np.inf); norm(x, 0, AXIS)`,
    one(fullShape, ['float64'], finite),
  ],
  [
    `arange(N); arange(-2, N, 0.5); arange(N, 0, -3); linspace(0, 1, N); eye(N); eye(3, N, 1); zeros((N, 2), np.int32);
    ones(N); full((2, N), 1.5); list(range(1, N, 2)) + [0]`,
    fc.constant({}),
  ],
];

const drawn = fc.record({
  AXIS: fc.constantFrom(0, 0, -1, -1, 1, -2, 2),
  FLAG: fc.constantFrom('True', 'False'),
  N: fc.nat(8),
});

function draw(): any[] {
  const arbitraries = FAMILIES.flatMap(([texts, arrays]) =>
    texts
      .split(';')
      .map((text) =>
        fc
          .tuple(drawn, arrays)
          .map(([values, made]) => [text.trim().replace(/\b(AXIS|FLAG|N)\b/g, (name) => values[name]), made]),
      ),
  );
  const seed = Number(process.env.GRAPHSTEP_FUZZ_SEED ?? 1);
  const cases = arbitraries.flatMap((arbitrary, i) => fc.sample(arbitrary, { numRuns: RUNS, seed: seed + i }));
  return [...cases, ...fc.sample(einsums, { numRuns: 10 * RUNS, seed })];
}

/** Sizes at which a product takes several tiles, and a lane several chunks. */
const LARGE = [
  '(arange(90300.0).reshape(300, 301) % 7 @ (arange(81270.0).reshape(301, 270) % 5))[::37, ::29]',
  '(arange(140002.0).reshape(2, -1) % 3) @ (arange(210003.0).reshape(-1, 3) % 4)',
  'median(arange(90300.0).reshape(300, 301) ** 2 % 1009, axis=0)',
  'cumsum(arange(40000) % 11)[::999]',
].map((text) => [text, {}]);

async function check(text: string, arrays: object, expected, make): Promise<void> {
  const entries = Object.entries(arrays).map(([name, [dtype, shape, data]]) => [
    name,
    make(dtype, Buffer.from(data, 'base64'), shape),
  ]);
  const result = run(`np.array(${text}).flatten() * True, np.array(${text})`, Object.fromEntries(entries));
  if (!expected) return assert.rejects(result, UserError);
  const [flat, shaped] = (await result).items.map((item) => item.read());
  const [dtype, shape, values] = expected;
  assert.deepEqual([shaped.dtype, shaped.shape], [dtype, shape]);
  const wanted = values
    .split(' ')
    .filter(Boolean)
    .map((word) => Number(word.replace('inf', 'Infinity')));
  const scale = Math.max(1, ...wanted.filter(Number.isFinite).map(Math.abs));
  const found = [...decode(flat.bytes, dtype)].map(Number);
  const isClose = (value, i) => Math.abs(value - wanted[i]) <= (TOLERANCE[dtype] ?? 0) * scale;
  assert.deepEqual(
    found.map((value, i) => (isClose(value, i) ? wanted[i] : value)),
    wanted,
  );
}

test('functions agree with NumPy on random tensors', needs('tensorflow'), async (t) => {
  const cases = [...draw(), ...LARGE];
  const options = { input: JSON.stringify(cases), maxBuffer: 2 ** 28 };
  const answers = JSON.parse(
    execFileSync(tensorflowPythonPath(), ['-B', 'test/tensor/numpy_oracle.py'], options).toString(),
  );
  const failures = [];
  for (const [i, [text, arrays]] of cases.entries()) {
    await check(text, arrays, answers[i], i % 8 === 0 ? stored : inline).catch((error) =>
      failures.push(`${text} on ${JSON.stringify(arrays)}: ${error.message}`),
    );
  }
  const answered = answers.filter(Boolean).length;
  t.diagnostic(`${cases.length} expressions, of which NumPy answers ${answered}`);
  assert.ok(answered > cases.length * 0.7);
  assert.equal(failures.length, 0, failures.join('\n'));
});
