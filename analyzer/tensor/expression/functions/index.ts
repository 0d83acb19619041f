/** The names that the language itself defines. Every function is also a method of its first argument. */
import type { LazyArray } from '../../arrays/array';
import { unary } from '../../arrays/elementwise';
import { transpose } from '../../arrays/views';
import { DTYPES } from '../../dtype';
import { elementCount } from '../../types';
import type { Value } from '../../value';
import { constant, labelled, type Operand, sequenceOf } from '../operands';
import type { Builtin, Builtins } from './builtin';
import { MAKING } from './making';
import { MATHEMATICS } from './mathematics';
import { PRODUCTS } from './products';
import { PYTHON } from './python';
import { SHAPING } from './shaping';
import { STATISTICS } from './statistics';

/** Functions that are read as attributes, as in `x.shape`. */
export const ATTRIBUTES = new Map<string, (x: LazyArray) => Operand>([
  [
    'shape',
    (x) =>
      sequenceOf(
        'tuple',
        x.shape.map((size) => constant(size)),
      ),
  ],
  ['dtype', (x) => labelled(x.dtype)],
  ['ndim', (x) => constant(x.shape.length)],
  ['size', (x) => constant(elementCount(x.shape))],
  ['T', (x) => transpose(x)],
  ['real', (x) => unary('real', x)],
  ['imag', (x) => unary('imag', x)],
]);

/** Second names of functions, in NumPy or in the frameworks. */
export const ALIASES = new Map([
  ['absolute', 'abs'],
  ['amax', 'max'],
  ['amin', 'min'],
  ['around', 'round'],
  ['asarray', 'array'],
  ['asnumpy', 'copy'],
  ['clamp', 'clip'],
  ['concat', 'concatenate'],
  ['numpy', 'copy'],
  ['permute', 'transpose'],
  ['pow', 'power'],
  ['ravel', 'flatten'],
  ['unsqueeze', 'expand_dims'],
]);

const DEFINED: Builtins = { ...MATHEMATICS, ...STATISTICS, ...PRODUCTS, ...SHAPING, ...MAKING, ...PYTHON };

export const FUNCTIONS: ReadonlyMap<string, Builtin> = new Map([
  ...Object.entries(DEFINED),
  ...[...ALIASES].map(([alias, name]) => [alias, DEFINED[name]!] as const),
]);

/** Functions that ask a variable for a related value, with the hook that answers. */
export const RELATIVES = new Map<string, { hook: 'previous' | 'gradient' | 'baseline'; absence: string }>([
  ['prev', { hook: 'previous', absence: 'no earlier value is known for it' }],
  ['grad', { hook: 'gradient', absence: 'no gradient is known for it' }],
  ['base', { hook: 'baseline', absence: 'it has no counterpart without a "baseline" in the launch configuration' }],
]);

export const CONSTANTS = new Map<string, Value>([
  ['nan', constant(NaN, true)],
  ['inf', constant(Infinity, true)],
  ['pi', constant(Math.PI, true)],
  ['bool_', labelled('bool')],
  ['newaxis', constant(null)],
  ['float', labelled('float64')],
  ['int', labelled('int64')],
  ...DTYPES.map((dtype) => [dtype, labelled(dtype)] as const),
]);

/** Prefixes under which the functions and constants are also found. */
export const MODULES = new Set(['np', 'numpy', 'np.linalg', 'numpy.linalg']);
