/** Names what went wrong in one element, from the formula and the numbers that went into it. */
import type { Formula } from '../../../run/arithmetic';
import { formatNumber } from '../../../tensor';
import type { DType } from '../../../tensor/types';

export interface Diagnosis {
  /** Such as `the log of 0`. */
  readonly what: string;
  readonly remedy?: string;
  /** The result is too large for its type. */
  readonly overflow?: boolean;
  /** The position, among the formula's operands, of a 0 that is at fault. */
  readonly zero?: number;
  /** The same for any other operand that lies outside the formula's domain. */
  readonly outside?: number;
}

/** One bad element. An operand that the dump lacks is undefined. */
export interface Element {
  readonly operands: readonly (number | undefined)[];
  readonly result: number;
  readonly dtype: DType;
}

const LARGEST: Partial<Record<DType, number>> = { float16: 65504, bfloat16: 3.39e38, float32: 3.4e38 };

export const largestOf = (dtype: DType): number => LARGEST[dtype] ?? 1.79e308;

export const REMEDIES = {
  log: 'Keep the operand above 0, with an epsilon or a clamp.',
  logOfSoftmax: 'Use log_softmax, or a loss that takes logits, in place of the log of a softmax.',
  logOfSigmoid: 'Use a loss that takes logits, or keep the operand above 0 with an epsilon.',
  divisor: 'Keep the divisor away from 0: add an epsilon, or clamp a count to at least 1.',
  halfDivisor:
    'Keep the divisor away from 0. An epsilon below 3e-08, such as 1e-08, is 0 in float16: use 1e-4, or compute in float32.',
  root: 'Clamp the operand to at least 0, or to a small epsilon if it is differentiated.',
  rootGradient: 'Add an epsilon under the root, as in sqrt(x + 1e-12).',
  arc: 'Clamp the operand to just inside -1 and 1.',
  exp: 'Subtract the maximum first, or clamp the operand.',
  half: 'Keep this value in float32 or bfloat16, or scale it down first.',
  scaledGradient: 'Lower the loss scale, or use a dynamic one that skips such steps.',
  diverged:
    'If the values grew over the steps, lower the learning rate or clip the gradients. Otherwise scale the inputs.',
  fullMask: 'Mask with a large finite number, or leave at least one element of each row unmasked.',
  unusedBranch:
    'Both branches of a where are computed and differentiated, so make the operand safe before the branch, with a clamp or a second where.',
  halfConstant: 'Use a constant that float16 holds, such as -1e4, or compute this part in float32.',
  maskProduct: 'Mask with where, or with a large finite number, in place of a product with an infinity.',
  layer:
    "The operator is inside one of the framework's layers. Scale what goes into that, change its settings, such as its activation or epsilon, or lower the learning rate.",
  data: 'Check the data and its preprocessing.',
  weights: 'Check the initializer, or the checkpoint that was loaded.',
};

/** Writes a number with the fewest digits that identify it, and a whole one without `.0`. */
export const numberText = (value: number, dtype: DType = 'float32'): string =>
  Number.isNaN(value) ? 'NaN' : formatNumber(value === 0 ? 0 : value, dtype).replace(/\.0$/, '');

/** A size, to a few digits. */
export const magnitudeText = (size: number): string =>
  size < 1e6 ? `${Number(size.toPrecision(size < 1e3 ? 3 : 6))}` : size.toExponential(2).replace(/\.?0*e/, 'e');

export function overflow(expression: string, dtype: DType, remedy?: string): Diagnosis {
  return {
    what: `${expression} overflows ${dtype}, whose largest value is ${largestOf(dtype)}`,
    remedy: remedy ?? (dtype === 'float16' ? REMEDIES.half : REMEDIES.diverged),
    overflow: true,
  };
}

interface Numbers {
  readonly a: number;
  readonly b: number;
  readonly dtype: DType;
  readonly show: (value: number) => string;
}

const divisorRemedy = (dtype: DType): string => (dtype === 'float16' ? REMEDIES.halfDivisor : REMEDIES.divisor);

/** `inf - inf` and its like, or else an overflow. */
const binary =
  (sign: string) =>
  ({ a, b, dtype, show }: Numbers): Diagnosis => {
    const expression = `${sign === '**' && a < 0 ? `(${show(a)})` : show(a)} ${sign} ${show(b)}`;
    return Number.isFinite(a) && Number.isFinite(b) ? overflow(expression, dtype) : { what: expression };
  };

const quotient =
  (sign: string) =>
  (numbers: Numbers): Diagnosis => {
    const { a, b, dtype, show } = numbers;
    if (b !== 0) return binary(sign)(numbers);
    return { what: `${show(a)} ${sign} 0, a division by zero`, remedy: divisorRemedy(dtype), zero: 1 };
  };

function logarithm(value: number, text: string): Diagnosis {
  if (value === 0) return { what: 'the log of 0', remedy: REMEDIES.log, zero: 0 };
  return { what: `the log of ${value < 0 ? `a negative number, ${text}` : text}`, remedy: REMEDIES.log, outside: 0 };
}

const root = ({ a, show }: Numbers): Diagnosis => ({
  what: `the square root of ${a < 0 ? 'a negative number, ' : ''}${show(a)}`,
  remedy: REMEDIES.root,
  outside: 0,
});

function power(numbers: Numbers): Diagnosis {
  const { a, b, dtype, show } = numbers;
  if (a === 0) return { what: `0 ** ${show(b)}, a division by zero`, remedy: divisorRemedy(dtype), zero: 0 };
  if (a >= 0 || Number.isInteger(b)) return binary('**')(numbers);
  return {
    what: `(${show(a)}) ** ${show(b)}, a fractional power of a negative number`,
    remedy: REMEDIES.root,
    outside: 0,
  };
}

/** By formula: how many operands it needs, and what they say. */
const RULES: Partial<Record<Formula, readonly [number, (numbers: Numbers) => Diagnosis]>> = {
  add: [2, binary('+')],
  subtract: [2, binary('-')],
  multiply: [2, binary('×')],
  divide: [2, quotient('/')],
  remainder: [2, quotient('%')],
  power: [2, power],
  reciprocal: [1, (numbers) => ({ ...quotient('/')({ ...numbers, a: 1, b: numbers.a }), zero: 0 })],
  square: [1, (numbers) => binary('**')({ ...numbers, b: 2 })],
  exp: [1, ({ a, dtype, show }) => overflow(`the exponential of ${show(a)}`, dtype, REMEDIES.exp)],
  log: [1, ({ a, show }) => logarithm(a, show(a))],
  log1p: [1, ({ a, show }) => ({ ...logarithm(1 + a, `1 + ${show(a)}`), zero: undefined })],
  sqrt: [1, root],
  rsqrt: [1, (n) => (n.a ? root(n) : { what: '1 / sqrt(0), a division by zero', remedy: divisorRemedy(n.dtype) })],
  arc: [1, ({ a, show }) => ({ what: `${show(a)} is not strictly between -1 and 1`, remedy: REMEDIES.arc })],
  cast: [1, ({ a, dtype }) => overflow(`the cast of ${numberText(a)}`, dtype)],
  'sqrt-gradient': [
    2,
    ({ a, b, show }) => ({
      what: `sqrt's gradient at ${show(a * a)} is ${show(b)} / (2 × ${show(a)})`,
      remedy: REMEDIES.rootGradient,
    }),
  ],
  'arc-gradient': [1, ({ a, show }) => ({ what: `the slope at ${show(a)} is not finite`, remedy: REMEDIES.arc })],
};

function adam({ operands: [, , , epsilon, gradient], dtype }: Element): Diagnosis | undefined {
  if (epsilon === undefined || gradient === undefined || !Number.isFinite(gradient)) return undefined;
  const text = numberText(gradient, dtype);
  if (Math.abs(gradient) > 1) return overflow(`the square of the gradient ${text}`, dtype);
  if (epsilon > (dtype === 'float16' ? 3e-8 : 0)) return undefined;
  return {
    what: `the update divides by sqrt(v) + epsilon, and both are 0 in ${dtype} where the gradient is ${text}`,
    remedy: divisorRemedy(dtype),
  };
}

const OVERFLOWING: readonly Formula[] = ['add', 'add-all', 'subtract', 'multiply', 'square', 'cast', 'accumulate'];
const SQRT_GRADIENT: Diagnosis = { what: "sqrt's gradient at 0", remedy: REMEDIES.rootGradient };

function inferNaN(formula: Formula, dtype: DType): Diagnosis | undefined {
  if (formula === 'log' || formula === 'log1p') return { what: 'the log of a negative number', remedy: REMEDIES.log };
  if (formula === 'sqrt' || formula === 'rsqrt') {
    return { what: 'the square root of a negative number', remedy: REMEDIES.root };
  }
  return formula === 'divide' ? { what: '0 / 0', remedy: divisorRemedy(dtype), zero: -1 } : undefined;
}

function inferInfinity(formula: Formula, dtype: DType): Diagnosis | undefined {
  if (formula === 'log' || formula === 'log1p') return { what: 'the log of 0', remedy: REMEDIES.log };
  if (formula === 'sqrt' || formula === 'rsqrt') return { what: '1 / sqrt(0)', remedy: REMEDIES.root };
  if (formula === 'divide' || formula === 'reciprocal') {
    return { what: 'a division by 0 or nearly 0', remedy: divisorRemedy(dtype), zero: -1 };
  }
  if (formula === 'exp') return overflow('the exponential', dtype, REMEDIES.exp);
  return OVERFLOWING.includes(formula) ? overflow('the result', dtype) : undefined;
}

/** What must have happened for finite operands to give this result, when the dump does not hold them. */
export function infer(formula: Formula | undefined, result: number, dtype: DType): Diagnosis | undefined {
  if (formula === 'sqrt-gradient') return SQRT_GRADIENT;
  return formula && (Number.isNaN(result) ? inferNaN : inferInfinity)(formula, dtype);
}

/** Undefined when the formula has no rule, or an operand that the rule needs is not in the dump. */
export function diagnose(formula: Formula | undefined, element: Element): Diagnosis | undefined {
  if (formula === 'adam') return adam(element);
  const [needed, rule] = (formula && RULES[formula]) ?? [];
  const { operands, dtype } = element;
  const known = operands.slice(0, needed).filter((operand) => operand !== undefined);
  if (known.length !== needed) return undefined;
  const [a = NaN, b = NaN] = known;
  return rule?.({ a, b, dtype, show: (value) => numberText(value, dtype) });
}
