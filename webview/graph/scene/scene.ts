/** Builds the picture of a graph: each open group is laid out alone, and then stands as one box in its parent. */
import type { ItemPath } from '../../../protocol/pages/addresses';
import type { Layout, LayoutEngine, LayoutInput, LayoutNode } from '../../layout/engine';
import {
  ROOT_GROUP,
  type GroupContents,
  type GroupItem,
  type Item,
  type NodeItem,
} from '../../../protocol/pages/graph';
import { closedFace, HEADER_HEIGHT, headerFace, nodeFace, noteWidth, type Face } from '../drawing/faces';
import type { Box } from './geometry';
import { routeWires, type Terminal, type Wire } from './wires';

const FRAME_PADDING = 14;
const LABELLED_GAP = 30;
const PLAIN_GAP = 18;

export interface Shape extends Box {
  readonly item: NodeItem | GroupItem;
  readonly path: ItemPath;
  readonly face: Face;
  readonly open: boolean;
}

export interface Scene {
  readonly bounds: Box;
  /** By id, in reading order: from the top down, with an open group before its children. */
  readonly shapes: ReadonlyMap<string, Shape>;
  readonly wires: readonly Wire[];
}

export const EMPTY_SCENE: Scene = { bounds: { x: 0, y: 0, width: 0, height: 0 }, shapes: new Map(), wires: [] };

export interface SceneSource {
  contents(id: string): Promise<GroupContents>;
  isOpen(group: GroupItem): boolean;
}

/** An open group, laid out. Its layout starts at `left` and `top` within its frame. */
interface Frame {
  readonly contents: GroupContents;
  readonly layout: Layout;
  readonly left: number;
  readonly top: number;
  readonly width: number;
  readonly height: number;
}

export class SceneBuilder {
  /** The last layout of each group. Opening a group changes only those of the groups around it. */
  private readonly layouts = new Map<string, { readonly input: string; readonly layout: Layout }>();

  constructor(private readonly engine: LayoutEngine) {}

  /** `top` is what stands in no frame, and `around` the path of the group that those items belong to. */
  async build(source: SceneSource, top: GroupContents, around: ItemPath, signal: AbortSignal): Promise<Scene> {
    const open: { id: string; header?: Face; contents: Promise<GroupContents> }[] = [];
    open.push({ id: ROOT_GROUP, contents: Promise.resolve(top) });
    for (const group of open) {
      signal.throwIfAborted();
      for (const item of (await group.contents).items) {
        if (item.kind !== 'group' || !source.isOpen(item)) continue;
        open.push({ id: item.id, header: headerFace(item), contents: source.contents(item.id) });
      }
    }
    const frames = new Map<string, Frame>();
    for (const group of open.reverse()) {
      const contents = await group.contents;
      const layout = await this.layOut(group.id, layoutInput(contents, frames), signal);
      frames.set(group.id, frameAround(contents, layout, group.header));
    }
    signal.throwIfAborted();
    return assemble(frames, around);
  }

  private async layOut(id: string, input: LayoutInput, signal: AbortSignal): Promise<Layout> {
    const text = JSON.stringify(input);
    const last = this.layouts.get(id);
    if (last?.input === text) return last.layout;
    const layout = await this.engine.layout(input, signal);
    this.layouts.set(id, { input: text, layout });
    return layout;
  }
}

/** The innermost shape on the path that is drawn: the item itself, or the closed group that hides it. */
export function visibleShape(scene: Scene, path: ItemPath = []): Shape | undefined {
  return path.map((id) => scene.shapes.get(id)).findLast((shape) => shape !== undefined);
}

/** The part of a shape that takes the focus: for an open group, its header. */
export const handleOf = (shape: Shape): Box => (shape.open ? { ...shape, height: HEADER_HEIGHT } : shape);

const isBorder = (item: Item) => 'value' in item;

function faceOf(item: NodeItem | GroupItem, open: boolean): Face {
  if (item.kind !== 'group') return nodeFace(item);
  return open ? headerFace(item) : closedFace(item);
}

function layoutInput({ items, edges }: GroupContents, frames: ReadonlyMap<string, Frame>): LayoutInput {
  const positions = new Map(items.map((item, position) => [item.id, position]));
  const outlets = new Set(items.filter((item) => item.kind === 'outlet').map((item) => item.id));
  const labelled = new Set(edges.filter((edge) => !outlets.has(edge.to)).map((edge) => edge.from));
  const nodes = items.map((item): LayoutNode => {
    if (!isBorder(item)) {
      const frame = frames.get(item.id);
      const { width, height } = frame ?? faceOf(item, false);
      return {
        width,
        height,
        axis: frame && axisOf(frame),
        clearance: labelled.has(item.id) ? LABELLED_GAP : PLAIN_GAP,
      };
    }
    if (item.kind === 'inlet') return { width: 8, height: 0, clearance: PLAIN_GAP + 4, pin: 'top' };
    // The parent writes the shape beside each outlet.
    const shape = edges.find((edge) => edge.to === item.id)?.values[0]?.shape;
    return { width: noteWidth(shape), height: 0, clearance: 0, pin: 'bottom' };
  });
  const ends = edges.map(({ from, to }) => ({ from: positions.get(from) ?? -1, to: positions.get(to) ?? -1 }));
  return { nodes, edges: ends };
}

/** Inlets sit on the lower edge of the header, and outlets on the lower edge of the frame. */
function frameAround(contents: GroupContents, layout: Layout, header: Face | undefined): Frame {
  const paddingUnless = (kind: Item['kind']) => (contents.items.some((item) => item.kind === kind) ? 0 : FRAME_PADDING);
  const width = Math.max(layout.width + 2 * FRAME_PADDING, header?.width ?? 0);
  const top = (header ? HEADER_HEIGHT : 0) + paddingUnless('inlet');
  const height = top + layout.height + paddingUnless('outlet');
  return { contents, layout, left: (width - layout.width) / 2, top, width, height };
}

/** Where each value enters or leaves an open group whose frame starts at `x`. */
function borderPoints(frame: Frame | undefined, kind: 'inlet' | 'outlet', x: number): Map<string, number> {
  const points = new Map<string, number>();
  frame?.contents.items.forEach((item, position) => {
    if (item.kind === kind) points.set(item.value, x + frame.left + (frame.layout.nodes[position]?.x ?? 0));
  });
  return points;
}

/** An open group lines up with its neighbours at its only inlet or outlet, so that the main path stays straight. */
function axisOf(frame: Frame): number {
  const borders = [borderPoints(frame, 'inlet', 0), borderPoints(frame, 'outlet', 0)];
  const [axis = frame.width / 2] = borders.find((points) => points.size === 1)?.values() ?? [];
  return axis;
}

function assemble(frames: ReadonlyMap<string, Frame>, around: ItemPath): Scene {
  const shapes = new Map<string, Shape>();
  const wires: Wire[] = [];

  /** Routes a group's wires and returns its children, last first. */
  const place = (id: string, path: ItemPath, corner: { x: number; y: number }): Shape[] => {
    const frame = frames.get(id);
    if (!frame) return [];
    const origin = { x: corner.x + frame.left, y: corner.y + frame.top };
    const children: Shape[] = [];
    const terminals = new Map<string, Terminal>();
    frame.contents.items.forEach((item, position) => {
      const lane = frame.layout.nodes[position];
      if (!lane) return;
      const inner = frames.get(item.id);
      let box: Box = { x: origin.x + lane.x, y: origin.y + lane.top, width: 0, height: 0 };
      if (!isBorder(item)) {
        const face = faceOf(item, inner !== undefined);
        const { width, height } = inner ?? face;
        box = { ...box, x: box.x - (inner ? axisOf(inner) : width / 2), width, height };
        children.push({ ...box, item, path: [...path, item.id], face, open: inner !== undefined });
      }
      terminals.set(item.id, {
        ...box,
        rowBottom: origin.y + lane.bottom,
        border: isBorder(item),
        inlets: borderPoints(inner, 'inlet', box.x),
        outlets: borderPoints(inner, 'outlet', box.x),
      });
    });
    for (const wire of routeWires(frame.contents.edges, frame.layout.routes, terminals, origin)) wires.push(wire);
    return children.sort((a, b) => b.y - a.y || b.x - a.x);
  };

  const pending = place(ROOT_GROUP, around, { x: 0, y: 0 });
  for (let shape = pending.pop(); shape; shape = pending.pop()) {
    shapes.set(shape.item.id, shape);
    pending.push(...place(shape.item.id, shape.path, shape));
  }
  const { width = 0, height = 0 } = frames.get(ROOT_GROUP) ?? {};
  return { bounds: { x: 0, y: 0, width, height }, shapes, wires };
}
