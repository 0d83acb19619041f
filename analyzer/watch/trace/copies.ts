/** Where each element comes from, for the operators that only move elements and whose moves the graph gives. */
import type { GraphNode } from '../../run/graph';
import { resolveSlice } from '../../tensor/arrays/indexing';
import { elementCount, sameShape, type Shape } from '../../tensor/types';
import { broadcastIndex, lookupOf } from './elements';
import type { Operand } from './operands';
import type { Survey } from './survey';

/** For an element of the result and its value: the operand's position, and the element's index there if it is known. */
export type Route = (index: number, value: number) => readonly [position: number, index?: number];

function sliceRoute(survey: Survey, node: GraphNode, from: Shape, to: Shape): Route | undefined {
  const slices = survey.program.run.dialect.selection(node, from.length, (i) => node.operands[i]?.node.literal);
  if (!slices) return undefined;
  const axes = from.map((length, axis) => ({
    ...resolveSlice({ kind: 'slice', ...slices[axis] }, length),
    stride: elementCount(from.slice(axis + 1)),
  }));
  if (elementCount(axes.map(({ size }) => size)) !== elementCount(to)) return undefined;
  axes.reverse();
  return (index) => {
    let [source, rest] = [0, index];
    for (const { first, step, size, stride } of axes) {
      source += (first + (rest % size) * step) * stride;
      rest = Math.floor(rest / size);
    }
    return [0, source];
  };
}

function concatRoute(parts: readonly Shape[], to: Shape): Route | undefined {
  const axis = to.findIndex((size, i) => size !== parts[0]?.[i]);
  const blockOf = (shape: Shape): number => elementCount(shape.slice(axis));
  const blocks = parts.filter(({ length }) => length === to.length).map(blockOf);
  const whole = blockOf(to);
  if (axis < 0 || blocks.reduce((sum, block) => sum + block, 0) !== whole) return undefined;
  return (index) => {
    let [position, offset] = [0, index % whole];
    while (offset >= blocks[position]!) offset -= blocks[position++]!;
    return [position, Math.floor(index / whole) * blocks[position]! + offset];
  };
}

/** An element that still has its old value was not written. */
function scatterRoute(target: Operand, updates: number, to: Shape): Route | undefined {
  const before = lookupOf(target, to);
  return before && ((index, value) => (Object.is(before(index), value) ? [0, index] : [updates]));
}

export function routeOf(survey: Survey, node: GraphNode, operands: readonly Operand[], to: Shape): Route | undefined {
  const shapes = operands.map((operand) => operand.read()).map((reading) => ('shape' in reading ? reading.shape : []));
  const [[first], [from = []]] = [operands, shapes];
  const { formula, operands: order } = survey.arithmetic(node);
  if (!first) return undefined;
  if (node.kind === 'view') return elementCount(from) === elementCount(to) ? (index) => [0, index] : undefined;
  if (formula === 'assign') {
    const position = order?.[0] ?? 0;
    const place = broadcastIndex(shapes[position] ?? [], to);
    return (index) => [position, place?.(index)];
  }
  if (formula === 'concat') return concatRoute(shapes, to);
  if (formula === 'scatter') return sameShape(from, to) ? scatterRoute(first, order?.[1] ?? 1, to) : undefined;
  return sliceRoute(survey, node, from, to);
}
