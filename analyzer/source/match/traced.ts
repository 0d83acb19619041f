/** A tensor of the Python program, and the graph values that it may stand for. */
import type { DType, Shape } from '../../tensor/types';
import { sameShape } from '../../tensor/types';
import type { Operation } from '../interpret/frame';
import type { Op, Wire } from './flow';

/** The elements of `wire`, in the shape that Python saw if that is known. */
export interface Held {
  readonly wire: Wire;
  readonly shape?: Shape;
}

/** How an option uses one argument. */
export interface Use {
  /** The argument's options that fit. Absent when the argument was open. */
  readonly fitting?: ReadonlySet<Option>;
  /** The operand that stands for it. */
  readonly operand?: Wire;
  /** The operand has exactly the shape that Python saw. */
  readonly exact?: boolean;
}

/** One way in which an expression can correspond to the graph. */
export interface Option {
  readonly held: Held;
  /** The operators that compute it, the last of them last. None when it only passes a value on. */
  readonly ops: readonly Op[];
  readonly uses: ReadonlyMap<Traced, Use>;
  /** Zero when stacks and names all agree with it. Costs only ever choose among options that the data flow allows. */
  readonly cost: number;
  /** It stands by itself. Any other option is shown only when a later operator confirms that it reads this value. */
  readonly sure: boolean;
  /** Its constants were compared with the source, so it cannot be a sibling's. */
  readonly verified?: boolean;
  /** Its operators carry this very expression's position. */
  readonly onSite?: boolean;
  /** The call has other results too, and may return them all. */
  readonly isOneOf?: boolean;
  /** The compiler merged the expression into its neighbour, whose value `held` is. */
  readonly merged?: 'into-next' | 'into-argument';
  /** It lasts only as long as this option of an argument does, though it says nothing for that one. */
  readonly restsOn?: readonly [Traced, Option];
}

/**
 * What a value may be besides its options.
 * - `constant`: anything that does not depend on the graph's inputs.
 * - `gradient`: a result of the backward pass. `weight`: any weight.
 * - `lost`: anything, as long as the operator that reads it carries the reader's own position.
 */
export type Openness = 'constant' | 'gradient' | 'weight' | 'lost';

export interface Traced {
  readonly kind: 'traced';
  options: Option[];
  readonly open?: Openness;
  readonly args: readonly Traced[];
  readonly operation?: Operation;
  /** The variables that have held it. */
  readonly names: Set<string>;
  /** It may be a Python number, or None. */
  readonly mayBeConstant?: boolean;
  /** Its shape and type, where the source alone gives them. */
  readonly shape?: Shape;
  readonly dtype?: DType;
  /** The value of all its elements, where the source gives it. */
  readonly fill?: number;
  /** The values that it may hold if it turns out to be a tuple. */
  readonly parts?: () => Option[];
  /** Its option was found from a later use, and is dropped if an operator that should read it does not. */
  readonly isPresumed?: boolean;
  /** Why it is not in the dump, if it comes to that. */
  reason: string;
  /** Its operation must have left nodes, and found none. */
  readonly hasFailed?: boolean;
  /** It is known to have no value of its own in the dump, whatever its options. */
  refused?: boolean;
}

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
