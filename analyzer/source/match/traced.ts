/** A tensor of the Python program, and the graph values that it may stand for. */
import { type DType, sameShape, type Shape } from '../../tensor/types';
import type { Option, Traced } from '../interpret/model';
import type { Wire } from './flow';

export const traced = (fields: Partial<Traced> & Pick<Traced, 'reason'>): Traced => ({
  kind: 'traced',
  options: [],
  args: [],
  names: new Set(),
  ...fields,
});

/** An option that hands on another's elements. */
export const passing = (from: Traced, option: Option, shape = option.held.shape): Option => ({
  held: { wire: option.held.wire, shape },
  ops: [],
  uses: new Map([[from, { fitting: new Set([option]) }]]),
  cost: 0,
  sure: option.sure,
  merged: option.merged === 'into-next' ? option.merged : undefined,
});

/** An option that depends on nothing. */
export const standing = (wire: Wire, sure: boolean, cost = 0): Option => ({
  held: { wire: wire.base, shape: wire.shape },
  ops: [],
  uses: new Map(),
  cost,
  sure,
});

/** The options to go by while later code has yet to choose among them. */
export function likeliest({ options }: Traced): Option[] {
  const sure = options.filter((option) => option.sure);
  const least = Math.min(...sure.map((option) => option.cost));
  return sure.filter((option) => option.cost === least);
}

export function shapeOf(value: Traced): Shape | undefined {
  const [first, ...rest] = likeliest(value).map((option) => option.held.shape);
  return value.shape ?? (first && rest.every((shape) => shape && sameShape(shape, first)) ? first : undefined);
}

export function dtypeOf(value: Traced): DType | undefined {
  const dtypes = new Set(likeliest(value).map((option) => option.held.wire.dtype));
  return value.dtype ?? (dtypes.size === 1 ? [...dtypes][0] : undefined);
}
