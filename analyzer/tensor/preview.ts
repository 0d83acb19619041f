import { fromTensor } from './arrays/array';
import { axesOf } from './arrays/views';
import { formatBlock } from './format';
import { onlyStatistics } from './summary';
import { elementCount, type Shape, type Tensor } from './types';

/** A tensor of up to so many elements is printed without gaps. */
export const MOST_WHOLE = 100;
const MAX_SHOWN = 216;
const LINE_WIDTH = 80;
const GAP = -1;

/** The indices shown along each axis, with GAP for those left out. Outer axes give way first. */
function shownIndices(shape: Shape): number[][] {
  const whole = elementCount(shape) <= MOST_WHOLE;
  let budget = MAX_SHOWN;
  const shown = shape.toReversed().map((size) => {
    const count = whole ? size : Math.min(size, 6, budget);
    budget = Math.floor(budget / count);
    const head = Math.ceil(count / 2);
    const indices = Array.from({ length: count }, (_, i) => (i < head ? i : size - count + i));
    return count < size ? indices.toSpliced(head, 0, GAP) : indices;
  });
  return shown.reverse();
}

/** The elements laid out as NumPy prints them, with `...` for the middle of a large tensor. */
export function preview(tensor: Tensor): string {
  if (tensor.kind === 'summary') return onlyStatistics(tensor).message;
  if (elementCount(tensor.shape) === 0) return '[]';
  const shown = shownIndices(tensor.shape);
  const positions = axesOf(tensor.shape).reduce(
    (bases, { stride }, axis) =>
      bases.flatMap((base) => shown[axis]!.filter((index) => index !== GAP).map((index) => base + index * stride)),
    [0],
  );
  const texts = formatBlock(fromTensor(tensor).take(Float64Array.from(positions)), tensor.dtype);
  const width = Math.max(...texts.map((text) => text.length));

  const layOut = (axis: number): string => {
    if (axis === shown.length) return texts.shift()!.padStart(width);
    const parts = shown[axis]!.map((index) => (index === GAP ? '...' : layOut(axis + 1)));
    const indent = ' '.repeat(axis + 1);
    if (axis < shown.length - 1) return `[${parts.join('\n'.repeat(Math.min(2, shown.length - axis - 1)) + indent)}]`;
    const perLine = Math.max(7, Math.floor((LINE_WIDTH - indent.length) / (width + 1)));
    return `[${parts.map((part, i) => (i === 0 ? '' : i % perLine === 0 ? `\n${indent}` : ' ') + part).join('')}]`;
  };
  return layOut(0);
}
