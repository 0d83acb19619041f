/** Keeps in the page only what is near the view: as SVG, or as a bitmap when that would be too many elements. */
import { ensure } from '../../../analyzer/common/collections';
import { html, svg } from '../../dom';
import { drawFrame, drawLabel, drawShape, drawWire, dress } from './draw';
import type { Decor } from '../scene/marks';
import type { Box } from '../scene/geometry';
import { EMPTY_SCENE, type Scene, type Shape } from '../scene/scene';
import { contains, overlaps, sketch } from './sketch';
import type { Viewport } from './viewport';
import type { Wire } from '../scene/wires';

/** A scene with no more shapes than this is drawn whole. With more than this near the view, their text is too small. */
const MOST_ELEMENTS = 400;
/** What is drawn is this many times as wide and as tall as the view, so that panning seldom needs more. */
const REACH = 2;
/** What is drawn serves until the scale has changed by this factor. */
const ZOOM_TOLERANCE = 1.3;

export const NO_DECOR: Decor = { looks: new Map(), wires: [] };

export function layer(elements: Iterable<SVGElement>): SVGGElement {
  const group = svg('g');
  for (const element of elements) group.append(element);
  return group;
}

/** What lies under the items. */
export function backdrop(shapes: readonly Shape[], wires: readonly Wire[], decor: Decor): SVGGElement[] {
  return [
    layer(shapes.filter(({ open }) => open).map(drawFrame)),
    layer(wires.map((wire) => drawWire(wire, wire.stub ? 'stub' : 'plain'))),
    layer(decor.wires.map((wire) => drawWire(wire, wire.kind))),
    layer(wires.flatMap(drawLabel)),
  ];
}

const boxOf = ({ start, end }: Wire): Box => ({
  x: Math.min(start.x, end.x),
  y: Math.min(start.y, end.y),
  width: Math.abs(start.x - end.x),
  height: Math.abs(start.y - end.y),
});

export class Renderer {
  private readonly under = svg('g');
  private readonly items = svg('g');
  readonly content = svg('g', { class: 'scene' }, this.under, this.items);
  readonly bitmap = html('canvas', { class: 'sketch', hidden: true });
  private readonly elements = new Map<Shape, SVGGElement>();
  private scene = EMPTY_SCENE;
  private decor = NO_DECOR;
  private drawn?: { readonly region: Box; readonly scale: number };
  /** Stays in the page wherever the view goes, since it may hold the focus. */
  private kept?: Shape;

  constructor(private readonly viewport: () => Viewport) {}

  get isSketch(): boolean {
    return !this.bitmap.hidden;
  }

  show(scene: Scene, decor: Decor): void {
    this.scene = scene;
    this.decor = decor;
    this.draw();
  }

  /** The shape's element, which stays in the page until another is kept. */
  keep(shape: Shape): SVGGElement {
    this.kept = shape;
    return this.elementOf(shape);
  }

  /** Catches up with the viewport. */
  follow(): void {
    const { visible, transform } = this.viewport();
    const { drawn, scene } = this;
    const isStale =
      !drawn ||
      !contains(drawn.region, visible) ||
      Math.abs(Math.log(transform.k / drawn.scale)) > Math.log(ZOOM_TOLERANCE);
    if (isStale && scene.shapes.size > MOST_ELEMENTS) this.draw();
    else this.place();
  }

  private place(): void {
    const { transform } = this.viewport();
    this.content.setAttribute('transform', transform.toString());
    if (!this.drawn || !this.isSketch) return;
    const { region, scale } = this.drawn;
    const [x, y] = transform.apply([region.x, region.y]);
    this.bitmap.style.transform = `translate(${x}px, ${y}px) scale(${transform.k / scale})`;
  }

  private draw(): void {
    const { scene, decor, bitmap } = this;
    const { visible, transform } = this.viewport();
    const [width, height] = [visible.width * REACH, visible.height * REACH];
    const region = {
      x: visible.x - (width - visible.width) / 2,
      y: visible.y - (height - visible.height) / 2,
      width,
      height,
    };
    const isWhole = scene.shapes.size <= MOST_ELEMENTS;
    const near = [...scene.shapes.values()].filter((shape) => isWhole || overlaps(shape, region));
    this.drawn = { region, scale: transform.k };
    bitmap.hidden = near.length <= MOST_ELEMENTS;
    if (this.isSketch) {
      bitmap.width = width * transform.k;
      bitmap.height = height * transform.k;
      sketch(bitmap, scene, decor, region);
    }
    const shapes = this.isSketch ? [] : near;
    const wires = this.isSketch ? [] : scene.wires.filter((wire) => isWhole || overlaps(boxOf(wire), region));
    this.under.replaceChildren(...backdrop(shapes, wires, decor));

    const wanted = new Set(shapes);
    if (this.kept && scene.shapes.get(this.kept.item.id) === this.kept) wanted.add(this.kept);
    for (const [shape, element] of this.elements) {
      if (wanted.has(shape)) dress(element, shape, decor.looks.get(shape.item.id));
      else if (this.elements.delete(shape)) element.remove();
    }
    for (const shape of wanted) this.elementOf(shape);
    this.place();
  }

  private elementOf(shape: Shape): SVGGElement {
    return ensure(this.elements, shape, () => {
      const element = this.items.appendChild(drawShape(shape));
      dress(element, shape, this.decor.looks.get(shape.item.id));
      return element;
    });
  }
}
