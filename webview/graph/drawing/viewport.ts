/** Pan and zoom. Dragging and the wheel pan, as in an editor; the wheel with Ctrl, or a pinch, zooms. */
import { select } from 'd3-selection';
import { zoom, zoomIdentity, zoomTransform, type ZoomTransform } from 'd3-zoom';
import type { Box, Point } from '../scene/geometry';

const MARGIN = 12;
/** Something brought into view gets this much room, so that its neighbours show too. */
const CONTEXT = 56;
const SMALLEST_SCALE = 0.0001;
const LARGEST_SCALE = 4;
/** Below this scale the small text cannot be read. */
const READABLE_SCALE = 0.75;

export const ZOOM_STEP = 1.25;

export class Viewport {
  private readonly behaviour = zoom<SVGSVGElement, unknown>();
  private readonly surface;
  private width = 0;
  private height = 0;

  constructor(
    private readonly element: SVGSVGElement,
    onMove: () => void,
  ) {
    this.behaviour
      .scaleExtent([SMALLEST_SCALE, LARGEST_SCALE])
      .extent((): [[number, number], [number, number]] => [
        [0, 0],
        [this.width, this.height],
      ])
      .clickDistance(4)
      .filter((event: MouseEvent) => (event.type === 'wheel' ? event.ctrlKey || event.metaKey : event.button === 0))
      // A notch of a mouse wheel reports a far larger distance than a pinch does.
      .wheelDelta((event: WheelEvent) => Math.max(-0.3, Math.min(0.3, -event.deltaY / 50)))
      .on('zoom', onMove);
    this.surface = select<SVGSVGElement, unknown>(element).call(this.behaviour).on('dblclick.zoom', null);
    element.addEventListener('wheel', (event) => this.scroll(event), { passive: false });
    new ResizeObserver(() => this.measure()).observe(element);
  }

  get transform(): ZoomTransform {
    return zoomTransform(this.element);
  }

  /** The part of the picture that is in view, in its own units. */
  get visible(): Box {
    const { x, y, k } = this.transform;
    return { x: -x / k, y: -y / k, width: this.width / k, height: this.height / k };
  }

  /** Puts a point of the picture in the middle. With `readable`, also zooms in until its text can be read. */
  centreOn({ x, y }: Point, readable = false): void {
    if (readable && this.transform.k < READABLE_SCALE) this.behaviour.scaleTo(this.surface, READABLE_SCALE);
    this.behaviour.translateTo(this.surface, x, y);
  }

  zoomBy(factor: number): void {
    this.behaviour.scaleBy(this.surface, factor);
  }

  /** Moves the picture by a distance in its own units. */
  shift(x: number, y: number): void {
    this.behaviour.translateBy(this.surface, x, y);
  }

  /** Shows the whole box. */
  fit(box: Box): void {
    this.centre(box, Math.max(SMALLEST_SCALE, this.scaleFor(box)));
  }

  /** Shows the whole box if it can then be read, and otherwise its top. */
  start(box: Box): void {
    this.centre(box, Math.max(READABLE_SCALE, this.scaleFor(box)));
  }

  /** Pans no further than needed to show the box, or its top if it is too tall. */
  reveal(box: Box): void {
    const { width, height } = this.measure();
    const { x, y, k } = this.transform;
    const across = shortfall(x + box.x * k, box.width * k, width, 2 * MARGIN);
    const down = shortfall(y + box.y * k, box.height * k, height, CONTEXT);
    this.shift(across / k, down / k);
  }

  /** Pans so that no part of the picture is cut off while there is empty room on its other side. */
  tidy(bounds: Box): void {
    const { width, height } = this.measure();
    const { x, y, k } = this.transform;
    const across = slack(x + bounds.x * k, bounds.width * k, width);
    this.shift(across / k, slack(y + bounds.y * k, bounds.height * k, height) / k);
  }

  /** The size of the view. If its width has changed, the picture moves so that its middle stays in the middle. */
  private measure(): DOMRect {
    const size = this.element.getBoundingClientRect();
    const growth = size.width - this.width;
    const isResized = growth !== 0 || size.height !== this.height;
    ({ width: this.width, height: this.height } = size);
    if (isResized) this.shift(growth / 2 / this.transform.k, 0);
    return size;
  }

  private scaleFor(box: Box): number {
    const { width, height } = this.measure();
    return Math.min(1, (width - 2 * MARGIN) / box.width, (height - 2 * MARGIN) / box.height);
  }

  private centre(box: Box, scale: number): void {
    const { width, height } = this.measure();
    const x = width / 2 - (box.x + box.width / 2) * scale;
    const y = Math.max(0, (height - box.height * scale) / 2) - box.y * scale;
    this.behaviour.transform(this.surface, zoomIdentity.translate(x, y).scale(scale));
  }

  private scroll(event: WheelEvent): void {
    event.preventDefault();
    if (event.ctrlKey || event.metaKey) return;
    const { k } = this.transform;
    const [x, y] = event.shiftKey && event.deltaX === 0 ? [event.deltaY, 0] : [event.deltaX, event.deltaY];
    this.shift(-x / k, -y / k);
  }
}

/** How far a span on the screen must move to lie within `room`, with up to `margin` to spare. Its start wins. */
function shortfall(start: number, length: number, room: number, margin: number): number {
  const spare = Math.max(MARGIN, Math.min(margin, (room - length) / 2));
  return Math.max(spare - start, Math.min(0, room - spare - start - length));
}

/** How far a span must move to lie within `room` if it is the shorter, or else to cover it. */
function slack(start: number, length: number, room: number): number {
  return Math.max(Math.min(0, room - length), Math.min(Math.max(0, room - length), start)) - start;
}
