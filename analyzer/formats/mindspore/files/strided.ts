/**
 * Rebuilds the result of a strided view, such as `mint.permute` or `mint.split`. Its files, and its consumers' input
 * files, hold the whole memory of its source under the view's shape, so they cannot be used.
 */
import { ProblemLog } from '../../common/problem-log';
import { bytesOf } from '../../common/stored-bytes';
import { BYTES_PER_ELEMENT, elementCount, missing } from '../../../tensor/types';
import type { Reading, Shape } from '../../../tensor/types';
import type { DumpNode, DumpPort } from '../graph/node';

const MAX_MIB = 64;
const MAX_DEPTH = 100;

interface Axis {
  readonly size: number;
  readonly stride: number;
}

/** Where the view's elements lie among those of its source, counted in elements. */
interface Layout {
  readonly offset: number;
  readonly axes: readonly Axis[];
}

const wrap = (index: number, size: number) => (index < 0 ? index + size : index);
const sum = (numbers: readonly number[]) => numbers.reduce((total, number) => total + number, 0);

/** `args` are the constant operands after the source, with tuples spread. */
function layoutOf(type: string, slot: number, shape: Shape, args: readonly number[]): Layout | undefined {
  const axes = shape.map((size, i): Axis => ({ size, stride: elementCount(shape.slice(i + 1)) }));
  const axis = (dim: number): Axis => axes.at(dim) ?? { size: NaN, stride: NaN };
  const slice = (dim: number, start: number, end: number, step = 1): Layout => {
    const { size, stride } = axis(dim);
    const clamp = (index: number) => Math.min(Math.max(wrap(index, size), 0), size);
    const part = { size: Math.max(0, Math.ceil((clamp(end) - clamp(start)) / step)), stride: stride * step };
    return { offset: clamp(start) * stride, axes: axes.map((other) => (other === axis(dim) ? part : other)) };
  };
  const without = (...dims: number[]) => axes.filter((other) => !dims.some((dim) => axis(dim) === other));
  const select = (dim: number, index: number) => ({
    offset: wrap(index, axis(dim).size) * axis(dim).stride,
    axes: without(dim),
  });
  const piece = (dim: number, length: number) => slice(dim, slot * length, (slot + 1) * length);
  const [a = NaN, b = NaN, c = NaN, d = NaN] = args;
  switch (type) {
    case 'TransposeView':
      return { offset: 0, axes: args.map(axis) };
    case 'TransposeExtView':
      return {
        offset: 0,
        axes: axes.map((other) => (other === axis(a) ? axis(b) : other === axis(b) ? axis(a) : other)),
      };
    case 'SelectExtView':
      return select(a, b);
    case 'UnstackExtView':
      return select(a, slot);
    case 'SliceExtView':
      return slice(a, b, c, d);
    case 'NarrowView':
      return slice(a, b, wrap(b, axis(a).size) + c);
    case 'SplitTensorView':
      return piece(b, a);
    case 'ChunkView':
      return piece(b, Math.ceil(axis(b).size / a));
    case 'SplitWithSizeView':
      return slice(args.at(-1) ?? NaN, sum(args.slice(0, slot)), sum(args.slice(0, slot + 1)));
    case 'BroadcastToView': {
      const stretch = (size: number, i: number): Axis => {
        const source = axes[i - (args.length - axes.length)];
        return source && (size < 0 || size === source.size) ? source : { size, stride: 0 };
      };
      return { offset: 0, axes: args.map(stretch) };
    }
    case 'DiagonalView': {
      const [row, column] = [Math.max(0, -a), Math.max(0, a)];
      const size = Math.max(0, Math.min(axis(b).size - row, axis(c).size - column));
      const diagonal = { size, stride: axis(b).stride + axis(c).stride };
      return { offset: row * axis(b).stride + column * axis(c).stride, axes: [...without(b, c), diagonal] };
    }
    default:
      return undefined;
  }
}

function liesWithin({ offset, axes }: Layout, count: number): boolean {
  const numbers = [offset, ...axes.flatMap(({ size, stride }) => [size, stride])];
  if (!numbers.every((number) => Number.isInteger(number) && number >= 0)) return false;
  return (
    axes.some(({ size }) => size === 0) || offset + sum(axes.map(({ size, stride }) => (size - 1) * stride)) < count
  );
}

function gather(source: Uint8Array, { offset, axes }: Layout, width: number): Uint8Array {
  const result = new Uint8Array(elementCount(axes.map(({ size }) => size)) * width);
  const counters = axes.map((axis) => ({ ...axis, index: 0 })).reverse();
  for (let to = 0, from = offset; to < result.length;) {
    for (let byte = 0; byte < width; byte++) result[to++] = source[from * width + byte] ?? 0;
    for (const counter of counters) {
      from += counter.stride;
      if (++counter.index < counter.size) break;
      from -= counter.size * counter.stride;
      counter.index = 0;
    }
  }
  return result;
}

function depthOf(view: DumpNode): number {
  let depth = 0;
  for (let node: DumpNode | undefined = view; node?.strided; node = node.operands[0]?.node) depth++;
  return depth;
}

/** The view's elements, picked from the value of its first operand. */
export function rebuildView({ node, slot }: DumpPort, readSource: () => Reading, log: ProblemLog): Reading {
  const decline = (why: string) => missing(`the files of a ${node.type} hold its source's memory, and ${why}`);
  if (depthOf(node) > MAX_DEPTH) return decline(`views of views are rebuilt only ${MAX_DEPTH} deep`);
  const source = readSource();
  if (source.kind === 'missing') return source;
  if (source.kind === 'summary') return decline('statistics of a part cannot be taken from those of the whole');
  if (source.kind === 'stored' && source.tiling) return decline('that memory is in a device layout');
  const args: unknown[] = node.operands.slice(1).flatMap((operand) => operand.node.literal);
  const layout = args.every((arg) => typeof arg === 'number')
    ? layoutOf(node.type, slot, source.shape, args)
    : undefined;
  const count = elementCount(source.shape);
  if (!layout || !liesWithin(layout, count)) return decline('the graph does not say which elements it shows');

  const shape = layout.axes.map(({ size }) => size);
  const dtype = (source.kind === 'stored' && source.storedAs) || source.dtype;
  const width = BYTES_PER_ELEMENT[dtype];
  if (Math.max(count, elementCount(shape)) * width > MAX_MIB * 2 ** 20) {
    return decline(`a view is rebuilt only up to ${MAX_MIB} MiB`);
  }
  const view = (bytes: Uint8Array): Reading => ({ kind: 'inline', dtype, shape, bytes: gather(bytes, layout, width) });
  if (source.kind === 'inline') return view(source.bytes);
  const bytes = new ProblemLog().attempt(source.file, () => bytesOf(source, count * width));
  return bytes ? view(bytes) : log.report(source.file, 'it is damaged, or changed while the dump was open');
}
