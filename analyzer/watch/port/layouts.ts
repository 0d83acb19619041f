/** How a reference's tensor must be rearranged to lie as the port's does. */
import { type Graph, type GraphNode, type Port, typeOf } from '../../run/graph';
import { elementCount, type Reading, sameShape, type Shape } from '../../tensor/types';
import { isPassing, isRandom, isTranspose, readersOf } from './operators';
import type { Weight } from './units';

/** Take the elements in `shape`, put the axes in the order `axes`, and read them off in C order. */
export interface Layout {
  readonly shape: Shape;
  readonly axes?: readonly number[];
}

const squeezed = (shape: Shape): Shape => shape.filter((size) => size !== 1);

export const isSameButForOnes = (a: Shape, b: Shape): boolean => sameShape(squeezed(a), squeezed(b));

/** Only a tensor that lies plainly in a file can be read in another order. */
export function arranged(reading: Reading, { shape, axes }: Layout, as: Shape): Reading {
  if (reading.kind === 'missing' || !axes) return reading.kind === 'missing' ? reading : { ...reading, shape: as };
  if (reading.kind === 'summary') return { ...reading, shape: as };
  if (reading.kind !== 'stored' || reading.tiling)
    return { kind: 'missing', reason: 'it cannot be read in another layout' };
  const tiled = axes.map((axis) => ({
    size: shape[axis]!,
    block: shape[axis]!,
    blockStride: 0,
    stride: elementCount(shape.slice(axis + 1)),
  }));
  return { ...reading, shape: as, tiling: { start: reading.offset, axes: tiled } };
}

const MOST_AXES = 5;

function orders(axes: readonly number[]): number[][] {
  if (axes.length < 2) return [[...axes]];
  return axes.flatMap((first) => orders(axes.filter((axis) => axis !== first)).map((rest) => [first, ...rest]));
}

/** The layouts in which an activation of one shape may equal one of another, the plain one first. */
export function layoutsBetween(theirs: Shape, own: Shape): Layout[] {
  const shape = squeezed(theirs);
  const others = shape.length <= MOST_AXES ? orders([...shape.keys()]).slice(1) : [];
  const fitting = others.filter((axes) =>
    sameShape(
      axes.map((axis) => shape[axis]!),
      squeezed(own),
    ),
  );
  return [{ shape }, ...fitting.map((axes) => ({ shape, axes }))];
}

/** Whether a matrix has its outputs along its first axis, by the product that reads it. Undefined if none does. */
function hasOutputsFirst(weight: GraphNode): boolean | undefined {
  const follow = (node: GraphNode, isFlipped: boolean): (boolean | undefined)[] =>
    node.consumers.flatMap((user) => {
      if (user.pass !== 'forward') return [];
      if (isPassing(user)) return follow(user, isFlipped !== isTranspose(user));
      if (/^(dense|linear)/i.test(user.type)) return !isFlipped;
      if (!/matmul|^(add|b)?mm$/i.test(user.type) || user.operands[0]?.node === node) return [];
      const {
        transpose_b: flag = user.attributes.adj_y ?? (/^MatMul$/.test(user.type) && user.operands[3]?.node.literal),
      } = user.attributes;
      return isFlipped !== Boolean(flag);
    });
  return follow(weight, false)[0];
}

/** The images that a layer is given flat, unless something has put their axes in another order. */
function imagesBehind(graph: Graph, given: Port | undefined, isStrict: boolean): Shape | undefined {
  const port = graph.eager?.replaced.find(([, one]) => one.node === given?.node)?.[0] ?? given;
  const shape = port && typeOf(port).shape;
  if (!port || !shape || (isStrict && isTranspose(port.node))) return undefined;
  if (shape.length === 4) return shape;
  const goesOn = isPassing(port.node) || isRandom(port.node) || /^(mul|select|realdiv|relu)/i.test(port.node.type);
  const isAlike = (one: Port) => elementCount(typeOf(one).shape ?? []) === elementCount(shape);
  return goesOn
    ? port.node.operands
        .filter(isAlike)
        .map((one) => imagesBehind(graph, one, isStrict))
        .find(Boolean)
    : undefined;
}

/** Set where the reference flattens images with their channels last, and the port with them first. */
export function flattenedImages(theirs: Weight, own: Weight): Shape | undefined {
  const inputOf = ({ node }: Weight) => readersOf(node)[0]?.operands[0];
  const [last, first] = [
    imagesBehind(theirs.run.graph, inputOf(theirs), false),
    imagesBehind(own.run.graph, inputOf(own), true),
  ];
  const isMoved =
    last &&
    first &&
    sameShape(
      [3, 1, 2].map((axis) => last[axis]!),
      first.slice(1),
    );
  return isMoved && elementCount(last.slice(1)) === theirs.shape[0] ? last : undefined;
}

function kerasAxes({ node, shape }: Weight): number[] | undefined {
  const [reader] = readersOf(node);
  const { length } = shape;
  if (reader?.type === 'Einsum' && length === 3) {
    const [, input = '', kernel = ''] = /^(.*),(.*)->/.exec(String(reader.attributes.equation)) ?? [];
    return input.includes(kernel[1] ?? '') ? [2, 0, 1] : [1, 2, 0];
  }
  if (!/conv/i.test(reader?.type ?? '') || length < 3) return undefined;
  const space = [...shape.keys()].slice(0, -2);
  return /depthwise/i.test(reader!.type) ? [length - 2, length - 1, ...space] : [length - 1, length - 2, ...space];
}

/** Undefined if the two cannot be the same weight. Only TensorFlow keeps its channels last. */
export function weightLayout(theirs: Weight, own: Weight, isChannelsLast: boolean): Layout | undefined {
  const { shape } = theirs;
  if (elementCount(shape) !== elementCount(own.shape)) return undefined;
  if (theirs.role !== 'weight' || squeezed(own.shape).length < 2) return { shape };
  const [first, second] = [theirs, own].map(({ node }) => hasOutputsFirst(node));
  const isTransposed = shape.length === 2 && first !== undefined && second !== undefined && first !== second;
  const axes = isTransposed ? [1, 0] : isChannelsLast ? kerasAxes(theirs) : undefined;
  const moved = axes?.map((axis) => shape[axis]!) ?? shape;
  const merges = [
    [moved[0]! * moved[1]!, ...moved.slice(2)],
    [moved[0]!, elementCount(moved.slice(1))],
  ];
  if (![moved, ...(axes && shape.length > 2 ? merges : [])].some((one) => isSameButForOnes(one, own.shape)))
    return undefined;
  const images = isTransposed && isChannelsLast ? flattenedImages(theirs, own) : undefined;
  return images ? { shape: [...images.slice(1), shape[1]!], axes: [3, 2, 0, 1] } : { shape, axes };
}
