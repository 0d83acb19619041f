/** What a subscript takes from each axis, by NumPy's rules. */
import type { AxisSlice } from '../../../run/dialect';
import { resolveSlice } from '../../../tensor/arrays/indexing';
import type { Shape } from '../../../tensor/types';
import type { Abstract } from '../../interpret/model';
import { isNone, numberOf } from '../../interpret/values';

/** The positions taken from one axis. */
export interface AxisRange {
  readonly start: number;
  readonly count: number;
  readonly step: number;
}

export function resolveRange(slice: AxisSlice, length: number): AxisRange {
  const { first, size, step } = resolveSlice({ kind: 'slice', ...slice }, length);
  return { start: first, count: size, step };
}

export function rangeOf(bounds: readonly Abstract[], size: number): AxisRange | undefined {
  const [start, stop, step] = bounds.map((bound) => (isNone(bound) ? undefined : (numberOf(bound) ?? NaN)));
  return [start, stop, step].includes(NaN) || step === 0 ? undefined : resolveRange({ start, stop, step }, size);
}

export interface Selection {
  readonly ranges: readonly AxisRange[];
  readonly shape: Shape;
}

export const subscriptParts = (index: Abstract): readonly Abstract[] =>
  index.kind === 'sequence' && index.type === 'tuple' ? index.items : [index];

/** Absent unless the index is made of known integers, slices, None and an ellipsis. */
export function select(shape: Shape, index: Abstract): Selection | undefined {
  const parts = subscriptParts(index);
  const spare = shape.length - parts.filter((part) => !isNone(part) && part.kind !== 'ellipsis').length;
  const ranges: AxisRange[] = [];
  const result: number[] = [];
  const keep = (count: number): void => {
    for (const size of shape.slice(ranges.length, ranges.length + count)) {
      ranges.push({ start: 0, count: size, step: 1 });
      result.push(size);
    }
  };
  for (const part of parts) {
    const size = shape[ranges.length] ?? 0;
    const range = part.kind === 'slice' ? rangeOf(part.bounds, size) : undefined;
    if (part.kind === 'ellipsis') keep(spare);
    else if (isNone(part)) result.push(1);
    else if (range) {
      ranges.push(range);
      result.push(range.count);
    } else if (part.kind === 'constant' && typeof part.value === 'number') {
      ranges.push({ start: part.value < 0 ? part.value + size : part.value, count: 1, step: 1 });
    } else return undefined;
  }
  keep(shape.length);
  return spare < 0 ? undefined : { ranges, shape: result };
}

/** The ranges of the axes that have more than one position. Views add and drop the others freely. */
export const rangesText = (ranges: readonly AxisRange[], shape: Shape): string =>
  ranges
    .flatMap(({ start, count, step }, axis) => (shape[axis] === 1 ? [] : [`${start}+${count}*${count > 1 ? step : 1}`]))
    .join();
