/** The whole picture in small, with the part in view outlined. It shows only while some of the picture is out of view. */
import { html } from '../../dom';
import type { Decor } from '../scene/marks';
import { EMPTY_SCENE, type Scene } from '../scene/scene';
import { contains, sketch } from './sketch';
import type { Viewport } from './viewport';

const WIDEST = 96;
const TALLEST = 150;
/** A very long picture is stretched across, so that it does not shrink to a line. */
const NARROWEST = 36;

export class Minimap {
  private readonly bitmap = html('canvas');
  private readonly window = html('div', { class: 'window' });
  readonly element = html('div', { class: 'minimap', 'aria-hidden': true, hidden: true }, this.bitmap, this.window);
  private scene = EMPTY_SCENE;

  constructor(private readonly viewport: Viewport) {
    const { element } = this;
    const moveTo = ({ clientX, clientY }: PointerEvent): void => {
      const { x, y, width, height } = this.bitmap.getBoundingClientRect();
      const { bounds } = this.scene;
      const share = (distance: number) => Math.max(0, Math.min(1, distance));
      viewport.centreOn({
        x: share((clientX - x) / width) * bounds.width,
        y: share((clientY - y) / height) * bounds.height,
      });
    };
    element.addEventListener('pointerdown', (event) => {
      element.setPointerCapture(event.pointerId);
      moveTo(event);
    });
    element.addEventListener('pointermove', (event) => element.hasPointerCapture(event.pointerId) && moveTo(event));
  }

  show(scene: Scene, decor: Decor): void {
    this.scene = scene;
    const { bitmap } = this;
    const scale = Math.min(WIDEST / scene.bounds.width, TALLEST / scene.bounds.height);
    for (const side of ['width', 'height'] as const) {
      const length = Math.max(NARROWEST, Math.round(scene.bounds[side] * scale) || 0);
      bitmap[side] = length * devicePixelRatio;
      bitmap.style[side] = `${length}px`;
    }
    sketch(bitmap, scene, decor, scene.bounds);
    this.follow();
  }

  /** Moves the outline to the part in view. */
  follow(): void {
    const { bounds } = this.scene;
    const { visible } = this.viewport;
    const { x, y, width, height } = visible;
    const margin = 2 / this.viewport.transform.k;
    const inner = { x: margin, y: margin, width: bounds.width - 2 * margin, height: bounds.height - 2 * margin };
    this.element.hidden = this.scene.shapes.size === 0 || contains(visible, inner);
    const insets = [
      y / bounds.height,
      1 - (x + width) / bounds.width,
      1 - (y + height) / bounds.height,
      x / bounds.width,
    ];
    this.window.style.inset = insets.map((share) => `${100 * Math.max(0, Math.min(1, share))}%`).join(' ');
  }
}
