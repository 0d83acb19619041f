/** A split into parts of unequal sizes is compiled to slices, so it is followed as the subscripts that it stands for. */
import type { OperatorRule } from '../../../run/dialect';
import type { Shape } from '../../../tensor/types';
import type { Abstract, Operation } from '../../interpret/model';
import { constant, leaves, NONE, numberOf, sequence } from '../../interpret/values';

const MOST_PARTS = 256;

const slice = (start?: number, stop?: number): Abstract => ({
  kind: 'slice',
  bounds: [start, stop, undefined].map((bound) => (bound === undefined ? NONE : constant(bound))),
});

/** Where one part ends and the next begins. */
function cuts(given: Abstract, by: OperatorRule['splitsBy'], length: number): number[] | undefined {
  const numbers = leaves(given).map((leaf) => numberOf(leaf) ?? NaN);
  if (!numbers.every((number) => number > 0)) return undefined;
  if (given.kind === 'sequence') {
    let sum = 0;
    return given.open ? undefined : by === 'positions' ? numbers : numbers.slice(0, -1).map((size) => (sum += size));
  }
  const [number = NaN] = numbers;
  if (by === 'positions' && length % number !== 0) return undefined;
  const size = by === 'sizes' ? number : Math.ceil(length / number);
  const count = Math.ceil(length / size);
  return count > 0 && count <= MOST_PARTS ? Array.from({ length: count - 1 }, (_, i) => (i + 1) * size) : undefined;
}

/** Absent unless the source gives the sizes and the axis. */
export function subscriptsOfSplit(
  { args, keywords, object }: Operation,
  { splitsBy }: OperatorRule,
  shape: Shape | undefined,
): Abstract[] | undefined {
  const axisNames = ['axis', 'dim'];
  const parts = args[1] ?? [...keywords].find(([name]) => !axisNames.includes(name))?.[1];
  const axis = numberOf(axisNames.map((name) => keywords.get(name)).find(Boolean) ?? args[2] ?? constant(0));
  if (!splitsBy || object || !shape || !parts || axis === undefined) return undefined;
  const inner = cuts(parts, splitsBy, shape.at(axis) ?? 0);
  const before = shape.slice(0, axis).map(() => slice());
  return inner && [0, ...inner].map((start, i) => sequence('tuple', [...before, slice(start, inner[i])]));
}
