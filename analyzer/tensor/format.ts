/** Numbers and shapes as Python prints them. */
import type { Block } from './blocks';
import { isComplex, isInexact, roundingTo } from './dtype';
import type { DType, Shape } from './types';

export const formatShape = (shape: Shape): string => (shape.length === 1 ? `(${shape[0]},)` : `(${shape.join(', ')})`);

/** The number with the fewest digits that `dtype` rounds back to `size`. */
function shortest(size: number, dtype: DType): number {
  const round = roundingTo(dtype);
  if (round(size) !== size) return dtype === 'float32' ? size : shortest(size, 'float32');
  if (round === Number) return size;
  for (let digits = 1; ; digits++) {
    const [mantissa, exponent] = size.toExponential(digits - 1).split('e');
    const scaled = (step: number) =>
      Number(`${Number(mantissa!.replace('.', '')) + step}e${Number(exponent) - digits + 1}`);
    // A tie goes to the even digit. Above a power of two the gap is wider, so the next number up may fit too.
    const tieBelow = Number(mantissa!.at(-1)) % 2 === 1 && scaled(-0.5) === size;
    const found = (tieBelow ? [-1, 0] : [0, 1]).map(scaled).find((candidate) => round(candidate) === size);
    if (found !== undefined) return found;
  }
}

/** Python's `repr`: `True`, `3`, `2.0`, `1e-09`, `nan`, with the fewest digits that identify the value in `dtype`. */
export function formatNumber(value: number | bigint, dtype: DType = 'float64'): string {
  if (dtype === 'bool') return value ? 'True' : 'False';
  if (typeof value === 'bigint') return String(value);
  if (Number.isNaN(value)) return 'nan';
  if (!isInexact(dtype) && Number.isInteger(value)) return String(BigInt(value));
  const sign = value < 0 || Object.is(value, -0) ? '-' : '';
  if (!Number.isFinite(value)) return `${sign}inf`;
  const size = shortest(Math.abs(value), dtype);
  if (size !== 0 && (size < 1e-4 || size >= 1e16)) return sign + size.toExponential().replace(/(?<=e[+-])\d$/, '0$&');
  return `${sign}${size}${Number.isInteger(size) ? '.0' : ''}`;
}

export function formatBlock(block: Block, dtype: DType): string[] {
  const texts = Array.from<number | bigint, string>(block, (value) => formatNumber(value, dtype));
  if (!isComplex(dtype)) return texts;
  return Array.from({ length: texts.length / 2 }, (_, i) => {
    const [real, imaginary] = texts.slice(2 * i, 2 * i + 2).map((text) => text.replace(/\.0$/, ''));
    return `(${real}${imaginary!.startsWith('-') ? '' : '+'}${imaginary}j)`;
  });
}
