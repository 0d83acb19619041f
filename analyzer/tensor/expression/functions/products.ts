/** Matrix products. */
import { UserError } from '../../../common/errors';
import type { LazyArray } from '../../arrays/array';
import { contract, type Contraction, matmulOf, parseSubscripts, tensordotOf } from '../../arrays/products';
import { flatten, normalizeAxes } from '../../arrays/views';
import { itemsOf, type Operand, toArray, toInteger, toIntegers, toText } from '../operands';
import { type Builtins, type Call, define, eachOf } from './builtin';

/** Sums over the last axis of `x`, and the one of `y` that lies `fromEnd` before its last if it has so many. */
function overLast(call: Call, fromEnd: number): Contraction {
  const [x, y] = [call.x, call.array('y')];
  const pair = [x.shape.length - 1, Math.max(0, y.shape.length - 1 - fromEnd)] as const;
  return tensordotOf(x, y, x.shape.length > 0 && y.shape.length > 0 ? [pair] : []);
}

function pairsOf(axes: Operand | undefined, x: LazyArray, y: LazyArray): (readonly [number, number])[] {
  const count = axes?.kind === 'sequence' ? 0 : axes ? toInteger(axes) : 2;
  if (count > x.shape.length) throw new UserError(`A tensor of ${x.shape.length} dimensions has no ${count} axes.`);
  const leading = Array.from({ length: count }, (_, i) => i);
  const sides = axes?.kind === 'sequence' ? itemsOf(axes).map(toIntegers) : [leading.map((i) => i - count), leading];
  if (sides.length !== 2 || sides[0]!.length !== sides[1]!.length) {
    throw new UserError('axes must be a number, or two lists of the same length.');
  }
  const right = normalizeAxes(sides[1]!, y.shape.length);
  return normalizeAxes(sides[0]!, x.shape.length).map((axis, i) => [axis, right[i]!]);
}

/** Each product's parameters, and what it multiplies and sums. */
export const CONTRACTIONS: Readonly<Record<string, readonly [string, (call: Call) => Contraction]>> = {
  matmul: ['x y', (call) => matmulOf(call.x, call.array('y'))],
  dot: ['x y', (call) => overLast(call, 1)],
  inner: ['x y', (call) => overLast(call, 0)],
  outer: ['x y', (call) => tensordotOf(flatten(call.x), flatten(call.array('y')), [])],
  tensordot: [
    'x y axes?',
    (call) => {
      const [x, y] = [call.x, call.array('y')];
      return tensordotOf(x, y, pairsOf(call.has('axes') ? call.operand('axes') : undefined, x, y));
    },
  ],
  einsum: [
    'subscripts ...operands optimize?',
    (call) => parseSubscripts(toText(call.operand('subscripts')), call.rest.map(toArray)),
  ],
};

export const PRODUCTS: Builtins = eachOf(CONTRACTIONS, (name) => {
  const [parameters, contraction] = CONTRACTIONS[name]!;
  return define(parameters, (call) => contract(contraction(call), call.signal));
});
