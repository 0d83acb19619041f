/** Where each element comes from, for the operators that only move elements and whose moves the graph gives. */
import type { GraphNode } from '../../../run/graph';
import { resolveSlice } from '../../../tensor/arrays/indexing';
import { type Axis, axesOf, sourcePositions } from '../../../tensor/arrays/views';
import { readElements } from '../../../tensor/elements';
import { elementCount, sameShape, type Shape } from '../../../tensor/types';
import { broadcastIndex, lookupOf } from '../values/elements';
import { isDense } from '../values/health';
import type { Operand } from '../values/operands';
import type { Survey } from '../values/survey';

const MOST_AXES = 64;

/** For an element of the result and its value: the operand's position, and the element's index there if it is known. */
export type Route = (index: number, value: number) => readonly [position: number, index?: number];

/** The route of a result whose axes each move evenly through the first operand, from its element `base` on. */
const evenRoute =
  (axes: readonly Axis[], base = 0): Route =>
  (index) => [0, sourcePositions(axes, base, { start: index, length: 1 })[0]];

function sliceRoute(survey: Survey, node: GraphNode, from: Shape, to: Shape): Route | undefined {
  const slices = survey.program.run.dialect.selection(node, from.length, (i) => node.operands[i]?.node.literal);
  if (!slices) return undefined;
  let base = 0;
  const axes = axesOf(from).map(({ size: length, stride }, axis): Axis => {
    const { first, step, size } = resolveSlice({ kind: 'slice', ...slices[axis] }, length);
    base += first * stride;
    return { size, stride: step * stride };
  });
  return elementCount(axes.map(({ size }) => size)) === elementCount(to) ? evenRoute(axes, base) : undefined;
}

/** The few whole numbers of a setting, whether the graph holds them or a tensor does. */
function settingOf(operand: Operand | undefined): number[] {
  const literal = operand?.sources[0]?.node.literal;
  if (literal !== undefined) return [literal].flat().map(Number);
  const reading = operand?.read();
  return reading && isDense(reading) ? [...readElements(reading, 0, MOST_AXES)] : [];
}

function transposeRoute(from: Shape, order: readonly number[], to: Shape): Route | undefined {
  const axes = order.flatMap((axis) => axesOf(from).at(axis) ?? []);
  const fits =
    axes.length === from.length &&
    sameShape(
      axes.map(({ size }) => size),
      to,
    );
  return fits ? evenRoute(axes) : undefined;
}

/** A gather with batch dimensions has a result of another shape, and so no route. */
function gatherRoute(
  [, indices, along]: readonly Operand[],
  [from = [], picked = []]: readonly Shape[],
  to: Shape,
): Route | undefined {
  const [axis] = settingOf(along).map((given) => (given < 0 ? given + from.length : given));
  const pick = indices && lookupOf(indices, picked);
  if (axis === undefined || !pick || !sameShape(from.toSpliced(axis, 1, ...picked), to)) return undefined;
  const [size, count, inner] = [from[axis] ?? 0, elementCount(picked), elementCount(from.slice(axis + 1))];
  return (index) => {
    const row = Math.floor(index / inner);
    const chosen = (pick(row % count) + size) % size;
    return [0, (Math.floor(row / count) * size + chosen) * inner + (index % inner)];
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
  if (formula === 'transpose') return transposeRoute(from, settingOf(operands[1]), to);
  if (formula === 'gather') return gatherRoute(operands, shapes, to);
  if (formula === 'concat') return concatRoute(shapes, to);
  if (formula === 'scatter') return sameShape(from, to) ? scatterRoute(first, order?.[1] ?? 1, to) : undefined;
  return sliceRoute(survey, node, from, to);
}
