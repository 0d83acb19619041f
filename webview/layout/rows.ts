/** Puts nodes in rows. This comes before the layout proper, because only then is it known which edges are long. */
import type { LayoutInput } from './engine';

/** Unconnected parts, such as the updates of an optimizer, stand at least this many abreast before they wrap. */
const PARTS_ABREAST = 2;

interface Vertex {
  readonly pin?: 'top' | 'bottom';
  readonly parents: Vertex[];
  readonly children: Vertex[];
  /** The position in an order in which all edges run forwards, except those that close a cycle. */
  order: number;
  row: number;
}

/** The row of each node, from 0 and with no empty row. Edges run downwards, except those that close a cycle. */
export function assignRows({ nodes, edges }: LayoutInput): number[] {
  const vertices = nodes.map(({ pin }): Vertex => ({ pin, parents: [], children: [], order: -1, row: 0 }));
  for (const { from, to } of edges) {
    const [source, target] = [vertices[from], vertices[to]];
    if (!source || !target) continue;
    source.children.push(target);
    target.parents.push(source);
  }
  const sorted = sortByFlow(vertices).filter((vertex) => !vertex.pin);
  // These can move down together with everything above them, which stretches no edge.
  const movable = new Set<Vertex>();
  for (const vertex of sorted) {
    if (vertex.parents.every((parent) => movable.has(parent) && parent.children.length === 1)) movable.add(vertex);
    const above = vertex.parents.filter((parent) => !parent.pin && parent.order < vertex.order);
    vertex.row = Math.max(-1, ...above.map((parent) => parent.row)) + 1;
  }
  // A side input, such as a label or a transposed weight, belongs beside the place where it is used.
  for (const vertex of sorted.toReversed()) {
    const below = vertex.children.filter((child) => !child.pin && child.order > vertex.order);
    if (below.length > 0 && movable.has(vertex)) vertex.row = Math.min(...below.map((child) => child.row)) - 1;
  }
  wrapParts(vertices);
  for (const vertex of vertices) {
    if (vertex.pin) vertex.row = vertex.pin === 'top' ? -1 : Number.MAX_SAFE_INTEGER;
  }
  const used = [...new Set(vertices.map((vertex) => vertex.row))].sort((a, b) => a - b);
  const compact = new Map(used.map((row, position) => [row, position]));
  return vertices.map((vertex) => compact.get(vertex.row) ?? 0);
}

/** A topological order. Groups can feed each other, and such a cycle is entered at its earliest vertex. */
function sortByFlow(vertices: readonly Vertex[]): Vertex[] {
  const waiting = new Map(vertices.map((vertex) => [vertex, vertex.parents.length]));
  const sorted: Vertex[] = [];
  const take = (first: Vertex): void => {
    const ready = [first];
    for (const vertex of ready) {
      if (vertex.order >= 0) continue;
      vertex.order = sorted.push(vertex) - 1;
      for (const child of vertex.children) {
        const left = (waiting.get(child) ?? 0) - 1;
        waiting.set(child, left);
        if (left === 0) ready.push(child);
      }
    }
  };
  vertices.filter((vertex) => vertex.parents.length === 0).forEach(take);
  vertices.forEach(take);
  return sorted;
}

/** Stacks unconnected parts in shelves, since one row of them would be far wider than a side panel. */
function wrapParts(vertices: readonly Vertex[]): void {
  const parts = connectedParts(vertices.filter((vertex) => !vertex.pin));
  const abreast = Math.max(PARTS_ABREAST, Math.round(Math.sqrt(parts.length) / 2));
  const free = parts.filter((part) => !part.some((vertex) => vertex.parents.some((parent) => parent.pin)));
  const fed = parts.filter((part) => !free.includes(part)).flat();
  const shelved = fed.length > 0 ? [fed, ...free] : free;
  let offset = 0;
  for (let first = 0; first < shelved.length; first += abreast) {
    const shelf = shelved.slice(first, first + abreast).flat();
    for (const vertex of shelf) vertex.row += offset;
    offset = Math.max(...shelf.map((vertex) => vertex.row)) + 1;
  }
}

function connectedParts(vertices: readonly Vertex[]): Vertex[][] {
  const unseen = new Set(vertices);
  const parts: Vertex[][] = [];
  for (const first of unseen) {
    const part = [first];
    unseen.delete(first);
    for (const vertex of part) {
      for (const next of [...vertex.parents, ...vertex.children]) if (unseen.delete(next)) part.push(next);
    }
    parts.push(part);
  }
  return parts;
}
