/** Ascend's layouts of an array in memory. Most cut one or two axes into blocks, and pad the last block. */
import { elementCount, sameShape, type Shape, type TiledAxis } from '../../../tensor/types';

/** The shape that an array takes on the device, and where each of its axes goes. */
interface Layout {
  readonly stored: Shape;
  readonly axes: readonly TiledAxis[];
}

/** `blocks` are the last two sizes of the stored shape. */
type Arrangement = (logical: Shape, blocks: readonly [number, number]) => Layout;

const HOST_FORMAT = /^(DefaultFormat|NCHW|NCDHW|ND|\d+(x\d+)*)$/;

export const isHostFormat = (format: string): boolean => HOST_FORMAT.test(format);

/**
 * `order` lists the stored axes. A number is a whole logical axis. A pair is a logical axis and a block size, and
 * stands first for the blocks and then for the places within one.
 */
function arrange(logical: Shape, order: readonly (number | readonly [number, number])[]): Layout {
  const axes = logical.map((size) => ({ size, block: 1, blockStride: 0, stride: 0 }));
  const parts = order.map((part, i) => {
    const [index, block] = typeof part === 'number' ? [part, 1] : part;
    const axis = Object.assign(axes[index]!, { block });
    const isInner = typeof part !== 'number' && order.indexOf(part) < i;
    return { axis, isInner, size: isInner ? block : Math.ceil(axis.size / block) };
  });
  const stored = parts.map(({ size }) => size);
  parts.forEach(
    ({ axis, isInner }, i) => (axis[isInner ? 'stride' : 'blockStride'] = elementCount(stored.slice(i + 1))),
  );
  return { stored, axes };
}

function weights(logical: Shape, [n0, c0]: readonly [number, number]): Layout {
  const [n, c] = [[0, n0] as const, [1, c0] as const];
  const { stored, axes } = arrange(logical, logical.length === 4 ? [c, 2, 3, n, n, c] : [2, c, 3, 4, n, n, c]);
  return { stored: [elementCount(stored.slice(0, -3)), ...stored.slice(-3)], axes };
}

const channels: Arrangement = (logical, [, c0]) => {
  const c = [1, c0] as const;
  return arrange(logical, logical.length === 4 ? [0, c, 2, 3, c] : [0, 2, c, 3, 4, c]);
};

const matrices: Arrangement = (logical, [m0, n0]) => {
  const [m, n] = [[logical.length - 2, m0] as const, [logical.length - 1, n0] as const];
  return arrange(logical, [...[...logical.keys()].slice(0, -2), n, m, m, n]);
};

const permuted =
  (...order: number[]): Arrangement =>
  (logical) =>
    arrange(logical, order);

/** The number of logical axes that each format has, where it is fixed. */
const FORMATS = new Map<string, readonly [Arrangement, number?]>([
  ['NC1HWC0', [channels, 4]],
  ['NDC1HWC0', [channels, 5]],
  ['FRACTAL_NZ', [matrices]],
  ['FRACTAL_Z', [weights, 4]],
  ['FracZ', [weights, 4]],
  ['FRACTAL_Z_3D', [weights, 5]],
  ['NHWC', [permuted(0, 2, 3, 1), 4]],
  ['HWCN', [permuted(2, 3, 1, 0), 4]],
  ['NDHWC', [permuted(0, 2, 3, 4, 1), 5]],
]);

/** Every way to bring a shape to `rank` axes by putting in axes of size 1. */
function widenings(shape: Shape, rank: number): Shape[] {
  if (shape.length >= rank) return shape.length === rank ? [shape] : [];
  const [first, ...rest] = shape;
  const keeping = first === undefined ? [] : widenings(rest, rank - 1).map((tail) => [first, ...tail]);
  return [...keeping, ...widenings(shape, rank - 1).map((tail) => [1, ...tail])];
}

/** The same for two descriptions of an axis that put its elements in the same places. */
const essence = ({ size, block, blockStride, stride }: TiledAxis): number[] =>
  size <= block || block === 1 || blockStride === block * stride
    ? [size, block === 1 ? blockStride : stride]
    : [size, block, blockStride, stride];

/** Where the elements of an array of the `logical` shape lie in one of the `stored` shape. Throws the cause if not known. */
export function axesOf(format: string, stored: Shape, logical: Shape): readonly TiledAxis[] {
  const [arrangement, rank] = FORMATS.get(format) ?? [];
  if (!arrangement) throw new Error(`it is in the device layout ${format}, which is not supported`);
  const blocks = [stored.at(-2) ?? 1, stored.at(-1) ?? 1] as const;
  const shapes = rank ? widenings(logical, rank) : [logical.length < 2 ? [1, elementCount(logical)] : logical];
  const layouts = shapes.map((shape) => arrangement(shape, blocks));
  // A model may itself keep its channels last, and the shape is then in that order already.
  if (!/C0|FRACTAL|FracZ/.test(format)) layouts.push(arrange(logical, [...logical.keys()]));
  const fitting = layouts
    .filter((layout) => sameShape(layout.stored, stored))
    .map(({ axes }) => axes.filter(({ size }) => size !== 1));
  const [only, other] = new Map(fitting.map((axes) => [JSON.stringify(axes.map(essence)), axes])).values();
  if (only && !other) return only;
  const verdict = only ? 'can hold in more than one way' : 'cannot hold';
  throw new Error(
    `its ${format} shape (${stored.join(', ')}) ${verdict} a tensor of the shape (${logical.join(', ')})`,
  );
}
