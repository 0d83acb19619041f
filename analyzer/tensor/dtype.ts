/** NumPy's rules for element types, extended to bfloat16. */
import { BYTES_PER_ELEMENT, type DType } from './types';

export const DTYPES = Object.keys(BYTES_PER_ELEMENT) as readonly DType[];

export const isDType = (name: string): name is DType => Object.hasOwn(BYTES_PER_ELEMENT, name);
export const isComplex = (dtype: DType): boolean => dtype.startsWith('complex');
export const isFloat = (dtype: DType): boolean => dtype.includes('float');
export const isInteger = (dtype: DType): boolean => dtype.includes('int');
export const isUnsigned = (dtype: DType): boolean => dtype.startsWith('uint');
export const isInexact = (dtype: DType): boolean => isFloat(dtype) || isComplex(dtype);
/** Whether elements need a bigint to be held exactly. */
export const isWide = (dtype: DType): boolean => dtype === 'int64' || dtype === 'uint64';

/** The type of a complex type's two parts. Any other type is its own. */
export const partType = (dtype: DType): DType =>
  dtype === 'complex64' ? 'float32' : dtype === 'complex128' ? 'float64' : dtype;

/** Whether NumPy calls the cast safe. As there, 64-bit integers count as fitting float64. */
function fits(from: DType, to: DType): boolean {
  if (from === to || from === 'bool') return true;
  if (isComplex(to)) return fits(partType(from), partType(to));
  const wider = BYTES_PER_ELEMENT[to] > BYTES_PER_ELEMENT[from];
  if (isFloat(to)) return !isComplex(from) && (wider || to === 'float64');
  return isInteger(from) && wider && (isUnsigned(from) || !isUnsigned(to));
}

const NARROWEST_FIRST = [
  ...DTYPES.filter((dtype) => !isInexact(dtype)).sort((a, b) => BYTES_PER_ELEMENT[a] - BYTES_PER_ELEMENT[b]),
  ...DTYPES.filter(isInexact),
];

/** The narrowest type that holds both. */
export const promote = (a: DType, b: DType): DType =>
  NARROWEST_FIRST.find((dtype) => fits(a, dtype) && fits(b, dtype)) ?? 'complex128';

/** The type in which `sqrt` and its like compute. */
export const inexactType = (dtype: DType): DType => (isInexact(dtype) ? dtype : promote(dtype, 'float16'));

const double = new Float64Array(1);
const doubleWords = new Uint32Array(double.buffer);

/** Makes a function that rounds to the nearest value of a narrow float format, ties to even. */
function rounder(fractionBits: number, minExponent: number, largest: number): (value: number) => number {
  return (value) => {
    const size = Math.abs(value);
    if (size > 2 * largest) return value * Infinity;
    if (!(size > 0)) return value;
    double[0] = size;
    const exponent = Math.max(doubleWords[1]! >>> 20, minExponent + 1023);
    // Adding a power of two whose last place is the format's last place makes the hardware do the rounding.
    doubleWords[0] = 0;
    doubleWords[1] = (exponent + 52 - fractionBits) << 20;
    const rounded = size + double[0] - double[0];
    return Math.sign(value) * (rounded > largest ? Infinity : rounded);
  };
}

const LARGEST: Partial<Record<DType, number>> = {
  float16: 65504,
  bfloat16: 2 ** 128 - 2 ** 120,
  float32: 2 ** 128 - 2 ** 104,
};

/** Of a float type. */
export const largestFinite = (dtype: DType): number => LARGEST[dtype] ?? Number.MAX_VALUE;

const ROUNDERS: Partial<Record<DType, (value: number) => number>> = {
  float16: rounder(10, -14, largestFinite('float16')),
  bfloat16: rounder(7, -126, largestFinite('bfloat16')),
  float32: Math.fround,
};

/** The function that rounds a number to a float type, or to the parts of a complex type. */
export const roundingTo = (dtype: DType): ((value: number) => number) => ROUNDERS[partType(dtype)] ?? Number;
