/** The drawing surface: shows a scene with its marks, and reports what the mouse asks of its items. */
import type { ItemPath } from '../../../protocol/pages/addresses';
import { html, svg } from '../../dom';
import { decorate, type Marks } from '../scene/marks';
import { Minimap } from './minimap';
import { NO_DECOR, Renderer } from './renderer';
import { EMPTY_SCENE, handleOf, visibleShape, type Scene, type Shape } from '../scene/scene';
import { Viewport } from './viewport';
import type { Point } from '../scene/geometry';

const ILLEGIBLE_SCALE = 0.4;

export interface CanvasEvents {
  /** Selects a node, or opens or closes a group. */
  activate(shape: Shape): void;
  /** The point is on the screen. There is no shape for a click on the background. */
  showMenu(shape: Shape | undefined, point: Point): void;
  cursorMoved(): void;
}

export class Canvas {
  private readonly renderer: Renderer = new Renderer(() => this.viewport);
  readonly surface = svg('svg', { class: 'canvas', role: 'tree', 'aria-label': 'Graph' }, this.renderer.content);
  readonly viewport: Viewport = new Viewport(this.surface, () => {
    this.renderer.follow();
    this.minimap.follow();
  });
  private readonly minimap: Minimap = new Minimap(this.viewport);
  readonly element = html('div', { class: 'stage' }, this.renderer.bitmap, this.surface, this.minimap.element);
  scene = EMPTY_SCENE;
  decor = NO_DECOR;
  /** The one item that Tab stops at. */
  cursor?: Shape;
  private marks: Marks = {};

  constructor(private readonly events: CanvasEvents) {
    this.surface.addEventListener('click', (event) => {
      const shape = this.pointAt(event);
      if (shape) return events.activate(shape);
      if (!this.renderer.isSketch) return;
      const [x, y] = this.viewport.transform.invert([event.offsetX, event.offsetY]);
      this.viewport.centreOn({ x, y }, true);
    });
    this.surface.addEventListener('contextmenu', (event) => {
      event.preventDefault();
      events.showMenu(this.pointAt(event), { x: event.clientX, y: event.clientY });
    });
    this.surface.addEventListener('keyup', ({ key }) => {
      if (key === 'Tab' && this.cursor) this.viewport.reveal(handleOf(this.cursor));
    });
    // Bitmaps do not follow a change of theme by themselves.
    new MutationObserver(() => this.mark({})).observe(document.documentElement, { attributeFilter: ['style'] });
  }

  /** Draws a scene. If the item `anchor` is in the last scene too, it keeps its place on the screen. */
  show(scene: Scene, anchor = ''): void {
    const focused = this.surface.contains(document.activeElement) && document.hasFocus();
    const [before, after] = [this.scene.shapes.get(anchor), scene.shapes.get(anchor)];
    const [first] = scene.shapes.values();
    const cursor = visibleShape(scene, this.cursor?.path) ?? first;
    this.scene = scene;
    this.cursor = undefined;
    this.mark({});
    if (cursor) this.moveCursor(cursor, focused);
    else this.events.cursorMoved();
    if (before && after) {
      this.viewport.shift(before.x + before.width / 2 - after.x - after.width / 2, before.y - after.y);
    }
  }

  /** Changes some of the marks, and keeps the others. */
  mark(changed: Marks): void {
    this.marks = { ...this.marks, ...changed };
    this.decor = decorate(this.scene, this.marks);
    this.renderer.show(this.scene, this.decor);
    this.minimap.show(this.scene, this.decor);
  }

  /** Forgets the marks, whose paths mean nothing in another graph. */
  clearMarks(): void {
    this.marks = {};
  }

  /** Pans to the items, or to the closed groups that hide them, and puts the cursor on the first. `closely` may zoom in. */
  reveal(paths: readonly (ItemPath | undefined)[], closely = false): void {
    const shapes = paths.flatMap((path) => visibleShape(this.scene, path) ?? []);
    const [first] = shapes;
    const isTooFar = this.renderer.isSketch || (closely && this.viewport.transform.k < ILLEGIBLE_SCALE);
    if (first && isTooFar) this.viewport.centreOn(first, true);
    // The first is revealed last, so that it is the one in view when they do not all fit.
    for (const shape of shapes.toReversed()) this.viewport.reveal(shape);
    if (first) this.moveCursor(first, this.surface.contains(document.activeElement) && document.hasFocus());
  }

  focus(): void {
    if (this.cursor) this.moveCursor(this.cursor, true);
  }

  moveCursor(shape: Shape, focus: boolean): void {
    if (this.cursor) this.renderer.keep(this.cursor).setAttribute('tabindex', '-1');
    this.cursor = shape;
    const element = this.renderer.keep(shape);
    element.setAttribute('tabindex', '0');
    if (focus) element.focus({ preventScroll: true });
    this.events.cursorMoved();
  }

  private pointAt({ target }: MouseEvent): Shape | undefined {
    const id = target instanceof Element ? target.closest('.item')?.getAttribute('data-id') : undefined;
    const shape = this.scene.shapes.get(id ?? '');
    if (shape) this.moveCursor(shape, true);
    return shape;
  }
}
