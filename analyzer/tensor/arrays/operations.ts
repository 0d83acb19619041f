/** The arithmetic of single elements. A row added to UNARY or BINARY becomes a function of the expression language. */
import { UserError } from '../../common/errors';
import { isInexact } from '../dtype';
import type { DType } from '../types';

export interface UnaryOperation {
  /** The result's type, where it is not the operand's: a float type, bool, or the type of a complex number's parts. */
  readonly result?: 'inexact' | 'bool' | 'real';
  readonly real: (x: number) => number;
  readonly bool?: (x: number) => number;
  /** For 64-bit integers, which are otherwise left unchanged. */
  readonly wide?: (x: bigint) => bigint;
  /** `true` where a complex result is `real` applied to each part. Without this field, complex operands are refused. */
  readonly complex?: ((re: number, im: number) => number) | true;
  readonly rejects?: (dtype: DType) => boolean;
}

export interface BinaryOperation {
  /** The type that operands are cast to, where it is not their common type. */
  readonly computesIn?: (common: DType) => DType;
  readonly real: (a: number, b: number) => number;
  /** For integers of up to 32 bits, where `real` would lose the low bits. */
  readonly integer?: (a: number, b: number) => number;
  readonly wide?: (a: bigint, b: bigint) => bigint;
  readonly complex?: (aRe: number, aIm: number, bRe: number, bIm: number) => [number, number];
  readonly rejects?: (dtype: DType) => boolean;
}

const isBool = (dtype: DType): boolean => dtype === 'bool';
const boolAsInt8 = (dtype: DType): DType => (dtype === 'bool' ? 'int8' : dtype);
const isInfinite = (x: number): boolean => Math.abs(x) === Infinity;
const inexact = (real: (x: number) => number): UnaryOperation => ({ result: 'inexact', real });

function roundHalfToEven(x: number): number {
  return Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x);
}

export const UNARY = {
  abs: { result: 'real', real: Math.abs, wide: (x) => (x < 0n ? -x : x), complex: Math.hypot },
  negative: { real: (x) => -x, wide: (x) => -x, complex: true, rejects: isBool },
  invert: { real: (x) => ~x, bool: (x) => 1 - x, wide: (x) => ~x, rejects: isInexact },
  sign: { real: (x) => Math.sign(x) + 0, wide: (x) => BigInt(Math.sign(Number(x))), rejects: isBool },
  floor: { real: Math.floor },
  ceil: { real: Math.ceil },
  trunc: { real: Math.trunc },
  rint: inexact(roundHalfToEven),
  sqrt: inexact(Math.sqrt),
  exp: inexact(Math.exp),
  expm1: inexact(Math.expm1),
  log: inexact(Math.log),
  log2: inexact(Math.log2),
  log10: inexact(Math.log10),
  log1p: inexact(Math.log1p),
  sin: inexact(Math.sin),
  cos: inexact(Math.cos),
  tan: inexact(Math.tan),
  arcsin: inexact(Math.asin),
  arccos: inexact(Math.acos),
  arctan: inexact(Math.atan),
  sinh: inexact(Math.sinh),
  cosh: inexact(Math.cosh),
  tanh: inexact(Math.tanh),
  real: { result: 'real', real: (x) => x, complex: (re) => re },
  imag: { result: 'real', real: () => 0, wide: () => 0n, complex: (_, im) => im },
  isnan: {
    result: 'bool',
    real: (x) => Number(Number.isNaN(x)),
    complex: (re, im) => Number(Number.isNaN(re) || Number.isNaN(im)),
  },
  isinf: {
    result: 'bool',
    real: (x) => Number(isInfinite(x)),
    complex: (re, im) => Number(isInfinite(re) || isInfinite(im)),
  },
  isfinite: {
    result: 'bool',
    real: (x) => Number(Number.isFinite(x)),
    complex: (re, im) => Number(Number.isFinite(re) && Number.isFinite(im)),
  },
  isposinf: { result: 'bool', real: (x) => Number(x === Infinity) },
  isneginf: { result: 'bool', real: (x) => Number(x === -Infinity) },
} satisfies Record<string, UnaryOperation>;

/** Python's remainder, which takes the sign of the divisor. */
function remainder(a: number, b: number): number {
  const rest = a % b;
  if (rest === 0) return b < 0 ? -0 : 0;
  return rest < 0 !== b < 0 ? rest + b : rest;
}

function floorDivide(a: number, b: number): number {
  if (b === 0) return a / b;
  const rest = a % b;
  const quotient = Math.round((a - rest) / b) - Number(rest !== 0 && rest < 0 !== b < 0);
  return quotient === 0 ? 0 * Math.sign(a / b) : quotient;
}

const wideRemainder = (a: bigint, b: bigint): bigint => (b === 0n ? 0n : ((a % b) + b) % b);

function widePower(base: bigint, exponent: bigint): bigint {
  if (exponent < 0n) throw new UserError('An integer tensor cannot be raised to a negative power.');
  let result = 1n;
  for (; exponent > 0n; exponent >>= 1n, base = BigInt.asUintN(64, base * base)) {
    if (exponent & 1n) result = BigInt.asUintN(64, result * base);
  }
  return result;
}

/** Smith's method, which does not overflow where the quotient itself is in range. */
function complexDivide(a: number, b: number, c: number, d: number): [number, number] {
  if (c === 0 && d === 0) return [a / 0, b / 0];
  if (Math.abs(c) < Math.abs(d)) return complexDivide(b, -a, d, -c);
  const ratio = d / c;
  return [(a + b * ratio) / (c + d * ratio), (b - a * ratio) / (c + d * ratio)];
}

export const BINARY = {
  add: { real: (a, b) => a + b, wide: (a, b) => a + b, complex: (a, b, c, d) => [a + c, b + d] },
  subtract: { real: (a, b) => a - b, wide: (a, b) => a - b, complex: (a, b, c, d) => [a - c, b - d], rejects: isBool },
  multiply: {
    real: (a, b) => a * b,
    integer: Math.imul,
    wide: (a, b) => a * b,
    complex: (a, b, c, d) => [a * c - b * d, a * d + b * c],
  },
  divide: {
    computesIn: (common) => (isInexact(common) ? common : 'float64'),
    real: (a, b) => a / b,
    complex: complexDivide,
  },
  floor_divide: {
    computesIn: boolAsInt8,
    real: floorDivide,
    wide: (a, b) => (b === 0n ? 0n : (a - wideRemainder(a, b)) / b),
  },
  mod: { computesIn: boolAsInt8, real: remainder, wide: wideRemainder },
  power: {
    computesIn: boolAsInt8,
    // JavaScript alone makes NaN of 1 ** NaN and of 1 ** Infinity.
    real: (a, b) => (b === 2 ? a * a : a === 1 || (a === -1 && isInfinite(b)) ? 1 : a ** b),
    integer: (a, b) => Number(BigInt.asUintN(32, widePower(BigInt(a), BigInt(b)))),
    wide: widePower,
  },
  maximum: { real: Math.max, wide: (a, b) => (a > b ? a : b) },
  minimum: { real: Math.min, wide: (a, b) => (a < b ? a : b) },
  bitwise_and: { real: (a, b) => a & b, wide: (a, b) => a & b, rejects: isInexact },
  bitwise_or: { real: (a, b) => a | b, wide: (a, b) => a | b, rejects: isInexact },
  bitwise_xor: { real: (a, b) => a ^ b, wide: (a, b) => a ^ b, rejects: isInexact },
} satisfies Record<string, BinaryOperation>;

type Ordered = number | string;

export const COMPARISONS = {
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '==': (a, b) => a === b,
  '!=': (a, b) => a !== b,
} satisfies Record<string, (a: Ordered, b: Ordered) => boolean>;

export type UnaryName = keyof typeof UNARY;
export type BinaryName = keyof typeof BINARY;
export type ComparisonName = keyof typeof COMPARISONS;
