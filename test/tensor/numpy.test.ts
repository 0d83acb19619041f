/** Compares with the answers that numpy_cases.py recorded. */
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { UserError } from '../../analyzer/common/errors';
import { formatElements, writeNpy } from '../../analyzer/tensor';
import { decode } from '../../analyzer/tensor/blocks';
import { folder, inline, run, show, stored } from './support';

const cases = JSON.parse(fs.readFileSync('test/tensor/numpy-cases.json', 'utf8'));
const load = (make, [dtype, shape, base64]) => make(dtype, Buffer.from(base64, 'base64'), shape);
const loadInputs = (make) => Object.fromEntries(cases.inputs.map(([name, array]) => [name, load(make, array)]));
const toNumber = (text) => Number(text.replace('inf', 'Infinity'));

/** Math libraries and orders of summation differ in the last places. Everything else must match exactly. */
const APPROXIMATE = /exp|log\w?\w?\(|sin|cos|tanh|\*\*|sum|mean|std|var|norm/;
const TOLERANCE = { float16: 1e-3, bfloat16: 8e-3, float32: 3e-7, complex64: 3e-7, float64: 1e-14, complex128: 1e-14 };

function elementsOf(tensor) {
  const bytes = tensor.bytes ?? fs.readFileSync(tensor.file).subarray(tensor.offset);
  const places = tensor.shape.reduce((count, size) => count * size, tensor.dtype.startsWith('complex') ? 2 : 1);
  return [...decode(bytes, tensor.dtype).subarray(0, places)];
}

async function check(text, expected, variables, operandType) {
  if (!expected) return assert.rejects(run(text, variables), UserError);
  const [dtype, shape, values] = expected;
  const tensor = (await run(`np.array(${text})`, variables)).read();
  assert.deepEqual([tensor.dtype, tensor.shape], [dtype, shape]);
  const wanted = values.split(' ').filter(Boolean);
  if (!TOLERANCE[dtype]) return assert.deepEqual(elementsOf(tensor).map(String), wanted);
  const tolerance = APPROXIMATE.test(text) || operandType.startsWith('complex') ? TOLERANCE[dtype] : 0;
  const snapped = elementsOf(tensor).map((value, i) => {
    const target = toNumber(wanted[i]);
    const otherPart = dtype.startsWith('complex') ? toNumber(wanted[i ^ 1]) : 0;
    return Math.abs(value - target) < tolerance * Math.hypot(target, otherPart) ? target : value;
  });
  assert.deepEqual(snapped, wanted.map(toNumber));
}

for (const make of [stored, inline]) {
  test(`${cases.tensors.length} expressions on ${make.name} tensors agree with NumPy`, async () => {
    const inputs = loadInputs(make);
    const failures = [];
    for (const [dtype, text, expected] of cases.tensors) {
      const variables = { ...inputs, x: inputs[`x_${dtype}`], e: inputs[`e_${dtype}`] };
      await check(text, expected, variables, dtype).catch((error) =>
        failures.push(`${dtype}: ${text}: ${error.message}`),
      );
    }
    assert.equal(failures.length, 0, failures.join('\n'));
  });
}

test('plain Python expressions print as Python prints them', async () => {
  const inputs = loadInputs(stored);
  for (const [text, expected] of cases.python) assert.equal(await show(text, inputs), expected, text);
});

test('floats print with the digits that NumPy gives them', () => {
  for (const [array, texts] of cases.digits) {
    const tensor = load(inline, array);
    assert.deepEqual(formatElements(tensor, 0, tensor.shape[0]).map(toNumber), texts.split(' ').map(toNumber));
  }
});

test('.npy files equal those that NumPy writes', async () => {
  const inputs = loadInputs(stored);
  const file = path.join(folder, 'out.npy');
  for (const [name, expected] of cases.files) {
    await writeNpy(inputs[name], file);
    assert.equal(fs.readFileSync(file, 'base64'), expected, name);
  }
});
