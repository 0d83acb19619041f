/** The drawing surface: shows a scene with its marks, and reports what the mouse and the keyboard ask of its items. */
import { svg } from '../dom';
import type { ItemPath, NodeDetails, TensorEntry } from './protocol';
import { drawFrame, drawLabel, drawShape, drawWire } from './draw';
import { HEADER_HEIGHT } from './faces';
import { visibleShape, type Box, type Scene, type Shape } from './scene';
import { Viewport } from './viewport';
import { farWire, type Wire } from './wires';

export const ZOOM_STEP = 1.25;

const EMPTY: Scene = { bounds: { x: 0, y: 0, width: 0, height: 0 }, shapes: new Map(), wires: [] };

export class Canvas {
  private readonly content = svg('g', { class: 'scene' });
  private readonly farWires = svg('g');
  readonly element = svg('svg', { class: 'canvas', role: 'tree', 'aria-label': 'Graph' }, this.content);
  readonly viewport = new Viewport(this.element, this.content);
  private shown = EMPTY;
  private items = new Map<string, SVGGElement>();
  private wires = new Map<Wire, SVGGElement>();
  /** The one item that Tab stops at. */
  private cursor?: Shape;

  /** `activate` selects a node, or opens or closes a group. */
  constructor(private readonly activate: (shape: Shape) => void) {
    this.element.addEventListener('click', ({ target }) => {
      const id = target instanceof Element ? target.closest('.item')?.getAttribute('data-id') : undefined;
      const shape = this.shown.shapes.get(id ?? '');
      if (!shape) return;
      this.moveCursor(shape, true);
      activate(shape);
    });
    this.element.addEventListener('keydown', (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.press(event.key)) event.preventDefault();
    });
    this.element.addEventListener('keyup', ({ key }) => {
      if (key === 'Tab' && this.cursor) this.viewport.reveal(handleOf(this.cursor));
    });
  }

  get scene(): Scene {
    return this.shown;
  }

  /** Draws a scene. If the item `anchor` is in the last scene too, it keeps its place on the screen. */
  show(scene: Scene = EMPTY, anchor = ''): void {
    const focused = this.element.contains(document.activeElement) && document.hasFocus();
    const [before, after] = [this.shown.shapes.get(anchor), scene.shapes.get(anchor)];
    const shapes = [...scene.shapes.values()];
    this.shown = scene;
    this.items = new Map(shapes.map((shape) => [shape.item.id, drawShape(shape)]));
    this.wires = new Map(scene.wires.map((wire) => [wire, drawWire(wire, wire.stub ? 'stub' : 'plain')]));
    this.content.replaceChildren(
      layer(shapes.filter((shape) => shape.open).map(drawFrame)),
      layer(this.wires.values()),
      layer(scene.wires.flatMap(drawLabel)),
      layer(this.items.values()),
      this.farWires,
    );
    this.farWires.replaceChildren();
    const cursor = (this.cursor && visibleShape(scene, this.cursor.path)) ?? shapes[0];
    if (cursor) this.moveCursor(cursor, focused);
    if (before && after) {
      this.viewport.shift(before.x + before.width / 2 - after.x - after.width / 2, before.y - after.y);
    }
  }

  /** Marks the operators that the replay stands at, or the closed groups that hide them. */
  markCurrent(paths: readonly ItemPath[]): void {
    this.mark('aria-current', paths);
  }

  /** Marks a node and its wires, and draws in full its links that the layout left out. */
  markSelected(node: NodeDetails | undefined): void {
    this.mark('aria-selected', node?.path ? [node.path] : []);
    const shape = node?.path && visibleShape(this.shown, node.path);
    const own = [...this.wires.keys()].filter(({ from, to }) => shape && [from, to].includes(shape.item.id));
    for (const [wire, element] of this.wires) element.classList.toggle('selected', own.includes(wire));
    this.farWires.replaceChildren();
    if (!shape) return;

    const cut = new Set(this.shown.wires.flatMap((wire) => (wire.stub ? wire.values : [])));
    const farEnds = (entries: readonly TensorEntry[], valueOf: (entry: TensorEntry) => string): Set<Shape> => {
      const links = entries.flatMap((entry) => {
        const isCut = [...cut].some((value) => value.startsWith(valueOf(entry)));
        return entry.links.filter((link) => isCut || link.pass !== node.pass);
      });
      return new Set(links.flatMap((link) => (link.path && visibleShape(this.shown, link.path)) ?? []));
    };
    const sources = farEnds(node.inputs, (entry) => `${entry.links[0]?.node}:`);
    const targets = farEnds(node.outputs, () => `${node.node}:`);
    const far = [...[...sources].map((end) => farWire(end, shape)), ...[...targets].map((end) => farWire(shape, end))];
    this.farWires.append(layer(far.map((wire) => drawWire(wire, 'far'))));
  }

  /** Pans to the items, or to the closed groups that hide them. */
  reveal(paths: readonly ItemPath[]): void {
    // The first is revealed last, so that it is the one in view when they do not all fit.
    for (const path of paths.toReversed()) {
      const shape = visibleShape(this.shown, path);
      if (shape) this.viewport.reveal(shape);
    }
  }

  focus(): void {
    if (this.cursor) this.moveCursor(this.cursor, true);
  }

  private mark(attribute: string, paths: readonly ItemPath[]): void {
    const marked = new Set(paths.map((path) => visibleShape(this.shown, path)?.item.id));
    for (const [id, element] of this.items) {
      if (marked.has(id)) element.setAttribute(attribute, 'true');
      else element.removeAttribute(attribute);
    }
  }

  private moveCursor(shape: Shape, focus: boolean): void {
    this.items.get(this.cursor?.item.id ?? '')?.setAttribute('tabindex', '-1');
    this.cursor = shape;
    const element = this.items.get(shape.item.id);
    element?.setAttribute('tabindex', '0');
    if (focus) element?.focus({ preventScroll: true });
  }

  /** The keys of a tree view, and three for zooming. Returns whether the key is one of them. */
  private press(key: string): boolean {
    const { cursor } = this;
    if (!cursor) return false;
    const order = [...this.shown.shapes.values()];
    const position = order.indexOf(cursor);
    const goTo = (shape: Shape | undefined): void => {
      if (!shape) return;
      this.moveCursor(shape, true);
      this.viewport.reveal(handleOf(shape));
    };
    const isClosedGroup = cursor.item.kind === 'group' && !cursor.open;
    const actions: Record<string, () => void> = {
      ArrowDown: () => goTo(order[position + 1]),
      ArrowUp: () => goTo(order[position - 1]),
      ArrowRight: () => (isClosedGroup ? this.activate(cursor) : goTo(order[position + 1])),
      ArrowLeft: () => (cursor.open ? this.activate(cursor) : goTo(visibleShape(this.shown, cursor.path.slice(0, -1)))),
      Home: () => goTo(order[0]),
      End: () => goTo(order.at(-1)),
      Enter: () => this.activate(cursor),
      ' ': () => this.activate(cursor),
      '+': () => this.viewport.zoomBy(ZOOM_STEP),
      '=': () => this.viewport.zoomBy(ZOOM_STEP),
      '-': () => this.viewport.zoomBy(1 / ZOOM_STEP),
      '0': () => this.viewport.fit(this.shown.bounds),
    };
    actions[key]?.();
    return key in actions;
  }
}

function layer(elements: Iterable<SVGElement>): SVGGElement {
  const group = svg('g');
  for (const element of elements) group.append(element);
  return group;
}

/** The part of a shape that takes the focus: for an open group, its header. */
const handleOf = (shape: Shape): Box => (shape.open ? { ...shape, height: HEADER_HEIGHT } : shape);
